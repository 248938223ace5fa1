"""Elementwise arithmetic, fills and conversions. A `vec_` method is its `v` twin with block
strides of 1."""

from typing import Any

from device_model.dtypes import DType
from device_model.isa.cast import Rounding
from device_model.tik.errors import bad_parameter, not_modelled
from device_model.tik.methods.family import WIDE, Family, StridedTensor, method
from device_model.tik.support import short_name
from device_model.tik.tensors import Tensor

# Each mode's letter in the table of supported conversions, and its meaning.
ROUND_MODES = {
    "": ("", Rounding.NONE),
    "none": ("", Rounding.NONE),
    "round": ("r", Rounding.RINT),
    "floor": ("f", Rounding.FLOOR),
    "ceil": ("c", Rounding.CEIL),
    "ceiling": ("c", Rounding.CEIL),
    "away-zero": ("a", Rounding.ROUND),
    "to-zero": ("z", Rounding.TRUNC),
    "odd": ("o", Rounding.ODD),
}
_MAY_WIDEN = ("Axpy", "MulAddDst")


def conversion(source: DType, target: DType, round_mode: str) -> tuple[str, Rounding]:
    """Its code, such as f322s32r, and its rounding."""
    if round_mode not in ROUND_MODES:
        raise bad_parameter(f"round_mode is one of {list(ROUND_MODES)}, not {round_mode!r}")
    letter, rounding = ROUND_MODES[round_mode]
    return f"{short_name(source.name)}2{short_name(target.name)}{letter}", rounding


# fmt: off
def _unary(instruction: str) -> Any:
    def call(
        self: Elementwise, mask: Any, dst: Tensor, src: Tensor, repeat_times: Any,
        dst_blk_stride: Any, src_blk_stride: Any, dst_rep_stride: Any, src_rep_stride: Any,
        stride_unit: int = 0,
    ) -> None:
        self._defaults_only(stride_unit=stride_unit)
        self._map(
            instruction, mask, repeat_times,
            (dst, dst_blk_stride, dst_rep_stride), (src, src_blk_stride, src_rep_stride),
        )

    return method(call)


def _vec_unary(instruction: str) -> Any:
    def call(
        self: Elementwise, mask: Any, dst: Tensor, src: Tensor, repeat_times: Any,
        dst_rep_stride: Any, src_rep_stride: Any,
    ) -> None:
        self._map(
            instruction, mask, repeat_times, (dst, 1, dst_rep_stride), (src, 1, src_rep_stride)
        )

    return method(call)


def _high_precision(instruction: str) -> Any:
    def call(
        self: Elementwise, mask: Any, dst: Tensor, src: Tensor, work_tensor: Tensor,
        repeat_times: Any, dst_rep_stride: Any, src_rep_stride: Any,
    ) -> None:
        self._tensor("work_tensor", work_tensor)
        self._map(
            instruction, mask, repeat_times, (dst, 1, dst_rep_stride), (src, 1, src_rep_stride)
        )

    return method(call)


def _binary(instruction: str) -> Any:
    def call(
        self: Elementwise, mask: Any, dst: Tensor, src0: Tensor, src1: Tensor, repeat_times: Any,
        dst_blk_stride: Any, src0_blk_stride: Any, src1_blk_stride: Any,
        dst_rep_stride: Any, src0_rep_stride: Any, src1_rep_stride: Any, stride_unit: int = 0,
    ) -> None:
        self._defaults_only(stride_unit=stride_unit)
        self._zip(
            instruction, mask, repeat_times, (dst, dst_blk_stride, dst_rep_stride),
            (src0, src0_blk_stride, src0_rep_stride), (src1, src1_blk_stride, src1_rep_stride),
        )

    return method(call)


def _vec_binary(instruction: str) -> Any:
    def call(
        self: Elementwise, mask: Any, dst: Tensor, src0: Tensor, src1: Tensor, repeat_times: Any,
        dst_rep_stride: Any, src0_rep_stride: Any, src1_rep_stride: Any,
    ) -> None:
        self._zip(
            instruction, mask, repeat_times,
            (dst, 1, dst_rep_stride), (src0, 1, src0_rep_stride), (src1, 1, src1_rep_stride),
        )

    return method(call)


def _with_scalar(instruction: str) -> Any:
    def call(
        self: Elementwise, mask: Any, dst: Tensor, src: Tensor, scalar: Any, repeat_times: Any,
        dst_blk_stride: Any, src_blk_stride: Any, dst_rep_stride: Any, src_rep_stride: Any,
        stride_unit: int = 0, mask_mode: str = "normal", *, round_en: bool = False,
    ) -> None:
        self._defaults_only(stride_unit=stride_unit, round_en=round_en)
        self._map(
            instruction, mask, repeat_times, (dst, dst_blk_stride, dst_rep_stride),
            (src, src_blk_stride, src_rep_stride), scalar, mask_mode,
        )

    return method(call)


def _vec_with_scalar(instruction: str) -> Any:
    def call(
        self: Elementwise, mask: Any, dst: Tensor, src: Tensor, scalar: Any, repeat_times: Any,
        dst_rep_stride: Any, src_rep_stride: Any, mask_mode: str = "normal",
    ) -> None:
        self._map(
            instruction, mask, repeat_times,
            (dst, 1, dst_rep_stride), (src, 1, src_rep_stride), scalar, mask_mode,
        )

    return method(call)
# fmt: on


class Elementwise(Family):
    vabs, vec_abs = _unary("Abs"), _vec_unary("Abs")
    vexp, vec_exp = _unary("Exp"), _vec_unary("Exp")
    vln, vec_ln = _unary("Ln"), _vec_unary("Ln")
    vnot, vec_not = _unary("Not"), _vec_unary("Not")
    vrec, vec_rec = _unary("Reciprocal"), _vec_unary("Reciprocal")
    vrelu, vec_relu = _unary("Relu"), _vec_unary("Relu")
    vrsqrt, vec_rsqrt = _unary("Rsqrt"), _vec_unary("Rsqrt")
    vsqrt = _unary("Sqrt")
    vec_ln_high_preci = _high_precision("Ln")
    vec_rec_high_preci = _high_precision("RefinedReciprocal")
    vec_rsqrt_high_preci = _high_precision("RefinedRsqrt")

    vadd, vec_add = _binary("Add"), _vec_binary("Add")
    vand, vec_and = _binary("And"), _vec_binary("And")
    vmax, vec_max = _binary("Max"), _vec_binary("Max")
    vmin, vec_min = _binary("Min"), _vec_binary("Min")
    vmul, vec_mul = _binary("Mul"), _vec_binary("Mul")
    vor, vec_or = _binary("Or"), _vec_binary("Or")
    vsub, vec_sub = _binary("Sub"), _vec_binary("Sub")
    vdiv = _binary("Div")
    vaddrelu, vsubrelu = _binary("AddRelu"), _binary("SubRelu")
    vmla, vmadd, vmaddrelu = _binary("MulAddDst"), _binary("FusedMulAdd"), _binary("MulAddRelu")

    vadds, vec_adds = _with_scalar("Adds"), _vec_with_scalar("Adds")
    vaxpy, vec_axpy = _with_scalar("Axpy"), _vec_with_scalar("Axpy")
    vmuls, vec_muls = _with_scalar("Muls"), _vec_with_scalar("Muls")
    vshl, vshr = _with_scalar("ShiftLeft"), _with_scalar("ShiftRight")
    vmaxs, vmins, vlrelu = _with_scalar("Maxs"), _with_scalar("Mins"), _with_scalar("LeakyRelu")

    def _source_dtype(self, instruction: str, dst: Tensor, **sources: Tensor) -> DType:
        if instruction in _MAY_WIDEN and self._tensor("dst", dst).type == DType.float32:
            return self._dtype(**sources)
        return self._dtype(dst=dst, **sources)

    def _map(
        self,
        instruction: str,
        mask: Any,
        repeats: Any,
        dst: StridedTensor,
        src: StridedTensor,
        scalar: Any = None,
        mask_mode: str = "normal",
    ) -> None:
        dtype = self._source_dtype(instruction, dst[0], src=src[0])
        with self._masked(mask, repeats, mask_mode, dst[0].type) as lanes:
            self._program.issue(
                instruction,
                lanes=lanes,
                dst=self._destination(*dst),
                x=self._strided("src", *src, WIDE),
                scalar=0 if scalar is None else self._immediate(scalar, dtype),
            )

    def _destination(self, dst: Tensor, block_stride: Any, repeat_stride: Any) -> StridedTensor:
        """With one source or none, a block stride of 0 means 1."""
        zero = isinstance(block_stride, int) and block_stride == 0
        return self._strided("dst", dst, 1 if zero else block_stride, repeat_stride, WIDE)

    def _zip(
        self,
        instruction: str,
        mask: Any,
        repeats: Any,
        dst: StridedTensor,
        x: StridedTensor,
        y: StridedTensor,
    ) -> None:
        self._source_dtype(instruction, dst[0], src0=x[0], src1=y[0])
        self._program.issue(
            instruction,
            lanes=self._lanes(mask, repeats, dst[0].type),
            dst=self._strided("dst", *dst),
            x=self._strided("src0", *x),
            y=self._strided("src1", *y),
        )

    def _fill(self, mask: Any, repeats: Any, dst: StridedTensor, scalar: Any) -> None:
        dtype = self._dtype(dst=dst[0])
        self._program.issue(
            "Duplicate",
            lanes=self._lanes(mask, repeats, dtype),
            dst=self._destination(*dst),
            scalar=self._immediate(scalar, dtype),
        )

    def _convert(
        self,
        mask: Any,
        repeats: Any,
        round_mode: str,
        dst: StridedTensor,
        src: StridedTensor,
        scale: Any,
    ) -> None:
        source, target = self._tensor("src", src[0]).type, self._tensor("dst", dst[0]).type
        code, rounding = conversion(source, target, round_mode)
        self._require_support(self._program.method, code)
        if code == "s322f16":
            if scale is None:
                raise bad_parameter("converting int32 to float16 needs a deqscale")
            self._program.issue("SetDeqScale", value=self._immediate(scale, DType.float16))
        elif code in ("s162s8", "s162u8"):
            raise not_modelled(f"dequantising {source} to {target}")
        self._program.issue(
            "Cast",
            lanes=self._lanes(mask, repeats, source, target),
            dst=self._destination(*dst),
            x=self._strided("src", *src, WIDE),
            mode=rounding,
        )

    # fmt: off
    @method
    def vector_dup(
        self, mask: Any, dst: Tensor, scalar: Any, repeat_times: Any,
        dst_blk_stride: Any, dst_rep_stride: Any, stride_unit: int = 0,
    ) -> None:
        self._defaults_only(stride_unit=stride_unit)
        self._fill(mask, repeat_times, (dst, dst_blk_stride, dst_rep_stride), scalar)

    @method
    def vec_dup(
        self, mask: Any, dst: Tensor, scalar: Any, repeat_times: Any, dst_rep_stride: Any
    ) -> None:
        self._fill(mask, repeat_times, (dst, 1, dst_rep_stride), scalar)

    @method
    def vconv(
        self, mask: Any, round_mode: str, dst: Tensor, src: Tensor, repeat_times: Any,
        dst_blk_stride: Any, src_blk_stride: Any, dst_rep_stride: Any, src_rep_stride: Any,
        deqscale: Any = None, ldst_high_half: bool = False, stride_unit: int = 0,
    ) -> None:
        self._defaults_only(stride_unit=stride_unit)
        self._convert(
            mask, repeat_times, round_mode,
            (dst, dst_blk_stride, dst_rep_stride), (src, src_blk_stride, src_rep_stride), deqscale,
        )

    @method
    def vec_conv(
        self, mask: Any, round_mode: str, dst: Tensor, src: Tensor, repeat_times: Any,
        dst_rep_stride: Any, src_rep_stride: Any,
        deqscale: Any = None, ldst_high_half: bool = False,
    ) -> None:
        self._convert(
            mask, repeat_times, round_mode,
            (dst, 1, dst_rep_stride), (src, 1, src_rep_stride), deqscale,
        )
    # fmt: on
