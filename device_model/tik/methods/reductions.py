"""Sums and extremes of pairs, blocks, repeats and whole tensors."""

from typing import Any

from device_model.isa.reductions import Order
from device_model.tik.methods.family import WIDE, Family, method
from device_model.tik.tensors import Tensor


# fmt: off
def _in_groups(instruction: str) -> Any:
    """`dst_rep_stride` counts the results of one repeat."""

    def call(
        self: Reductions, mask: Any, dst: Tensor, src: Tensor, repeat_times: Any,
        dst_rep_stride: Any, src_blk_stride: Any, src_rep_stride: Any, stride_unit: int = 0,
        index_low: bool = False, max_cnt_index: Any = None, min_cnt_index: Any = None,
    ) -> None:
        self._defaults_only(
            stride_unit=stride_unit, max_cnt_index=max_cnt_index, min_cnt_index=min_cnt_index
        )
        strides = dst_rep_stride, src_blk_stride, src_rep_stride
        self._fold(instruction, mask, dst, src, repeat_times, *strides, index_low)

    return method(call)


def _of_everything(instruction: str) -> Any:
    def call(
        self: Reductions, mask: Any, dst: Tensor, src: Tensor, work_tensor: Tensor,
        repeat_times: Any, src_rep_stride: Any, cal_index: bool = False,
    ) -> None:
        dtype = self._dtype(dst=dst, src=src, work_tensor=work_tensor)
        *lanes, _ = self._lanes(mask, 1, dtype)
        self._program.issue(
            instruction,
            lanes=(*lanes, self._ranged("repeat_times", repeat_times, 1, 4095)),
            dst=dst,
            x=(src, 1, self._ranged("src_rep_stride", src_rep_stride, 0, WIDE)),
            scratch=work_tensor,
            with_index=bool(cal_index),
        )

    return method(call)


class Reductions(Family):
    vcadd = _in_groups("WholeReduceSum")
    vcmax, vcmin = _in_groups("WholeReduceMax"), _in_groups("WholeReduceMin")
    vcgadd = _in_groups("BlockReduceSum")
    vcgmax, vcgmin = _in_groups("BlockReduceMax"), _in_groups("BlockReduceMin")
    vcpadd = _in_groups("PairReduceSum")
    vec_reduce_add = _of_everything("ReduceSum")
    vec_reduce_max, vec_reduce_min = _of_everything("ReduceMax"), _of_everything("ReduceMin")

    @method
    def vec_cpadd(
        self, mask: Any, dst: Tensor, src: Tensor, repeat_times: Any,
        dst_rep_stride: Any, src_rep_stride: Any,
    ) -> None:
        self._fold("PairReduceSum", mask, dst, src, repeat_times, dst_rep_stride, 1, src_rep_stride)

    def _fold(
        self, instruction: str, mask: Any, dst: Tensor, src: Tensor, repeats: Any,
        dst_stride: Any, block_stride: Any, repeat_stride: Any, index_first: bool = False,
    ) -> None:
        self._program.issue(
            instruction,
            lanes=self._lanes(mask, repeats, self._dtype(dst=dst, src=src)),
            dst=(dst, 1, self._ranged("dst_rep_stride", dst_stride, 0, WIDE)),
            x=(
                src,
                self._ranged("src_blk_stride", block_stride, 0, WIDE),
                self._ranged("src_rep_stride", repeat_stride, 0, WIDE),
            ),
            mode=Order.INDEX_VALUE if index_first else Order.VALUE_INDEX,
        )
# fmt: on
