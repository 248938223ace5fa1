"""The temporary space that library calls work in, and the rules that keep their operands apart."""

from enum import IntEnum

from device_model.findings import Kind
from device_model.isa.lanes import require_vector_operand
from device_model.jit import Struct, routine, struct
from device_model.machine.access import declare_run
from device_model.machine.faults import fail, fault, report
from device_model.machine.state import Core, Instruction, Tensor, item_size
from device_model.machine.transfer import spoil
from device_model.products import Memory
from device_model.units import BLOCK

SIZE_HELP = "size it with the API's Get...TmpSize function"
TOO_SMALL = fault(
    Kind.CAPACITY, "{api} needs {0} B of temporary space, and its buffer has {1} B", SIZE_HELP
)
NO_STACK = fault(
    Kind.CAPACITY,
    "{api} needs {0} B of temporary space, and InitBuffer has left {1} B of UB free",
    "with no temporary buffer it works above the TPipe's buffers; make those smaller",
)
UNDER_MINIMUM = fault(
    Kind.CAPACITY,
    "{api} has {1} B of temporary space, and the manual asks for {0} B",
    SIZE_HELP,
    severity="warning",
)
OVER_OPERAND = fault(
    Kind.BAD_PARAMETER,
    "the temporary space of {api} overlaps one of its operands, at {0:address}",
    "give it a buffer of its own",
)
DESTROYS_SOURCE = fault(
    Kind.BAD_PARAMETER,
    "the destination of {api} overlaps a source that it still needs, at {0:address}",
    "it takes several steps, so it cannot work in place; give it a separate destination",
)
IN_PLACE = fault(
    Kind.BAD_PARAMETER,
    "{api} works in place, which the manual does not allow",
    "today's library computes the right values; a separate destination is safe in any release",
    severity="warning",
)
RAGGED = fault(Kind.BAD_PARAMETER, "{api} needs rows of a multiple of 32 B, and got {0} B")


class InPlace(IntEnum):
    """What comes of a destination that is also a source."""

    ALLOWED = 0
    WORKS = 1  # although the manual forbids it
    FAILS = 2


@struct
class Temporary(Struct):
    tensor: Tensor
    size: int  # in bytes, or -1 for the stack: all of UB that the TPipe has not handed out


@struct
class LibraryCall(Instruction):
    temporary: Temporary


@routine
def reserve(core: Core, temporary: Temporary, wanted: int, needed: int, documented: int) -> None:
    """Find up to `wanted` bytes, and leave their number in `temporary.size`."""
    tensor, on_stack = temporary.tensor, temporary.size < 0
    if on_stack:
        region, taken = core.regions[Memory.UB], core.registers.allocated[Memory.UB]
        tensor.address, temporary.size = region.start + taken, region.size - taken
    if temporary.size < needed:
        report(core, NO_STACK if on_stack else TOO_SMALL, max(needed, documented), temporary.size)
    elif temporary.size < documented:
        report(core, UNDER_MINIMUM, documented, temporary.size)
    temporary.size = min(temporary.size, wanted)
    if temporary.size > 0:
        require_vector_operand(core, tensor)


@routine
def occupy(core: Core, temporary: Temporary, wanted: int, needed: int, documented: int) -> None:
    reserve(core, temporary, wanted, needed, documented)
    spoil(core, temporary.tensor, temporary.size)


@routine
def take(core: Core, temporary: Temporary, wanted: int, needed: int) -> None:
    """For a call that lays its space out by its shape, and looks at no size from SetSize."""
    if not wanted:
        temporary.size = 0
        return
    if 0 <= temporary.size < needed and temporary.tensor.end:
        temporary.size = min(needed, temporary.tensor.end - temporary.tensor.address)
    occupy(core, temporary, wanted, needed, 0)


def _overlap(one: int, one_size: int, other: int, other_size: int) -> bool:
    return max(one, other) < min(one + one_size, other + other_size)


@routine
def keep_clear(core: Core, temporary: Temporary, operand: int, size: int) -> None:
    """After `occupy`."""
    if _overlap(temporary.tensor.address, temporary.size, operand, size):
        report(core, OVER_OPERAND, max(temporary.tensor.address, operand))


@routine
def keep_apart(core: Core, dst: int, dst_size: int, src: int, src_size: int, in_place: int) -> None:
    if in_place != InPlace.ALLOWED and _overlap(dst, dst_size, src, src_size):
        works = in_place == InPlace.WORKS and dst <= src
        report(core, IN_PLACE if works else DESTROYS_SOURCE, max(dst, src))


@routine
def begin_call(core: Core, call: LibraryCall, wanted: int, needed: int) -> None:
    """Every call leaves the mask full."""
    core.mask.low, core.mask.high, core.mask.counter = -1, -1, 0
    take(core, call.temporary, wanted, needed)


@routine
def declare_bytes(core: Core, call: LibraryCall, tensor: Tensor, size: int, access: int) -> int:
    """The start of an operand, after `begin_call`. Returns the address of its defined bits."""
    require_vector_operand(core, tensor)
    defined = declare_run(core, tensor, 0, size, access)
    keep_clear(core, call.temporary, tensor.address, size)
    return defined


def matrix_bytes(rows: int, pitch: int, tensor: Tensor) -> int:
    """Sides that no memory holds are cut short, so that the product cannot wrap."""
    return min(rows, 1 << 24) * min(pitch, 1 << 24) * item_size(tensor)


@routine
def require_whole_blocks(core: Core, tensor: Tensor, length: int) -> None:
    if length * item_size(tensor) % BLOCK:
        fail(core, RAGGED, length * item_size(tensor))
