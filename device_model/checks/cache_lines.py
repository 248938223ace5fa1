"""The scalar unit's write-back cache, which other cores and the copy engines do not see.

A scalar store to global memory stays on the pseudo-pipe CACHE, ordered before nothing, until its
line is flushed. Writing a line back also writes its other bytes, so before the core next
synchronises with others it claims those too.

The lines that it loaded last are kept too, to find a load that would see old bytes.
"""

from device_model.checks.histories import entry_at, history_at, last_write, touch_rows
from device_model.findings import Kind
from device_model.jit import I64, U8, address_of, copy_bytes, routine
from device_model.machine.bits import ALL, get_bits, low_bits
from device_model.machine.faults import fault, report_at
from device_model.machine.ordering import core_of, precedes
from device_model.machine.state import (
    CACHED_LINES,
    LINE,
    Access,
    AutoSync,
    CachedLine,
    Core,
    Entry,
    Pipe,
    defined_bit,
    region_at,
)
from device_model.units import BLOCK

_STALE = "a scalar load of {0:address} can see an old value, left in the data cache"
_STALE_HELP = "the cache is not coherent; call DataCacheCleanAndInvalid before reading it again"
_STALE_NOTES = ("(2) read again, after it changed", "(1) cached here")
STALE_AFTER_COPY = fault(Kind.PIPE_RACE, _STALE, _STALE_HELP, _STALE_NOTES)
STALE_AFTER_OTHER = fault(Kind.CORE_RACE, _STALE, _STALE_HELP, _STALE_NOTES)
_SAME_LINE_HELP = "flush with DataCacheCleanAndInvalid, or keep the two on separate 64 B lines"
UNDOES_COPY = fault(
    Kind.PIPE_RACE,
    "a copy to {0:address} is undone when an earlier scalar store's cache line is written back",
    _SAME_LINE_HELP,
    ("(2) copy", "(1) scalar store to the same line"),
)
MAY_UNDO_COPY = fault(
    Kind.PIPE_RACE,
    "a scalar store fetches the cache line at {0:address} while a copy may still be writing it",
    "writing the line back could undo the copy; add an MTE3_S flag between them",
    ("(2) scalar store", "(1) copy to the same line"),
    "warning",
)


def _slot(core: Core, address: int) -> CachedLine:
    return core.cache[(address >> 6) & (CACHED_LINES - 1)]


def _fetch(core: Core, address: int) -> CachedLine:
    line = _slot(core, address)
    if line.address != address & -LINE:
        line.address, line.site, line.own = address & -LINE, core.site, 0
        copy_bytes(address_of(line.data), line.address, LINE)
        core.registers.cache_used = 1
    return line


def forget_lines(core: Core) -> None:
    if core.registers.cache_used:
        for slot in range(CACHED_LINES):
            core.cache[slot].address = 0
    core.registers.cache_used = 0


@routine
def _report_stale(core: Core, line: CachedLine, address: int) -> None:
    region = region_at(core, address)
    writer = last_write(region, address - region.start)
    own = core_of(entry_at(writer)) == core.number
    # Another core's unordered write is reported as a race. TIK's compiler minds the cache itself.
    if writer and (own or precedes(core, entry_at(writer))) and core.auto_sync != AutoSync.ALL:
        number = STALE_AFTER_COPY if own else STALE_AFTER_OTHER
        report_at(core, number, core.site, line.site, address, 0, 0, 0, 0)


def note_load(core: Core, address: int, size: int) -> None:
    line, first = _fetch(core, address), address & (LINE - 1)
    for i in range(first, min(first + size, LINE)):
        if line.data[i] != U8.at(line.address)[i] and not (line.own >> i) & 1:
            if get_bits(defined_bit(region_at(core, address), line.address + i), 1):
                _report_stale(core, line, line.address + i)
            return


def _is_dirty(core: Core, entry: Entry) -> bool:
    return entry.pipe == Pipe.CACHE and core_of(entry) == core.number


def _dirty_bytes(core: Core, address: int) -> tuple[int, int]:
    """The mask of a block's unflushed stores, and the site of one of them."""
    index, mask, site = history_at(region_at(core, address), address), 0, 0
    while index:
        entry = entry_at(index)
        if _is_dirty(core, entry) and entry.access == Access.WRITE:
            mask, site = mask | entry.mask, entry.site
        index = entry.next
    return mask, site


@routine
def check_copy_out(core: Core, address: int, rows: int, size: int, pitch: int) -> None:
    """Against the core's own dirty lines. On the stored bytes themselves it is a plain race."""
    for row in range(rows):
        start = address + row * pitch
        for line in range(start & -LINE, start + size, LINE):
            cached, first = _slot(core, line), max(start, line)
            copied = low_bits(start + size - first) << (first - line)
            if cached.address == line and cached.own and not copied & cached.own:
                site = _dirty_bytes(core, line)[1] or _dirty_bytes(core, line + BLOCK)[1]
                report_at(core, UNDOES_COPY, core.site, site, first, 0, 0, 0, 0)


@routine
def _check_copies_in_flight(core: Core, line: int) -> None:
    for half in range(2):
        index = history_at(region_at(core, line), line + half * BLOCK)
        while index:
            entry = entry_at(index)
            own_write = core_of(entry) == core.number and entry.access != Access.READ
            if own_write and not precedes(core, entry):
                report_at(core, MAY_UNDO_COPY, core.site, entry.site, line, 0, 0, 0, 0)
            index = entry.next


def note_store(core: Core, address: int, size: int) -> None:
    """Call before the store is recorded."""
    lines, registers = I64.at(core.dirty_lines), core.registers
    for line in range(address & -LINE, address + size, LINE):
        first = max(address, line)
        _fetch(core, line).own |= low_bits(address + size - first) << (first - line)
        recent = registers.dirty_count > registers.dirty_claimed
        if recent and lines[registers.dirty_count - 1] == line:
            continue
        if not (_dirty_bytes(core, line)[0] or _dirty_bytes(core, line + BLOCK)[0]):
            if core.auto_sync != AutoSync.ALL:
                _check_copies_in_flight(core, line)
            lines[registers.dirty_count] = line
            registers.dirty_count += 1


def _claim(core: Core, line: int) -> None:
    low, low_site = _dirty_bytes(core, line)
    high, high_site = _dirty_bytes(core, line + BLOCK)
    if low | high == 0:
        return
    region, site, pipe = region_at(core, line), core.site, core.pipe
    core.site, core.pipe = low_site or high_site, Pipe.S
    for half in range(2):
        clean = (high if half else low) ^ ALL
        if clean:
            at = line - region.start + half * BLOCK
            touch_rows(core, region, at, 1, BLOCK, 0, clean, Access.WRITE_BACK)
    core.site, core.pipe = site, pipe


@routine
def claim_dirty_lines(core: Core) -> None:
    registers = core.registers
    for i in range(registers.dirty_claimed, registers.dirty_count):
        _claim(core, I64.at(core.dirty_lines)[i])
    registers.dirty_claimed = registers.dirty_count


@routine
def flush_line(core: Core, address: int) -> None:
    """The line's stores become ordinary work of the scalar pipe."""
    line, region = address & -LINE, region_at(core, address)
    core.registers.invalidated = 1
    if _slot(core, line).address == line:
        _slot(core, line).address = 0
    if not region.start <= line < region.start + region.size:
        return
    _claim(core, line)
    for half in range(2):
        index = history_at(region, line + half * BLOCK)
        while index:
            entry = entry_at(index)
            if _is_dirty(core, entry):
                entry.pipe, entry.stamp = Pipe.S, core.now.of[Pipe.S]
            index = entry.next
    registers = core.registers
    if registers.dirty_count and I64.at(core.dirty_lines)[registers.dirty_count - 1] == line:
        registers.dirty_count -= 1
        registers.dirty_claimed = min(registers.dirty_claimed, registers.dirty_count)


@routine
def flush_cache(core: Core) -> None:
    registers = core.registers
    for i in range(registers.dirty_count - 1, -1, -1):
        flush_line(core, I64.at(core.dirty_lines)[i])
    registers.dirty_count = registers.dirty_claimed = 0
    registers.invalidated = 1
    forget_lines(core)
