"""A core's life: it takes the next block, runs it by issuing instructions, and starts over."""

import ctypes

from device_model.checks.cache_lines import claim_dirty_lines, forget_lines
from device_model.checks.extents import run_unless_repeated
from device_model.checks.histories import forget, recycle
from device_model.checks.leftovers import check_leftovers
from device_model.checks.polling import SPINS
from device_model.checks.races import settle_overwrites
from device_model.findings import Kind
from device_model.jit import U8, address_of, call_at, fill_bytes, routine
from device_model.machine.bits import fill_bits
from device_model.machine.coroutines import ask_scheduler
from device_model.machine.faults import fault, report
from device_model.machine.ordering import begin
from device_model.machine.state import (
    CORE_SHIFT,
    PIPES,
    RAW,
    UNCHECKED,
    Core,
    Dispatch,
    Instruction,
    Pipe,
    Region,
    Registers,
    Request,
    machine,
)
from device_model.products import Memory

_REGISTER_BYTES = ctypes.sizeof(Registers)
_VECTOR_PIPES = sum(1 << pipe for pipe in (Pipe.S, Pipe.V, Pipe.MTE2, Pipe.MTE3))
_CUBE_PIPES = 0xFF & ~(1 << Pipe.V)
_VECTOR_MEMORIES = 1 << Memory.UB | 1 << Memory.GM
_CUBE_MEMORIES = 0xFF & ~(1 << Memory.UB)

UNSUPPORTED = fault(Kind.UNSUPPORTED_ON_PRODUCT, "{product} does not support {api}{0:variant}")


@routine
def issue(instruction: Instruction) -> int:
    """Execute one instruction on the running core. Both front ends call this."""
    m = machine()
    core = Core.at(m.core)
    if m.overwrite_count:
        settle_overwrites(core)
    if core.registers.spins > SPINS:
        core.registers.spins = 0
        ask_scheduler(Request.POLL, 0)
    core.op, core.site, core.raw = instruction.op, instruction.site, instruction.variant >= RAW
    dispatch = Dispatch.array_at(m.dispatch)[instruction.op]
    if not dispatch.entry:
        ask_scheduler(Request.LINK, instruction.op)
    if dispatch.pipe >= 0 and not begin(core, dispatch.pipe):
        return 0
    variant = instruction.variant & (RAW - 1)
    if instruction.variant != UNCHECKED and not U8.at(dispatch.supported)[variant]:
        report(core, UNSUPPORTED, variant)
    if m.addresses_only and dispatch.pipe == Pipe.V:
        return run_unless_repeated(core, instruction, dispatch.entry, dispatch.size)
    return call_at(dispatch.entry, m.core, address_of(instruction))


@routine
def defer_to_python(core: Core, instruction: Instruction) -> int:
    return ask_scheduler(Request.EXECUTE, address_of(instruction))


def clear_region(region: Region, kept: int) -> None:
    """Leave all that was touched with no past, and undefined but for its first `kept` bytes."""
    if region.touched_end:
        forget(region)
        first = max(region.touched_start, kept)
        fill_bits(region.defined + first, max(region.touched_end - first, 0), False)
    region.touched_start, region.touched_end = region.limit, 0


def _reset(core: Core, number: int) -> None:
    m = machine()
    core.number, core.block = number, number // m.cores_per_block
    place = number % m.cores_per_block
    core.is_cube = place == m.vectors_per_block
    core.sub_block = 0 if core.is_cube else place
    core.pipes = core.memories = 0xFF
    if m.split:
        core.pipes = _CUBE_PIPES if core.is_cube else _VECTOR_PIPES
        core.memories = _CUBE_MEMORIES if core.is_cube else _VECTOR_MEMORIES
    core.auto_sync, core.saturate_floats = m.auto_sync, m.saturates
    core.site = 0
    core.mask.low, core.mask.high, core.mask.counter = -1, -1, 0
    forget_lines(core)
    fill_bytes(address_of(core.registers), 0, _REGISTER_BYTES)
    for pipe in range(PIPES):
        core.now.of[pipe] = (number << CORE_SHIFT) + (pipe == Pipe.S or pipe == Pipe.CACHE)
        for other in range(PIPES):
            core.clocks[pipe].of[other] = 0
    for memory in range(Memory.GM):
        core.regions[memory].size = core.regions[memory].limit = m.memory_bytes[memory]
        clear_region(core.regions[memory], 0)


@routine
def run_blocks(core: Core) -> None:
    """Until none is left to start. When this core has to wait, the scheduler starts another."""
    m = machine()
    cores = m.blocks * m.cores_per_block
    while m.next_core < cores:
        m.next_core += 1
        _reset(core, cores - m.next_core if m.last_core_first else m.next_core - 1)
        call_at(m.cube_entry if core.is_cube else m.entry, m.argument, 0)
        settle_overwrites(core)
        claim_dirty_lines(core)
        check_leftovers(core)
        for memory in range(Memory.GM):
            if core.regions[memory].touched_end:
                recycle(core.regions[memory])
