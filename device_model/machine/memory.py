"""Maps the arena: global buffers, each core's on-chip memories, and their shadows."""

import ctypes
import mmap
from dataclasses import dataclass

from device_model.checks.extents import counter_bytes
from device_model.checks.histories import forget
from device_model.checks.races import MAX_OVERWRITES, Overwrite
from device_model.findings import usage_error
from device_model.jit import c_function, routine
from device_model.machine import layout
from device_model.machine.bits import fill_bits
from device_model.machine.cores import clear_region
from device_model.machine.layout import (
    FIRST_GLOBAL_WINDOW,
    PADDING,
    WINDOW_BITS,
    WINDOW_LEAD,
    WINDOWS,
)
from device_model.machine.state import Core, Entry, Region, machine
from device_model.products import SOCS, Memory
from device_model.runs import HOLLOW_BYTES
from device_model.units import BLOCK, align_up

_NO_RESERVE, _FIXED = 0x4000, 0x10
_READ_WRITE = mmap.PROT_READ | mmap.PROT_WRITE
_PRIVATE = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | _NO_RESERVE
_CORE_PITCH = 1 << 26  # between two cores' copies of a memory
_MAX_ENTRIES = 1 << 30
_MAX_DIRTY_LINES = 1 << 28
_mmap, _munmap = c_function("mmap", 6), c_function("munmap", 2)


def _map(size: int, at: int = 0, access: int = _READ_WRITE, file: int = -1, offset: int = 0) -> int:
    """Pages cost nothing until they are touched, and start as zeros."""
    flags = (_PRIVATE if file < 0 else mmap.MAP_SHARED) | (_FIXED if at else 0)
    address = _mmap(at, size, access, flags, file, offset)
    if address == -1:
        raise usage_error(
            f"cannot map {size} bytes of address space",
            help="the model reserves far more than it uses; lift any `ulimit -v`",
        )
    return address


def _shadow_bytes(capacity: int) -> int:
    return capacity // 8 + BLOCK


def _add_shadows(region: Region, capacity: int) -> None:
    region.defined = 8 * _map(_shadow_bytes(capacity))
    region.histories = _map(_shadow_bytes(capacity))
    region.touched_start = region.touched_end = 0


@routine
def _open(region: Region, start: int, size: int, defined: bool, read_only: bool) -> None:
    kept = size if defined else 0
    clear_region(region, kept)
    if region.prefilled and kept < region.size:
        fill_bits(region.defined + kept, region.size - kept, False)
    region.start, region.size, region.read_only, region.prefilled = start, size, read_only, defined
    region.written = 0
    region.limit = region.touched_start = align_up(size, BLOCK) + PADDING
    if defined:
        fill_bits(region.defined, size, True)


@dataclass
class Allocation:
    """A window's mapping, which later buffers reuse, and the buffer that is in it now."""

    region: Region
    start: int
    capacity: int
    room: int  # the largest buffer that can reuse it
    name: str = ""
    itemsize: int = 1


class Arena:
    def __init__(self, shared_file: int) -> None:
        self._file = shared_file
        self._windows: dict[int, Allocation] = {}
        self._cores: list[Core] = []
        self.allocations: dict[int, Allocation] = {}  # by their index in the shared file
        self.constants: dict[int, int] = {}  # copies of kernels' read-only data, by the original
        m = machine()
        self._base = m.arena = _map(WINDOWS << WINDOW_BITS, access=0)
        m.entries = _map(_MAX_ENTRIES * ctypes.sizeof(Entry))
        m.overwrites = _map(MAX_OVERWRITES * ctypes.sizeof(Overwrite))
        self._regions = [m.regions[window] for window in range(WINDOWS)]
        for region in self._regions:
            region.memory = Memory.GM

    def _window_start(self, window: int) -> int:
        return self._base + (window << WINDOW_BITS) + WINDOW_LEAD

    def allocate(
        self, name: str, size: int, defined: bool, writable: bool, itemsize: int = 1
    ) -> int:
        """Buffers take the lowest free index, which is how the parent finds its own."""
        index = len(self.allocations)
        if index in self.allocations:
            index = min(set(range(index)) - self.allocations.keys())
        window = self._windows.get(index)
        hollow = size > HOLLOW_BYTES and machine().addresses_only
        if not window or hollow or not 0 <= size <= window.room:
            window = self._windows[index] = self._map_window(index, name, size, bool(hollow))
        window.name, window.itemsize, self.allocations[index] = name, itemsize, window
        _open(window.region, window.start, size, defined and not hollow, not writable)
        return window.start

    def _map_window(self, index: int, name: str, size: int, hollow: bool) -> Allocation:
        if not 0 <= size <= layout.MAX_BUFFER_BYTES:
            limit = layout.MAX_BUFFER_BYTES >> 30
            raise usage_error(f"{name} would take {size} bytes; the limit is {limit} GiB")
        offset, capacity = layout.file_offset(index), layout.capacity_for(size)
        region = self._regions[FIRST_GLOBAL_WINDOW + index]
        start = self._window_start(FIRST_GLOBAL_WINDOW + index)
        if earlier := self._windows.pop(index, None):
            self._unmap(region, start, earlier.capacity)
        _add_shadows(region, capacity)
        if not hollow:
            _map(capacity, start, file=self._file, offset=offset)
            room = min(capacity - 2 * PADDING - 1, layout.MAX_BUFFER_BYTES)
            return Allocation(region, start, capacity, room)
        region.counts = _map(counter_bytes(capacity))
        self._alias(start, size + PADDING * 2, offset)
        self._alias(region.defined // 8, size // 8 + BLOCK, offset + HOLLOW_BYTES)
        return Allocation(region, start, capacity, room=-1)

    @staticmethod
    def _unmap(region: Region, start: int, capacity: int) -> None:
        _map(capacity, start, access=0)
        for shadow in (region.defined // 8, region.histories):
            _munmap(shadow, _shadow_bytes(capacity))
        if region.counts:
            _munmap(region.counts, counter_bytes(capacity))
        region.counts = region.prefilled = 0

    def _alias(self, start: int, size: int, offset: int) -> None:
        """Make all these addresses lead to one small piece of the shared file."""
        for done in range(0, size, HOLLOW_BYTES):
            _map(min(HOLLOW_BYTES, size - done), start + done, file=self._file, offset=offset)

    def free(self, address: int) -> None:
        self.allocations.pop(self._window(address) - FIRST_GLOBAL_WINDOW).region.start = 0

    def free_all(self) -> None:
        for allocation in self.allocations.values():
            allocation.region.start = 0
        self.allocations.clear()
        self.constants.clear()

    def forget_accesses(self) -> None:
        """Between launches, everything is ordered. A core forgets its own as it starts."""
        machine().entries_used = machine().free_entry = 0
        for allocation in self.allocations.values():
            if allocation.region.touched_end:
                forget(allocation.region)

    def core(self, slot: int) -> Core:
        while len(self._cores) <= slot:
            core = Core.at(_map(ctypes.sizeof(Core)))
            core.dirty_lines = _map(8 * _MAX_DIRTY_LINES)
            for memory in range(Memory.GM):
                size = align_up(max(soc.memory_bytes[memory] for soc in SOCS), mmap.PAGESIZE)
                region = core.regions[memory]
                region.memory = memory
                start = self._window_start(memory) + len(self._cores) * _CORE_PITCH
                region.start = _map(size, align_up(start, _CORE_PITCH))
                _add_shadows(region, size)
            self._cores.append(core)
        return self._cores[slot]

    def _window(self, address: int) -> int:
        return (address - self._base) >> WINDOW_BITS

    def holds(self, address: int) -> bool:
        return 0 <= self._window(address) < WINDOWS

    def allocation_at(self, address: int) -> Allocation | None:
        return self.allocations.get(self._window(address) - FIRST_GLOBAL_WINDOW)

    def memory_at(self, address: int) -> Memory:
        window = self._window(address)
        return Memory(window) if 0 <= window < Memory.GM else Memory.GM

    def describe(self, address: int, exact: bool = False) -> str:
        if allocation := self.allocation_at(address):
            offset = address - allocation.region.start
            if exact or allocation.itemsize == 1:
                return f"byte {offset} of {allocation.name}"
            return f"{allocation.name}[{offset // allocation.itemsize}]"
        if self.memory_at(address) == Memory.GM:
            return f"address {address:#x}"
        return f"byte {address % _CORE_PITCH} of {self.memory_at(address).name}"

    def describe_region(self, address: int) -> str:
        if allocation := self.allocation_at(address):
            return f"{allocation.name}, which has {allocation.region.size} bytes"
        memory = self.memory_at(address)
        return f"{memory.name}, which has {machine().memory_bytes[memory]} bytes"
