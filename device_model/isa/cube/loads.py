"""Loads into the cube unit's memories: LoadData in 2D, fills, and the bias."""

from device_model.checks.bounds import memory_of, require_alignment, require_memory
from device_model.dtypes import DType, bits_of
from device_model.findings import Kind
from device_model.isa.api import AI_CORES, TWO_DTYPES, instruction
from device_model.isa.copies import CopyRows, begin_copy
from device_model.jit import U8, U16, U32, address_of, routine, struct
from device_model.machine.access import read, read_rows, write, write_rows
from device_model.machine.bits import all_set, fill_bits
from device_model.machine.faults import fail, fault
from device_model.machine.numbers import load_wide
from device_model.machine.ordering import begin
from device_model.machine.state import Bits, Core, Instruction, Pipe, Tensor, item_size, machine
from device_model.machine.transfer import fill_elements, store_rows
from device_model.products import Memory
from device_model.units import BLOCK, FRACTAL, FRACTAL_BYTES

NEWER = "a3 a2 310b"
BITS_8, BITS_16, BITS_32 = "i8 u8", "i16 u16 f16", "bf16 i32 u32 f32"

NO_PATH = fault(Kind.BAD_PARAMETER, "{api} has no path from {0:memory} to {1:memory}")
CANNOT_TRANSPOSE = fault(
    Kind.BAD_PARAMETER,
    "{api} can transpose only 16-bit elements, from L1 to L0",
    "LoadDataWithTranspose takes the other sizes",
)


@struct
class LoadFractals(Instruction):
    dst: Tensor
    src: Tensor
    start: int  # the source's two count fractals, or squares in LoadDataWithTranspose
    repeats: int
    src_stride: int
    dst_gap: int
    transpose: int
    backwards: int
    fractal_gap: int  # between the fractals of one square


@struct
class FillBlocks(Instruction):
    dst: Tensor
    repeats: int
    blocks: int
    gap: int
    value: Bits


@routine
def begin_load(core: Core, dst: Tensor, src: Tensor) -> bool:
    """From L1 or global memory into L0A or L0B, or from global memory into L1."""
    if not begin_copy(core, dst, src):
        return False
    origin, goal = memory_of(core, src), memory_of(core, dst)
    into_l0 = goal == Memory.L0A or goal == Memory.L0B
    if not (into_l0 and origin == Memory.L1):
        if origin != Memory.GM or not (into_l0 or goal == Memory.L1):
            fail(core, NO_PATH, origin, goal)
    else:
        require_alignment(core, src.address, BLOCK)
    require_alignment(core, dst.address, FRACTAL_BYTES if into_l0 else BLOCK)
    return True


def _bit_in_square(row: int, column: int, bits: int, gap: int) -> int:
    """A square is one fractal, two side by side, or several one above another."""
    fractal = row // FRACTAL + column * bits // 256
    return (fractal * (1 + gap) * FRACTAL + row % FRACTAL) * 256 + column * bits % 256


@routine
def _transpose_square(to: int, source: int, bits: int, gap: int) -> None:
    if bits == 16:
        for row in range(FRACTAL):
            for column in range(FRACTAL):
                U16.at(to)[row * FRACTAL + column] = U16.at(source)[column * FRACTAL + row]
        return
    side = max(FRACTAL, 256 // bits)
    for row in range(side):
        for column in range(side):
            here, there = (
                _bit_in_square(row, column, bits, gap),
                _bit_in_square(column, row, bits, 0),
            )
            if bits == 32:
                U32.at(to)[here >> 5] = U32.at(source)[there >> 5]
            else:
                mask, byte = (1 << bits) - 1, U8.at(to + (here >> 3))
                element = U8.at(source)[there >> 3] >> (there & 7) & mask
                byte[0] = byte[0] & ~(mask << (here & 7)) | element << (here & 7)


@routine
def _transpose_definedness(to: int, source: int, bits: int, gap: int) -> None:
    """Clears the bits of the elements that come from undefined ones."""
    side, size = max(FRACTAL, 256 // bits), max(bits >> 3, 1)
    for row in range(side):
        for column in range(side):
            if not all_set(source + (_bit_in_square(column, row, bits, 0) >> 3), size):
                fill_bits(to + (_bit_in_square(row, column, bits, gap) >> 3), size, False)


@routine
def _load_transposed(core: Core, load: LoadFractals) -> None:
    bits = bits_of(load.src.dtype)
    side = max(FRACTAL, 256 // bits)
    square = side * side * bits // 8
    fractals, pitch = square // FRACTAL_BYTES, (1 + load.fractal_gap) * FRACTAL_BYTES
    step = -load.src_stride if load.backwards else load.src_stride
    for repeat in range(load.repeats):
        at, to = (load.start + repeat * step) * square, repeat * (1 + load.dst_gap) * FRACTAL_BYTES
        source_defined = read(core, load.src, at, square)
        defined = write_rows(core, load.dst, to, fractals, FRACTAL_BYTES, pitch)
        _transpose_square(load.dst.address + to, load.src.address + at, bits, load.fractal_gap)
        for fractal in range(fractals):
            fill_bits(defined + fractal * pitch, FRACTAL_BYTES, True)
        if not all_set(source_defined, square):
            _transpose_definedness(defined, source_defined, bits, load.fractal_gap)


@instruction("LoadData", {AI_CORES: f"{BITS_8} {BITS_16}", NEWER: BITS_32, "a3 a2 310p": "i4"})
@routine
def load_fractals(core: Core, load: LoadFractals) -> int:
    if not begin_load(core, load.dst, load.src):
        return 0
    if load.transpose and memory_of(core, load.dst) != Memory.L1:
        if bits_of(load.src.dtype) != 16 or memory_of(core, load.src) != Memory.L1:
            fail(core, CANNOT_TRANSPOSE)
        _load_transposed(core, load)
        return 0
    at, size = load.start * FRACTAL_BYTES, FRACTAL_BYTES
    step = (-load.src_stride if load.backwards else load.src_stride) * size
    defined, source = read_rows(core, load.src, at, load.repeats, size, step), load.src.address + at
    store_rows(
        core, load.dst, 0, load.repeats, size, (1 + load.dst_gap) * size, source, defined, step
    )
    return 0


@instruction("LoadDataWithTranspose", {NEWER: f"i4 {BITS_8} f16 {BITS_32}"}, Pipe.MTE1)
@routine
def load_squares(core: Core, load: LoadFractals) -> int:
    if begin_load(core, load.dst, load.src):
        require_memory(core, load.src, Memory.L1)
        _load_transposed(core, load)
    return 0


@instruction("InitConstValue", {AI_CORES: "f16", "a3 a2 310b 310p": "i16 u16", NEWER: BITS_32})
@routine
def fill_blocks(core: Core, fill: FillBlocks) -> int:
    memory = memory_of(core, fill.dst)
    if not begin(core, Pipe.MTE2 if memory == Memory.L1 else Pipe.MTE1):
        return 0
    if not (core.memories >> memory) & 1:
        return 0
    if memory != Memory.L0A and memory != Memory.L0B:
        require_memory(core, fill.dst, Memory.L1)
    unit = BLOCK if memory == Memory.L1 else FRACTAL_BYTES
    require_alignment(core, fill.dst.address, unit)
    size, pitch = fill.blocks * unit, (fill.blocks + fill.gap) * unit
    if not machine().has_fix_pipe:  # these take only a number of fractals
        size = pitch = FRACTAL_BYTES
    defined = write_rows(core, fill.dst, 0, fill.repeats, size, pitch)
    value, item = address_of(fill.value), item_size(fill.dst)
    for repeat in range(fill.repeats if size else 0):
        fill_elements(fill.dst.address + repeat * pitch, size, value, item)
        fill_bits(defined + repeat * pitch, size, True)
    return 0


@instruction(
    "DataCopyWidening", {NEWER: "f16>f32"}, variants=TWO_DTYPES, title="DataCopy between dtypes"
)
@routine
def widen_bias(core: Core, copy: CopyRows) -> int:
    """A length counts 64 B of the float16 source, and so fills twice that."""
    if not begin_copy(core, copy.dst, copy.src):
        return 0
    require_memory(core, copy.src, Memory.L1)
    require_memory(core, copy.dst, Memory.BT)
    require_alignment(core, copy.src.address, BLOCK)
    require_alignment(core, copy.dst.address, 2 * BLOCK)
    size = copy.length * 2 * BLOCK
    for row in range(copy.rows):
        at, to = row * (size + copy.src_gap * BLOCK), row * 2 * (size + copy.dst_gap * BLOCK)
        source_defined, defined = (
            read(core, copy.src, at, size),
            write(core, copy.dst, to, 2 * size),
        )
        load_wide(DType.float16, copy.src.address + at, copy.dst.address + to, size // 2)
        for i in range(size // 2):
            fill_bits(defined + 4 * i, 4, all_set(source_defined + 2 * i, 2))
    return 0
