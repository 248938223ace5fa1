"""Tables that a kernel's own binary holds, such as `__gm__ const int32_t table[] = {...}`."""

import ctypes
import mmap
from functools import cache
from pathlib import Path

from device_model.findings import Kind
from device_model.isa.api import instruction
from device_model.jit import struct
from device_model.machine.running import Running
from device_model.machine.state import Instruction


@struct
class InBinary(Instruction):
    address: int


@cache  # a library is never unloaded
def _read_only_span(page: int) -> range | None:
    for mapping in Path("/proc/self/maps").read_bytes().splitlines():
        addresses, permissions = mapping.split()[:2]
        span = range(*(int(address, 16) for address in addresses.split(b"-")))
        if page in span and permissions.startswith(b"r-"):
            return span
    return None


@instruction("PlaceConstants", public=False)
def place_constants(running: Running, table: InBinary) -> int:
    """The same address in a copy of the binary's read-only data, which is in global memory."""
    data = _read_only_span(table.address & -mmap.PAGESIZE)
    if data is None:
        running.fail(Kind.NOT_MODELLED, "a GlobalTensor on a writable global is not modelled")
    copies = running.arena.constants
    if data.start not in copies:
        copy = running.arena.allocate("the kernel's constants", len(data), True, writable=False)
        ctypes.memmove(copy, data.start, len(data))
        copies[data.start] = copy
    return copies[data.start] + table.address - data.start
