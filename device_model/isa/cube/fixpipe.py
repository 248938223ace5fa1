"""Fixpipe, the way out of L0C on the newer products."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from device_model.checks.bounds import memory_of, require_alignment, require_memory
from device_model.cube.arithmetic import narrow, quantise
from device_model.cube.matrices import Matrix, read_matrix, write_matrix
from device_model.dtypes import DType
from device_model.findings import Kind
from device_model.isa.api import TWO_DTYPES, exported, instruction
from device_model.isa.cube.unit_flags import UnitFlags
from device_model.isa.registers import Setting
from device_model.jit import routine, struct
from device_model.machine.ordering import order
from device_model.machine.running import Running, Values
from device_model.machine.state import Core, Instruction, Pipe, Tensor
from device_model.products import Memory
from device_model.units import BLOCK, FRACTAL, align_up

WITH_FIXPIPE = "a3 a2 310b"
_DTYPES = "f32>f32 f32>f16 f32>bf16 f32>i8 f32>u8 i32>i32 i32>f16 i32>i8 i32>u8"


@exported
class Quantisation(IntEnum):
    NoQuant = 0
    F322F16 = 1
    VREQ8 = 8
    REQ8 = 9
    VDEQF16 = 10
    DEQF16 = 11
    F322BF16 = 16
    VQF322B8_PRE = 23
    QF322B8_PRE = 24


_Q, _BYTES = Quantisation, (DType.int8, DType.uint8)
_MODES = {  # for each source and destination: with one scale or none, then with one a column
    (DType.float32, DType.float32): (_Q.NoQuant,),
    (DType.int32, DType.int32): (_Q.NoQuant,),
    (DType.float32, DType.float16): (_Q.F322F16,),
    (DType.float32, DType.bfloat16): (_Q.F322BF16,),
    (DType.int32, DType.float16): (_Q.DEQF16, _Q.VDEQF16),
    **{(DType.float32, byte): (_Q.QF322B8_PRE, _Q.VQF322B8_PRE) for byte in _BYTES},
    **{(DType.int32, byte): (_Q.REQ8, _Q.VREQ8) for byte in _BYTES},
}


@struct
class FixpipeOperands(Instruction):
    dst: Tensor
    src: Tensor
    n: int
    m: int
    src_stride: int  # between strips of 16 columns, in rows
    dst_stride: int  # between rows in elements; in NZ, between strips in 32 B blocks
    to_rows: int  # ND rather than NZ
    mode: int
    relu: int
    unit_flag: int
    channel_split: int
    matrices: int  # -1 takes this and all that follows from the registers
    src_matrix_stride: int  # in fractals
    dst_matrix_stride: int  # in elements
    scale: int
    scales: Tensor


@struct
class FixpipeSetting(Instruction):
    first: int
    second: int
    third: int
    scales: Tensor


@dataclass
class _Registers:
    """Fixpipe sets these itself. DataCopy from L0C uses what was set last."""

    matrices: tuple[int, int, int] | None = None
    scale: int | None = None
    scales: Tensor | None = None


@routine
def _check_places(core: Core, call: FixpipeOperands) -> None:
    require_memory(core, call.src, Memory.L0C)
    require_alignment(core, call.src.address, 2 * BLOCK)
    in_global = memory_of(core, call.dst) == Memory.GM
    if not in_global:
        require_memory(core, call.dst, Memory.L1)
    if not (in_global and call.to_rows):
        require_alignment(core, call.dst.address, BLOCK)


def _check_sizes(running: Running, call: FixpipeOperands) -> None:
    if call.n > 4095 or (call.to_rows and call.m > 8192) or not call.dst_stride:
        message = "needs nSize up to 4095, mSize up to 8192 for ND, and a dstStride above 0"
        running.fail(Kind.BAD_PARAMETER, f"{running.api} {message}")
    if call.channel_split and (call.to_rows or call.dst.dtype != DType.float32):
        running.fail(Kind.BAD_PARAMETER, "channel split is for float32 results in NZ format")


def _scales(running: Running, call: FixpipeOperands, registers: _Registers) -> Values | None:
    source, result = DType(call.src.dtype), DType(call.dst.dtype)
    modes = _MODES.get((source, result), ())
    if call.mode not in modes:
        needed = " or ".join(mode.name for mode in modes) or "a mode that does not exist"
        message = f"{running.api} of {source} to {result} needs quantPre {needed}"
        running.fail(Kind.BAD_PARAMETER, message, "the mode is not deduced from the types")
    if len(modes) == 1:
        return None
    if call.mode == modes[0] and registers.scale is not None:
        return Values(np.array([registers.scale]), None)
    if call.mode == modes[1] and registers.scales is not None:
        return running.read(registers.scales, (call.n,), dtype=DType.uint64)
    return running.fail(
        Kind.BAD_PARAMETER,
        f"{running.api} in mode {Quantisation(call.mode).name} has not been given its scales",
        "pass them to Fixpipe, or set them with SetFixpipePreQuantFlag or SetFixPipeConfig",
    )


@instruction("Fixpipe", {WITH_FIXPIPE: _DTYPES}, Pipe.FIX, variants=TWO_DTYPES)
def fixpipe(running: Running, call: FixpipeOperands) -> None:
    registers, result = running.own(_Registers), DType(call.dst.dtype)
    if call.matrices >= 0:
        order(running.core, Pipe.FIX, Pipe.FIX)  # the API has a barrier of its own
        registers.matrices = call.matrices, call.src_matrix_stride, call.dst_matrix_stride
        registers.scale = call.scale
        if call.scales.address:
            registers.scales = Tensor.from_buffer_copy(call.scales)
    layout = registers.matrices if call.to_rows else (1, 0, 0)
    if layout is None:
        running.fail(Kind.BAD_PARAMETER, "DataCopy with nz2ndEn needs SetFixpipeNz2ndFlag first")
    count, src_step, dst_step = layout
    if not (call.m and call.n and count):
        return
    running.call(_check_places, call)
    _check_sizes(running, call)
    strip = BLOCK // 4 if call.channel_split else max(FRACTAL, 256 // result.bits)
    if not call.to_rows:
        call.n = align_up(call.n, min(strip, FRACTAL))
    scales = _scales(running, call, registers)
    for number in range(count):
        source = Matrix(call.src, call.src_stride * FRACTAL, FRACTAL, number * src_step * 256)
        if call.unit_flag:
            running.own(UnitFlags).drain(running, _fractals(source, call), call.unit_flag)
        sums = read_matrix(running, source, range(call.m), range(call.n))
        if call.relu:
            np.maximum(sums.data, 0, out=sums.data)
        values = (
            quantise(running, sums, scales, result) if scales else narrow(running, sums, result)
        )
        target = Matrix(call.dst, call.dst_stride, 0, number * dst_step)
        if not call.to_rows:
            target = Matrix(call.dst, call.dst_stride * 256 // result.bits, strip)
        write_matrix(running, target, values)


def _fractals(source: Matrix, call: FixpipeOperands) -> list[int]:
    starts = (source.offset + column // FRACTAL * source.pitch for column in range(0, call.n, 16))
    rows = range(0, call.m, FRACTAL)
    return [call.src.address + 4 * (start + row * FRACTAL) for start in starts for row in rows]


@instruction("SetFixpipeNz2ndFlag", WITH_FIXPIPE)
def set_matrices(running: Running, call: FixpipeSetting) -> None:
    running.own(_Registers).matrices = call.first, call.second, call.third


@instruction("SetFixpipePreQuantFlag", WITH_FIXPIPE)
def set_scale(running: Running, scale: Setting) -> None:
    running.own(_Registers).scale = scale.value


@instruction("SetFixPipeConfig", WITH_FIXPIPE)
def set_scales(running: Running, call: FixpipeSetting) -> None:
    running.own(_Registers).scales = Tensor.from_buffer_copy(call.scales)
    if call.first:
        running.own(UnitFlags).clear()
