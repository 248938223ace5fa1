"""Finds unordered, conflicting accesses, exact to the byte.

Each 32 B block has a history: the accesses that a later one could still race with, each with the
mask of its bytes. A write replaces what came before it, and a read replaces the reads that precede
it. Neighbouring blocks with the same past share one history, so an instruction costs one check for
each distinct history that it meets, plus a scan of one int32 a block. A buffer that is always used
whole keeps its history, which changes in place, and needs no scan.

It can miss a race on bytes that had another race first.
"""

from typing import Annotated

from device_model.checks.races import judge
from device_model.jit import I32, I64, Array, Static, Struct, fill_bytes, routine, struct
from device_model.machine.bits import ALL, low_bits
from device_model.machine.ordering import core_of, precedes
from device_model.machine.state import (
    CORE_SLOTS,
    Access,
    Core,
    Entry,
    Pipe,
    Region,
    is_global,
    machine,
)
from device_model.units import BLOCK

_CHANGES = 4


@struct
class _Changes(Struct):
    of: Annotated[Array[int], _CHANGES]  # a history above the mask of an access
    to: Annotated[Array[int], _CHANGES]


_changes = Static(_Changes)


def entry_at(index: int) -> Entry:
    return Entry.array_at(machine().entries)[index]


def history_at(region: Region, address: int) -> int:
    return I32.at(region.histories)[(address - region.start) >> 5]


def _new_entry() -> int:
    m = machine()
    index = m.free_entry
    if index:
        m.free_entry = entry_at(index).next
        return index
    m.entries_used += 1
    return m.entries_used


def _free_entry(index: int) -> None:
    entry_at(index).next = machine().free_entry
    machine().free_entry = index


def _free_from(index: int) -> None:
    while index:
        following = entry_at(index).next
        _free_entry(index)
        index = following


def _leave(history: int, blocks: int) -> None:
    if history:
        entry_at(history).blocks -= blocks
        entry_at(history).joined = 0
        if entry_at(history).blocks == 0:
            _free_from(history)


def _copy(index: int, following: int) -> int:
    twin = _new_entry()
    old, new = entry_at(index), entry_at(twin)
    new.stamp, new.site, new.mask, new.next = old.stamp, old.site, old.mask, following
    new.pipe, new.access, new.raw = old.pipe, old.access, old.raw
    return twin


def _all_have(cells: int, count: int, history: int) -> bool:
    differs = 0
    for i in range(count >> 1):
        differs |= I64.at(cells)[i] ^ (history << 32 | history)
    return differs == 0


def _known_length(histories: int, first: int) -> int:
    """How many blocks have this block's history, if they are one run that starts here. Else 0."""
    cells = I32.at(histories)
    head = entry_at(cells[first])
    return head.blocks if head.joined and (first == 0 or cells[first - 1] != cells[first]) else 0


def _run_length(histories: int, first: int, end: int) -> int:
    known = _known_length(histories, first)
    if known:
        return min(known, end - first)
    cells = I32.at(histories)
    history, at = cells[first], first
    if at + 1 == end or cells[at + 1] != history:
        return 1
    while at + 64 <= end and _all_have(histories + 4 * at, 64, history):
        at += 64
    while at + 8 <= end and _all_have(histories + 4 * at, 8, history):
        at += 8
    while at < end and cells[at] == history:
        at += 1
    return at - first


def _conflicts(access: int, earlier: int) -> bool:
    if access == Access.WRITE or earlier == Access.WRITE:
        return True
    return access != earlier and (access == Access.ATOMIC or earlier == Access.ATOMIC)


def _supersedes(core: Core, access: int, entry: Entry, ordered: bool) -> bool:
    if access == Access.WRITE:
        return True
    if access != entry.access:
        return False
    if core_of(entry) == core.number:
        return ordered or entry.pipe == core.pipe
    # Blocks this far apart cannot synchronise, so the nearer ones stand for this one.
    return ordered or abs(core_of(entry) - core.number) > CORE_SLOTS


def _recorded_pipe(core: Core, address: int, access: int) -> int:
    cached = core.pipe == Pipe.S and access != Access.READ and is_global(address)
    return Pipe.CACHE if cached and not core.registers.uncached else core.pipe


def _extends_latest(core: Core, region: Region, address: int, size: int, access: int) -> bool:
    """Widen the block's latest entry, if this line made it and no other has these bytes."""
    history, pipe = history_at(region, address), _recorded_pipe(core, address, access)
    latest, mask = entry_at(history), low_bits(size) << (address & 31)
    same = latest.stamp == core.now.of[pipe] and latest.site == core.site and latest.pipe == pipe
    if not (history and same and latest.access == access and mask <= ALL):
        return False
    if latest.mask & mask == mask and access == Access.READ:
        return True
    index = latest.next
    while index:
        other = entry_at(index)
        if other.mask & mask:
            return False
        index = other.next
    if latest.blocks == 1:
        latest.mask |= mask
    return latest.blocks == 1


@routine
def _advance(core: Core, history: int, address: int, blocks: int, mask: int, access: int) -> int:
    """Check an access against a history. Returns the history that this run of blocks has next:
    the same one, unless other blocks share it."""
    shared = entry_at(history).blocks != blocks
    if shared:
        _leave(history, blocks)

    # Judge first, since automatic synchronisation may add orderings.
    index = history
    while index:
        entry = entry_at(index)
        if entry.mask & mask and _conflicts(access, entry.access) and not precedes(core, entry):
            judge(core, entry, address, blocks, entry.mask & mask, access)
        index = entry.next

    pipe = _recorded_pipe(core, address, access)
    stamp, kept, mine, index = core.now.of[pipe], 0, mask, history
    if access == Access.WRITE and mask == ALL:  # nothing outlives it
        index = 0
        if not shared:
            _free_from(entry_at(history).next)
    while index:
        entry = entry_at(index)
        following, left = entry.next, entry.mask
        same = entry.stamp == stamp and entry.site == core.site and entry.pipe == pipe
        if same and entry.access == access:
            mine, left = mine | left, 0
        elif left & mask and _supersedes(core, access, entry, precedes(core, entry)):
            left &= ~mask
        if left:
            if shared or index == history:
                index = _copy(index, kept)
            entry_at(index).mask, entry_at(index).next = left, kept
            kept = index
        elif not shared and index != history:
            _free_entry(index)
        index = following

    if shared:
        history = _new_entry()
    entry = entry_at(history)
    entry.stamp, entry.site, entry.mask, entry.next = stamp, core.site, mine, kept
    entry.pipe, entry.access, entry.raw, entry.blocks = pipe, access, core.raw, blocks
    entry.joined = 1
    return history


def touch(
    core: Core, region: Region, at: int, rows: int, size: int, pitch: int, mask: int, access: int
) -> None:
    """As `touch_rows`, with short cuts for a scalar loop and for a buffer that is used whole."""
    address = region.start + at
    if rows == 1 and size <= 8 and _extends_latest(core, region, address, size, access):
        return
    whole = rows == 1 and (at | size) & 31 == 0 and at + size <= region.size
    if whole and _known_length(region.histories, at >> 5) == size >> 5:
        _advance(core, history_at(region, address), address, size >> 5, mask, access)
    else:
        touch_rows(core, region, at, rows, size, pitch, mask, access)


@routine
def touch_rows(
    core: Core, region: Region, at: int, rows: int, size: int, pitch: int, mask: int, access: int
) -> None:
    """Check and record `rows` runs of `size` bytes from offset `at`. `mask` selects within each
    block."""
    cells = I32.at(region.histories)
    # Rows mostly repeat a few changes of history, and then share their results. Rows that meet in
    # a block can free and reuse a history, so they keep only the latest change.
    changes, known, made = _changes(), 0, 0
    kept = _CHANGES if rows == 1 or (abs(pitch) >= size and (at | pitch) & 31 == 0) else 1
    for row in range(rows):
        offset = at + row * pitch
        end = min(offset + size, region.size)
        while offset < end:
            first, skipped = offset >> 5, offset & 31
            if skipped or end - offset < BLOCK:
                blocks, chosen = 1, low_bits(min(end - offset, BLOCK - skipped)) << skipped
            else:
                blocks, chosen = _run_length(region.histories, first, end >> 5), ALL
            old, chosen = cells[first], chosen & mask
            slot, change = 0, old << 32 | chosen
            while slot < known and changes.of[slot] != change:
                slot += 1
            if slot < known:
                new = changes.to[slot]
                entry_at(new).blocks += blocks
                entry_at(new).joined = 0
                _leave(old, blocks)
            else:
                raced = machine().overwrite_count
                new = _advance(core, old, region.start + first * BLOCK, blocks, chosen, access)
                changes.of[made & (kept - 1)], changes.to[made & (kept - 1)] = change, new
                made = made + 1 if raced == machine().overwrite_count else 0
                known = min(made, kept)
            for i in range(blocks if new != old else 0):
                cells[first + i] = new
            offset = (first + blocks) * BLOCK


def _touched_blocks(region: Region) -> tuple[int, int]:
    """In whole 64 B lines, since writing a line back claims both of its blocks."""
    return (region.touched_start >> 6) * 2, ((region.touched_end + 63) >> 6) * 2


@routine
def forget(region: Region) -> None:
    """Leave a region's blocks with no past. Its entries stay taken until the next launch."""
    first, end = _touched_blocks(region)
    if first < end:
        fill_bytes(region.histories + 4 * first, 0, 4 * (end - first))


@routine
def recycle(region: Region) -> None:
    """Free the entries of an on-chip memory whose block has ended, for later blocks."""
    first, end = _touched_blocks(region)
    while first < end:
        blocks = _run_length(region.histories, first, end)
        _leave(I32.at(region.histories)[first], blocks)
        first += blocks


@routine
def last_write(region: Region, offset: int) -> int:
    """The entry that last wrote a byte, or 0."""
    index = history_at(region, region.start + offset)
    while index:
        entry = entry_at(index)
        writes = entry.access == Access.WRITE or entry.access == Access.ATOMIC
        if writes and (entry.mask >> (offset & 31)) & 1:
            return index
        index = entry.next
    return 0


@routine
def same_writer_until(region: Region, offset: int, step: int) -> int:
    """The offset of the first element after this one that another instruction wrote."""
    first = entry_at(last_write(region, offset))
    while offset < region.size:
        entry = entry_at(last_write(region, offset))
        if entry.stamp != first.stamp or entry.site != first.site:
            break
        if entry.mask == ALL and offset & 31 == 0:
            offset += BLOCK * _run_length(region.histories, offset >> 5, region.size >> 5)
        else:
            offset += step
    return min(offset, region.size)
