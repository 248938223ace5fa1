"""Mmad: C (Nz, in L0C) = A (Zz, in L0A) @ B (Zn, in L0B), from zero, a bias or C itself."""

from device_model.checks.bounds import require_alignment, require_memory
from device_model.cube.arithmetic import Precision, multiply, narrow, widen
from device_model.cube.matrices import (
    Matrix,
    read_elements,
    read_matrix,
    rearrange,
    transposed,
    write_matrix,
)
from device_model.cube.sparsity import spread
from device_model.dtypes import DType
from device_model.findings import Kind
from device_model.isa.api import AI_CORES, TWO_DTYPES, instruction
from device_model.isa.cube.sparse_loads import SparseIndices
from device_model.isa.cube.unit_flags import UnitFlags
from device_model.isa.registers import Setting
from device_model.jit import routine, struct
from device_model.machine.ordering import order
from device_model.machine.running import Running, Values
from device_model.machine.state import Core, Instruction, Pipe, Tensor
from device_model.products import Memory
from device_model.units import FRACTAL, FRACTAL_BYTES, align_up, ceil_div

LARGEST = 4095
SELF_ORDERING = 10  # from this many fractals of C, an Mmad needs no barrier after the last one

_DTYPES = {  # of A and of C
    AI_CORES: "f16>f32 i8>i32",
    "a3 a2 310b": "bf16>f32 f32>f32",
    "a3 a2 310b 310p": "i4>i32",
    "310p 910": "f16>f16 u8>i32",
    "910": "u8>u32",
}


@struct
class MmadOperands(Instruction):
    c: Tensor
    a: Tensor
    b: Tensor
    m: int
    n: int
    k: int
    from_zero: int
    from_bias: int  # when neither is set, it adds to C
    bias: Tensor  # with no address, the start of the bias table
    unit_flag: int
    align_k: int  # float32 A has room for a multiple of 16 columns
    sparse: int


@routine
def _check_places(core: Core, call: MmadOperands) -> None:
    require_memory(core, call.c, Memory.L0C)
    require_memory(core, call.a, Memory.L0A)
    require_memory(core, call.b, Memory.L0B)
    require_alignment(core, call.c.address, FRACTAL_BYTES * (1 + (call.c.dtype != DType.float16)))
    require_alignment(core, call.a.address, FRACTAL_BYTES)
    require_alignment(core, call.b.address, FRACTAL_BYTES)


def _read_a(running: Running, call: MmadOperands, c0: int) -> Values:
    if call.m == 1 and not call.sparse:
        return read_matrix(running, Matrix(call.a, call.k), range(1), range(call.k))
    bands, across, fractal = ceil_div(call.m, FRACTAL), ceil_div(call.k, c0), FRACTAL * c0
    unit = 2 * c0 if call.sparse else max(c0, FRACTAL) if call.align_k else c0
    room = align_up(call.k, unit) * FRACTAL
    fractals = read_elements(running, call.a, (bands, across, FRACTAL, c0), (room, fractal, c0, 1))
    rows = bands * FRACTAL
    return widen(rearrange(fractals, lambda a: a.swapaxes(1, 2).reshape(rows, -1)[:, : call.k]))


def _read_b(running: Running, call: MmadOperands, width: int, c0: int) -> Values:
    """Transposed, as it is stored."""
    matrix = Matrix(call.b, width * c0, c0)
    if not call.sparse:
        return read_matrix(running, matrix, range(width), range(call.k))
    kept = read_matrix(running, matrix, range(width), range(align_up(call.k, 4) // 2))
    return spread(kept, running.own(SparseIndices).beside(running, call.b, kept), call.k)


def _read_bias(running: Running, call: MmadOperands, width: int) -> Values:
    if not running.product.has_fix_pipe:
        message = f"{running.product} has no bias table for Mmad to start from"
        running.fail(Kind.UNSUPPORTED_ON_PRODUCT, message)
    table = running.core.regions[Memory.BT].start
    bias = call.bias if call.bias.address else Tensor(table)
    return widen(running.read(bias, (1, width), dtype=DType(call.c.dtype)))


@instruction("Mmad", _DTYPES, Pipe.M, variants=TWO_DTYPES)
@instruction("MmadWithSparse", {"a3 a2": "i8>i32"}, Pipe.M, variants=TWO_DTYPES)
def mmad(running: Running, call: MmadOperands) -> None:
    """Whole fractals of C are computed, as undefined as the padding of A and B makes them."""
    if max(call.m, call.n, call.k) > LARGEST:
        running.fail(Kind.BAD_PARAMETER, f"Mmad got m, n or k above {LARGEST}")
    if not (call.m and call.n and call.k):
        return
    if call.b.dtype != call.a.dtype and (call.a.dtype, call.b.dtype) != (DType.uint8, DType.int8):
        types = f"{DType(call.a.dtype)} with {DType(call.b.dtype)}"
        running.fail(Kind.UNSUPPORTED_ON_PRODUCT, f"no product supports Mmad of {types}")
    running.call(_check_places, call)
    height, width = align_up(call.m, FRACTAL), align_up(call.n, FRACTAL)
    if (call.m // FRACTAL) * (call.n // FRACTAL) >= SELF_ORDERING:
        order(running.core, Pipe.M, Pipe.M)
    if call.unit_flag:
        running.own(UnitFlags).fill(running, call.c, height * width, call.unit_flag)

    c0 = 256 // DType(call.a.dtype).bits
    a = _read_a(running, call, c0)
    b = transposed(_read_b(running, call, width, c0))
    if call.a.dtype == DType.float32:
        a, b = map(running.own(Precision).round, (a, b))
    c, start = Matrix(call.c, height * FRACTAL, FRACTAL), None
    if call.from_bias and not call.from_zero:
        start = _read_bias(running, call, width)
    elif not call.from_zero:
        start = read_matrix(running, c, range(len(a.data)), range(width))
    write_matrix(running, c, narrow(running, multiply(a, b, start), DType(call.c.dtype)))


@instruction("SetHF32Mode", "a3 a2 310b")
def set_hf32(running: Running, mode: Setting) -> None:
    running.own(Precision).hf32 = bool(mode.value)


@instruction("SetHF32TransMode", "a3 a2 310b")
def set_hf32_rounding(running: Running, mode: Setting) -> None:
    running.own(Precision).ties_away = bool(mode.value)


@instruction("SetMMLayoutTransform", "a3 a2 310b")
@routine
def set_fractal_order(core: Core, mode: Setting) -> int:
    """The order in which Mmad produces fractals changes only its speed."""
    return 0
