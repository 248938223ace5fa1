"""Vector instructions that move elements about: transposes, gathers and compaction."""

from collections.abc import Sequence
from typing import Any

from device_model.dtypes import DType
from device_model.tik.errors import bad_parameter
from device_model.tik.methods.family import NARROW, WIDE, Family, method
from device_model.tik.scalars import Scalar
from device_model.tik.tensors import Tensor, as_index

_ROWS = 16


# fmt: off
def _block_transpose() -> Any:
    def call(
        self: Layout, dst_high_half: bool, src_high_half: bool,
        dst_list: Sequence[Tensor], src_list: Sequence[Tensor],
        repeat_times: Any, dst_rep_stride: Any, src_rep_stride: Any,
    ) -> None:
        if len(dst_list) != _ROWS or len(src_list) != _ROWS:
            raise bad_parameter(f"{self._program.method} needs two lists of {_ROWS} tensors")
        for dst, src in zip(dst_list, src_list, strict=True):
            self._dtype(dst_list=dst, src_list=src)
        self._program.issue(
            "TransDataTo5HD",
            dst=list(dst_list),
            src=list(src_list),
            repeats=self._repeats(repeat_times),
            dst_stride=self._ranged("dst_rep_stride", dst_rep_stride, 0, WIDE),
            src_stride=self._ranged("src_rep_stride", src_rep_stride, 0, WIDE),
            dst_high=bool(dst_high_half),
            src_high=bool(src_high_half),
        )

    return method(call)


class Layout(Family):
    vnchwconv, vec_trans_scatter = _block_transpose(), _block_transpose()

    @method
    def vtranspose(self, dst: Tensor, src: Tensor) -> None:
        self._dtype(dst=dst, src=src)
        self._program.issue("Transpose", dst=dst, src=src)

    @method
    def vec_trans(
        self, dst: Tensor, src: Tensor, repeat_times: Any, dst_rep_stride: Any, src_rep_stride: Any
    ) -> None:
        """The strides count squares of 16 by 16."""
        self._dtype(dst=dst, src=src)
        repeats = self._ranged("repeat_times", repeat_times, 1, 4095)
        dst_step = self._ranged("dst_rep_stride", dst_rep_stride, 0, 4095) * _ROWS * _ROWS
        src_step = self._ranged("src_rep_stride", src_rep_stride, 0, 4095) * _ROWS * _ROWS
        with self.for_range(0, repeats) as i:
            self._program.locate("vec_trans")
            self._program.issue(
                "Transpose", dst=dst.moved(i * dst_step), src=src.moved(i * src_step)
            )

    @method
    def v4dtrans(self, chw2hwc: bool, dst: Tensor, src: Tensor, m_len: Any, channels: Any) -> None:
        self._dtype(dst=dst, src=src)
        self._program.issue(
            "TransposeChannels",
            dst=dst,
            src=src,
            images=1,
            channels=self._ranged("channels", channels, 1, 4095),
            pixels=self._ranged("m_len", m_len, 1, 4095),
            channels_first=bool(chw2hwc),
        )

    @method
    def vgather(
        self, mask: Any, dst: Tensor, src: Tensor, src_offset: Tensor, repeat_times: Any,
        dst_rep_stride: Any, base_addr: Any = 0, stride_unit: int = 0, mask_mode: str = "normal",
    ) -> None:
        """The offsets count bytes."""
        self._defaults_only(stride_unit=stride_unit)
        dtype = self._dtype(dst=dst, src=src)
        if self._tensor("src_offset", src_offset).type not in (DType.int32, DType.uint32):
            raise bad_parameter(f"src_offset of vgather must be int32, not {src_offset.type}")
        with self._masked(mask, repeat_times, mask_mode, dtype) as lanes:
            self._program.issue(
                "Gather",
                lanes=lanes,
                dst=self._strided("dst", dst, 1, dst_rep_stride),
                table=src,
                offsets=src_offset,
                base=as_index(base_addr),
            )

    @method
    def vbcb(
        self, dst: Tensor, src: Tensor, repeat_times: Any, dst_blk_stride: Any, dst_rep_stride: Any
    ) -> None:
        self._program.issue(
            "Brcb",
            lanes=self._lanes(1, repeat_times, self._dtype(dst=dst, src=src)),
            dst=self._strided("dst", dst, dst_blk_stride, dst_rep_stride, WIDE, 4095),
            x=src,
        )

    @method
    def vcopy(
        self, mask: Any, dst: Tensor, src: Tensor, repeat_times: Any,
        dst_blk_stride: Any, src_blk_stride: Any, dst_rep_stride: Any, src_rep_stride: Any,
        mask_mode: str = "normal",
    ) -> None:
        self._defaults_only(mask_mode=mask_mode != "normal")
        self._program.issue(
            "Copy",
            lanes=self._lanes(mask, repeat_times, self._dtype(dst=dst, src=src)),
            dst=self._strided("dst", dst, dst_blk_stride, dst_rep_stride, WIDE, 4095),
            x=self._strided("src", src, src_blk_stride, src_rep_stride, WIDE, 4095),
        )

    @method
    def vreduce(
        self, mask: Any, dst: Tensor, src0: Tensor, src1_pattern: Any, repeat_times: Any,
        src0_blk_stride: Any, src0_rep_stride: Any, src1_rep_stride: Any, stride_unit: int = 0,
        rsvd_scalar: Scalar | None = None, mask_mode: str = "normal",
    ) -> None:
        """In counter mode the mask counts the elements of all repeats together."""
        self._defaults_only(stride_unit=stride_unit)
        strides = src0_blk_stride, src0_rep_stride, src1_rep_stride
        count = mask if mask_mode == "counter" else None
        repeats = self._repeats(repeat_times) if count is None else 1
        self._compact(dst, src0, src1_pattern, count, repeats, strides, NARROW, rsvd_scalar)

    @method
    def vreducev2(
        self, mask: Any, dst: Tensor, src0: Tensor, src1_pattern: Any, repeat_times: Any,
        src0_blk_stride: Any, src0_rep_stride: Any, src1_rep_stride: Any,
        rsvd_scalar: Scalar | None = None, mask_mode: str = "normal",
    ) -> None:
        """In counter mode the mask counts the elements of each repeat."""
        strides = src0_blk_stride, src0_rep_stride, src1_rep_stride
        count = mask if mask_mode == "counter" else None
        repeats = self._ranged("repeat_times", repeat_times, 1, WIDE)
        self._compact(dst, src0, src1_pattern, count, repeats, strides, WIDE, rsvd_scalar)

    def _compact(
        self, dst: Tensor, src: Tensor, pattern: Any, count: Any, repeats: Any,
        strides: tuple[Any, Any, Any], widest: int, kept: Scalar | None,
    ) -> None:
        self._dtype(dst=dst, src0=src)
        choice: dict[str, Any] = {"pattern": pattern}
        if isinstance(pattern, Tensor):
            bits = self._tensor("src1_pattern", pattern)
            choice = {"bits": self._strided("src1", bits, 1, strides[2], NARROW, widest)}
        result = self._program.issue(
            "GatherMask",
            dst=dst,
            x=self._strided("src0", src, *strides[:2], NARROW, widest),
            repeats=repeats,
            counter=count is not None,
            count=0 if count is None else self._ranged("mask", count, 1, 2**32 - 1),
            **choice,
        )
        if kept is not None:
            kept.set_as(result)
# fmt: on
