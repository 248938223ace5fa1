"""The Matmul methods that describe a product. An object is known by its address in the kernel."""

import ctypes
import struct as packing
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from device_model.checks.bounds import memory_of
from device_model.cube.matmul import LayoutMode, Matmul, Options, Sharing, check_tiling
from device_model.cube.matmul_inputs import Snapshot, Source
from device_model.cube.matmul_pipes import is_client
from device_model.cube.tiling import CubeFormat, MatrixType, Setting, Tiling
from device_model.dtypes import DType, is_float
from device_model.findings import Kind
from device_model.isa.api import TWO_DTYPES, api_of, exported, instruction
from device_model.isa.positions import memory_at
from device_model.jit import Struct, routine, struct
from device_model.machine.running import Halted, Running
from device_model.machine.state import Core, Instruction, Pipe, Tensor, region_at
from device_model.products import Memory

T = TypeVar("T")

WITH_MATMUL, SPLIT = "a3 a2 310b 310p", "a3 a2"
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
class MatmulCall(Instruction):
    object: int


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


@struct
class MatmulTensor(MatmulCall):
    tensor: Tensor
    size: int  # in bytes, of a tensor in UB
    transposed: int


@struct
class MatmulNumbers(MatmulCall):
    first: int
    second: int
    third: int
    fourth: int
    fifth: int


@dataclass
class Slot:
    """What is known of one object. Its workspaces outlast Init."""

    matmul: Matmul | None = None
    workspace: Tensor | None = None
    has_local_workspace: bool = False


def _slots() -> defaultdict[int, Slot]:
    return defaultdict(Slot)


def slot_of(running: Running, call: MatmulCall) -> Slot:
    return running.own(_slots)[call.object]


def _lacks(running: Running, what: str) -> None:
    running.report(Kind.UNSUPPORTED_ON_PRODUCT, f"{running.product} does not support {what}")


def _for_product(running: Running, table: dict[str, T]) -> T:
    return next(
        row for families, row in table.items() if running.product.family in families.split()
    )


def _check_types(running: Running, a: MatrixType, b: MatrixType, c: MatrixType) -> None:
    if a.dtype != b.dtype:
        if (a.dtype, b.dtype) == (DType.float16, DType.int8):
            running.fail(Kind.NOT_MODELLED, "Matmul of float16 with int8 weights is not modelled")
        _lacks(running, f"Matmul of {a.dtype} with {b.dtype}")
        raise Halted
    a_formats, b_formats = _for_product(running, _FORMATS)
    inputs, results = _for_product(running, _MEMORIES)
    aligned = set() if running.product.family == "310b" else {CubeFormat.ND_ALIGN}
    allowed = (a_formats, inputs), (b_formats, inputs), (b_formats | aligned, results)
    for name, kind, (formats, memories) in zip("ABC", (a, b, c), allowed, strict=True):
        if kind.format not in formats:
            _lacks(running, f"a Matmul whose {name} is in format {kind.format.name}")
            raise Halted
        if kind.memory not in memories:
            _lacks(running, f"a Matmul whose {name} is in {kind.memory.name}")


def _words(address: int) -> Tiling:
    return Tiling._make(_TILING.unpack(ctypes.string_at(address, _TILING.size)))


def _given_tiling(running: Running, call: MatmulInit, constants: Tiling) -> Tiling:
    if not region_at(running.core, call.tiling).start:
        return _words(call.tiling)
    if not running.product.split:
        _lacks(running, "Matmul::Init with a tiling in global memory")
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


def _described(running: Running, call: MatmulCall) -> Matmul:
    """Before Init there is a throwaway object, as Init forgets whatever was set."""
    return slot_of(running, call).matmul or replace(_UNUSED)


_ANY = MatrixType(DType.float16, transposed=True)
_UNUSED = Matmul(Tiling(isBias=1), Setting(_ANY, _ANY, _ANY, _ANY, (), 0), Options(), 0)


def _source(running: Running, call: MatmulTensor) -> Source:
    tensor = Tensor.from_buffer_copy(call.tensor)
    copied = is_client(running) and memory_of(running.core, tensor) == Memory.UB
    snapshot = Snapshot(running, tensor, call.size) if copied else None
    return Source(tensor, bool(call.transposed), snapshot)


def _matrix(running: Running, call: MatmulTensor, kind: MatrixType, name: str) -> Source:
    if call.transposed and not kind.transposed:
        # ISTRANS only rounds the blocks' sizes in L1, which changes nothing if they are round.
        t, unit = _described(running, call).tiling, max(16, 256 // kind.dtype.bits)
        is_round = t.baseK % unit == (t.baseM if name == "A" else t.baseN) % unit == 0
        running.report(
            Kind.BAD_PARAMETER,
            f"{running.api} transposes {name}, whose MatmulType does not allow it",
            "set ISTRANS, the fourth argument of MatmulType, to true",
            "warning" if is_round else "error",
        )
    if kind.transposed and not call.transposed and kind.dtype.bits != 16:
        message = f"for {kind.dtype}, {running.api} should transpose just when its MatmulType does"
        running.report(Kind.BAD_PARAMETER, message, severity="warning")
    return _source(running, call)


@instruction("MatmulSetTensorA", WITH_MATMUL, title="Matmul::SetTensorA")
def set_a(running: Running, call: MatmulTensor) -> None:
    mm = _described(running, call)
    fixed = DType.int8 if running.product.family == "310p" else DType.int4
    if call.transposed and mm.setting.a.dtype == fixed:
        _lacks(running, f"a transposed Matmul A of {fixed}")
    mm.a, mm.blocks = _matrix(running, call, mm.setting.a, "A"), None


@instruction("MatmulSetTensorB", WITH_MATMUL, title="Matmul::SetTensorB")
def set_b(running: Running, call: MatmulTensor) -> None:
    mm = _described(running, call)
    mm.b, mm.blocks = _matrix(running, call, mm.setting.b, "B"), None


@instruction("MatmulSetScalarA", {SPLIT: "f16 f32"}, title="Matmul::SetTensorA (scalar)")
def set_scalar_a(running: Running, call: MatmulNumbers) -> None:
    mm = _described(running, call)
    mm.a = float(np.array([call.first]).view(mm.setting.a.dtype.numpy)[0])


@instruction("MatmulSetBias", {WITH_MATMUL: "f16 f32 i32"}, title="Matmul::SetBias")
def set_bias(running: Running, call: MatmulTensor) -> None:
    mm = _described(running, call)
    if not mm.tiling.isBias:
        running.fail(
            Kind.BAD_TILING,
            "SetBias needs a TCubeTiling whose isBias is 1",
            "call EnableBias(true) before GetTiling",
        )
    if is_float(mm.setting.bias.dtype) != is_float(mm.setting.a.dtype):
        _lacks(running, f"a bias of {mm.setting.bias.dtype} for {mm.setting.a.dtype} inputs")
    if mm.bias is None and slot_of(running, call).matmul:
        check_tiling(running, mm.tiling, mm.setting, about_shape=False)
    mm.bias, mm.bias_is_new = _source(running, call), True
    if not is_client(running):
        mm.blocks = None


@instruction("MatmulDisableBias", WITH_MATMUL, title="Matmul::DisableBias")
def disable_bias(running: Running, call: MatmulCall) -> None:
    _described(running, call).bias = None


@instruction("MatmulSetQuantScalar", WITH_MATMUL, title="Matmul::SetQuantScalar")
def set_quant_scalar(running: Running, call: MatmulNumbers) -> None:
    _described(running, call).scales = call.first


@instruction("MatmulSetQuantVector", WITH_MATMUL, title="Matmul::SetQuantVector")
def set_quant_vector(running: Running, call: MatmulTensor) -> None:
    _described(running, call).scales = _source(running, call)


@instruction("MatmulSetSparseIndex", SPLIT, title="Matmul::SetSparseIndex")
def set_sparse_index(running: Running, call: MatmulTensor) -> None:
    mm = _described(running, call)
    if is_client(running) or not (mm.options.sparse and mm.setting.mdl):
        message = "SetSparseIndex needs a cube-only MDL Matmul whose B is a SparseMatmulType"
        running.fail(Kind.BAD_PARAMETER, message)
    mm.sparse_index = Tensor.from_buffer_copy(call.tensor)


@instruction("MatmulSetTail", WITH_MATMUL, title="Matmul::SetTail")
def set_tail(running: Running, call: MatmulNumbers) -> None:
    mm = _described(running, call)
    sizes = {"singleCoreM": call.first, "singleCoreN": call.second, "singleCoreK": call.third}
    mm.tiling = mm.tiling._replace(**{name: size for name, size in sizes.items() if size != -1})
    mm.reshaped = True


@instruction("MatmulSetOrgShape", WITH_MATMUL, title="Matmul::SetOrgShape")
def set_original_shape(running: Running, call: MatmulNumbers) -> None:
    mm = _described(running, call)
    if min(call.first, call.second, call.third, call.fourth, call.fifth) < 0:
        running.fail(Kind.BAD_PARAMETER, "SetOrgShape got a negative size")
    mm.tiling = mm.tiling._replace(M=call.first, N=call.second, Ka=call.third, Kb=call.fourth)
    mm.c_pitch, mm.reshaped = call.fifth or call.second, True


@instruction("MatmulSetBatchNum", "a3 a2 310p", title="Matmul::SetBatchNum")
def set_batch_counts(running: Running, call: MatmulNumbers) -> None:
    _described(running, call).batches = call.first, call.second


@instruction("MatmulSetWorkspace", SPLIT, title="Matmul::SetWorkspace")
def set_workspace(running: Running, call: MatmulTensor) -> None:
    slot_of(running, call).workspace = Tensor.from_buffer_copy(call.tensor)


# Kernels written for several products call it on all of them, where it does nothing.
@instruction("MatmulSetLocalWorkspace", WITH_MATMUL, title="Matmul::SetLocalWorkspace")
def set_local_workspace(running: Running, call: MatmulTensor) -> None:
    slot_of(running, call).has_local_workspace = True
