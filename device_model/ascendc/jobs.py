"""What the worker process does for Ascend C: tile, infer and launch."""

import ctypes
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from device_model.ascendc.host_call import Exchange, Host, padded, words
from device_model.findings import Finding, Kind, ModelError, Place
from device_model.operators import Probe
from device_model.products import MAX_LAUNCH_BLOCKS, Product
from device_model.runs import Refused
lazy from device_model.ascendc.library import load, locate
lazy from device_model.machine.session import AutoSync, Entries, Session

_MAX_WORKSPACE = 1 << 40
_PROBED_WORDS = 256
_SHAPE_BYTES = 9 * 8  # a rank and eight dimensions
# Stands for the values of a tensor that host code reads without having declared that it would.
_UNKNOWN = ctypes.create_string_buffer(1 << 16)
_UNKNOWN_AT = ctypes.addressof(_UNKNOWN)


def check_blocks(blocks: int, place: Place, origin: str = "the call asks for") -> None:
    if not 1 <= blocks <= MAX_LAUNCH_BLOCKS:
        message = f"{origin} {blocks} blocks; a launch needs 1 to {MAX_LAUNCH_BLOCKS}"
        raise ModelError(Finding(Kind.BAD_TILING, message, (place,)))


class Binary(NamedTuple):
    """The libraries of a kernel's two sides. A product that is not split has only the first."""

    vector: Path | None
    cube: Path | None
    vectors_per_block: int
    auto_sync: bool

    def launch(
        self, session: Session, product: Product, blocks: int, arguments: bytes, workspace: int
    ) -> None:
        block = ctypes.create_string_buffer(arguments)
        session.launch(_entries_of(self), product, blocks, ctypes.addressof(block), workspace)


@cache
def _entries_of(binary: Binary) -> Entries:
    vector, cube = (load(path).address("av_entry") if path else 0 for path in binary[:2])
    auto_sync = AutoSync.COMPILER if binary.auto_sync else AutoSync.OFF
    return Entries(vector, locate, cube, binary.vectors_per_block, auto_sync)


class TensorList(NamedTuple):
    name: str
    buffers: tuple[int, ...]
    shapes: tuple[tuple[int, ...], ...]

    def describe(self, session: Session, addresses: list[int]) -> int:
        """The offset of the pointers, each tensor's rank and shape, then the pointers."""
        shapes: list[int] = []
        for index, shape in enumerate(self.shapes):
            # The first also holds the number of tensors; a scalar takes one word all the same.
            shapes += [len(shape) | (index or len(self.shapes)) << 32, *(shape or (1,))]
        data = words([8 + 8 * len(shapes), *shapes, *(addresses[i] for i in self.buffers)])
        return session.allocate(f"the list {self.name}", len(data), data, writable=False)


class MissingKey(NamedTuple):
    """The result of a run that needs the kernel compiled for another tiling key."""

    key: int


@dataclass(frozen=True)
class OperatorRun:
    host: Host
    encoded: bytes
    seed: int
    arguments: tuple[int | TensorList | None, ...]  # for each port, its buffer or buffers
    binaries: dict[int | None, Binary]  # by tiling key; None stands for every key
    tiling_bytes: int
    shapes_from_kernel: int  # outputs whose shape the kernel reports
    device_inputs: dict[int, str]  # by port: those whose values the host is not meant to have
    place: Place

    def __call__(self, session: Session, addresses: list[int]) -> MissingKey | None:
        tiling = self.host.call(session, "av_tile", self.encoded, [0, *addresses], self.seed)
        self._judge(session, tiling)
        binary = self.binaries.get(None) or self.binaries.get(tiling.key)
        if not binary:
            return MissingKey(tiling.key)
        pointers = [
            argument.describe(session, addresses)
            if isinstance(argument, TensorList)
            else (0 if argument is None else addresses[argument])
            for argument in self.arguments
        ]
        if self.shapes_from_kernel:
            pointers.append(
                session.allocate("output shapes", _SHAPE_BYTES * self.shapes_from_kernel)
            )
        # The kernel is handed what follows the system's part, whether or not the host left room.
        product = self.host.product
        workspace = session.allocate("workspace", max(tiling.workspace, product.system_workspace))
        data = padded(tiling.answer())
        size = max(len(data), self.tiling_bytes)
        pointers.append(workspace + product.system_workspace)
        pointers.append(session.allocate("tiling data", size, data or None, writable=False))
        binary.launch(session, product, tiling.blocks, words(pointers), workspace)
        return None

    def _judge(self, session: Session, tiling: Exchange) -> None:
        if tiling.status:
            reason = tiling.complaint.decode(errors="replace").strip()
            raise Refused(f"the tiling function refused the case{': ' * bool(reason)}{reason}")
        check_blocks(tiling.blocks, self.place, "the tiling function set")
        if tiling.workspace > _MAX_WORKSPACE:
            message = f"the tiling function asked for {tiling.workspace} bytes of workspace"
            raise ModelError(Finding(Kind.BAD_TILING, message, (self.place,)))
        for port, name in self.device_inputs.items() if tiling.ports_read else ():
            if tiling.ports_read >> port & 1:
                message = (
                    f"the tiling function asks for the values of {name}, which are on the device"
                )
                help = "declare the input with ValueDepend, so that the host gets a copy"
                session.report(Finding(Kind.BAD_TILING, message, (self.place,), help, "warning"))


class HostCase(NamedTuple):
    """A call for the host code alone, with the values of those inputs that have any."""

    host: Host
    encoded: bytes
    seed: int
    values: Sequence[np.ndarray | None]
    ports_with_values: int  # a bit for each

    def call(self, session: Session, symbol: str) -> Exchange:
        addresses = [_UNKNOWN_AT if each is None else each.ctypes.data for each in self.values]
        return self.host.call(session, symbol, self.encoded, [0, *addresses], self.seed)


@dataclass(frozen=True)
class Probing:
    cases: Sequence[HostCase]

    def __call__(self, session: Session, addresses: list[int]) -> list[Probe]:
        probes = []
        for case in self.cases:
            tiling = case.call(session, "av_tile")
            accepted = not tiling.status or bool(tiling.ports_read & ~case.ports_with_values)
            count = min(tiling.size // 4, _PROBED_WORDS)
            fields = struct.unpack_from(f"{count}I", tiling.answer())
            probes.append(Probe(accepted, tiling.key, tiling.blocks, fields, tiling.branches))
        return probes


@dataclass(frozen=True)
class Inference:
    case: HostCase

    def __call__(
        self, session: Session, addresses: list[int]
    ) -> list[tuple[int, tuple[int, ...] | None]]:
        """Each output's dtype and shape; nothing when the functions decline."""
        answer = self.case.call(session, "av_infer")
        numbers = iter(() if answer.status else memoryview(answer.answer()).cast("q"))
        outputs = []
        for dtype in numbers:
            rank = next(numbers)
            outputs.append((dtype, None if rank < 0 else tuple(next(numbers) for _ in range(rank))))
        return outputs


class InGlobalMemory(NamedTuple):
    name: str
    data: bytes


@dataclass(frozen=True)
class DirectRun:
    binary: Binary
    product: Product
    blocks: int
    arguments: tuple[int | bytes | InGlobalMemory, ...]  # a buffer's index, or a value in words

    def __call__(self, session: Session, addresses: list[int]) -> None:
        block = b""
        for argument in self.arguments:
            if isinstance(argument, int):
                block += addresses[argument].to_bytes(8, "little")
            elif isinstance(argument, bytes):
                block += argument
            else:
                block += words([session.allocate(argument.name, len(argument.data), argument.data)])
        workspace = session.allocate("the system workspace", self.product.system_workspace)
        self.binary.launch(session, self.product, self.blocks, block, workspace)
