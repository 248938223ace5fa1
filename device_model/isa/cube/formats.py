"""Copies between rows (ND) and strips of columns (NZ)."""

from device_model.checks.bounds import memory_of, require_alignment, require_memory
from device_model.findings import Kind
from device_model.isa.api import instruction
from device_model.isa.copies import begin_copy
from device_model.isa.cube.loads import BITS_8, BITS_16, NO_PATH
from device_model.isa.vector_registers import is_310p, use_scratch
from device_model.jit import Static, Struct, address_of, routine, struct
from device_model.machine.access import read, read_rows
from device_model.machine.faults import fail, fault
from device_model.machine.state import Core, Instruction, Tensor, item_size
from device_model.machine.transfer import store_rows
from device_model.products import Memory
from device_model.units import BLOCK, FRACTAL

BAD_STRIDE = fault(
    Kind.BAD_PARAMETER,
    "{api} needs ndNum up to 4095, nValue and the dstNz strides up to 16384, and srcDValue, "
    "dstNzC0Stride and dstNzNStride above 0",
)
NOT_WHOLE_STRIPS = fault(Kind.BAD_PARAMETER, "{api} needs a dValue of whole 16s, and got {0}")


@struct
class FormatCopy(Instruction):
    """Between rows (ND) and strips (NZ), with the strides in the units of the parameter structs."""

    dst: Tensor
    src: Tensor
    matrices: int
    rows: int
    columns: int
    src_matrix_stride: int
    dst_matrix_stride: int
    pitch: int  # of the rows, in elements
    strip_stride: int
    row_stride: int  # within a strip


@struct
class _Zeros(Struct):
    a: int
    b: int
    c: int
    d: int


_zeros = Static(_Zeros)


@instruction(
    "DataCopyNd2Nz",
    {"a3 a2": f"i4 {BITS_8} bf16", "a3 a2 310p": f"{BITS_16} i32 u32 f32"},
    title="DataCopy with Nd2NzParams",
)
@routine
def rows_to_strips(core: Core, copy: FormatCopy) -> int:
    if not begin_copy(core, copy.dst, copy.src) or not (
        copy.matrices and copy.rows and copy.columns
    ):
        return 0
    goal = memory_of(core, copy.dst)
    if goal != Memory.L1 and goal != Memory.UB:
        fail(core, NO_PATH, memory_of(core, copy.src), goal)
    if goal == Memory.UB and is_310p():
        use_scratch(core)
    strides = copy.strip_stride, copy.row_stride
    if copy.matrices > 4095 or max(copy.rows, *strides) > 16384 or not min(copy.pitch, *strides):
        fail(core, BAD_STRIDE)
    require_alignment(core, copy.dst.address, BLOCK)
    item = item_size(copy.src)
    size, pitch, row_pitch = copy.columns * item, copy.pitch * item, copy.row_stride * BLOCK
    for matrix in range(copy.matrices):
        at = matrix * copy.src_matrix_stride * item
        defined = read_rows(core, copy.src, at, copy.rows, size, pitch)
        for done in range(0, size, BLOCK):
            to = matrix * copy.dst_matrix_stride * item + done * copy.strip_stride
            width, source = min(BLOCK, size - done), copy.src.address + at + done
            store_rows(
                core, copy.dst, to, copy.rows, width, row_pitch, source, defined + done, pitch
            )
            if width < BLOCK:
                zeros = address_of(_zeros())
                store_rows(
                    core, copy.dst, to + width, copy.rows, BLOCK - width, row_pitch, zeros, 0, 0
                )
    return 0


@instruction(
    "DataCopyNz2Nd",
    {"a3 a2 310p": f"{BITS_16} i32 u32 f32", "a3 a2": "bf16"},
    title="DataCopy with Nz2NdParamsFull",
)
@routine
def strips_to_rows(core: Core, copy: FormatCopy) -> int:
    if not begin_copy(core, copy.dst, copy.src):
        return 0
    if copy.columns % FRACTAL:
        fail(core, NOT_WHOLE_STRIPS, copy.columns)
    require_memory(core, copy.src, Memory.UB)
    require_alignment(core, copy.src.address, BLOCK)
    item = item_size(copy.src)
    width = FRACTAL * item
    for matrix in range(copy.matrices):
        for strip in range(copy.columns // FRACTAL):
            at = (matrix * copy.src_matrix_stride * FRACTAL + strip * copy.strip_stride) * width
            to = matrix * copy.dst_matrix_stride * item + strip * width
            defined, source = read(core, copy.src, at, copy.rows * width), copy.src.address + at
            store_rows(
                core, copy.dst, to, copy.rows, width, copy.pitch * item, source, defined, width
            )
    return 0
