"""TQue, TQueBind and TBuf. A buffer is free, held by the kernel, or queued."""

from device_model.checks.bounds import BufferState
from device_model.findings import Kind
from device_model.isa.api import AI_CORES, exported, instruction
from device_model.isa.flags import free_id, has_event
from device_model.isa.positions import queue_event, reverse
from device_model.jit import Struct, routine, struct
from device_model.machine.faults import fail, fault, halt, report_at
from device_model.machine.ordering import acquire, release
from device_model.machine.state import PIPES, Core, Instruction, PooledBuffer, Tensor

NO_BUFFERS = fault(Kind.QUEUE_MISUSE, "{api} on a queue or TBuf that had no InitBuffer")
STALE = fault(
    Kind.LIFECYCLE,
    "{api} on a queue or TBuf whose memory was released by Destroy or Reset",
    "call InitBuffer again",
)
NONE_FREE = fault(
    Kind.DEADLOCK,
    "AllocTensor waits for ever: none of the queue's {0} buffers is free",
    "call FreeTensor when a tensor is done with, or give the queue more buffers",
)
FOREIGN = fault(Kind.QUEUE_MISUSE, "{api} of a tensor that did not come from this queue")
ALREADY_FREE = fault(
    Kind.QUEUE_MISUSE, "{api} of a tensor that is already freed", notes=("", "freed here")
)
ALREADY_QUEUED = fault(
    Kind.QUEUE_MISUSE,
    "{api} of a tensor that is still in the queue",
    "DeQue it first",
    ("", "queued here"),
)
FULL = fault(
    Kind.QUEUE_MISUSE,
    "EnQue on a full queue of depth {0}",
    "DeQue first, or raise the depth, which is TQue's second template argument",
)
EMPTY = fault(Kind.QUEUE_MISUSE, "DeQue on an empty queue", "each DeQue needs an earlier EnQue")


@exported
@struct
class Queue(Struct):
    """Lives inside the kernel's own queue object."""

    first: int
    count: int
    generation: int
    cursor: int
    event: int


@struct
class QueueOperands(Instruction):
    queue: int
    tensor: int  # the address of the Tensor given or wanted
    depth: int  # 0 for the in-place calls, which have none
    source: int  # with `target`, the positions given to this one call; equal when there are none
    target: int


@struct
class QueueCount(Instruction):
    queue: int
    state: int


def _live(core: Core, address: int) -> Queue:
    queue = Queue.at(address)
    if not queue.count:
        fail(core, NO_BUFFERS)
    first = core.pooled[queue.first]
    stale = queue.first > core.registers.pooled_count or first.state == BufferState.UNUSED
    if stale or first.generation != queue.generation:
        fail(core, STALE)
    return queue


def _signal(core: Core, buffer: PooledBuffer, event: int) -> None:
    buffer.site = core.site
    if has_event(core, event):
        buffer.event, buffer.event_id = event, free_id(core, event)
        core.registers.ids_queued[event] |= 1 << buffer.event_id
        release(core, event // PIPES, buffer.clock)


def await_buffer(core: Core, buffer: PooledBuffer) -> None:
    if buffer.event >= 0:
        acquire(core, buffer.event % PIPES, buffer.clock)
        core.registers.ids_queued[buffer.event] &= ~(1 << buffer.event_id)
        buffer.event = -1


def _hand_over(core: Core, index: int, address: int) -> None:
    buffer, tensor = core.pooled[index], Tensor.at(address)
    await_buffer(core, buffer)
    buffer.state = BufferState.HELD
    tensor.address, tensor.start, tensor.end = buffer.start, buffer.start, buffer.end
    tensor.buffer = index


def _take_back(core: Core, queue: Queue, address: int) -> PooledBuffer:
    index = Tensor.at(address).buffer
    if not queue.first <= index < queue.first + queue.count:
        fail(core, FOREIGN)
    buffer = core.pooled[index]
    if buffer.state != BufferState.HELD:
        problem = ALREADY_FREE if buffer.state == BufferState.FREE else ALREADY_QUEUED
        report_at(core, problem, core.site, buffer.site, 0, 0, 0, 0, 0)
        halt()
    return buffer


def _count(core: Core, queue: Queue, state: int) -> int:
    count = 0
    for index in range(queue.first, queue.first + queue.count):
        count += core.pooled[index].state == state
    return count


@instruction("AllocTensor", AI_CORES)
@routine
def alloc_tensor(core: Core, operands: QueueOperands) -> int:
    queue = _live(core, operands.queue)
    for _ in range(queue.count):
        index = queue.first + queue.cursor
        queue.cursor = queue.cursor + 1 if queue.cursor + 1 < queue.count else 0
        if core.pooled[index].state == BufferState.FREE:
            _hand_over(core, index, operands.tensor)
            return 0
    fail(core, NONE_FREE, queue.count)
    return 0


@instruction("EnQue", AI_CORES)
@routine
def enqueue(core: Core, operands: QueueOperands) -> int:
    queue = _live(core, operands.queue)
    buffer = _take_back(core, queue, operands.tensor)
    if 0 < operands.depth <= _count(core, queue, BufferState.QUEUED):
        fail(core, FULL, operands.depth)
    core.registers.pooled_order += 1
    buffer.state, buffer.order = BufferState.QUEUED, core.registers.pooled_order
    own = operands.source != operands.target
    _signal(
        core, buffer, queue_event(operands.source, operands.target, False) if own else queue.event
    )
    return 0


@instruction("DeQue", AI_CORES)
@routine
def dequeue(core: Core, operands: QueueOperands) -> int:
    queue, oldest, first_order = _live(core, operands.queue), 0, core.registers.pooled_order + 1
    for index in range(queue.first, queue.first + queue.count):
        buffer = core.pooled[index]
        if buffer.state == BufferState.QUEUED and buffer.order < first_order:
            oldest, first_order = index, buffer.order
    if not oldest:
        fail(core, EMPTY)
    _hand_over(core, oldest, operands.tensor)
    return 0


@instruction("FreeTensor", AI_CORES)
@routine
def free_tensor(core: Core, operands: QueueOperands) -> int:
    queue = _live(core, operands.queue)
    buffer = _take_back(core, queue, operands.tensor)
    buffer.state = BufferState.FREE
    _signal(core, buffer, reverse(queue.event))
    return 0


@instruction("FreeAllEvent", AI_CORES)
@routine
def free_all_events(core: Core, operands: QueueOperands) -> int:
    queue = _live(core, operands.queue)
    for index in range(queue.first, queue.first + queue.count):
        if core.pooled[index].state == BufferState.FREE:
            await_buffer(core, core.pooled[index])
    return 0


@instruction("GetBuffer", AI_CORES, title="TBuf::Get")
@routine
def get_buffer(core: Core, operands: QueueOperands) -> int:
    """With no InitBuffer the tensor has no memory, which matters only if the kernel uses it."""
    if Queue.at(operands.queue).count:
        _hand_over(core, _live(core, operands.queue).first, operands.tensor)
    return 0


@instruction("CountBuffers", AI_CORES, title="a queue query", public=False)
@routine
def count_buffers(core: Core, operands: QueueCount) -> int:
    return _count(core, _live(core, operands.queue), operands.state)
