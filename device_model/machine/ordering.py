"""Happens-before, as vector clocks.

Every instruction takes the next stamp of its pipe. A pipe's clock holds, for each pipe of its core,
the latest stamp that is sure to be complete before the pipe's next instruction starts. Only the
scalar unit waits for other cores, and nothing is issued while it waits, so what is known of them
is kept once for the core.
"""

from device_model.jit import address_of, copy_bytes, raise_eight, routine
from device_model.machine.state import CORE_SHIFT, CORE_SLOTS, PIPES, Clock, Core, Entry, Pipe


def has_pipe(core: Core, pipe: int) -> bool:
    return (core.pipes >> pipe) & 1 != 0


def begin(core: Core, pipe: int) -> bool:
    """Start an instruction on a pipe. False when this kind of core compiles it to nothing."""
    core.pipe = pipe
    if pipe != Pipe.S:  # scalar accesses share a stamp until a release, to keep histories short
        core.now.of[pipe] += 1
    return has_pipe(core, pipe)


def release(core: Core, pipe: int, into: Clock) -> None:
    """Note all that is complete once the pipe's work so far is."""
    copy_bytes(address_of(into), address_of(core.clocks[pipe]), 8 * PIPES)
    into.of[pipe] = core.now.of[pipe]
    if pipe == Pipe.S:
        core.now.of[Pipe.S] += 1


def join(clock: Clock, other: Clock) -> None:
    raise_eight(address_of(clock), address_of(other))


def acquire(core: Core, pipe: int, known: Clock) -> None:
    """Make the pipe's later work follow a release."""
    join(core.clocks[pipe], known)
    if pipe == Pipe.S:  # it issues every instruction
        for target in range(1, PIPES):
            join(core.clocks[target], known)


@routine
def order(core: Core, source: int, target: int) -> None:
    """Make the target pipe wait for the source pipe's work so far."""
    release(core, source, core.handover)
    acquire(core, target, core.handover)


@routine
def drain(core: Core) -> None:
    """Wait for every pipe. The data cache is not flushed."""
    for pipe in range(Pipe.CACHE):
        core.handover.of[pipe] = core.now.of[pipe]
    core.handover.of[Pipe.CACHE] = 0
    core.now.of[Pipe.S] += 1
    acquire(core, Pipe.S, core.handover)


def core_of(entry: Entry) -> int:
    return entry.stamp >> CORE_SHIFT


def precedes(core: Core, entry: Entry) -> bool:
    """Whether an earlier access is sure to be complete before the current one starts."""
    if core_of(entry) != core.number:
        if not core.registers.knows_others:
            return False
        return entry.stamp <= core.others[core_of(entry) % CORE_SLOTS].of[entry.pipe]
    if core.pipe == Pipe.S and (entry.pipe == Pipe.S or entry.pipe == Pipe.CACHE):
        return True
    if entry.pipe == core.pipe and entry.stamp == core.now.of[core.pipe]:
        return True  # the same instruction
    return entry.stamp <= core.clocks[core.pipe].of[entry.pipe]
