"""Decides what two unordered, conflicting accesses mean.

Where the compiler would have inserted a flag, the ordering is added for real, so that it also
orders other accesses. A write is judged after it has happened: if it changed nothing, its race
with another write, or with another core's read, is only a warning.
"""

from typing import Annotated

from device_model.findings import Kind
from device_model.jit import (
    U8,
    Array,
    Struct,
    address_of,
    copy_bytes,
    lowest_bit,
    rare_routine,
    routine,
    struct,
)
from device_model.machine.bits import get_bits
from device_model.machine.faults import fault, report_at
from device_model.machine.ordering import core_of, order
from device_model.machine.recorder import note_race
from device_model.machine.state import (
    Access,
    AutoSync,
    Core,
    Entry,
    Pipe,
    defined_bit,
    is_global,
    machine,
    region_at,
)
from device_model.units import BLOCK

MAX_OVERWRITES = 1 << 21


@struct
class Overwrite(Struct):
    """A block as it was before a write that races with an earlier access."""

    address: int
    mask: int
    defined: int
    site: int
    pipe: int
    earlier: Entry
    data: Annotated[Array[int], U8, BLOCK]


# Values: this access, its pipe, the earlier access, its pipe or core, the address.
_PIPE_NOTES = ("(2) {0:access} on {1:pipe}", "(1) {2:access} on {3:pipe}")
_CORE_NOTES = ("(2) {0:access} by {core}", "(1) {2:access} by {3:core}")
_PIPE_RACE = "{1:pipe} {0:access}s {4:memory_at} bytes that {3:pipe} may still be {2:accessing}"
PIPE_RACE = fault(
    Kind.PIPE_RACE,
    _PIPE_RACE,
    "nothing orders {3:pipe} before {1:pipe} here: a VECIN queue orders MTE2 and V, a VECOUT queue "
    "V and MTE3, and a TBuf nothing; use a queue that covers both pipes, or add a "
    "{3:pipe}_{1:pipe} flag",
    _PIPE_NOTES,
)
SAME_PIPE_RACE = fault(
    Kind.PIPE_RACE,
    "{1:pipe} {0:access}s {4:memory_at} bytes that its earlier work may still be {2:accessing}",
    "instructions on one pipe can overlap; put PipeBarrier<PIPE_{1:pipe}>() between them",
    _PIPE_NOTES,
)
UNFLUSHED = fault(
    Kind.PIPE_RACE,
    "{1:pipe} {0:access}s {4:address} while a scalar store to it may still be in the data cache",
    "flush the store with DataCacheCleanAndInvalid first",
    (_PIPE_NOTES[0], "(1) scalar store"),
)
STORE_AFTER_COPY = fault(
    Kind.PIPE_RACE,
    "a scalar store to {4:address} is not ordered after the {2:access} on {3:pipe}",
    "the manual disagrees with itself on whether the compiler orders GlobalTensor::SetValue; "
    "a {3:pipe}_S flag makes sure",
    _PIPE_NOTES,
    "warning",
)
EQUAL_ON_PIPES = fault(
    Kind.PIPE_RACE,
    "{1:pipe} and {3:pipe} write equal bytes to {4:address} in no fixed order",
    notes=_PIPE_NOTES,
    severity="warning",
)
CORE_RACE = fault(
    Kind.CORE_RACE,
    "{core} {0:access}s {4:address}, which {3:core} may still be {2:accessing}",
    "give each core bytes of its own (DataCopy moves whole 32 B blocks), or order the cores with "
    "SyncAll or a cross-core flag",
    _CORE_NOTES,
)
UNFLUSHED_ACROSS = fault(
    Kind.CORE_RACE,
    "{core} {0:access}s {4:address} while a scalar store to it may still be in the data cache of "
    "{3:core}",
    "give each core bytes of its own, or flush with DataCacheCleanAndInvalid and then synchronise",
    _CORE_NOTES,
)
SHARED_LINE = fault(
    Kind.CORE_RACE,
    "{core} and {3:core} write different bytes of the 64 B cache line at {4:address}, "
    "so one can erase the other's",
    "a scalar store writes back its whole line; split the work at multiples of 64 B, "
    "or copy out with DataCopyPad",
    ("(2) write by {core}", "(1) write by {3:core}"),
    cause="shared cache line",  # how the work is split, and not any pair of stores
)
EQUAL_ON_CORES = fault(
    Kind.CORE_RACE,
    "{core} and {3:core} write equal bytes to {4:address} in no fixed order",
    notes=_CORE_NOTES,
    severity="warning",
)
EQUAL_UNDER_READ = fault(
    Kind.CORE_RACE,
    "{core} writes equal bytes to {4:address}, which {3:core} may still be reading",
    notes=_CORE_NOTES,
    severity="warning",
)


def _compiler_orders(core: Core, earlier: Entry) -> bool:
    if core.auto_sync == AutoSync.ALL:
        return True
    if core.auto_sync == AutoSync.OFF or core.raw or earlier.raw:
        return False
    if earlier.pipe == Pipe.V and core.pipe == Pipe.V:
        return True
    if earlier.pipe != Pipe.S and core.pipe != Pipe.S:
        return False
    other = earlier.pipe + core.pipe - Pipe.S
    return other == Pipe.V or other == Pipe.MTE2 or other == Pipe.MTE3


def _report(
    core: Core, earlier: Entry, site: int, pipe: int, access: int, address: int, equal: bool
) -> None:
    other = earlier.pipe
    if core_of(earlier) != core.number:
        other = core_of(earlier)
        machine().racy_reads += access == Access.READ or earlier.access == Access.READ
        if access == Access.WRITE_BACK or earlier.access == Access.WRITE_BACK:
            number = SHARED_LINE
        elif equal:
            number = EQUAL_UNDER_READ if earlier.access == Access.READ else EQUAL_ON_CORES
        else:
            number = UNFLUSHED_ACROSS if earlier.pipe == Pipe.CACHE else CORE_RACE
    elif equal:
        number = EQUAL_ON_PIPES
    elif other == Pipe.CACHE:
        number = UNFLUSHED
    else:
        number = SAME_PIPE_RACE if other == pipe else PIPE_RACE
    note_race(core, site, earlier)
    report_at(core, number, site, earlier.site, access, pipe, earlier.access, other, address)


def _defer(core: Core, earlier: Entry, address: int, mask: int) -> None:
    m = machine()
    saved = Overwrite.array_at(m.overwrites)[m.overwrite_count]
    m.overwrite_count += 1
    saved.address, saved.mask, saved.site, saved.pipe = address, mask, core.site, core.pipe
    saved.defined = get_bits(defined_bit(region_at(core, address), address), BLOCK)
    copy_bytes(address_of(saved.data), address, BLOCK)
    first = saved.earlier
    first.stamp, first.site, first.pipe = earlier.stamp, earlier.site, earlier.pipe
    first.access = earlier.access


@routine
def judge(core: Core, earlier: Entry, address: int, blocks: int, mask: int, access: int) -> None:
    """The current access and an earlier one share the bytes `mask` of `blocks` blocks."""
    first_byte = address + lowest_bit(mask)
    if core_of(earlier) == core.number:
        if access == Access.WRITE_BACK or earlier.access == Access.WRITE_BACK:
            return
        if _compiler_orders(core, earlier):
            scalar_store = core.pipe == Pipe.S and access == Access.WRITE and is_global(address)
            if scalar_store and core.auto_sync == AutoSync.COMPILER:
                values = access, core.pipe, earlier.access, earlier.pipe, first_byte
                report_at(core, STORE_AFTER_COPY, core.site, earlier.site, *values)
            own = earlier.pipe == core.pipe  # then the barrier goes before this instruction
            core.now.of[core.pipe] -= own
            order(core, earlier.pipe, core.pipe)
            core.now.of[core.pipe] += own
            return
    foreign_read = earlier.access == Access.READ and core_of(earlier) != core.number
    may_be_equal = access == Access.WRITE and (earlier.access == Access.WRITE or foreign_read)
    if may_be_equal and machine().overwrite_count + blocks <= MAX_OVERWRITES:
        for block in range(blocks):
            _defer(core, earlier, address + block * BLOCK, mask)
    else:
        _report(core, earlier, core.site, core.pipe, access, first_byte, False)


@rare_routine
def settle_overwrites(core: Core) -> None:
    """Judge the deferred writes, now that they have happened."""
    m = machine()
    for i in range(m.overwrite_count):
        saved = Overwrite.array_at(m.overwrites)[i]
        defined = get_bits(defined_bit(region_at(core, saved.address), saved.address), BLOCK)
        changed = defined ^ saved.defined
        for byte in range(BLOCK):
            if saved.data[byte] != U8.at(saved.address)[byte]:
                changed |= defined & (1 << byte)
        changed &= saved.mask
        address = saved.address + lowest_bit(changed or saved.mask)
        _report(core, saved.earlier, saved.site, saved.pipe, Access.WRITE, address, changed == 0)
    m.overwrite_count = 0
