"""Keeps each access inside its tensor or buffer, aligned, and off read-only inputs.

A global buffer is followed by the allocator's padding, which may be read; writing there is a
warning. An on-chip tensor is bounded by the buffer that it came from, not by its own size.
"""

from enum import IntEnum

from device_model.findings import Kind
from device_model.jit import rare_routine
from device_model.machine.faults import fail, fault, halt, report, report_at
from device_model.machine.state import Access, Core, Region, Tensor, region_at
from device_model.products import Memory

_FAR = 1 << 24  # further before a tensor than a slip in an offset goes


class BufferState(IntEnum):
    UNUSED = 0
    FREE = 1
    HELD = 2
    QUEUED = 3


STRAY = fault(
    Kind.OUT_OF_BOUNDS,
    "{api} {0:access}s address {1:#x}, which is in no tensor",
    "did the tensor get memory (SetGlobalBuffer, AllocTensor or Get), and is its index right?",
)
OUTSIDE_REGION = fault(
    Kind.OUT_OF_BOUNDS,
    "{api} {0:access}s bytes {1} to {2} of {3:region}",
    "check the offset, and the length of the last tile",
)
WRAPPED = fault(
    Kind.INTEGER_OVERFLOW,
    "an offset wrapped around: {api} {0:access}s byte {1} of {2:region}",
    "keep lengths and offsets in 64 bits, in the tiling function and its data too",
)
OUTSIDE_BUFFER = fault(
    Kind.OUT_OF_BOUNDS,
    "{api} {0:access}s bytes {1} to {2} of a {3} B buffer in {4:memory_at}",
    "the buffer needs room for every byte that the instruction touches, in whole 32 B blocks",
    ("", "the buffer"),
)
INTO_PADDING = fault(
    Kind.OUT_OF_BOUNDS,
    "{api} writes up to byte {1} of {0:region}, into the allocator's padding",
    "this is harmless unless the tensor is a view with live data behind it",
    severity="warning",
)
READ_ONLY = fault(
    Kind.OUT_OF_BOUNDS,
    "{api} writes to {0:address}, which is a read-only input",
    "an in-place operator names its output like the input, or is checked with --inout",
)
AFTER_FREE = fault(
    Kind.QUEUE_MISUSE,
    "{api} {0:access}s a tensor after FreeTensor",
    "the buffer can be handed out again at once; free it after its last use",
    ("", "freed here"),
)
MISALIGNED = fault(
    Kind.MISALIGNED,
    "{api} uses {0:byte}, which is not a multiple of {1} B",
    "offset the tensor by whole {1} B units",
)
WRONG_MEMORY = fault(
    Kind.BAD_PARAMETER, "{api} needs an operand in {0:memory}, and got one in {1:memory}"
)


def in_bounds(core: Core, tensor: Tensor, region: Region, low: int, high: int, access: int) -> bool:
    """Checks the addresses from `low` up to `high`, and reports if they cannot be accessed."""
    inside = region.start <= low and high <= region.start + region.size and region.start != 0
    inside = inside and (not tensor.end or (tensor.start <= low and high <= tensor.end))
    allowed = access == Access.READ or not region.read_only
    if inside and allowed and core.pooled[tensor.buffer].state != BufferState.FREE:
        return True
    return _judge(core, tensor, region, low, high, access)


@rare_routine
def _judge(core: Core, tensor: Tensor, region: Region, low: int, high: int, access: int) -> bool:
    first, last = low - region.start, high - region.start
    if not region.start:
        report(core, STRAY, access, low)
        return False
    if tensor.end and (low < tensor.start or high > tensor.end):
        origin = core.pooled[tensor.buffer].origin if tensor.buffer else 0
        span = low - tensor.start, high - tensor.start, tensor.end - tensor.start
        report_at(core, OUTSIDE_BUFFER, core.site, origin, access, *span, region.start)
        return False
    if first < -_FAR and region.size >= 1 << 31:
        report(core, WRAPPED, access, first, region.start)
        return False
    if first < 0 or last > region.limit:
        report(core, OUTSIDE_REGION, access, first, last, region.start)
        return False
    if tensor.buffer and core.pooled[tensor.buffer].state == BufferState.FREE:
        report_at(core, AFTER_FREE, core.site, core.pooled[tensor.buffer].site, access, 0, 0, 0, 0)
    if access != Access.READ:
        if region.read_only:
            report(core, READ_ONLY, low)
            return False
        if last > region.size:
            report(core, INTO_PADDING, region.start, last)
    return True


def memory_of(core: Core, tensor: Tensor) -> int:
    """GM for a stray address too, which the access then reports."""
    return region_at(core, tensor.start or tensor.address).memory


def require_room(core: Core, tensor: Tensor, size: int, access: int) -> None:
    """Ahead of an access whose data would be costly to make."""
    low, region = tensor.address, region_at(core, tensor.start or tensor.address)
    if size > 0 and not in_bounds(core, tensor, region, low, low + size, access):
        halt()


def require_alignment(core: Core, address: int, unit: int) -> None:
    if address & (unit - 1):
        fail(core, MISALIGNED, address, unit)


def require_memory(core: Core, tensor: Tensor, memory: int) -> None:
    found = memory_of(core, tensor)
    if found != memory and (found != Memory.GM or region_at(core, tensor.address).start):
        fail(core, WRONG_MEMORY, memory, found)
