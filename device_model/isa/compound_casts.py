"""Arithmetic that converts its result, and the quantising casts."""

from collections.abc import Callable
from typing import Any

import numpy as np

from device_model.dtypes import DType, is_float
from device_model.isa.api import TWO_DTYPES, Support, instruction
from device_model.isa.cast import (
    NO_SCALE,
    Rounding,
    cast,
    convert_chunk,
    dequantising_scale,
    round_to_integer,
)
from device_model.isa.elementwise import (
    Elementwise,
    Source,
    Work,
    first_chunk,
    first_sources,
    next_chunk,
    next_sources,
    work,
)
from device_model.isa.lanes import block_offset, lane_is_active, plan, require_vector_operand
from device_model.isa.vector_registers import use_scratch
from device_model.jit import F32, I64, U8, Array, Routine, address_of, routine, struct
from device_model.machine.access import declare, read
from device_model.machine.bits import all_set, put_bits
from device_model.machine.faults import fail
from device_model.machine.numbers import load_wide, store_wide
from device_model.machine.state import Access, Core, Pipe, machine
from device_model.products import Memory
from device_model.units import BLOCK

_PER_BLOCK = 16  # of 16-bit lanes
_WITH_RELU = {"a3 a2 310b 310p": "f16>i8 f32>f16", "a3 a2 310p": "i16>i8"}


@struct
class LaneQuantising(Elementwise):
    per_lane: int  # the scale register holds the block number of a table of 16 parameters
    upper_half: int  # of each block of `dst`, which has one for each block of `x`


def _clip_negatives[Number: (int, float)](lanes: Array[Number], count: int) -> None:
    for i in range(count):
        lanes[i] = 0 if lanes[i] < 0 else lanes[i]


@routine
def _convert(core: Core, call: Elementwise, relu: bool, scale: float) -> None:
    """From the third wide array, rounding to the sources' type first."""
    w, source, target = work(), call.x.tensor.dtype, call.dst.tensor.dtype
    w.arguments[0] = address_of(w.wide[2])
    if source == DType.float16 or source == DType.int32:
        store_wide(core, source, address_of(w.wide[4]), w.arguments[0], w.count)
        load_wide(source, address_of(w.wide[4]), w.arguments[0], w.count)
    convert_chunk(core, source, target, Rounding.RINT, scale)
    if relu and is_float(target):
        _clip_negatives(F32.at(w.result), w.count)
    elif relu:
        _clip_negatives(I64.at(w.result), w.count)


def _compound(name: str, meaning: Callable[..., Any], support: Support) -> None:
    relu = "Relu" in name

    def apply[Number: (int, float)](
        w: Work, to: Array[Number], x: Array[Number], y: Array[Number]
    ) -> None:
        for i in range(w.count):
            to[i] = meaning(x[i], y[i])

    def run(core: Core, call: Elementwise) -> int:
        w, scale = work(), 1.0
        more = first_chunk(core, call, Source.x | Source.y << 4)
        if more and call.x.tensor.dtype == DType.int32:
            scale = dequantising_scale(core, call)
            if machine().split:
                use_scratch(core)
        while more:
            to, x, y = address_of(w.wide[2]), w.arguments[0], w.arguments[1]
            if is_float(call.x.tensor.dtype):
                apply(w, F32.at(to), F32.at(x), F32.at(y))
            else:
                apply(w, I64.at(to), I64.at(x), I64.at(y))
            _convert(core, call, relu, scale)
            more = next_chunk(core, call)
        return 0

    instruction(name, support, Pipe.V, variants=TWO_DTYPES, form="MIXED_BINARY")(Routine(run, name))


_compound("MulCast", lambda x, y: x * y, {"a3 a2 310b 310p": "f16>i8 f16>u8"})
_compound("AddReluCast", lambda x, y: x + y, _WITH_RELU)
_compound("SubReluCast", lambda x, y: x - y, _WITH_RELU)
_compound("AddDeqRelu", lambda x, y: x + y, {"a3 a2 310p": "i32>f16"})


def _quantise(w: Work, x: int, parameters: int) -> int:
    """The parameters hold a scale with 10 fraction bits, a 9-bit offset and a sign flag."""
    I64.at(w.result)[0] = parameters & 0xFFFFE000
    product = float(np.float64(np.float32(x) * F32.at(w.result)[0]))
    value = round_to_integer(product, Rounding.RINT, -256, 255) + (parameters << 18 >> 55)
    return max(-128, min(127, value)) if (parameters >> 46) & 1 else max(0, min(255, value))


def _parameter_table(core: Core, call: LaneQuantising) -> int:
    table, size = call.y.tensor, 8 * _PER_BLOCK
    start = core.regions[Memory.UB].start  # the register keeps 14 bits of the block's number
    table.address = start + (core.registers.deq_scale - start // BLOCK & 0x3FFF) * BLOCK
    if not all_set(read(core, table, 0, size), size):
        fail(core, NO_SCALE)
    return table.address


def _quantise_block(core: Core, call: LaneQuantising, table: int, repeat: int, block: int) -> None:
    w, active, missing = work(), 0, 0
    dst = call.dst.tensor
    start, at = _PER_BLOCK * (call.upper_half != 0), block_offset(call.dst, w.first + repeat, block)
    for lane in range(_PER_BLOCK):
        active |= lane_is_active(w.sweep, w.first + repeat, block * _PER_BLOCK + lane) << lane
    if not active:
        return
    defined = declare(core, dst, at, 1, BLOCK, 0, active << start, Access.WRITE)
    for lane in range(_PER_BLOCK):
        if (active >> lane) & 1:
            i = repeat * w.sweep.width + block * _PER_BLOCK + lane
            parameters = I64.at(table)[lane] if table else core.registers.deq_scale
            value = _quantise(w, I64.at(w.arguments[0])[i], parameters)
            U8.at(dst.address + at + start)[lane] = value
            missing |= (w.poisoned != 0 and w.poison[i] != 0) << lane
    put_bits(defined + start, active, ~missing)


@instruction(
    "CastDequant", {"a3 a2 310p": "i16>i8 i16>u8", "a3 a2": "i32>f16"}, Pipe.V, variants=TWO_DTYPES
)
@routine
def cast_dequant(core: Core, call: LaneQuantising) -> int:
    if call.x.tensor.dtype != DType.int16:
        return cast(core, call)
    w = work()
    more = plan(core, call.lanes, 16, w.sweep)
    if not more:
        return 0
    if not core.registers.deq_scale_set:
        fail(core, NO_SCALE)
    table = _parameter_table(core, call) if call.per_lane else 0
    require_vector_operand(core, call.dst.tensor)
    first_sources(core, call, Source.x)
    while more:
        for repeat in range(w.repeats):
            for block in range(8):
                _quantise_block(core, call, table, repeat, block)
        more = next_sources(call)
    return 0
