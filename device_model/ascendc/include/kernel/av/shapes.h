// The shape that a kernel may attach to a tensor.
#pragma once

#include "av/issue.h"
#include "av/library_types.h"

namespace AscendC {

constexpr int K_MAX_SHAPE_DIM = 8;

struct ShapeInfo {
    uint8_t shapeDim = 0, originalShapeDim = 0;
    uint32_t shape[K_MAX_SHAPE_DIM] = {}, originalShape[K_MAX_SHAPE_DIM] = {};
    DataFormat dataFormat = DataFormat::ND;

    ShapeInfo() {}
    ShapeInfo(uint8_t rank, const uint32_t lengths[], uint8_t originalRank, const uint32_t originalLengths[],
              DataFormat format)
        : shapeDim(rank), originalShapeDim(originalRank), dataFormat(format) {
        for (int axis = 0; axis < K_MAX_SHAPE_DIM; ++axis) {
            if (axis < rank) shape[axis] = lengths[axis];
            if (axis < originalRank) originalShape[axis] = originalLengths[axis];
        }
    }
    ShapeInfo(uint8_t rank, const uint32_t lengths[], DataFormat format = DataFormat::ND)
        : ShapeInfo(rank, lengths, rank, lengths, format) {}
};

inline int GetShapeSize(const ShapeInfo& info) {
    int size = 1;
    for (int axis = 0; axis < info.shapeDim; ++axis) size *= info.shape[axis];
    return size;
}

}  // namespace AscendC

namespace av {

// Tensors are copied often and rarely have a shape, so each holds only an index into these.
inline AscendC::ShapeInfo recentShapes[1024];
inline uint32_t shapesSoFar = 0;

class Shaped {
    uint16_t shapeIndex = 0;

    static bool Same(const AscendC::ShapeInfo& a, const AscendC::ShapeInfo& b) {
        return a.shapeDim == b.shapeDim && a.originalShapeDim == b.originalShapeDim && a.dataFormat == b.dataFormat &&
               !__builtin_memcmp(a.shape, b.shape, sizeof a.shape + sizeof a.originalShape);
    }

public:
    AV_INLINE Shaped() {}
    AscendC::ShapeInfo GetShapeInfo() const { return recentShapes[shapeIndex]; }
    void SetShapeInfo(const AscendC::ShapeInfo& info) {
        for (shapeIndex = 1; shapeIndex <= shapesSoFar && shapeIndex < 1024; ++shapeIndex) {
            if (Same(recentShapes[shapeIndex], info)) return;
        }
        shapeIndex = 1 + shapesSoFar++ % 1023;
        recentShapes[shapeIndex] = info;
    }
};

}  // namespace av
