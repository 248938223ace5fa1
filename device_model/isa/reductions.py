"""Sums and extremes of each pair, block or repeat."""

from enum import IntEnum

import numpy as np

from device_model.dtypes import DType, bits_of
from device_model.isa.api import ONE_DTYPE, Support, WithMode, exported, instruction
from device_model.isa.elementwise import (
    Elementwise,
    Work,
    next_sources,
    work,
)
from device_model.isa.folds import (
    REDUCIBLE,
    Fold,
    fold_chunk,
    index_of,
    latch_extreme,
    note_extreme,
    running_tally,
    start_tally,
)
from device_model.isa.lanes import (
    Sweep,
    leading_in,
    plan,
    require_vector_operand,
)
from device_model.isa.vector_registers import is_310b
from device_model.jit import (
    F32,
    U16,
    U32,
    Routine,
    address_of,
    copy_bytes,
    routine,
)
from device_model.machine.bits import fill_bits, low_bits
from device_model.machine.numbers import store_wide
from device_model.machine.state import Core, Pipe
from device_model.machine.transfer import store_rows
from device_model.units import BLOCK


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
        index = index_of(w, repeat, F32.at(wide)[repeat])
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
        defined = 8 * address_of(running_tally().defined)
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
    start_tally(core, call)
    more = True
    while more:
        wide = fold_chunk(core, fold, dtype, group, 65504.0 if finite else np.inf)
        results, narrow = address_of(w.wide[3]), address_of(w.wide[4])
        if tracks:
            note_extreme(call, fold, wide)
            running_tally().undefined |= w.poisoned
        if layout == Order.ONLY_VALUE:
            store_wide(core, dtype, results, wide, w.repeats * width // group)
        else:
            copy_bytes(results, wide, 4 * w.repeats)  # saturating changes the wide values
            store_wide(core, dtype, narrow, results, w.repeats)
            _with_indices(w, wide, narrow, item, layout, results)
        _store_results(core, call, group, size, results)
        more = next_sources(call)
    if tracks:
        latch_extreme(core, dtype)


def _declare_groups(span: Span, fold: Fold, support: Support = REDUCIBLE) -> None:
    """`mode` is the Order of a repeat's extreme. The repeat stride of `dst` counts the results of
    one repeat."""

    def run(core: Core, call: Elementwise) -> int:
        _reduce_groups(core, call, fold, span)
        return 0

    name = f"{span.name}Reduce{fold.name}"
    variants = WithMode(modes=Order) if support is _ORDERS else ONE_DTYPE
    instruction(name, support, Pipe.V, variants=variants)(Routine(run, name))


_declare_groups(Span.Pair, Fold.Sum)
for _fold in Fold:
    _declare_groups(Span.Block, _fold)
    _declare_groups(Span.Whole, _fold, REDUCIBLE if _fold == Fold.Sum else _ORDERS)
