"""Runs of addresses without data, for tensors too large to compute.

A large buffer is hollow: its addresses all lead to one small piece of memory, copies to and from it
move nothing, and it only counts the bytes read and written in each page. A vector instruction that
repeats an earlier one exactly is skipped. Bounds and parameters are still checked; races and
undefined data are not.

It misses a gap in a page whose other bytes are written twice.
"""

from collections.abc import Callable
from typing import Annotated

import numpy as np

from device_model.findings import Place
from device_model.jit import (
    I64,
    Array,
    Static,
    Struct,
    address_of,
    bytes_at,
    call_at,
    rare_routine,
    struct,
)
from device_model.machine.state import Access, Core, Instruction, Pipe, Region, machine
from device_model.products import Memory
from device_model.runs import Gap

PAGE_BITS = 16
_REMEMBERED = 4096


@struct
class Seen(Struct):
    """A vector instruction that has run, and what it left."""

    fingerprint: int
    result: int
    mask_low: int
    mask_high: int
    mask_counter: int


@struct
class _Memo(Struct):
    slots: Annotated[Array[Seen], _REMEMBERED]


_memo = Static(_Memo)


def counter_bytes(size: int) -> int:
    """Each page has a count of bytes read, then one of bytes written."""
    return 16 * ((size >> PAGE_BITS) + 2)


@rare_routine
def count_access(
    core: Core, region: Region, at: int, rows: int, size: int, pitch: int, access: int
) -> None:
    writes = int(access != Access.READ)
    if core.pipe == Pipe.S and not writes and (region.counts or region.memory != Memory.GM):
        machine().used_missing_data = 1
    if region.counts:
        counts, region.last_sites[writes] = I64.at(region.counts), core.site
        for row in range(rows):
            start, end = at + row * pitch, at + row * pitch + size
            while start < end:
                stop = min(end, (start >> PAGE_BITS) + 1 << PAGE_BITS)
                counts[2 * (start >> PAGE_BITS) + writes] += stop - start
                start = stop


@rare_routine
def run_unless_repeated(core: Core, instruction: Instruction, entry: int, size: int) -> int:
    mask, words = core.mask, I64.at(address_of(instruction))
    fingerprint = (mask.low * 31 + mask.high) * 31 + mask.counter + (machine().run_number << 32)
    for i in range(size >> 3):
        fingerprint = (fingerprint ^ words[i]) * 0x2545F4914F6CDD1D
        fingerprint ^= fingerprint >> 29
    seen = _memo().slots[(fingerprint >> 16) & (_REMEMBERED - 1)]
    if seen.fingerprint == fingerprint:
        mask.low, mask.high, mask.counter = seen.mask_low, seen.mask_high, seen.mask_counter
        return seen.result
    result = call_at(entry, address_of(core), address_of(instruction))
    seen.fingerprint, seen.result = fingerprint, result
    seen.mask_low, seen.mask_high, seen.mask_counter = mask.low, mask.high, mask.counter
    return result


def gaps_of(
    name: str, region: Region, must_write: bool, locate: Callable[[int], Place | None]
) -> list[Gap]:
    """For reading and for writing: the part of a hollow buffer that was left out."""
    pages = (region.size - 1 >> PAGE_BITS) + 1
    counts = bytes_at(region.counts, 16 * pages).view(np.int64).reshape(pages, 2)
    sizes = np.minimum(1 << PAGE_BITS, region.size - (np.arange(pages) << PAGE_BITS))
    gaps = []
    for writes in (False, True):
        missing = np.maximum(sizes - counts[:, int(writes)], 0)
        if missing.any():
            first, place = int(missing.astype(bool).argmax()), locate(region.last_sites[writes])
            required = writes and must_write
            gaps.append(Gap(name, writes, required, first << PAGE_BITS, int(missing.sum()), place))
    return gaps
