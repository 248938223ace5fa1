"""Copies between L0C and UB, on the products that have no Fixpipe."""

from enum import IntEnum

import numpy as np

from device_model.checks.bounds import memory_of, require_alignment, require_memory
from device_model.cube.arithmetic import narrow, quantise, widen
from device_model.dtypes import DType
from device_model.findings import Kind
from device_model.isa.api import TWO_DTYPES, exported, instruction
from device_model.jit import routine, struct
from device_model.machine.running import Running, Values
from device_model.machine.state import Core, Instruction, Pipe, Tensor
from device_model.products import Memory
from device_model.units import BLOCK, FRACTAL


@exported
class Dequantisation(IntEnum):
    DEQ_NONE = 0
    DEQ = 1
    VDEQ = 2
    DEQ8 = 3
    VDEQ8 = 4
    DEQ16 = 5
    VDEQ16 = 6


@struct
class FractalCopy(Instruction):
    """Between L0C and UB. Lengths and the L0C gap count fractals, and the UB gap 32 B blocks."""

    dst: Tensor
    src: Tensor
    rows: int
    length: int
    src_gap: int
    dst_gap: int
    first_rows: int  # only each fractal's first row is moved
    relu: int
    mode: int  # a Dequantisation
    scale: int


@routine
def _check_ends(core: Core, cube: Tensor, vector: Tensor) -> None:
    require_memory(core, cube, Memory.L0C)
    require_memory(core, vector, Memory.UB)
    require_alignment(core, cube.address, 2 * BLOCK)
    require_alignment(core, vector.address, BLOCK)


def _dequantised(running: Running, call: FractalCopy, sums: Values) -> Values:
    mode, result = Dequantisation(call.mode), DType(call.dst.dtype)
    if mode == Dequantisation.DEQ:
        np.multiply(sums.data, np.uint16(call.scale & 0xFFFF).view(np.float16), out=sums.data)
    elif mode == Dequantisation.DEQ8 or (mode == Dequantisation.DEQ16 and result == DType.float16):
        return quantise(running, sums, Values(np.array([call.scale]), None), result)
    elif mode != Dequantisation.DEQ_NONE:
        running.fail(Kind.NOT_MODELLED, f"DataCopy to {result} with {mode.name} is not modelled")
    return narrow(running, sums, result)


_SAME = "f16>f16 f32>f32 i32>i32 u32>u32"


@instruction(
    "DataCopyFractals",
    {"310p 910": f"{_SAME} f32>f16 i32>f16", "310p": "i32>i8 i32>u8 i32>i16"},
    Pipe.V,
    variants=TWO_DTYPES,
    title="DataCopy between L0C and UB",
)
def copy_fractals(running: Running, call: FractalCopy) -> None:
    leaving = memory_of(running.core, call.src) == Memory.L0C
    cube, vector = (call.src, call.dst) if leaving else (call.dst, call.src)
    cube_gap, vector_gap = (call.src_gap, call.dst_gap)[:: 1 if leaving else -1]
    running.call(_check_ends, cube, vector)
    unit = FRACTAL if call.first_rows else FRACTAL * FRACTAL
    shape = call.rows, call.length, unit
    cube_strides = (call.length + cube_gap) * 256, 256, 1
    vector_strides = call.length * unit + vector_gap * 256 // DType(vector.dtype).bits, unit, 1
    src_strides, dst_strides = (cube_strides, vector_strides)[:: 1 if leaving else -1]
    data, undefined = running.read(call.src, shape, src_strides)
    if not data.size:
        return
    sums = widen(Values(data.reshape(-1, unit), None))
    if call.relu:
        np.maximum(sums.data, 0, out=sums.data)
    values = _dequantised(running, call, sums)
    running.write(call.dst, values.data.reshape(shape), dst_strides, 0, undefined)
