"""Copies between global memory, UB, L1 and L0C, and the atomic mode that they obey."""

from typing import Any

from device_model.dtypes import DType
from device_model.findings import Kind
from device_model.isa.copies import MAX_PADDED_BYTES, MAX_ROWS
from device_model.isa.cube.fractal_copies import Dequantisation
from device_model.products import Memory
from device_model.tik import support
from device_model.tik.errors import BuildError, bad_parameter, not_modelled
from device_model.tik.expressions import Value
from device_model.tik.methods.family import WIDE, Family, method
from device_model.tik.scalars import Scalar
from device_model.tik.tensors import Tensor
from device_model.units import BLOCK

_ATOMIC_MODES = ("float32", "float16", "int16", "int32", "int8", "bfloat16")  # modes 1 to 6
_GM, _UB, _L1 = Memory.GM, Memory.UB, Memory.L1
_NARROWING = DType.float32, DType.float16
# The name under which a product may lack each path.
_PATHS = {
    (_GM, _UB): "data_move",
    (_UB, _GM): "data_move",
    (_UB, _UB): "data_move",
    (_GM, _L1): "data_move",
    (_UB, _L1): "data_move_ub2l1",
    (_L1, _UB): "data_move_l12ub",
    (Memory.L0C, _UB): "data_move_l0c2ub",
    (_UB, Memory.L0C): "data_move_l0c2ub",
    (_L1, _GM): "data_move_l12out",
}


class Moves(Family):
    _atomic: DType | None = None  # the last constant mode in the source

    @method
    def data_move(
        self,
        dst: Tensor,
        src: Tensor,
        sid: Any,
        nburst: Any,
        burst: Any,
        src_stride: Any,
        dst_stride: Any,
        *modes: Any,
        **named_modes: Any,
    ) -> None:
        self._ranged("sid", sid, 0, 15)
        with_cube = Memory.L0C in self._path(dst, src)
        if with_cube or dst.memory == _L1:  # TIK ignores the modes on other paths
            self._defaults_only(**named_modes, **{"a padding or conversion mode": any(modes)})
        copy: Any = self._copy_fractals if with_cube else self._copy_blocks
        copy(dst, src, nburst, burst, src_stride, dst_stride)

    def _copy_blocks(
        self,
        dst: Tensor,
        src: Tensor,
        rows: Any,
        length: Any,
        src_gap: Any,
        dst_gap: Any,
        *,
        instruction: str = "DataCopy",
        **more: Any,
    ) -> None:
        program, path = self._program, self._path(dst, src)
        what = f"{program.method} from {src.memory.name} to {dst.memory.name}"
        if path not in _PATHS:
            raise bad_parameter(f"there is no {what}")
        if not support.supports(program.product, _PATHS[path]):
            raise BuildError(Kind.UNSUPPORTED_ON_PRODUCT, f"{program.product} has no {what}")
        program.issue(
            instruction,
            dst=dst,
            src=src,
            rows=self._ranged("nburst", rows, 1, MAX_ROWS),
            length=self._ranged("burst", length, 1, WIDE),
            src_gap=self._ranged("src_stride", src_gap, 0, WIDE),
            dst_gap=self._ranged("dst_stride", dst_gap, 0, WIDE),
            **more,
        )

    def _copy_fractals(
        self,
        dst: Tensor,
        src: Tensor,
        *sizes: Any,
        block_mode: str = "m",
        scale: Any = None,
        relu: bool = False,
    ) -> None:
        """Between L0C and UB."""
        if block_mode not in ("", "m", "v"):
            raise not_modelled(f"{self._program.method} in block mode {block_mode!r}")
        scaled = (src.type, dst.type) == (DType.int32, DType.float16)
        if not (scaled or src.type == dst.type or (src.type, dst.type) == _NARROWING):
            raise not_modelled(f"{self._program.method} of {src.type} in L0C to {dst.type}")
        if scaled and not isinstance(scale, float | Scalar):
            raise not_modelled(f"{self._program.method} with a deqscale that is not one float16")
        self._copy_blocks(
            dst,
            src,
            *sizes,
            instruction="DataCopyFractals",
            first_rows=block_mode == "v",
            relu=bool(relu),
            mode=Dequantisation.DEQ if scaled else Dequantisation.DEQ_NONE,
            scale=self._immediate(scale, DType.float16) if scaled else 0,
        )

    def _path(self, dst: Tensor, src: Tensor) -> tuple[Memory, Memory]:
        path = self._tensor("src", src, None).memory, self._tensor("dst", dst, None).memory
        if dst.memory == _GM and self._atomic not in (None, dst.type):
            raise bad_parameter(f"atomic add is on for {self._atomic}, but dst is {dst.type}")
        return path

    @method
    def data_move_pad(
        self,
        dst: Tensor,
        src: Tensor,
        nburst: Any,
        burst: Any,
        dst_gap: Any,
        src_gap: Any,
        right_padding: Any = 0,
        left_padding: Any = 0,
        padding_value: Any = None,
    ) -> None:
        path = self._path(dst, src)
        if path not in ((_GM, _UB), (_UB, _GM)):
            raise bad_parameter("data_move_pad copies between global memory and UB")
        if dst.type != src.type:
            raise bad_parameter(f"data_move_pad cannot copy {src.type} to {dst.type}")
        self._require_support("data_move_pad", dst.dtype)
        most_padding = BLOCK * 8 // dst.type.bits if dst.memory == _UB else 0
        left = self._ranged("left_padding", left_padding, 0, most_padding)
        right = self._ranged("right_padding", right_padding, 0, most_padding)
        rows = {
            "dst": dst,
            "src": src,
            "rows": self._ranged("nburst", nburst, 1, MAX_ROWS),
            "length": self._ranged("burst", burst, 1, MAX_PADDED_BYTES),
            "src_gap": self._ranged("src_gap", src_gap, 0, 2**32 - 1),
            "dst_gap": self._ranged("dst_gap", dst_gap, 0, 2**32 - 1),
        }
        if dst.memory == _GM:
            self._program.issue("DataCopyPadOut", **rows)
            return
        if padding_value is not None:
            self._program.issue("SetPadValue", value=self._immediate(padding_value, dst.type))
        self._program.issue("DataCopyPad", **rows, left=left, right=right)

    @method
    def set_atomic_add(self, mode: Any) -> None:
        program = self._program
        if isinstance(mode, Value):
            known = [name for name in _ATOMIC_MODES if self._has_atomic(name)]
            mode = self._ranged("mode", mode, 0, len(known))
            for number in range(len(known) + 1):
                with self.if_scope(mode == number):
                    self._set_atomic(number)
            self._atomic = None
            return
        if mode in _ATOMIC_MODES:
            mode = _ATOMIC_MODES.index(mode) + 1
        program.require("the mode of set_atomic_add", mode, 0, len(_ATOMIC_MODES))
        self._set_atomic(mode)

    def _has_atomic(self, dtype: str) -> bool:
        return support.supports(self._program.product, "set_atomic_add", dtype)

    def _set_atomic(self, mode: int) -> None:
        self._atomic = DType[_ATOMIC_MODES[mode - 1]] if mode else None
        if self._atomic is None:
            self._program.issue("SetAtomicNone")
        else:
            self._require_support("set_atomic_add", self._atomic.name)
            self._program.issue("SetAtomicAdd", value=self._atomic)
