#include "av/op_base.h"

#include <algorithm>

#include "av/short_float.h"

namespace Ops::Base {

const gert::Shape& EnsureNotScalar(const gert::Shape& shape) {
    static const gert::Shape one{1};
    return shape.IsScalar() ? one : shape;
}

bool IsUnknownShape(const gert::Shape& shape) {
    return std::count(&shape[0], &shape[0] + shape.GetDimNum(), ge::UNKNOWN_DIM);
}

void SetUnknownShape(int64_t rank, gert::Shape& shape) {
    for (shape.SetScalar(); rank-- > 0;) shape.AppendDim(ge::UNKNOWN_DIM);
}

std::string ToString(const gert::Shape& shape) {
    std::string text;
    for (size_t axis = 0; axis < shape.GetDimNum(); ++axis) text += (axis ? ", " : "") + std::to_string(shape[axis]);
    return "[" + text + "]";
}

bool BroadcastShape(const gert::Shape* first, const gert::Shape* second, gert::Shape* both) {
    if (first->GetDimNum() < second->GetDimNum()) std::swap(first, second);
    gert::Shape result = *first;
    for (size_t axis = 0; axis < second->GetDimNum(); ++axis) {
        int64_t &length = result[axis + first->GetDimNum() - second->GetDimNum()], other = (*second)[axis];
        if (length == 1) length = other;
        if (other != 1 && other != length) return false;
    }
    *both = result;
    return true;
}

bool BroadcastShape(const std::vector<const gert::Shape*>& shapes, gert::Shape* all) {
    gert::Shape result;
    for (const gert::Shape* shape : shapes) {
        if (!BroadcastShape(&result, shape, &result)) return false;
    }
    *all = result;
    return true;
}

ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context) {
    for (size_t index = 0; index < context->GetOutputsNum(); ++index) {
        *context->GetOutputShape(index) = *context->GetInputShape(0);
    }
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context) {
    bool fits = BroadcastShape(context->GetInputShape(0), context->GetInputShape(1), context->GetOutputShape(0));
    return fits ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
}

ge::graphStatus TilingBaseClass::DoTiling() {
    using Base = TilingBaseClass;
    for (auto step : {&Base::GetShapeAttrsInfo, &Base::GetPlatformInfo}) {
        if (ge::graphStatus status = (this->*step)()) return status;
    }
    if (!IsCapable()) return ge::GRAPH_PARAM_INVALID;
    for (auto step : {&Base::DoOpTiling, &Base::DoLibApiTiling, &Base::GetWorkspaceSize, &Base::PostTiling}) {
        if (ge::graphStatus status = (this->*step)()) return status;
    }
    return context_->SetTilingKey(GetTilingKey());
}

fp16_t::operator float() const { return __builtin_bit_cast(av::ShortFloat<10>, val); }

}  // namespace Ops::Base
