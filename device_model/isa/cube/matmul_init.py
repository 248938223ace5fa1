"""Matmul::Init: checks an object's types and tiling against the product."""

import ctypes
import struct as packing

from device_model.cube.matmul import LayoutMode, Matmul, Options, Sharing, check_tiling
from device_model.cube.tiling import CubeFormat, MatrixType, Setting, Tiling
from device_model.dtypes import DType
from device_model.findings import Kind
from device_model.isa.api import TWO_DTYPES, api_of, exported, instruction
from device_model.isa.cube.matmul_setup import SPLIT, WITH_MATMUL, MatmulCall, report_lack, slot_of
from device_model.isa.positions import memory_at
from device_model.jit import Struct, routine, struct
from device_model.machine.running import Halted, Running
from device_model.machine.state import Core, Instruction, Pipe, Tensor, region_at
from device_model.products import Memory

_DTYPES = {  # of A and of C
    WITH_MATMUL: "f16>f32 f16>f16 i8>i32 i8>f16",
    "a3 a2 310b": "f16>bf16 bf16>f32 bf16>bf16 bf16>f16 f32>f32 f32>f16 f32>bf16",
    "a3 a2 310p": "i8>i8",
    SPLIT: "f16>i8 bf16>i8 i4>i32 i4>f16",
}
_ND, _NZ, _UB, _GM, _L1 = CubeFormat.ND, CubeFormat.NZ, Memory.UB, Memory.GM, Memory.L1
_FORMATS = {  # of A, then of B and C
    "a3 a2": ({_ND, _NZ, CubeFormat.VECTOR, CubeFormat.SCALAR}, {_ND, _NZ}),
    "310p 310b": ({_ND, _NZ}, {_ND, _NZ}),
}
_MEMORIES = {  # of A and B, then of C
    "a3 a2": ({_GM, _UB, _L1}, {_GM, _UB, _L1, Memory.L0C}),
    "310p": ({_GM, _UB}, {_GM, _UB}),
    "310b": ({_GM}, {_GM}),
}
_TILING = packing.Struct(f"{len(Tiling._fields)}i")
_NO_CONSTANTS = Tiling(*[-1] * len(Tiling._fields))
_BASE_FIELDS = ("baseM", "baseN", "baseK")

exported(CubeFormat)
exported(LayoutMode)


@struct
class MatmulOperandType(Struct):
    position: int
    format: int
    dtype: int
    transposed: int
    layout: int
    shared: int


@struct
class MatmulInit(MatmulCall):
    tiling: int  # the address of a TCubeTiling, or 0
    constants: int  # of one whose fields win wherever they are not -1, or 0
    a: MatmulOperandType
    b: MatmulOperandType
    c: MatmulOperandType
    bias: MatmulOperandType
    mdl: int
    order: int  # 0 or 1 wins over the tiling's
    long_rows: int
    partial_output: int
    channel_split: int
    bias_per_batch: int
    triangle: int
    dual_master: int
    outer_product: int
    sparse: int


def _for_product[T](running: Running, table: dict[str, T]) -> T:
    return next(
        row for families, row in table.items() if running.product.family in families.split()
    )


def _check_types(running: Running, a: MatrixType, b: MatrixType, c: MatrixType) -> None:
    if a.dtype != b.dtype:
        if (a.dtype, b.dtype) == (DType.float16, DType.int8):
            running.fail(Kind.NOT_MODELLED, "Matmul of float16 with int8 weights is not modelled")
        report_lack(running, f"Matmul of {a.dtype} with {b.dtype}")
        raise Halted
    a_formats, b_formats = _for_product(running, _FORMATS)
    inputs, results = _for_product(running, _MEMORIES)
    aligned = set() if running.product.family == "310b" else {CubeFormat.ND_ALIGN}
    allowed = (a_formats, inputs), (b_formats, inputs), (b_formats | aligned, results)
    for name, kind, (formats, memories) in zip("ABC", (a, b, c), allowed, strict=True):
        if kind.format not in formats:
            report_lack(running, f"a Matmul whose {name} is in format {kind.format.name}")
            raise Halted
        if kind.memory not in memories:
            report_lack(running, f"a Matmul whose {name} is in {kind.memory.name}")


def _words(address: int) -> Tiling:
    return Tiling._make(_TILING.unpack(ctypes.string_at(address, _TILING.size)))


def _given_tiling(running: Running, call: MatmulInit, constants: Tiling) -> Tiling:
    if not region_at(running.core, call.tiling).start:
        return _words(call.tiling)
    if not running.product.split:
        report_lack(running, "Matmul::Init with a tiling in global memory")
    elif constants.baseM == -1 or constants.singleCoreM != -1:
        running.fail(
            Kind.BAD_PARAMETER,
            "a Matmul can take its tiling from global memory only when it is partly constant",
            "give it GetMatmulApiTiling of a config with only baseM, baseN and baseK set, "
            "or copy the tiling with GET_TILING_DATA",
        )
    running.begin(Pipe.S)
    words = running.read(Tensor(call.tiling, dtype=DType.int32), (len(Tiling._fields),))
    return Tiling(*words.data.tolist())


def _merged_tiling(running: Running, call: MatmulInit, constants: Tiling) -> Tiling:
    if not call.tiling and constants.singleCoreM == -1:
        running.fail(Kind.BAD_TILING, "only a fully constant Matmul can do without a TCubeTiling")
    given = _given_tiling(running, call, constants) if call.tiling else Tiling(usedCoreNum=1)
    for name in _BASE_FIELDS if call.tiling and constants.singleCoreM == -1 else ():
        fixed, found = getattr(constants, name), getattr(given, name)
        if fixed not in (-1, found):
            running.report(
                Kind.BAD_TILING,
                f"the Matmul's constant {name} differs from its tiling's",
                f"the constant is {fixed}; pass the same to SetFixSplit",
                "warning" if name == "baseK" else "error",  # which the manual says cannot be fixed
            )
    pairs = zip(given, constants, strict=True)
    tiling = Tiling(*(old if new == -1 else new for old, new in pairs)) if call.constants else given
    return tiling._replace(iterateOrder=call.order) if call.order in (0, 1) else tiling


class _Settings(dict[tuple[bytes, int], Setting]):
    """Those that a core of this launch has checked, by their types."""


def _setting(running: Running, call: MatmulInit) -> Setting:
    product = running.product
    if not api_of(running.core.op).describe(product.family):
        raise Halted  # reported as unsupported; there are no rules to go on with
    a, b, c, bias = (
        MatrixType(
            DType(t.dtype), Memory(memory_at(t.position)), CubeFormat(t.format), bool(t.transposed)
        )
        for t in (call.a, call.b, call.c, call.bias)
    )
    _check_types(running, a, b, c)
    cores = max(product.cube_cores, product.vector_cores)
    return Setting(a, b, c, bias, product.memory_bytes, cores, bool(call.mdl))


@instruction("MatmulRegister", WITH_MATMUL, title="REGIST_MATMUL_OBJ")
@routine
def register(core: Core, operands: Instruction) -> int:
    # A vector core can now have its cube core fill TSCM. Its own L1 stands in for that.
    core.memories |= 1 << Memory.L1
    return 0


@instruction("MatmulInit", _DTYPES, variants=TWO_DTYPES, title="Matmul")
def init(running: Running, call: MatmulInit) -> None:
    types = bytes(call.a) + bytes(call.b) + bytes(call.c) + bytes(call.bias), call.mdl
    settings = running.shared(_Settings)
    if types not in settings:
        settings[types] = _setting(running, call)
    constants = _words(call.constants) if call.constants else _NO_CONSTANTS
    tiling, setting = _merged_tiling(running, call, constants), settings[types]
    # A constant isBias is 1 by default, so the bias needs room only once SetBias gives one.
    unsure = constants.isBias == 1
    check_tiling(running, tiling._replace(isBias=0) if unsure else tiling, setting, False)
    together = Sharing.VECTOR_CORES if call.a.shared and call.b.shared else Sharing.NONE
    options = Options(
        (LayoutMode(call.a.layout), LayoutMode(call.b.layout), LayoutMode(call.c.layout)),
        bool(call.long_rows),
        bool(call.partial_output),
        bool(call.channel_split),
        bool(call.bias_per_batch),
        call.triangle,
        Sharing.ALL_CORES if call.dual_master else together,
        bool(call.outer_product),
        bool(call.sparse),
    )
    slot_of(running, call).matmul = Matmul(tiling, setting, options, c_pitch=tiling.N)
