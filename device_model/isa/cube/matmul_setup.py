"""The Matmul methods that describe a product. An object is known by its address in the kernel."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from device_model.checks.bounds import memory_of
from device_model.cube.matmul import Matmul, Options, check_tiling
from device_model.cube.matmul_inputs import Snapshot, Source
from device_model.cube.matmul_pipes import is_client
from device_model.cube.tiling import MatrixType, Setting, Tiling
from device_model.dtypes import DType, is_float
from device_model.findings import Kind
from device_model.isa.api import instruction
from device_model.jit import struct
from device_model.machine.running import Running
from device_model.machine.state import Instruction, Tensor
from device_model.products import Memory

WITH_MATMUL, SPLIT = "a3 a2 310b 310p", "a3 a2"


@struct
class MatmulCall(Instruction):
    object: int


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


def report_lack(running: Running, what: str) -> None:
    running.report(Kind.UNSUPPORTED_ON_PRODUCT, f"{running.product} does not support {what}")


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
        report_lack(running, f"a transposed Matmul A of {fixed}")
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
        report_lack(running, f"a bias of {mm.setting.bias.dtype} for {mm.setting.a.dtype} inputs")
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
