"""What all reductions share.

Within a repeat, neighbours are added in a tree and every step is rounded to the operands' type.
An extreme is NaN if any lane is, and its index is the first one's.
"""

from enum import IntEnum
from typing import Annotated

import numpy as np

from device_model.dtypes import DType, is_float
from device_model.isa.elementwise import (
    CHUNK,
    Elementwise,
    Source,
    Work,
    all_active,
    fill_inactive,
    first_sources,
    work,
)
from device_model.isa.lanes import (
    lane_is_active,
)
from device_model.isa.vector_registers import latch
from device_model.jit import (
    F16,
    F32,
    U8,
    Array,
    Static,
    Struct,
    address_of,
    copy_bytes,
    routine,
    struct,
)
from device_model.machine.faults import halt
from device_model.machine.numbers import load_wide, maximum, minimum, store_wide
from device_model.machine.state import Bits, Core

REDUCIBLE = {"a3 a2 310b 310p": "f16 f32", "910": "f16"}


class Fold(IntEnum):
    Sum = 0
    Max = 1
    Min = 2


@struct
class Tally(Struct):
    """What the chunks so far came to."""

    value: float
    index: int  # of the extreme, or -1 before the first chunk
    undefined: int
    subtotals: Annotated[Array[float], 32]  # of 1, 2, 4 and more repeats
    element: Bits
    defined: Annotated[Array[int], U8, CHUNK // 4]  # one bit for each byte of a chunk's results


running_tally = Static(Tally)


def _add_pairs(to: Array[float], lanes: Array[float], count: int) -> None:
    for i in range(count):
        to[i] = lanes[2 * i] + lanes[2 * i + 1]


def _halve(fold: int, to: Array[float], lanes: Array[float], count: int) -> None:
    if fold == Fold.Sum:
        _add_pairs(to, lanes, count)
    elif fold == Fold.Max:
        for i in range(count):
            to[i] = maximum(lanes[2 * i], lanes[2 * i + 1])
    else:
        for i in range(count):
            to[i] = minimum(lanes[2 * i], lanes[2 * i + 1])


@routine
def fold_chunk(core: Core, fold: int, dtype: int, group: int, infinity: float) -> int:
    """Returns the address of one wide result for each group of lanes."""
    w = work()
    count, padded = w.repeats * w.sweep.width, address_of(w.wide[0])
    if not is_float(dtype):
        halt()  # the unsupported dtype has been reported
    if not all_active(w):
        copy_bytes(padded, w.arguments[0], 4 * w.count)
        w.arguments[0] = padded
        neutral = 0.0 if fold == Fold.Sum else -infinity if fold == Fold.Max else infinity
        fill_inactive(w, F32.at(padded), float(np.float32(neutral)))
    lanes, to, spare = w.arguments[0], address_of(w.wide[1]), address_of(w.wide[2])
    if fold == Fold.Sum and dtype == DType.float16 and not core.saturate_floats:
        count, group = count >> 1, group >> 1  # storing a step as float16 is all its rounding
        _add_pairs(F16.at(to), F32.at(lanes), count)
        while group > 1:
            count, group, to, spare = count >> 1, group >> 1, spare, to
            _add_pairs(F16.at(to), F16.at(spare), count)
        load_wide(dtype, to, spare, count)
        return spare
    while group > 1:
        count, group = count >> 1, group >> 1
        _halve(fold, F32.at(to), F32.at(lanes), count)
        if fold == Fold.Sum and dtype != DType.float32:
            store_wide(core, dtype, spare, to, count)
            load_wide(dtype, spare, to, count)
        lanes, to, spare = to, spare, to
    return lanes


@routine
def index_of(w: Work, repeat: int, value: float) -> int:
    """The first active lane with this value, in one of the chunk's repeats."""
    width, wanted = w.sweep.width, np.float32(value)
    lanes, first = F32.at(w.arguments[0] + 4 * repeat * width), np.int32(width)
    for lane in range(width):
        found = (lanes[lane] == wanted) | (lanes[lane] != lanes[lane])
        first = min(first, np.int32(lane if found else width))
    for lane in range(int(first), width):  # an inactive lane can tie with an infinity
        differs = lanes[lane] < wanted or lanes[lane] > wanted
        if not differs and lane_is_active(w.sweep, w.first + repeat, lane):
            return lane
    return 0


@routine
def note_extreme(call: Elementwise, fold: int, extremes: int) -> None:
    """`extremes` has one for each of the chunk's repeats."""
    w, tally, best = work(), running_tally(), -1
    for repeat in range(w.repeats):
        value = F32.at(extremes)[repeat]
        beaten = not value <= tally.value if fold == Fold.Max else not value >= tally.value
        if (tally.index < 0 and best < 0) or (beaten and tally.value == tally.value):
            tally.value, best = value, repeat
    if best >= 0:
        start = (w.first + best) * call.x.repeat_stride * w.sweep.width // 8
        tally.index = start + index_of(w, best, tally.value)


def start_tally(core: Core, call: Elementwise) -> None:
    tally = running_tally()
    tally.value, tally.index, tally.undefined = 0.0, -1, 0
    first_sources(core, call, Source.x)


@routine
def narrow_value(core: Core, dtype: int, value: float) -> float:
    """Round to the dtype, leaving its bits in the tally's `element`."""
    wide, element = address_of(work().wide[4]), address_of(running_tally().element)
    F32.at(wide)[0], running_tally().element.bits = value, 0
    store_wide(core, dtype, element, wide, 1)
    load_wide(dtype, element, wide, 1)
    return F32.at(wide)[0]


def latch_extreme(core: Core, dtype: int) -> None:
    tally = running_tally()
    narrow_value(core, dtype, tally.value)
    latch(core.registers.extreme, tally.element.bits | tally.index << 32, not tally.undefined)
