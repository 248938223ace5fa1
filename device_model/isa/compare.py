"""Compare, which packs one bit a lane.

Definedness is kept by the byte, so a byte of results is undefined only when all of its lanes are.
"""

from enum import IntEnum
from typing import Annotated

from device_model.dtypes import bits_of, is_float
from device_model.findings import Kind
from device_model.isa.api import WithMode, exported, instruction
from device_model.isa.elementwise import (
    CHUNK,
    Elementwise,
    Source,
    Work,
    fill_inactive,
    first_sources,
    next_sources,
    work,
)
from device_model.isa.lanes import (
    REPEAT_BITS,
    Form,
    Strided,
    block_offset,
    plan,
    plan_unmasked,
    require_vector_operand,
)
from device_model.isa.vector_registers import (
    MASK_BYTES,
    is_310b,
)
from device_model.jit import (
    F32,
    I64,
    U8,
    Array,
    Static,
    Struct,
    address_of,
    copy_bytes,
    routine,
    struct,
)
from device_model.machine.bits import get_bits, low_bits, put_bits
from device_model.machine.faults import fault, report
from device_model.machine.state import Core, Pipe
from device_model.machine.transfer import store_rows
from device_model.units import BLOCK


@exported
class Relation(IntEnum):
    LT = 0
    GT = 1
    EQ = 2
    LE = 3
    GE = 4
    NE = 5


@struct
class Packed(Struct):
    """A chunk's bits, with one more for each byte of them that is defined."""

    bits: Annotated[Array[int], U8, CHUNK // 8]
    defined: Annotated[Array[int], U8, CHUNK // 64 + 8]


packed_bits = Static(Packed)
_LESS, _EQUAL, _GREATER = 1, 2, 4
# The manual's table of special values has NaN fail every relation, NE too.
_OUTCOMES = (_LESS, _GREATER, _EQUAL, _LESS | _EQUAL, _GREATER | _EQUAL, _LESS | _GREATER)
_ONES, _GATHER_ONES = 0x0101010101010101, 0x0102040810204080
_RELATIONS = WithMode(modes=Relation)

ROUNDED_DOWN = fault(
    Kind.MISALIGNED,
    "{api} of {0} elements compares only {1}",
    "its length is rounded down to 256 B; round it up",
    severity="warning",
)


def _relate[Number: (int, float)](
    flags: Array[int], x: Array[Number], y: Array[Number], count: int, mode: int
) -> None:
    outcomes = _OUTCOMES[mode]
    less, equal, greater = outcomes & _LESS != 0, outcomes & _EQUAL != 0, outcomes & _GREATER != 0
    for i in range(count):
        flags[i] = less & (x[i] < y[i]) | equal & (x[i] == y[i]) | greater & (x[i] > y[i])


@routine
def _compare_chunk(w: Work, call: Elementwise) -> None:
    flags, packed, size = address_of(w.wide[4]), packed_bits(), w.repeats * w.sweep.width >> 3
    x, y = w.arguments[0], w.arguments[1]
    if is_float(call.x.tensor.dtype):
        _relate(U8.at(flags), F32.at(x), F32.at(y), w.count, call.mode)
    else:
        _relate(U8.at(flags), I64.at(x), I64.at(y), w.count, call.mode)
    fill_inactive(w, U8.at(flags), 0)
    for i in range(size):
        packed.bits[i] = I64.at(flags)[i] * _GATHER_ONES >> 56
    if w.poisoned:
        fill_inactive(w, w.poison, 1)
        for i in range(size):
            lanes = I64.at(address_of(w.poison))[i]
            defined = lanes & _ONES != _ONES or lanes == _ONES
            put_bits(8 * address_of(packed.defined) + i, 1, defined)


def _overruns(operand: Strided, repeats: int) -> bool:
    tensor = operand.tensor
    return 0 < tensor.end < tensor.address + block_offset(operand, repeats - 1, 7) + BLOCK


def _plan_whole_repeats(core: Core, call: Elementwise) -> bool:
    lanes, bits = call.lanes, bits_of(call.x.tensor.dtype)
    width = REPEAT_BITS // bits
    if lanes.form == Form.COUNT:
        if lanes.low % width:
            report(core, ROUNDED_DOWN, lanes.low, lanes.low & -width)
        lanes.low &= -width
    elif not (lanes.low and (_overruns(call.x, lanes.repeats) or _overruns(call.y, lanes.repeats))):
        # Past the end of a buffer, lanes that the mask leaves out are harmless garbage.
        lanes.form = Form.REGISTER
    return plan_unmasked(core, lanes, bits, work().sweep)


@routine
def _compare(core: Core, call: Elementwise, second: int) -> None:
    w, packed = work(), packed_bits()
    if is_310b():
        more = plan(core, call.lanes, bits_of(call.x.tensor.dtype), w.sweep)
    else:
        more = _plan_whole_repeats(core, call)
    if more:
        require_vector_operand(core, call.dst.tensor)
        first_sources(core, call, Source.x | second << 4)
    while more:
        _compare_chunk(w, call)
        at = w.first * w.sweep.width >> 3
        size = (w.count if w.sweep.counted else w.repeats * w.sweep.width) + 7 >> 3
        defined = 8 * address_of(packed.defined) if w.poisoned else 0
        store_rows(core, call.dst.tensor, at, 1, size, 0, address_of(packed.bits), defined, 0)
        more = next_sources(call)


@instruction(
    "Compare", {"a3 a2": "f16 f32 i32:EQ", "310b 310p 910": "f16 f32"}, Pipe.V, variants=_RELATIONS
)
@routine
def compare(core: Core, call: Elementwise) -> int:
    """`mode` is a Relation. The bits are stored densely, whatever the strides of `dst`."""
    _compare(core, call, Source.y)
    return 0


@instruction(
    "CompareScalar",
    {"a3 a2": "f16 f32 i32:EQ", "310b": "f16 f32 i16 u16 i32 u32", "310p": "f16 f32"},
    Pipe.V,
    variants=_RELATIONS,
)
@routine
def compare_scalar(core: Core, call: Elementwise) -> int:
    _compare(core, call, Source.s)
    return 0


@instruction("CompareToRegister", {"a3 a2 310p": "f16 f32"}, Pipe.V, title="Compare without dst")
@routine
def compare_to_register(core: Core, call: Elementwise) -> int:
    w, register = work(), core.registers.compare_mask
    if plan(core, call.lanes, bits_of(call.x.tensor.dtype), w.sweep):
        first_sources(core, call, Source.x | Source.y << 4)
        _compare_chunk(w, call)
        size = min(w.sweep.width >> 3, MASK_BYTES)
        register.bits[1], register.defined = 0, low_bits(MASK_BYTES)
        copy_bytes(address_of(register), address_of(packed_bits().bits), size)
        if w.poisoned:
            register.defined &= get_bits(8 * address_of(packed_bits().defined), size) | -1 << size
    return 0
