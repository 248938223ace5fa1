"""DataCopy and DataCopyPad between global memory, UB and L1."""

from device_model.checks.bounds import memory_of, require_alignment, require_memory
from device_model.dtypes import bits_of
from device_model.findings import Kind
from device_model.isa.api import AI_CORES, instruction
from device_model.jit import address_of, copy_bytes, routine, struct
from device_model.machine.access import read_rows, write_rows
from device_model.machine.bits import all_set, copy_bits, fill_bits
from device_model.machine.faults import fail, fault, report
from device_model.machine.ordering import begin
from device_model.machine.state import Bits, Core, Instruction, Pipe, Tensor, item_size
from device_model.machine.transfer import fill_elements, store_rows
from device_model.products import Memory
from device_model.units import BLOCK, align_up

MAX_ROWS, MAX_BLOCKS, MAX_PADDED_BYTES = 4095, 65535, 2097151
_NARROW = "bool i8 u8 i16 u16 f16 bf16 i32 u32 f32"
_PAD_SUPPORT = {"a3 a2 310b": _NARROW, "a3 a2": "i64 u64 f64"}

NO_PATH = fault(
    Kind.NOT_MODELLED, "this form of {api} from {0:memory} to {1:memory} is not modelled"
)
BAD_ROWS = fault(Kind.BAD_PARAMETER, "{api} got a block count of {0}; the most is 4095")
BAD_LENGTH = fault(Kind.BAD_PARAMETER, "{api} got a block length of {0}; the range is 0 to {1}")
BAD_GAP = fault(Kind.BAD_PARAMETER, "{api} got a gap of {0}; the range is 0 to {1}")
SPLIT_ELEMENT = fault(
    Kind.BAD_PARAMETER,
    "{api} got a block length of {0} bytes, which is not a whole number of {1} B elements",
    "blockLen counts bytes here",
)
BAD_PADDING = fault(Kind.BAD_PARAMETER, "{api} pads one side by {0} bytes; the most is 32")
ROUNDED_DOWN = fault(
    Kind.MISALIGNED,
    "DataCopy of {0} bytes moves only {1}",
    "its length is rounded down to 32 B; round it up, or use DataCopyPad",
    severity="warning",
)


@struct
class CopyCount(Instruction):
    dst: Tensor
    src: Tensor
    count: int


@struct
class CopyRows(Instruction):
    """Lengths and gaps count 32 B blocks. In DataCopyPad, lengths and global gaps count bytes."""

    dst: Tensor
    src: Tensor
    rows: int
    length: int
    src_gap: int
    dst_gap: int


@struct
class CopyPadded(CopyRows):
    use_value: int
    left: int  # elements
    right: int
    value: Bits


@routine
def begin_copy(core: Core, dst: Tensor, src: Tensor) -> bool:
    """Start on the pipe that serves this path. False on a core that lacks one of its ends."""
    origin, goal = memory_of(core, src), memory_of(core, dst)
    if origin == Memory.GM:
        pipe = Pipe.MTE2
    elif origin == Memory.L1 and goal != Memory.GM:
        pipe = Pipe.FIX if goal == Memory.FB else Pipe.MTE1
    elif origin == Memory.UB and (goal == Memory.UB or goal == Memory.L0C):
        pipe = Pipe.V
    else:
        pipe = Pipe.V if origin == Memory.L0C else Pipe.MTE3
    return begin(core, pipe) and (core.memories >> origin) & (core.memories >> goal) & 1 != 0


@routine
def copy_rows(
    core: Core, dst: Tensor, src: Tensor, rows: int, size: int, dst_pitch: int, src_pitch: int
) -> None:
    defined = read_rows(core, src, 0, rows, size, src_pitch)
    store_rows(core, dst, 0, rows, size, dst_pitch, src.address, defined, src_pitch)


def _block_bytes(core: Core, dst: Tensor) -> int:
    """The unit of a copy's length, and of its destination's gap and alignment."""
    goal = memory_of(core, dst)
    return 2 * BLOCK if goal == Memory.BT else 4 * BLOCK if goal == Memory.FB else BLOCK


def _copy_blocks(
    core: Core, dst: Tensor, src: Tensor, rows: int, size: int, dst_gap: int, src_gap: int
) -> None:
    if not begin_copy(core, dst, src) or rows == 0 or size == 0:
        return
    origin, goal = memory_of(core, src), memory_of(core, dst)
    unit = _block_bytes(core, dst)
    if Memory.L1 < origin < Memory.GM or (Memory.L1 < goal < Memory.GM and unit == BLOCK):
        fail(core, NO_PATH, origin, goal)
    require_alignment(core, src.address, item_size(src) if origin == Memory.GM else BLOCK)
    require_alignment(core, dst.address, item_size(dst) if goal == Memory.GM else unit)
    copy_rows(core, dst, src, rows, size, size + dst_gap * unit, size + src_gap * BLOCK)


def _check_ranges(core: Core, copy: CopyRows, longest: int, widest_gap: int) -> None:
    if not 0 <= copy.rows <= MAX_ROWS:
        fail(core, BAD_ROWS, copy.rows)
    if not 0 <= copy.length <= longest:
        fail(core, BAD_LENGTH, copy.length, longest)
    gap = copy.dst_gap if 0 <= copy.src_gap <= widest_gap else copy.src_gap
    if not 0 <= gap <= widest_gap:
        fail(core, BAD_GAP, gap, widest_gap)


@instruction("DataCopy", AI_CORES)
@routine
def data_copy(core: Core, copy: CopyRows) -> int:
    _check_ranges(core, copy, MAX_BLOCKS, MAX_BLOCKS)
    size = copy.length * _block_bytes(core, copy.dst)
    _copy_blocks(core, copy.dst, copy.src, copy.rows, size, copy.dst_gap, copy.src_gap)
    return 0


@instruction("DataCopyCount", AI_CORES, title="DataCopy", public=False)
@routine
def data_copy_count(core: Core, copy: CopyCount) -> int:
    size = copy.count * bits_of(copy.src.dtype) >> 3
    moved = size & -_block_bytes(core, copy.dst)
    if moved != size:
        report(core, ROUNDED_DOWN, size, moved)
    _copy_blocks(core, copy.dst, copy.src, 1, moved, 0, 0)
    return 0


def _begin_padded(core: Core, copy: CopyRows, local: Tensor) -> bool:
    if not begin_copy(core, copy.dst, copy.src):
        return False
    _check_ranges(core, copy, MAX_PADDED_BYTES, 0xFFFFFFFF)
    if copy.rows == 0 or copy.length == 0:
        return False
    require_memory(core, local, Memory.UB)
    require_alignment(core, local.address, BLOCK)
    if copy.length % item_size(local):
        fail(core, SPLIT_ELEMENT, copy.length, item_size(local))
    return True


@instruction("DataCopyPadOut", _PAD_SUPPORT, title="DataCopyPad", public=False)
@routine
def copy_out_exactly(core: Core, copy: CopyRows) -> int:
    if _begin_padded(core, copy, copy.src):
        src_pitch = align_up(copy.length, BLOCK) + copy.src_gap * BLOCK
        dst_pitch = copy.length + copy.dst_gap
        copy_rows(core, copy.dst, copy.src, copy.rows, copy.length, dst_pitch, src_pitch)
    return 0


@instruction("DataCopyPad", _PAD_SUPPORT)
@routine
def copy_in_padded(core: Core, copy: CopyPadded) -> int:
    if not _begin_padded(core, copy, copy.dst):
        return 0
    item, length = item_size(copy.dst), copy.length
    left, right = copy.left * item, copy.right * item
    if max(left, right) > BLOCK:
        fail(core, BAD_PADDING, max(left, right))
    size = align_up(left + length + right, BLOCK)
    src_pitch, dst_pitch = length + copy.src_gap, size + copy.dst_gap * BLOCK
    if size == length:
        copy_rows(core, copy.dst, copy.src, copy.rows, size, dst_pitch, src_pitch)
        return 0

    src_defined = read_rows(core, copy.src, 0, copy.rows, length, src_pitch)
    dst_defined = write_rows(core, copy.dst, 0, copy.rows, size, dst_pitch)
    if not copy.use_value:
        copy.value.bits = core.registers.pad_value
    filler = address_of(copy.value)
    filler_defined = copy.use_value != 0 or core.registers.pad_value_set != 0
    for row in range(copy.rows):
        source, to = copy.src.address + row * src_pitch, copy.dst.address + row * dst_pitch
        if left + right == 0:  # the hardware repeats the row's first element
            filler, filler_defined = source, all_set(src_defined + row * src_pitch, item)
        fill_elements(to, left, filler, item)
        copy_bytes(to + left, source, length)
        fill_elements(to + left + length, size - left - length, filler, item)
        fill_bits(dst_defined + row * dst_pitch, size, filler_defined)
        copy_bits(dst_defined + row * dst_pitch + left, src_defined + row * src_pitch, length)
    return 0
