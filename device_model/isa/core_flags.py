"""Flags between cores: CrossCoreSetFlag and CrossCoreWaitFlag."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator

import numpy as np

from device_model.findings import Finding, Kind, Place
from device_model.isa.api import instruction
from device_model.jit import struct
from device_model.machine.clocks import learn, publish
from device_model.machine.running import Running, Wait
from device_model.machine.state import Instruction, Pipe, machine

FLAG_IDS, MAX_PENDING = 16, 15


@struct
class CoreFlag(Instruction):
    mode: int
    pipe: int
    number: int


class _Flags:
    def __init__(self) -> None:
        # Sets that await the other senders: by mode, first sender and flag, then by sender.
        self.partial: dict[tuple[int, int, int], dict[int, deque[np.ndarray]]] = {}
        self.delivered: dict[tuple[int, int], deque[np.ndarray]] = defaultdict(deque)
        self.places: dict[int, Place | None] = {}

    def at_end(self, report: Callable[[Finding], None]) -> None:
        for number in sorted({number for (_, number), sets in self.delivered.items() if sets}):
            place = self.places[number]
            message = f"cross-core flag {number} is still set when the kernel ends"
            help = "the next kernel could inherit it; pair every set with a wait"
            report(Finding(Kind.LEFTOVER_STATE, message, (place,) if place else (), help))


def _parties(running: Running, mode: int) -> tuple[list[int], list[int]]:
    """The cores that all have to set a flag, and those that it then releases."""
    m, core = machine(), running.core
    start = core.block * m.cores_per_block
    vectors = list(range(start, start + m.vectors_per_block))
    cube = list(range(start + m.vectors_per_block, start + m.cores_per_block))
    if mode == 0:
        everyone = range(m.blocks * m.cores_per_block)
        cubes = bool(core.is_cube)
        peers = [n for n in everyone if (n % m.cores_per_block == m.vectors_per_block) == cubes]
        return peers, peers
    if mode == 1 and not core.is_cube:
        return vectors, vectors
    if mode == 2:
        return (cube, vectors) if core.is_cube else (vectors, cube)
    return running.fail(Kind.BAD_PARAMETER, f"{running.api} has no mode {mode} on this core")


def _check_flag(running: Running, flag: CoreFlag) -> None:
    if not 0 <= flag.number < FLAG_IDS:
        running.fail(Kind.BAD_PARAMETER, f"{running.api} got flag {flag.number}; the most is 15")


@instruction("CrossCoreSetFlag", "a3 a2")
def set_core_flag(running: Running, flag: CoreFlag) -> None:
    _check_flag(running, flag)
    if flag.pipe in (Pipe.S, Pipe.ALL):
        running.fail(Kind.BAD_PARAMETER, "CrossCoreSetFlag cannot follow PIPE_S or PIPE_ALL")
    flags, core = running.shared(_Flags), running.core
    senders, receivers = _parties(running, flag.mode)
    flags.places[flag.number] = running.locate(core.site)
    key = flag.mode, senders[0], flag.number
    sets = flags.partial.setdefault(key, {sender: deque() for sender in senders})
    sets[core.number].append(publish(core, flag.pipe))
    if all(sets.values()):
        known = np.maximum.reduce([pending.popleft() for pending in sets.values()])
        for receiver in receivers:
            flags.delivered[receiver, flag.number].append(known)
            if len(flags.delivered[receiver, flag.number]) == MAX_PENDING + 1:
                running.report(
                    Kind.DEADLOCK,
                    f"cross-core flag {flag.number} can be set more than 15 times before its wait",
                    "its counter overflows if the receiver is the slower; have it signal back",
                    "warning",
                )


@instruction("CrossCoreWaitFlag", "a3 a2")
def wait_core_flag(running: Running, flag: CoreFlag) -> Iterator[Wait]:
    _check_flag(running, flag)
    delivered = running.shared(_Flags).delivered[running.core.number, flag.number]
    yield Wait(lambda: bool(delivered), f"for cross-core flag {flag.number}")
    learn(running.core, delivered.popleft())
