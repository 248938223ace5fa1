"""Comparisons, which give one bit a lane, and the selections that such bits steer."""

from typing import Any

from device_model.dtypes import DType
from device_model.findings import Kind
from device_model.isa.compare import Relation
from device_model.isa.lanes import REPEAT_BITS
from device_model.isa.select import SelectMode
from device_model.tik.errors import BuildError, bad_parameter
from device_model.tik.methods.family import WIDE, Family, StridedTensor, method
from device_model.tik.tensors import Tensor

CMPMASK = object()  # stands for the core's one compare register
_UNSIGNED = (DType.uint8, DType.uint16, DType.uint32, DType.uint64)


# fmt: off
def _to_register(relation: Relation) -> Any:
    def call(
        self: Selection, mask: Any, src0: Tensor, src1: Tensor, src0_stride: Any, src1_stride: Any
    ) -> object:
        self._program.issue(
            "CompareToRegister",
            lanes=self._lanes(mask, 1, self._dtype(src0=src0, src1=src1)),
            x=self._strided("src0", src0, src0_stride, 0),
            y=self._strided("src1", src1, src1_stride, 0),
            mode=relation,
        )
        return CMPMASK

    return method(call)


def _of_tensors(relation: Relation) -> Any:
    def call(
        self: Selection, dst: Tensor, src0: Tensor, src1: Tensor, repeat_times: Any,
        src0_blk_stride: Any, src1_blk_stride: Any, src0_rep_stride: Any, src1_rep_stride: Any,
    ) -> None:
        self._compare(
            relation, dst, repeat_times,
            (src0, src0_blk_stride, src0_rep_stride), (src1, src1_blk_stride, src1_rep_stride),
        )

    return method(call)


def _vec_of_tensors(relation: Relation) -> Any:
    def call(
        self: Selection, dst: Tensor, src0: Tensor, src1: Tensor, repeat_times: Any,
        src0_rep_stride: Any, src1_rep_stride: Any,
    ) -> None:
        self._compare(
            relation, dst, repeat_times, (src0, 1, src0_rep_stride), (src1, 1, src1_rep_stride)
        )

    return method(call)


def _with_scalar(relation: Relation) -> Any:
    def call(
        self: Selection, dst: Tensor, src: Tensor, scalar: Any, repeat_times: Any,
        src_blk_stride: Any, src_rep_stride: Any,
    ) -> None:
        dtype = self._dtype(src=src)
        self._program.issue(
            "CompareScalar",
            lanes=self._lanes(REPEAT_BITS // dtype.bits, repeat_times, dtype),
            dst=self._bits("dst", dst),
            x=self._strided("src", src, src_blk_stride, src_rep_stride, WIDE),
            scalar=self._immediate(scalar, dtype),
            mode=relation,
        )

    return method(call)
# fmt: on


class Selection(Family):
    vcmp_lt, vcmp_gt, vcmp_eq, vcmp_le, vcmp_ge, vcmp_ne = map(_to_register, Relation)
    vcmpv_lt, vcmpv_gt, vcmpv_eq, vcmpv_le, vcmpv_ge, vcmpv_ne = map(_of_tensors, Relation)
    vcmpvs_lt, vcmpvs_gt, vcmpvs_eq, vcmpvs_le, vcmpvs_ge, vcmpvs_ne = map(_with_scalar, Relation)
    vec_cmpv_lt, vec_cmpv_gt, vec_cmpv_eq, vec_cmpv_le, vec_cmpv_ge, vec_cmpv_ne = map(
        _vec_of_tensors, Relation
    )

    def _bits(self, name: str, tensor: Any) -> Tensor:
        if self._tensor(name, tensor).type not in _UNSIGNED:
            what = f"{name} of {self._program.method}"
            raise bad_parameter(f"{what} holds bits, so it must be unsigned, not {tensor.type}")
        return self._tensor(name, tensor)

    def _compare(
        self, relation: Relation, dst: Tensor, repeats: Any, x: StridedTensor, y: StridedTensor
    ) -> None:
        dtype = self._dtype(src0=x[0], src1=y[0])
        self._program.issue(
            "Compare",
            lanes=self._lanes(REPEAT_BITS // dtype.bits, repeats, dtype),
            dst=self._bits("dst", dst),
            x=self._strided("src0", *x),
            y=self._strided("src1", *y),
            mode=relation,
        )

    @method
    def mov_tensor_to_cmpmask(self, src: Tensor) -> object:
        self._program.issue("SetCmpMask", tensor=self._tensor("src", src))
        return CMPMASK

    @method
    def mov_cmpmask_to_tensor(self, dst: Tensor, src_cmpmask: object) -> None:
        self._program.issue("GetCmpMask", tensor=self._bits("dst", dst))

    def _select(
        self,
        mask: Any,
        repeats: Any,
        mode: int,
        sel: Any,
        dst: StridedTensor,
        x: StridedTensor,
        y: StridedTensor,
    ) -> None:
        program = self._program
        program.require(f"mode of {program.method}", mode, 0, 2)
        if mode and program.product.family == "910":
            message = f"{program.product} has only mode 0 of {program.method}"
            raise BuildError(Kind.UNSUPPORTED_ON_PRODUCT, message)
        operands: dict[str, Any] = {}
        if mode == SelectMode.TENSOR_SCALAR:
            dtype = self._dtype(dst=dst[0], src0=x[0])
            operands["scalar"] = self._immediate(y[0], dtype)
        else:
            dtype = self._dtype(dst=dst[0], src0=x[0], src1=y[0])
            operands["y"] = self._strided("src1", *y)
        if mode or sel is not CMPMASK:
            operands["choices"] = self._bits("sel", sel)
        program.issue(
            "Select",
            lanes=self._lanes(mask, repeats, dtype),
            dst=self._strided("dst", *dst),
            x=self._strided("src0", *x),
            mode=mode,
            **operands,
        )

    # fmt: off
    @method
    def vsel(
        self, mask: Any, mode: int, dst: Tensor, sel: Any, src0: Tensor, src1: Any,
        repeat_times: Any, dst_blk_stride: Any, src0_blk_stride: Any, src1_blk_stride: Any,
        dst_rep_stride: Any = 0, src0_rep_stride: Any = 0, src1_rep_stride: Any = 0,
    ) -> None:
        self._select(
            mask, repeat_times, mode, sel, (dst, dst_blk_stride, dst_rep_stride),
            (src0, src0_blk_stride, src0_rep_stride), (src1, src1_blk_stride, src1_rep_stride),
        )

    @method
    def vec_sel(
        self, mask: Any, mode: int, dst: Tensor, sel: Tensor, src0: Tensor, src1: Any,
        repeat_times: Any,
        dst_rep_stride: Any = 0, src0_rep_stride: Any = 0, src1_rep_stride: Any = 0,
    ) -> None:
        self._select(
            mask, repeat_times, mode, sel,
            (dst, 1, dst_rep_stride), (src0, 1, src0_rep_stride), (src1, 1, src1_rep_stride),
        )
    # fmt: on
