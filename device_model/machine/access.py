"""Instructions declare here what they read and write, and every check sees it.

Each function returns the bit address that says whether the first byte is defined. The instruction
keeps those bits up to date, since only it knows how its results depend on its sources.
"""

from device_model.checks.bounds import in_bounds
from device_model.checks.cache_lines import check_copy_out, note_load, note_store
from device_model.checks.extents import count_access
from device_model.checks.histories import touch
from device_model.checks.polling import is_poll, note_global_read, note_global_write
from device_model.checks.progress import note_reach
from device_model.jit import routine
from device_model.machine.bits import ALL
from device_model.machine.coroutines import ask_scheduler
from device_model.machine.faults import halt
from device_model.machine.state import (
    Access,
    AutoSync,
    Core,
    Pipe,
    Request,
    Tensor,
    defined_bit,
    machine,
    region_at,
)
from device_model.products import Memory

SIGNAL_BYTES = 4096  # a longer write is taken for data, not a signal to a polling core


def _global_access(core: Core, address: int, size: int, access: int) -> bool:
    """Of writable global memory. False for a poll, which races with nothing."""
    m, reads = machine(), access == Access.READ
    if reads:
        note_global_read(core, address)
    else:
        note_global_write(core)
    if core.pipe == Pipe.S and not core.registers.uncached:
        if reads:
            note_load(core, address, size)
        else:
            note_store(core, address, size)
    if m.poll_count and m.coroutine and (is_poll(core.site) if reads else size <= SIGNAL_BYTES):
        m.payload[1] = -size if reads else size
        ask_scheduler(Request.SIGNAL_ACCESS, address)
        return not reads
    return True


def _declare(
    core: Core, tensor: Tensor, at: int, rows: int, size: int, pitch: int, mask: int, access: int
) -> int:
    address = tensor.address + at
    region = region_at(core, tensor.start or tensor.address)
    if rows <= 0 or size <= 0:
        return defined_bit(region, region.start)
    if pitch == size or pitch == 0:
        rows, size = 1, size + (rows - 1) * pitch
    reach = (rows - 1) * pitch
    low, high = address + min(reach, 0), address + max(reach, 0) + size
    if not in_bounds(core, tensor, region, low, high, access):
        halt()
        return 0
    if region.memory == Memory.GM:
        note_reach(core, low, high)
    if machine().addresses_only:
        count_access(core, region, address - region.start, rows, size, pitch, access)
    if region.counts:
        return defined_bit(region, address)
    if not region.read_only:
        region.written |= access != Access.READ
        region.touched_start = min(region.touched_start, low - region.start)
        region.touched_end = max(region.touched_end, high - region.start)
        recorded = region.memory != Memory.GM or _global_access(core, low, high - low, access)
        recorded = recorded and not machine().addresses_only
        dirty = core.registers.dirty_count and core.auto_sync != AutoSync.ALL
        if dirty and region.memory == Memory.GM and core.pipe != Pipe.S and access != Access.READ:
            check_copy_out(core, address, rows, size, pitch)
        if recorded:
            touch(core, region, address - region.start, rows, size, pitch, mask, access)
    else:
        core.registers.spins = 0
    return defined_bit(region, address)


@routine
def declare(
    core: Core, tensor: Tensor, at: int, rows: int, size: int, pitch: int, mask: int, access: int
) -> int:
    """`rows` runs of `size` bytes, `pitch` apart, from `at` bytes into the tensor. `mask` selects
    bytes within each 32 B block. Out of bounds, it ends the launch."""
    return _declare(core, tensor, at, rows, size, pitch, mask, access)


@routine
def declare_run(core: Core, tensor: Tensor, at: int, size: int, access: int) -> int:
    """The usual case, compiled apart."""
    return _declare(core, tensor, at, 1, size, 0, ALL, access)


def declare_rows(
    core: Core, tensor: Tensor, at: int, rows: int, size: int, pitch: int, access: int
) -> int:
    if rows == 1:
        return declare_run(core, tensor, at, size, access)
    return declare(core, tensor, at, rows, size, pitch, ALL, access)


def read(core: Core, tensor: Tensor, at: int, size: int) -> int:
    return declare_run(core, tensor, at, size, Access.READ)


def write(core: Core, tensor: Tensor, at: int, size: int) -> int:
    return declare_run(core, tensor, at, size, Access.WRITE)


def read_rows(core: Core, tensor: Tensor, at: int, rows: int, size: int, pitch: int) -> int:
    return declare_rows(core, tensor, at, rows, size, pitch, Access.READ)


def write_rows(core: Core, tensor: Tensor, at: int, rows: int, size: int, pitch: int) -> int:
    return declare_rows(core, tensor, at, rows, size, pitch, Access.WRITE)
