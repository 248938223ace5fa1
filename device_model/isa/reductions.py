"""Sums and extremes of pairs, blocks, repeats and whole tensors.

Within a repeat, neighbours are added in a tree and every step is rounded to the operands' type.
An extreme is NaN if any lane is, and its index is the first one's.
"""

from enum import IntEnum
from typing import Annotated

import numpy as np

from device_model.dtypes import DType, bits_of, is_float
from device_model.isa.api import ONE_DTYPE, Support, WithMode, exported, instruction
from device_model.isa.elementwise import (
    CHUNK,
    Elementwise,
    Source,
    Work,
    all_active,
    fill_inactive,
    first_sources,
    next_sources,
    work,
)
from device_model.isa.lanes import (
    Sweep,
    lane_is_active,
    leading_in,
    plan,
    plan_long,
    require_vector_operand,
)
from device_model.isa.vector_registers import is_310b, latch
from device_model.jit import (
    F16,
    F32,
    I64,
    U8,
    U16,
    U32,
    Array,
    Routine,
    Static,
    Struct,
    address_of,
    copy_bytes,
    routine,
    struct,
)
from device_model.machine.access import write
from device_model.machine.bits import fill_bits, low_bits
from device_model.machine.faults import halt
from device_model.machine.numbers import load_wide, maximum, minimum, store_wide
from device_model.machine.ordering import order
from device_model.machine.state import Bits, Core, Pipe, Tensor
from device_model.machine.transfer import store_rows
from device_model.units import BLOCK, align_up

_FLOATS = {"a3 a2 310b 310p": "f16 f32", "910": "f16"}
_MOST_REPEATS = 2**31 - 1


class Fold(IntEnum):
    Sum = 0
    Max = 1
    Min = 2


class Span(IntEnum):
    Pair = 0
    Block = 1
    Whole = 2


@exported
class Order(IntEnum):
    VALUE_INDEX = 0
    INDEX_VALUE = 1
    ONLY_VALUE = 2
    ONLY_INDEX = 3


_ORDERS = {
    "a3 a2": "f16 f32",
    "310b": "f16:VALUE_INDEX,ONLY_VALUE f32:VALUE_INDEX,ONLY_VALUE",
    "310p": "f16:VALUE_INDEX,INDEX_VALUE f32:VALUE_INDEX,INDEX_VALUE",
    "910": "f16:VALUE_INDEX",
}


@struct
class FullReduction(Elementwise):
    """Of `x`, into the start of `dst`. With no `dst`, only the register gets the result."""

    scratch: Tensor
    with_index: int
    in_order: int  # the repeats' sums are added one by one, not in a tree


@struct
class _Tally(Struct):
    """What the chunks so far came to."""

    value: float
    index: int  # of the extreme, or -1 before the first chunk
    undefined: int
    subtotals: Annotated[Array[float], 32]  # of 1, 2, 4 and more repeats
    element: Bits
    defined: Annotated[Array[int], U8, CHUNK // 4]  # one bit for each byte of a chunk's results


_tally = Static(_Tally)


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
def _fold_chunk(core: Core, fold: int, dtype: int, group: int, infinity: float) -> int:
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
def _index_of(w: Work, repeat: int, value: float) -> int:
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
def _note_extreme(call: Elementwise, fold: int, extremes: int) -> None:
    """`extremes` has one for each of the chunk's repeats."""
    w, tally, best = work(), _tally(), -1
    for repeat in range(w.repeats):
        value = F32.at(extremes)[repeat]
        beaten = not value <= tally.value if fold == Fold.Max else not value >= tally.value
        if (tally.index < 0 and best < 0) or (beaten and tally.value == tally.value):
            tally.value, best = value, repeat
    if best >= 0:
        start = (w.first + best) * call.x.repeat_stride * w.sweep.width // 8
        tally.index = start + _index_of(w, best, tally.value)


def _start(core: Core, call: Elementwise) -> None:
    tally = _tally()
    tally.value, tally.index, tally.undefined = 0.0, -1, 0
    first_sources(core, call, Source.x)


@routine
def _narrow(core: Core, dtype: int, value: float) -> float:
    """Round to the dtype, leaving its bits in the tally's `element`."""
    wide, element = address_of(work().wide[4]), address_of(_tally().element)
    F32.at(wide)[0], _tally().element.bits = value, 0
    store_wide(core, dtype, element, wide, 1)
    load_wide(dtype, element, wide, 1)
    return F32.at(wide)[0]


def _add(core: Core, dtype: int, a: float, b: float) -> float:
    if dtype == DType.float16 and not core.saturate_floats:
        half = F16.at(address_of(_tally().element))
        half[0] = a + b
        return half[0]
    return float(np.float32(a + b)) if dtype == DType.float32 else _narrow(core, dtype, a + b)


def _latch_extreme(core: Core, dtype: int) -> None:
    tally = _tally()
    _narrow(core, dtype, tally.value)
    latch(core.registers.extreme, tally.element.bits | tally.index << 32, not tally.undefined)


def _put_index(at: int, size: int, index: int) -> None:
    if size == 2:
        U16.at(at)[0] = index
    else:
        U32.at(at)[0] = index


def _result_size(size: int, layout: int) -> int:
    return size if layout == Order.ONLY_VALUE else 4 if layout == Order.ONLY_INDEX else 2 * size


def _with_indices(w: Work, wide: int, values: int, size: int, layout: int, to: int) -> None:
    for repeat in range(w.repeats):
        at = to + repeat * _result_size(size, layout)
        index = _index_of(w, repeat, F32.at(wide)[repeat])
        if layout == Order.ONLY_INDEX:
            _put_index(at, 4, index)
        else:
            value_at = size if layout == Order.INDEX_VALUE else 0
            copy_bytes(at + value_at, values + repeat * size, size)
            _put_index(at + size - value_at, size, index)


def _group_is_active(sweep: Sweep, repeat: int, start: int, group: int) -> bool:
    if group == sweep.width or is_310b():
        return True
    if sweep.leading >= 0:
        return start < leading_in(sweep, repeat)
    return ((sweep.low if start < 64 else sweep.high) >> (start & 63)) & low_bits(group) != 0


@routine
def _store_results(core: Core, call: Elementwise, group: int, size: int, results: int) -> None:
    """A group with no active lane leaves its result's place as it was."""
    w, defined = work(), 0
    sweep, groups = w.sweep, w.sweep.width // group
    if w.poisoned:
        defined = 8 * address_of(_tally().defined)
        for result in range(w.repeats * groups):
            missing = 0
            for lane in range(group):
                missing |= w.poison[result * group + lane]
            fill_bits(defined + result * size, size, missing == 0)
    row, pitch = groups * size, groups * size * call.dst.repeat_stride
    alike = w.repeats - (leading_in(sweep, w.first + w.repeats - 1) != sweep.leading)
    for part in range(2):
        first, rows = part * alike, w.repeats - alike if part else alike
        end = 0
        while rows and end < groups:
            start = end
            while end < groups and _group_is_active(sweep, w.first + first, end * group, group):
                end += 1
            if end > start:
                at, done = (w.first + first) * pitch + start * size, first * row + start * size
                source, length = (results + done, defined and defined + done), (end - start) * size
                store_rows(core, call.dst.tensor, at, rows, length, pitch, *source, row)
            end += 1


@routine
def _reduce_groups(core: Core, call: Elementwise, fold: int, span: int) -> None:
    w, dtype = work(), call.x.tensor.dtype
    if not plan(core, call.lanes, bits_of(dtype), w.sweep):
        return
    width, item = w.sweep.width, bits_of(dtype) >> 3
    group = 2 if span == Span.Pair else width >> 3 if span == Span.Block else width
    tracks = span == Span.Whole and fold != Fold.Sum
    layout = call.mode if tracks else Order.ONLY_VALUE
    size = _result_size(item, layout)
    require_vector_operand(core, call.dst.tensor, min(BLOCK, size * width // group))
    finite = is_310b() and span == Span.Block and dtype == DType.float16
    _start(core, call)
    more = True
    while more:
        wide = _fold_chunk(core, fold, dtype, group, 65504.0 if finite else np.inf)
        results, narrow = address_of(w.wide[3]), address_of(w.wide[4])
        if tracks:
            _note_extreme(call, fold, wide)
            _tally().undefined |= w.poisoned
        if layout == Order.ONLY_VALUE:
            store_wide(core, dtype, results, wide, w.repeats * width // group)
        else:
            copy_bytes(results, wide, 4 * w.repeats)  # saturating changes the wide values
            store_wide(core, dtype, narrow, results, w.repeats)
            _with_indices(w, wide, narrow, item, layout, results)
        _store_results(core, call, group, size, results)
        more = next_sources(call)
    if tracks:
        _latch_extreme(core, dtype)


def _add_repeats(core: Core, call: FullReduction, sums: Array[float]) -> None:
    """A partial last repeat is added after the tree of the others."""
    w, tally, dtype = work(), _tally(), call.x.tensor.dtype
    in_tree = 0 if call.in_order else w.sweep.repeats - (w.sweep.last != w.sweep.leading)
    for repeat in range(w.first, w.first + w.repeats):
        value, level = float(np.float64(sums[repeat - w.first])), 0
        if repeat >= in_tree:
            tally.value = _add(core, dtype, tally.value, value)
            continue
        while (repeat >> level) & 1:
            value, level = _add(core, dtype, tally.subtotals[level], value), level + 1
        tally.subtotals[level] = value
        for level in range(32 if repeat == in_tree - 1 else 0):
            if (in_tree >> level) & 1:
                tally.value = _add(core, dtype, tally.subtotals[level], tally.value)


def _spoil_scratch(core: Core, call: FullReduction, fold: int, item: int) -> None:
    """It takes a result for each repeat, and with an index those of the second round too."""
    sweep, tally = work().sweep, _tally()
    repeats = max(1, sweep.repeats - (sweep.last != sweep.leading))
    size = repeats * item * (1 if fold == Fold.Sum else 2)
    if call.with_index and repeats > 1:
        size = align_up(size, BLOCK) + 2 * item * ((2 * repeats - 1) // sweep.width + 1)
    require_vector_operand(core, call.scratch)
    defined = write(core, call.scratch, 0, size)
    fill_bits(defined, size, False)
    if not call.with_index and sweep.repeats == 1:
        copy_bytes(call.scratch.address, address_of(tally.element), item)
        fill_bits(defined, item, not tally.undefined)


@routine
def _reduce_all(core: Core, call: FullReduction, fold: int) -> None:
    w, tally, dtype = work(), _tally(), call.x.tensor.dtype
    more = plan_long(core, call.lanes, bits_of(dtype), w.sweep, _MOST_REPEATS)
    if not more:
        return
    _start(core, call)
    while more:
        results = _fold_chunk(core, fold, dtype, w.sweep.width, np.inf)
        if fold == Fold.Sum:
            _add_repeats(core, call, F32.at(results))
        else:
            _note_extreme(call, fold, results)
        tally.undefined |= w.poisoned
        more = next_sources(call)

    item = bits_of(dtype) >> 3
    if fold == Fold.Sum:
        _narrow(core, dtype, tally.value)
        if call.in_order:
            latch(core.registers.accumulator, tally.element.bits, not tally.undefined)
    else:
        _latch_extreme(core, dtype)
    if not call.dst.tensor.address:
        return
    # But for one repeat with its index, the API ends on the scalar unit, which waits for V.
    direct = call.with_index and w.sweep.repeats == 1
    if not call.in_order and not direct:
        _spoil_scratch(core, call, fold, item)
    size = 2 * item if call.with_index else item
    require_vector_operand(core, call.dst.tensor, size)
    fill_bits(write(core, call.dst.tensor, 0, size), size, not tally.undefined)
    I64.at(w.result)[0] = tally.element.bits | tally.index << 8 * item
    copy_bytes(call.dst.tensor.address, w.result, size)
    if not direct:
        order(core, Pipe.V, Pipe.S)


def _declare_groups(span: Span, fold: Fold, support: Support = _FLOATS) -> None:
    """`mode` is the Order of a repeat's extreme. The repeat stride of `dst` counts the results of
    one repeat."""

    def run(core: Core, call: Elementwise) -> int:
        _reduce_groups(core, call, fold, span)
        return 0

    name = f"{span.name}Reduce{fold.name}"
    variants = WithMode(modes=Order) if support is _ORDERS else ONE_DTYPE
    instruction(name, support, Pipe.V, variants=variants)(Routine(run, name))


def _declare_all(fold: Fold) -> None:
    def run(core: Core, call: FullReduction) -> int:
        _reduce_all(core, call, fold)
        return 0

    instruction(f"Reduce{fold.name}", _FLOATS, Pipe.V)(Routine(run, f"Reduce{fold.name}"))


_declare_groups(Span.Pair, Fold.Sum)
for _fold in Fold:
    _declare_groups(Span.Block, _fold)
    _declare_groups(Span.Whole, _fold, _FLOATS if _fold == Fold.Sum else _ORDERS)
    _declare_all(_fold)
