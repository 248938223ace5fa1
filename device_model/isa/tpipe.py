"""TPipe and TBufPool: a bump allocator for each on-chip memory, and its lifetime."""

from device_model.checks.bounds import BufferState
from device_model.checks.leftovers import check_queues
from device_model.findings import Kind
from device_model.isa.api import AI_CORES, exported, instruction
from device_model.isa.flags import NOT_310B
from device_model.isa.positions import buffer_position, memory_at, queue_event
from device_model.isa.queues import Queue, await_buffer
from device_model.isa.registers import reset_modes
from device_model.jit import Struct, routine, struct
from device_model.machine.faults import fail, fault, halt, report_at
from device_model.machine.ordering import drain
from device_model.machine.state import EVENTS, MAX_POOLED, Core, Instruction, Tensor
from device_model.products import Memory
from device_model.units import BLOCK, align_up

MAX_PIPE_BUFFERS = 64

STILL_LIVE = fault(
    Kind.LIFECYCLE,
    "a TPipe starts handing out memory while earlier buffers are still allocated",
    "only one TPipe may be live: call Destroy on the earlier one first",
    ("", "allocated here"),
)
DESTROYED = fault(Kind.LIFECYCLE, "{api} on a TPipe after Destroy", "call Init on it first")
NO_PIPE = fault(Kind.LIFECYCLE, "{api} needs a live TPipe, and there is none")
NO_POOL = fault(Kind.LIFECYCLE, "{api} on a TBufPool that had no InitBufPool")
TOO_LARGE = fault(
    Kind.CAPACITY,
    "{api} brings {0:memory} to {1} bytes, and {product} has {2}",
    "use shorter tiles or fewer buffers; each length is rounded up to 32 B",
)
POOL_FULL = fault(Kind.CAPACITY, "{api} brings a TBufPool to {0} bytes, and it has {1}")
TOO_MANY = fault(Kind.CAPACITY, "{api} asks for more than the {0} buffers that can exist at once")
BAD_COUNT = fault(Kind.BAD_PARAMETER, "InitBuffer needs 1 to 64 buffers, and got {0}")
NOT_ON_CHIP = fault(Kind.BAD_PARAMETER, "{api} at a position that is not on chip on {product}")


exported(BufferState)


@exported
@struct
class Pool(Struct):
    """Lives inside the kernel's own TPipe or TBufPool object."""

    live: int
    start: int  # 0 in a TPipe
    end: int
    cursor: int


@struct
class PoolOperands(Instruction):
    pool: int


@struct
class InitBufferOperands(Instruction):
    pool: int
    queue: int
    source: int
    target: int
    nd_to_nz: int
    count: int  # -1 for a TBuf
    size: int


@struct
class InitPoolOperands(Instruction):
    parent: int
    pool: int
    position: int
    size: int
    shared: int  # the pool whose memory it reuses, or 0


@struct
class Placement(Instruction):
    tensor: int
    position: int
    offset: int  # -1 for all that the TPipe has not handed out
    size: int


def _adopt(core: Core, pipe: int) -> None:
    registers = core.registers
    if registers.pooled_count:
        report_at(core, STILL_LIVE, core.site, core.pooled[1].origin, 0, 0, 0, 0, 0)
        halt()
    registers.tpipe = pipe


def _release_all(core: Core) -> None:
    registers = core.registers
    check_queues(core)
    for index in range(1, registers.pooled_count + 1):
        if core.pooled[index].state == BufferState.FREE:
            await_buffer(core, core.pooled[index])
        core.pooled[index].state = BufferState.UNUSED
    registers.pooled_count = 0
    for memory in range(Memory.GM):
        registers.allocated[memory] = 0
    for event in range(EVENTS):
        registers.ids_reserved[event] = registers.ids_queued[event] = 0


@instruction("PipeInit", AI_CORES, title="TPipe::Init")
@routine
def init_pipe(core: Core, operands: PoolOperands) -> int:
    _adopt(core, operands.pool)
    Pool.at(operands.pool).live = 1
    return 0


@instruction("PipeDestroy", AI_CORES, title="TPipe::Destroy")
@routine
def destroy_pipe(core: Core, operands: PoolOperands) -> int:
    if core.registers.tpipe == operands.pool:
        _release_all(core)
        core.registers.tpipe = 0
    Pool.at(operands.pool).live = 0
    return 0


@instruction("PipeReset", AI_CORES, title="TPipe::Reset")
@routine
def reset_pipe(core: Core, operands: PoolOperands) -> int:
    if not Pool.at(operands.pool).live:
        fail(core, DESTROYED)
    if core.registers.tpipe == operands.pool:
        _release_all(core)
    reset_modes(core)
    return 0


@instruction("GetTPipePtr", NOT_310B)
@routine
def current_pipe(core: Core, operands: Instruction) -> int:
    if not core.registers.tpipe:
        fail(core, NO_PIPE)
    return core.registers.tpipe


@routine
def _carve(core: Core, address: int, position: int, size: int) -> int:
    pool, memory = Pool.at(address), memory_at(position)
    if memory == Memory.GM:
        fail(core, NOT_ON_CHIP)
    if pool.live < 0:
        fail(core, NO_POOL)
    if pool.start:
        pool.cursor += size
        if pool.cursor > pool.end:
            fail(core, POOL_FULL, pool.cursor - pool.start, pool.end - pool.start)
        return pool.cursor - size
    if not pool.live:
        fail(core, DESTROYED)
    if core.registers.tpipe != address:
        _adopt(core, address)
    region, allocated = core.regions[memory], core.registers.allocated
    allocated[memory] += size
    if allocated[memory] > region.size:
        fail(core, TOO_LARGE, memory, allocated[memory], region.size)
    return region.start + allocated[memory] - size


def _table_entries(core: Core, pool: int, count: int) -> int:
    """The first of `count` consecutive unused entries."""
    registers, owned, run = core.registers, 0, 0
    for index in range(1, registers.pooled_count + 1):
        unused = core.pooled[index].state == BufferState.UNUSED
        owned += not unused and core.pooled[index].owner == pool
        run = run + 1 if unused else 0
        if run == count:
            return index - count + 1
    if owned + count > MAX_PIPE_BUFFERS or registers.pooled_count + count >= MAX_POOLED:
        fail(core, TOO_MANY, MAX_PIPE_BUFFERS)
    registers.pooled_count += count
    return registers.pooled_count - count + 1


@instruction("InitBuffer", AI_CORES)
@routine
def init_buffer(core: Core, operands: InitBufferOperands) -> int:
    plain, size = operands.count < 0, align_up(operands.size, BLOCK)
    count = 1 if plain else operands.count
    if count == 0:
        fail(core, BAD_COUNT, count)
    position = buffer_position(operands.source, operands.target)
    start = _carve(core, operands.pool, position, count * size)
    queue = Queue.at(operands.queue)
    core.registers.pooled_order += 1
    queue.first, queue.count = _table_entries(core, operands.pool, count), count
    queue.generation, queue.cursor = core.registers.pooled_order, 0
    queue.event = queue_event(operands.source, operands.target, operands.nd_to_nz != 0)
    for i in range(count):
        buffer = core.pooled[queue.first + i]
        buffer.start, buffer.end = start + i * size, start + (i + 1) * size
        buffer.state = BufferState.HELD if plain else BufferState.FREE
        buffer.owner, buffer.generation, buffer.event = operands.pool, queue.generation, -1
        buffer.origin = buffer.site = core.site
    return 0


@instruction("InitBufPool", NOT_310B)
@routine
def init_pool(core: Core, operands: InitPoolOperands) -> int:
    pool, size = Pool.at(operands.pool), align_up(operands.size, BLOCK)
    if operands.shared:
        other = Pool.at(operands.shared)
        if size > other.end - other.start:
            fail(core, POOL_FULL, size, other.end - other.start)
        pool.start = other.start
    else:
        pool.start = _carve(core, operands.parent, operands.position, size)
    pool.live, pool.cursor, pool.end = 1, pool.start, pool.start + size
    return 0


@instruction("PoolReset", NOT_310B, title="TBufPool::Reset")
@routine
def reset_pool(core: Core, operands: PoolOperands) -> int:
    for index in range(1, core.registers.pooled_count + 1):
        buffer = core.pooled[index]
        if buffer.owner == operands.pool and buffer.state != BufferState.UNUSED:
            await_buffer(core, buffer)
            buffer.state = BufferState.UNUSED
    Pool.at(operands.pool).cursor = Pool.at(operands.pool).start
    drain(core)
    return 0


@instruction("PlaceTensor", title="LocalTensor", public=False)
@routine
def place_tensor(core: Core, operands: Placement) -> int:
    """A tensor at an address of the kernel's choosing, bounded only by its memory."""
    memory = memory_at(operands.position)
    if memory == Memory.GM:
        fail(core, NOT_ON_CHIP)
    region, tensor = core.regions[memory], Tensor.at(operands.tensor)
    offset = core.registers.allocated[memory] if operands.offset < 0 else operands.offset
    if (core.memories >> memory) & 1 and offset + operands.size > region.size:
        fail(core, TOO_LARGE, memory, offset + operands.size, region.size)
    tensor.address, tensor.buffer = region.start + offset, 0
    tensor.start, tensor.end = region.start, region.start + region.size
    return region.size - offset
