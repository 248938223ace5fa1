"""Barriers between cores: SyncAll, IBSet and IBWait."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from device_model.findings import Kind
from device_model.isa.api import instruction
from device_model.jit import struct
from device_model.machine.clocks import learn, publish
from device_model.machine.ordering import drain
from device_model.machine.running import Running, Wait
from device_model.machine.state import CORE_SLOTS, PIPES, Instruction, Pipe, Tensor, machine
from device_model.machine.transfer import spoil
from device_model.units import BLOCK


@struct
class CoreBarrier(Instruction):
    vector_only: int


@struct
class PolledBarrier(CoreBarrier):
    workspace: Tensor
    scratch: Tensor
    cores: int  # 0 for all; in IBSet and IBWait, the block
    event: int


@dataclass
class _Gathering:
    arrived: int = 0
    known: np.ndarray = field(default_factory=lambda: np.zeros((CORE_SLOTS, PIPES), np.int64))


class _Barriers(dict[tuple[str, int], _Gathering]):
    """The barrier that is filling up, for each kind."""


def meet(running: Running, kind: str, members: int) -> Iterator[Wait]:
    """Drain the core, then wait until `members` cores have."""
    barriers, core = running.shared(_Barriers), running.core
    gathering = barriers.setdefault((kind, members), _Gathering())
    drain(core)
    np.maximum(gathering.known, publish(core, Pipe.S), out=gathering.known)
    gathering.arrived += 1
    if gathering.arrived == members:
        del barriers[kind, members]
    yield Wait(lambda: gathering.arrived == members, f"in {kind} for all {members} cores")
    learn(core, gathering.known)


def _members(barrier: CoreBarrier) -> int:
    m = machine()
    return m.blocks * (m.vectors_per_block if barrier.vector_only else m.cores_per_block)


@instruction("SyncAll", "a3 a2")
def sync_all(running: Running, barrier: CoreBarrier) -> Iterator[Wait]:
    if not (barrier.vector_only and running.core.is_cube):
        yield from meet(running, "SyncAll", _members(barrier))


class _Polled(set[int]):
    """The workspaces that have been checked."""


def _check_workspace(running: Running, barrier: PolledBarrier, first: int, slots: int) -> None:
    """Its polling is not a data race, so the cores' accesses are not recorded."""
    address = barrier.workspace.address + first * BLOCK
    if address in running.shared(_Polled):
        return
    running.shared(_Polled).add(address)
    if not running.is_zeroed(address, slots * BLOCK):
        running.report(
            Kind.UNINITIALIZED,
            f"{running.api} needs {slots * BLOCK} bytes of zeroed global workspace",
            "other values can release a core early, or never",
        )


@instruction("SyncAllInMemory", "a3 a2 310p 910", title="SyncAll (software)")
def sync_all_in_memory(running: Running, barrier: PolledBarrier) -> Iterator[Wait]:
    if running.core.is_cube:
        return
    members = barrier.cores or machine().blocks * machine().vectors_per_block
    if members < 0:
        running.fail(Kind.BAD_PARAMETER, f"{running.api} got {members} cores")
    drain(running.core)
    running.begin(Pipe.MTE2)
    running.call(spoil, barrier.scratch, members * BLOCK)
    yield from meet(running, "SyncAll", members)
    _check_workspace(running, barrier, 0, members)


class _Slots(dict[tuple[int, int, int], np.ndarray]):
    """IBSet's signals, by workspace, block and event."""


def _slot(running: Running, signal: PolledBarrier) -> tuple[int, int, int]:
    drain(running.core)
    return signal.workspace.address, signal.cores, signal.event


@instruction("IBSet", "a3 a2 310p 910")
def ib_set(running: Running, signal: PolledBarrier) -> Iterator[Wait]:
    if not running.core.is_cube:
        slots, slot = running.shared(_Slots), _slot(running, signal)
        yield Wait(lambda: slot not in slots, "in IBSet for its last signal to be taken")
        slots[slot] = publish(running.core, Pipe.S)


@instruction("IBWait", "a3 a2 310p 910")
def ib_wait(running: Running, signal: PolledBarrier) -> Iterator[Wait]:
    if not running.core.is_cube:
        slots, slot = running.shared(_Slots), _slot(running, signal)
        what = f"in IBWait for event {signal.event} of block {signal.cores}"
        yield Wait(lambda: slot in slots, what)
        learn(running.core, slots.pop(slot))
        cores = machine().blocks * machine().vectors_per_block
        _check_workspace(running, signal, signal.event * cores + signal.cores, 1)
