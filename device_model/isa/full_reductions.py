"""The sum or extreme of a whole tensor."""

import numpy as np

from device_model.dtypes import DType, bits_of
from device_model.isa.api import instruction
from device_model.isa.elementwise import (
    Elementwise,
    next_sources,
    work,
)
from device_model.isa.folds import (
    REDUCIBLE,
    Fold,
    fold_chunk,
    latch_extreme,
    narrow_value,
    note_extreme,
    running_tally,
    start_tally,
)
from device_model.isa.lanes import (
    plan_long,
    require_vector_operand,
)
from device_model.isa.vector_registers import latch
from device_model.jit import (
    F16,
    F32,
    I64,
    Array,
    Routine,
    address_of,
    copy_bytes,
    routine,
    struct,
)
from device_model.machine.access import write
from device_model.machine.bits import fill_bits
from device_model.machine.ordering import order
from device_model.machine.state import Core, Pipe, Tensor
from device_model.units import BLOCK, align_up

_MOST_REPEATS = 2**31 - 1


@struct
class FullReduction(Elementwise):
    """Of `x`, into the start of `dst`. With no `dst`, only the register gets the result."""

    scratch: Tensor
    with_index: int
    in_order: int  # the repeats' sums are added one by one, not in a tree


def _add(core: Core, dtype: int, a: float, b: float) -> float:
    if dtype == DType.float16 and not core.saturate_floats:
        half = F16.at(address_of(running_tally().element))
        half[0] = a + b
        return half[0]
    return float(np.float32(a + b)) if dtype == DType.float32 else narrow_value(core, dtype, a + b)


def _add_repeats(core: Core, call: FullReduction, sums: Array[float]) -> None:
    """A partial last repeat is added after the tree of the others."""
    w, tally, dtype = work(), running_tally(), call.x.tensor.dtype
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
    sweep, tally = work().sweep, running_tally()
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
    w, tally, dtype = work(), running_tally(), call.x.tensor.dtype
    more = plan_long(core, call.lanes, bits_of(dtype), w.sweep, _MOST_REPEATS)
    if not more:
        return
    start_tally(core, call)
    while more:
        results = fold_chunk(core, fold, dtype, w.sweep.width, np.inf)
        if fold == Fold.Sum:
            _add_repeats(core, call, F32.at(results))
        else:
            note_extreme(call, fold, results)
        tally.undefined |= w.poisoned
        more = next_sources(call)

    item = bits_of(dtype) >> 3
    if fold == Fold.Sum:
        narrow_value(core, dtype, tally.value)
        if call.in_order:
            latch(core.registers.accumulator, tally.element.bits, not tally.undefined)
    else:
        latch_extreme(core, dtype)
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


def _declare_all(fold: Fold) -> None:
    def run(core: Core, call: FullReduction) -> int:
        _reduce_all(core, call, fold)
        return 0

    instruction(f"Reduce{fold.name}", REDUCIBLE, Pipe.V)(Routine(run, f"Reduce{fold.name}"))


for _fold in Fold:
    _declare_all(_fold)
