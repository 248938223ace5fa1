// What tiling and inference functions are handed. av/calls.cpp fills these in for each call.
#pragma once

#include <cstring>
#include <vector>

#include "av/graph.h"

namespace fe {
class PlatFormInfos;
}

namespace gert {

class RuntimeAttrs {
public:
    template <class T>
    const T* GetAttrPointer(size_t index) const {
        return index < avValues.size() ? static_cast<const T*>(avValues[index]) : nullptr;
    }
    const int64_t* GetInt(size_t index) const { return GetAttrPointer<int64_t>(index); }
    const float* GetFloat(size_t index) const { return GetAttrPointer<float>(index); }
    const bool* GetBool(size_t index) const { return GetAttrPointer<bool>(index); }
    const char* GetStr(size_t index) const { return GetAttrPointer<char>(index); }
    auto GetListInt(size_t index) const { return GetAttrPointer<TypedContinuousVector<int64_t>>(index); }
    auto GetListFloat(size_t index) const { return GetAttrPointer<TypedContinuousVector<float>>(index); }
    auto GetListListInt(size_t index) const { return GetAttrPointer<ContinuousVectorVector>(index); }
    size_t GetAttrNum() const { return avValues.size(); }

    std::vector<const void*> avValues;
};

// The tensors that one input or output of the OpDef stands for: none, one, or a list.
struct AnchorInstanceInfo {
    size_t GetInstanceStart() const { return start; }
    size_t GetInstanceNum() const { return count; }
    size_t start, count;
};

}  // namespace gert

namespace av {

// Plain indices count the tensors that are present; "IR" indices count the OpDef's ports.
struct Tensors {
    gert::Tensor* At(size_t index) const;
    gert::Tensor* At(size_t port, size_t member) const;
    const gert::AnchorInstanceInfo* Port(size_t port) const;
    mutable std::vector<gert::Tensor> all;
    std::vector<gert::AnchorInstanceInfo> ports;
};

inline const gert::StorageShape* Shapes(const gert::Tensor* tensor) { return tensor ? &tensor->GetShape() : nullptr; }
inline gert::Shape* Origin(gert::Tensor* tensor) { return tensor ? &tensor->MutableOriginShape() : nullptr; }
inline ge::DataType Type(const gert::Tensor* tensor) { return tensor ? tensor->GetDataType() : ge::DT_UNDEFINED; }

}  // namespace av

namespace gert {

class ComputeNodeInfo {
public:
    const char* GetNodeType() const { return avType; }
    const char* GetNodeName() const { return avType; }
    size_t GetInputsNum() const { return avInputs.all.size(); }
    size_t GetOutputsNum() const { return avOutputs.all.size(); }
    size_t GetIrInputsNum() const { return avInputs.ports.size(); }
    size_t GetIrOutputsNum() const { return avOutputs.ports.size(); }
    const AnchorInstanceInfo* GetInputInstanceInfo(size_t port) const { return avInputs.Port(port); }
    const AnchorInstanceInfo* GetOutputInstanceInfo(size_t port) const { return avOutputs.Port(port); }
    const CompileTimeTensorDesc* GetInputTdInfo(size_t index) const { return avInputs.At(index); }
    const CompileTimeTensorDesc* GetOutputTdInfo(size_t index) const { return avOutputs.At(index); }
    const RuntimeAttrs* GetAttrs() const { return &avAttrs; }

    const char* avType = "";
    av::Tensors avInputs, avOutputs;
    RuntimeAttrs avAttrs;
};

class ExtendedKernelContext : public ComputeNodeInfo {
    using Desc = const CompileTimeTensorDesc*;

public:
    const ComputeNodeInfo* GetComputeNodeInfo() const { return this; }
    size_t GetComputeNodeInputNum() const { return GetInputsNum(); }
    size_t GetComputeNodeOutputNum() const { return GetOutputsNum(); }
    const AnchorInstanceInfo* GetIrInputInstanceInfo(size_t port) const { return avInputs.Port(port); }
    const AnchorInstanceInfo* GetIrOutputInstanceInfo(size_t port) const { return avOutputs.Port(port); }
    Desc GetInputDesc(size_t index) const { return avInputs.At(index); }
    Desc GetOutputDesc(size_t index) const { return avOutputs.At(index); }
    Desc GetRequiredInputDesc(size_t port) const { return avInputs.At(port, 0); }
    Desc GetOptionalInputDesc(size_t port) const { return avInputs.At(port, 0); }
    Desc GetDynamicInputDesc(size_t port, size_t member) const { return avInputs.At(port, member); }
    const Tensor* GetInputTensor(size_t index) const { return avInputs.At(index); }
    const Tensor* GetRequiredInputTensor(size_t port) const { return avInputs.At(port, 0); }
    const Tensor* GetOptionalInputTensor(size_t port) const { return avInputs.At(port, 0); }
    const Tensor* GetDynamicInputTensor(size_t port, size_t member) const { return avInputs.At(port, member); }
};

class TilingData {
public:
    size_t GetCapacity() const { return avBytes.size(); }
    size_t GetDataSize() const { return size_; }
    void SetDataSize(size_t size) { size_ = size; }
    void* GetData() { return avBytes.data(); }
    const void* GetData() const { return avBytes.data(); }
    template <class T>
    ge::graphStatus Append(const T* values, size_t count) {
        if (size_ + sizeof(T) * count > GetCapacity()) return ge::GRAPH_FAILED;
        memcpy(avBytes.data() + size_, values, sizeof(T) * count);
        size_ += sizeof(T) * count;
        return ge::GRAPH_SUCCESS;
    }
    template <class T>
    ge::graphStatus Append(const T& value) { return Append(&value, 1); }

    std::vector<char> avBytes;

private:
    size_t size_ = 0;
};

class TilingContext : public ExtendedKernelContext {
    using Shapes = const StorageShape*;

public:
    Shapes GetInputShape(size_t index) const { return av::Shapes(avInputs.At(index)); }
    Shapes GetOutputShape(size_t index) const { return av::Shapes(avOutputs.At(index)); }
    Shapes GetRequiredInputShape(size_t port) const { return av::Shapes(avInputs.At(port, 0)); }
    Shapes GetOptionalInputShape(size_t port) const { return av::Shapes(avInputs.At(port, 0)); }
    Shapes GetDynamicInputShape(size_t port, size_t member) const { return av::Shapes(avInputs.At(port, member)); }

    fe::PlatFormInfos* GetPlatformInfo() const;
    const void* GetCompileInfo() const { return avCompileInfo; }
    template <class T>
    const T* GetCompileInfo() const { return static_cast<const T*>(avCompileInfo); }
    int32_t GetDeterministic() const { return 0; }

    TilingData* GetRawTilingData() { return &avData; }
    template <class T>
    T* GetTilingData() {
        if (avData.GetCapacity() < sizeof(T)) avData.avBytes.resize(sizeof(T));
        avData.SetDataSize(sizeof(T));
        return static_cast<T*>(avData.GetData());
    }
    size_t* GetWorkspaceSizes(size_t count) {
        if (count > std::size(avWorkspaces)) return nullptr;
        avWorkspaceCount = count;
        return avWorkspaces;
    }
    size_t GetWorkspaceNum() const { return avWorkspaceCount; }

#define AV_SETTING(Type, Name, member)      \
    Type Get##Name() const { return member; } \
    ge::graphStatus Set##Name(Type value) { \
        member = value;                     \
        return ge::GRAPH_SUCCESS;           \
    }
    AV_SETTING(uint64_t, TilingKey, avKey)
    AV_SETTING(uint32_t, BlockDim, avBlocks)
    AV_SETTING(uint32_t, SimdNumBlocks, avBlocks)
    AV_SETTING(uint32_t, AicpuBlockDim, aicpuBlocks_)
    AV_SETTING(uint32_t, ScheduleMode, scheduleMode_)
    AV_SETTING(uint32_t, LocalMemorySize, localMemory_)
    AV_SETTING(int32_t, TilingCond, condition_)
#undef AV_SETTING
    bool NeedAtomic() const { return needAtomic_; }
    ge::graphStatus SetNeedAtomic(bool needed) {
        needAtomic_ = needed;
        return ge::GRAPH_SUCCESS;
    }

    void* avCompileInfo = nullptr;
    TilingData avData;
    uint64_t avKey = 0;
    uint32_t avBlocks = 0;
    size_t avWorkspaces[16] = {}, avWorkspaceCount = 0;

private:
    uint32_t aicpuBlocks_ = 0, scheduleMode_ = 0, localMemory_ = 0;
    int32_t condition_ = 0;
    bool needAtomic_ = false;
};

class TilingParseContext : public ExtendedKernelContext {
public:
    fe::PlatFormInfos* GetPlatformInfo() const;
    const char* GetCompiledJson() const { return "{}"; }
    template <class T>
    T* GetCompiledInfo() { return static_cast<T*>(avCompileInfo); }

    void* avCompileInfo = nullptr;
};

class InferShapeContext : public ExtendedKernelContext {
public:
    const Shape* GetInputShape(size_t index) const { return av::Origin(avInputs.At(index)); }
    const Shape* GetRequiredInputShape(size_t port) const { return av::Origin(avInputs.At(port, 0)); }
    const Shape* GetOptionalInputShape(size_t port) const { return av::Origin(avInputs.At(port, 0)); }
    const Shape* GetDynamicInputShape(size_t port, size_t member) const {
        return av::Origin(avInputs.At(port, member));
    }
    Shape* GetOutputShape(size_t index) { return av::Origin(avOutputs.At(index)); }
};

class InferDataTypeContext : public ExtendedKernelContext {
public:
    ge::DataType GetInputDataType(size_t index) const { return av::Type(avInputs.At(index)); }
    ge::DataType GetRequiredInputDataType(size_t port) const { return av::Type(avInputs.At(port, 0)); }
    ge::DataType GetOptionalInputDataType(size_t port) const { return av::Type(avInputs.At(port, 0)); }
    ge::DataType GetDynamicInputDataType(size_t port, size_t member) const {
        return av::Type(avInputs.At(port, member));
    }
    ge::DataType GetOutputDataType(size_t index) const { return av::Type(avOutputs.At(index)); }
    ge::graphStatus SetOutputDataType(size_t index, ge::DataType type) {
        if (!avOutputs.At(index)) return ge::GRAPH_FAILED;
        avOutputs.At(index)->SetDataType(type);
        return ge::GRAPH_SUCCESS;
    }
};

// Ranges matter only to graphs of unknown shapes, so functions that take this are never called.
class InferShapeRangeContext : public ExtendedKernelContext {
public:
    const Range<Shape>* GetInputShapeRange(size_t) const { return nullptr; }
    const Range<Shape>* GetOptionalInputShapeRange(size_t) const { return nullptr; }
    const Range<Tensor>* GetInputTensorRange(size_t) const { return nullptr; }
    Range<Shape>* GetOutputShapeRange(size_t) { return nullptr; }
};

}  // namespace gert
