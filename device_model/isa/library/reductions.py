"""The reductions that take a pattern of axes, and ReduceXorSum."""

from collections.abc import Callable

import numpy as np

from device_model.isa.api import Support
from device_model.isa.library.calls import Work, library, padded
from device_model.isa.library.functions import USUAL
from device_model.isa.library.space import InPlace, LibraryCall
from device_model.isa.library.sums import AlongAxis
from device_model.isa.library.tracked import Tracked
from device_model.jit import struct
from device_model.machine.state import Tensor, item_size
from device_model.units import BLOCK


@struct
class XorSum(LibraryCall):
    dst: Tensor
    x: Tensor
    y: Tensor
    count: int
    reuses_source: int


def _by_pattern(name: str, dtypes: str, reduce: Callable[[Tracked, int], Tracked]) -> None:
    support: Support = {"a3 a2": dtypes}

    @library(f"{name}ByPattern", support, InPlace.WORKS, title=f"{name} (pattern)")
    def run(work: Work, call: AlongAxis) -> None:
        work.require(call.rows and call.columns, "a shape with no zero in it")
        pitch = padded(call.src, call.columns)
        result = reduce(work.load(call.src, call.rows, call.columns, pitch=pitch), call.axis)
        half = call.rows * pitch // 2  # the first step folds one half on to the other
        if call.reuses_source:
            work.destroy(call.src, half)
        elif call.axis == 0 or call.columns * item_size(call.src) > 8 * BLOCK:
            work.borrow(half * item_size(call.src))
        work.store(call.dst, result)


_by_pattern("ReduceSum", "f32", Tracked.sum)
_by_pattern("ReduceMean", "f32", Tracked.mean)
_by_pattern("ReduceProd", "f32", lambda x, axis: x.reduce(np.multiply, axis))
_by_pattern("ReduceMax", "f16 f32", lambda x, axis: x.reduce(np.maximum, axis))
_by_pattern("ReduceMin", "f16 f32", lambda x, axis: x.reduce(np.minimum, axis))
_by_pattern("ReduceAny", "u8 f32", lambda x, axis: x.reduce(np.maximum, axis))
_by_pattern("ReduceAll", "u8 f32", lambda x, axis: x.reduce(np.minimum, axis))


@library("ReduceXorSum", {USUAL: "i16"}, InPlace.WORKS)
def sum_xor(work: Work, call: XorSum) -> None:
    total = (work.load(call.x, call.count) ^ work.load(call.y, call.count)).sum()
    if call.reuses_source:
        work.destroy(call.x, call.count)
        work.destroy(call.y, call.count)
    work.borrow(4 * call.count)
    work.store(call.dst, Tracked(total.data.clip(-(2**15), 2**15 - 1), total.undefined))
