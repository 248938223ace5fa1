"""Gather, Scatter and Gatherb, which follow byte offsets.

For races, a gather counts as reading the whole of each block that it takes an element from.
"""

from typing import Annotated

from device_model.dtypes import bits_of
from device_model.findings import Kind
from device_model.isa.api import instruction
from device_model.isa.elementwise import (
    VERBATIM,
    Elementwise,
    Source,
    Work,
    all_active,
    fill_inactive,
    first_sources,
    next_chunk,
    next_sources,
    open_chunks,
    work,
)
from device_model.isa.fills import MOVABLE
from device_model.isa.lanes import (
    block_offset,
    check_repeats,
    lane_is_active,
    lanes_in,
    plan,
    require_vector_operand,
)
from device_model.isa.vector_registers import steered_by_data
from device_model.jit import (
    I32,
    I64,
    U8,
    U16,
    U32,
    Array,
    Static,
    Struct,
    address_of,
    copy_bytes,
    routine,
    struct,
)
from device_model.machine.access import declare, read
from device_model.machine.bits import ALL, all_set, get_bits, low_bits, put_bits
from device_model.machine.faults import fail, fault, report
from device_model.machine.state import Access, Core, Pipe, Tensor
from device_model.machine.transfer import store_rows
from device_model.products import SOCS, Memory
from device_model.units import BLOCK

UNDEFINED_OFFSET = fault(
    Kind.UNINITIALIZED,
    "{api} uses offset number {0}, which nothing initialised",
    "a garbage offset can point outside UB; fill the whole count, or shorten it",
)
BAD_OFFSET = fault(
    Kind.MISALIGNED,
    "{api} got an offset of {0}, which is not a multiple of {1} B",
    "offsets count bytes, not elements",
)
IN_PLACE = fault(
    Kind.BAD_PARAMETER,
    "{api} has the same tensor as its source and its destination",
    "the manual does not allow it, and a later repeat would read an earlier one's results",
    severity="warning",
)
SAME_OFFSET = fault(
    Kind.BAD_PARAMETER,
    "{api} sends two elements to {0:address}, so either may end up there",
    severity="warning",
)


@struct
class Indexed(Elementwise):
    """Between `table`, at `base` plus each of the dense offsets, and the lanes of `dst` or `x`."""

    table: Tensor
    offsets: Tensor
    base: int


@struct
class _Touched(Struct):
    """A mask of bytes for each block that a chunk reaches. It is all 0 between uses."""

    blocks: Annotated[Array[int], U32, max(soc.memory_bytes[Memory.UB] for soc in SOCS) // BLOCK]


_touched = Static(_Touched)


@routine
def _open(core: Core, call: Indexed, bits: int) -> int:
    """Returns the bit address of the offsets, or 0 when there are no lanes."""
    sweep = work().sweep
    if not plan(core, call.lanes, max(bits, 16), sweep):
        return 0
    steered_by_data()
    require_vector_operand(core, call.table)
    require_vector_operand(core, call.offsets)
    lanes = lanes_in(sweep, 0, sweep.repeats)
    while not lane_is_active(sweep, sweep.repeats - 1, (lanes - 1) % sweep.width):
        lanes -= 1
    return read(core, call.offsets, 0, 4 * lanes)


def _check_defined(core: Core, w: Work, defined: int) -> None:
    sweep, start = w.sweep, w.first * w.sweep.width
    if all_set(defined + 4 * start, 4 * w.count):
        return
    for i in range(start, start + w.count):
        active = lane_is_active(sweep, i // sweep.width, i % sweep.width)
        if active and get_bits(defined + 4 * i, 4) != 15:
            fail(core, UNDEFINED_OFFSET, i)


@routine
def _load_offsets(core: Core, call: Indexed, defined: int, item: int, access: int) -> int:
    """Put the chunk's offsets in the second wide array, with a valid one in each inactive lane,
    and declare the access. Returns the table's bit address, negated if an element is undefined."""
    w, base = work(), call.base
    _check_defined(core, w, defined)
    given = I32.at(call.offsets.address + 4 * w.first * w.sweep.width)
    offsets, first = I32.at(address_of(w.wide[1])), 0
    for i in range(w.count):
        offsets[i] = given[i] + base
    while not lane_is_active(w.sweep, w.first, first):
        first += 1
    fill_inactive(w, offsets, offsets[first])
    low, high, ragged = offsets[0], offsets[0], 0
    for i in range(w.count):
        low, high, ragged = min(low, offsets[i]), max(high, offsets[i]), ragged | offsets[i]
    for i in range(w.count if ragged & (item - 1) else 0):
        if offsets[i] & (item - 1):
            fail(core, BAD_OFFSET, offsets[i], item)
    declare(core, call.table, high, 1, item, 0, ALL, access)
    table = declare(core, call.table, low, 1, item, 0, ALL, access) - low

    touched, lowest, block = _touched().blocks, low >> 5, 0
    for i in range(w.count if access == Access.READ else 0):
        touched[(offsets[i] >> 5) - lowest] = ALL
    blocks = (high >> 5) - lowest + 1 if access == Access.READ else 0
    while block < blocks:
        start = block
        while block < blocks and touched[block]:
            touched[block], block = 0, block + 1
        if block > start:
            read(core, call.table, (lowest + start) * BLOCK, (block - start) * BLOCK)
        block += 1
    return table if all_set(table + low, high - low + item) else -table


def _pick(w: Work, result: Array[int], table: Array[int], shift: int) -> None:
    offsets = I32.at(address_of(w.wide[1]))
    for i in range(w.count):
        result[i] = table[offsets[i] >> shift]


@instruction("Gather", {"a3 a2 310b 310p": MOVABLE, "a3 a2": "bf16", "310b": "i8 u8"}, Pipe.V)
@routine
def gather(core: Core, call: Indexed) -> int:
    w, table, item = work(), call.table.address, bits_of(call.dst.tensor.dtype) >> 3
    offsets_defined = _open(core, call, 8 * item)
    more = offsets_defined != 0
    if more:
        open_chunks(core, call, VERBATIM)
    if more and table + call.base == call.dst.tensor.address:
        report(core, IN_PLACE)
        w.step, w.repeats, w.count = 1, 1, lanes_in(w.sweep, 0, 1)
    while more:
        defined = _load_offsets(core, call, offsets_defined, item, Access.READ)
        if item == 1:
            _pick(w, U8.at(w.result), U8.at(table), 0)
        elif item == 2:
            _pick(w, U16.at(w.result), U16.at(table), 1)
        elif item == 4:
            _pick(w, U32.at(w.result), U32.at(table), 2)
        else:
            _pick(w, I64.at(w.result), I64.at(table), 3)
        w.poisoned = defined < 0
        for i in range(w.count if w.poisoned else 0):
            w.poison[i] = ~get_bits(I32.at(address_of(w.wide[1]))[i] - defined, item)
        more = next_chunk(core, call)
    return 0


def _scatter_lane(core: Core, to: int, defined: int, lane: int, item: int) -> None:
    """Of two different elements with one offset, either may end up there."""
    w, touched = work(), _touched().blocks
    block, mine = to - core.regions[Memory.UB].start >> 5, low_bits(item) << (to & 31)
    element = w.arguments[0] + lane * item
    known = ~w.poison[lane] if w.poisoned else ALL
    if touched[block] & mine:
        report(core, SAME_OFFSET, to)
        known &= get_bits(defined, item)
        for byte in range(item):
            known *= U8.at(to)[byte] == U8.at(element)[byte]
    touched[block] |= mine
    copy_bytes(to, element, item)
    put_bits(defined, low_bits(item), known)


@instruction("Scatter", {"310b": f"{MOVABLE} i8 u8", "310p": "f16 f32 u16 u32"}, Pipe.V)
@routine
def scatter(core: Core, call: Indexed) -> int:
    w, table, item = work(), call.table, bits_of(call.x.tensor.dtype) >> 3
    offsets_defined = _open(core, call, 8 * item)
    more = offsets_defined != 0
    if more:
        first_sources(core, call, VERBATIM | Source.x)
    offsets, touched = I32.at(address_of(w.wide[1])), _touched().blocks
    while more:
        defined = abs(_load_offsets(core, call, offsets_defined, item, Access.WRITE))
        dense, width = all_active(w), w.sweep.width
        for i in range(w.count):
            if dense or lane_is_active(w.sweep, w.first + i // width, i % width):
                _scatter_lane(core, table.address + offsets[i], defined + offsets[i], i, item)
        for i in range(w.count):
            block = table.address + offsets[i] - core.regions[Memory.UB].start >> 5
            mask, touched[block] = touched[block], 0
            if mask:
                declare(core, table, offsets[i] & -BLOCK, 1, BLOCK, 0, mask, Access.WRITE)
        more = next_sources(call)
    return 0


@instruction("Gatherb", {"a3 a2": "u16 u32", "310b": f"{MOVABLE} bf16 i8 u8 i64"}, Pipe.V)
@routine
def gather_blocks(core: Core, call: Indexed) -> int:
    """Eight offsets a repeat. The mask has no effect."""
    check_repeats(core, call.lanes.repeats)
    blocks, dst, table = 8 * call.lanes.repeats, call.dst, call.table
    if not blocks:
        return 0
    steered_by_data()
    require_vector_operand(core, dst.tensor)
    require_vector_operand(core, table)
    require_vector_operand(core, call.offsets)
    dst.block_stride = dst.block_stride or 1
    defined = read(core, call.offsets, 0, 4 * blocks)
    for i in range(blocks):
        offset, at = I32.at(call.offsets.address)[i], block_offset(dst, i >> 3, i & 7)
        if get_bits(defined + 4 * i, 4) != 15:
            fail(core, UNDEFINED_OFFSET, i)
        if offset % BLOCK:
            fail(core, BAD_OFFSET, offset, BLOCK)
        source = table.address + offset, read(core, table, offset, BLOCK)
        store_rows(core, dst.tensor, at, 1, BLOCK, 0, *source, 0)
    return 0
