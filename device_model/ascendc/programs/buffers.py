"""A program's device memory, and what becomes of undefined bytes when the host can see them.

The host's memory has no validity bits. There an undefined byte is poison: part of a pattern that
reads as a huge number in every dtype, so that the program's own check cannot pass by luck. An
aligned word that still holds the pattern when it reaches the device is undefined again.
"""

import ctypes
import mmap
import zlib
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from device_model.checks.histories import last_write, same_writer_until
from device_model.checks.undefined import explain_undefined
from device_model.findings import Finding
from device_model.jit import bytes_at
from device_model.jit.primitives import LIBC
from device_model.machine import layout
from device_model.machine.bits import copy_bits, fill_bits, first_clear, unpack
from device_model.machine.session import Session
from device_model.units import align_up

_WORD = 8
_CHUNK = 1 << 22  # bounds the temporary arrays


def _chunks(size: int) -> Iterator[tuple[int, int]]:
    return ((start, min(_CHUNK, size - start)) for start in range(0, size, _CHUNK))


class Poison:
    def __init__(self, word: bytes) -> None:
        self._word = np.frombuffer(word, np.uint64)
        self._run = np.tile(self._word, _CHUNK // _WORD + 1).view(np.uint8)

    def write(self, address: int, size: int, where: np.ndarray | None = None) -> None:
        for start, count in _chunks(size):
            pattern = self._run[address % _WORD :][:count]
            chosen = True if where is None else where[start : start + count]
            np.copyto(bytes_at(address + start, count), pattern, where=chosen)

    def runs(self, address: int, size: int) -> Iterator[tuple[int, int]]:
        """The offset and length of each run of whole words that hold the pattern."""
        skipped = min(-address % _WORD, size)
        words = bytes_at(address + skipped, (size - skipped) // _WORD * _WORD).view(np.uint64)
        if (held := words == self._word).any():
            edges = np.flatnonzero(np.diff(held, prepend=False, append=False)) * _WORD + skipped
            for start, stop in edges.reshape(-1, 2).tolist():
                yield start, stop - start


class DeviceBuffer:
    """The host reaches a `shared` one through plain pointers, and any other only by ACL calls."""

    def __init__(
        self, session: Session, name: str, size: int, shared: bool, poison: Poison
    ) -> None:
        self.address = session.allocate(name, size)
        self.name, self.size, self.shared = name, size, shared
        allocation = session.arena.allocation_at(self.address)
        assert allocation
        self._session, self._region, self._poison = session, allocation.region, poison
        self._published: int | None = None  # a checksum of what the last launch left in it
        if shared:
            poison.write(self.address, align_up(size, _WORD))

    def set_reachable(self, reachable: bool) -> None:
        """Host code that follows a device pointer crashes, as it would beside a real device."""
        if not self.shared:
            access = (mmap.PROT_READ | mmap.PROT_WRITE) * reachable
            size = ctypes.c_size_t(layout.capacity_for(self.size))
            LIBC.mprotect(ctypes.c_void_p(self.address), size, access)

    def _bit(self, address: int) -> int:
        return self._region.defined + address - self.address

    def _touch(self) -> None:
        region = self._region
        region.touched_start, region.touched_end = 0, max(region.touched_end, self.size)

    def define(self, address: int, size: int) -> None:
        self._touch()
        fill_bits(self._bit(address), size, True)

    def take_from_host(self, address: int, source: int, size: int) -> None:
        self.define(address, size)
        for start, length in self._poison.runs(source, size):
            fill_bits(self._bit(address + start), length, False)

    def notice_host_writes(self) -> None:
        if self.shared and checksum(self.address, self.size) != self._published:
            self.define(self.address, self.size)
            for start, length in self._poison.runs(self.address, align_up(self.size, _WORD)):
                fill_bits(self._bit(self.address + start), length, False)

    def publish(self) -> int:
        """Poisons what a launch left undefined. Returns a checksum of what the host now sees."""
        self.show_host(self.address, self.address, self.size)
        self._published = checksum(self.address, self.size)
        return self._published

    def take_from_device(self, address: int, other: DeviceBuffer, source: int, size: int) -> None:
        self._touch()
        copy_bits(self._bit(address), other._bit(source), size)

    def show_host(self, address: int, copy: int, size: int) -> bool:
        """Poisons what is undefined in a copy, or in place. Returns whether any is defined."""
        if self.first_undefined(address, size) is None:
            return True
        any_defined = False
        for start, count in _chunks(size):
            defined = unpack(self._bit(address + start), count)
            self._poison.write(copy + start, count, ~defined)
            any_defined = any_defined or bool(defined.any())
        return any_defined

    def first_undefined(self, address: int, size: int) -> int | None:
        found = first_clear(self._bit(address), size)
        return None if found == size else address + found

    def explain(self, address: int, size: int) -> Finding | None:
        """A warning about the first byte that is undefined."""
        if (found := self.first_undefined(address, size)) is None:
            return None
        what, offset = self._session.arena.describe(found), found - self.address
        finding = explain_undefined(what, self._region, offset, self._session.locate)
        return replace(finding, severity="warning")

    def written_by_last_launch(self, address: int, size: int) -> bool:
        offset = address - self.address
        if last_write(self._region, offset):
            return True
        return same_writer_until(self._region, offset, 1) < offset + size


def checksum(address: int, size: int, so_far: int = 0) -> int:
    return zlib.crc32(bytes_at(address, size).data, so_far)
