"""Compare, which packs one bit a lane, and Select, which chooses by such bits.

Definedness is kept by the byte, so a byte of results is undefined only when all of its lanes are.
"""

from enum import IntEnum
from typing import Annotated

from device_model.dtypes import bits_of, is_float
from device_model.findings import Kind
from device_model.isa.api import WithMode, exported, instruction
from device_model.isa.elementwise import (
    CHUNK,
    VERBATIM,
    Elementwise,
    Source,
    Work,
    fill_inactive,
    first_chunk,
    first_sources,
    next_chunk,
    next_sources,
    work,
)
from device_model.isa.lanes import (
    REPEAT_BITS,
    SPREAD,
    Form,
    Strided,
    block_offset,
    lanes_in,
    plan,
    plan_unmasked,
    require_vector_operand,
)
from device_model.isa.vector_registers import (
    MASK_BYTES,
    barrier_before,
    is_310b,
    load_compare_mask,
    use_scratch,
)
from device_model.jit import (
    F32,
    I8,
    I64,
    U8,
    U16,
    U32,
    Array,
    Static,
    Struct,
    address_of,
    copy_bytes,
    routine,
    struct,
)
from device_model.machine.access import read
from device_model.machine.bits import all_set, get_bits, low_bits, put_bits
from device_model.machine.faults import fail, fault, halt, report
from device_model.machine.numbers import Number
from device_model.machine.state import Core, Pipe, Tensor
from device_model.machine.transfer import store_rows
from device_model.products import Memory
from device_model.units import BLOCK


@exported
class Relation(IntEnum):
    LT = 0
    GT = 1
    EQ = 2
    LE = 3
    GE = 4
    NE = 5


@exported
class SelectMode(IntEnum):
    CMPMASK_SPR = 0  # every repeat takes the same bits
    TENSOR_SCALAR = 1
    TENSOR_TENSOR = 2


@struct
class Selection(Elementwise):
    """`mode` is a SelectMode. Without `choices`, the compare register holds the bits in mode 0
    and their address in mode 2."""

    choices: Tensor
    scalar_in_register: int


@struct
class _Packed(Struct):
    """A chunk's bits, with one more for each byte of them that is defined."""

    bits: Annotated[Array[int], U8, CHUNK // 8]
    defined: Annotated[Array[int], U8, CHUNK // 64 + 8]


_packed = Static(_Packed)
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
WRONG_MODE = fault(
    Kind.BAD_PARAMETER,
    "the mode of Select does not fit its second source",
    "VSEL_TENSOR_SCALAR_MODE takes a scalar, and the other two modes a tensor",
)
NO_SELECTION = fault(
    Kind.UNINITIALIZED,
    "Select takes an operand from the compare register, which does not hold one",
    "call SetCmpMask first",
)


def _relate(flags: Array[int], x: Array[Number], y: Array[Number], count: int, mode: int) -> None:
    outcomes = _OUTCOMES[mode]
    less, equal, greater = outcomes & _LESS != 0, outcomes & _EQUAL != 0, outcomes & _GREATER != 0
    for i in range(count):
        flags[i] = less & (x[i] < y[i]) | equal & (x[i] == y[i]) | greater & (x[i] > y[i])


@routine
def _compare_chunk(w: Work, call: Elementwise) -> None:
    flags, packed, size = address_of(w.wide[4]), _packed(), w.repeats * w.sweep.width >> 3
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
    w, packed = work(), _packed()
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
        copy_bytes(address_of(register), address_of(_packed().bits), size)
        if w.poisoned:
            register.defined &= get_bits(8 * address_of(_packed().defined), size) | -1 << size
    return 0


def _register_operand(core: Core, size: int) -> int:
    register = core.registers.compare_mask
    if ~register.defined & low_bits(size):
        fail(core, NO_SELECTION)
    return register.bits[0]


def _find_operands(core: Core, call: Selection) -> None:
    """Leaves the bits in the register in mode 0, and in `choices` otherwise."""
    with_scalar = call.mode == SelectMode.TENSOR_SCALAR
    if with_scalar == (call.y.tensor.address != 0):
        fail(core, WRONG_MODE)
    if call.scalar_in_register:
        call.scalar.bits = _register_operand(core, bits_of(call.dst.tensor.dtype) >> 3)
    elif call.choices.address:
        barrier_before(core)
        if call.mode == SelectMode.CMPMASK_SPR:
            load_compare_mask(core, call.choices)
        else:
            use_scratch(core)
    elif call.mode == SelectMode.TENSOR_TENSOR:
        start = core.regions[Memory.UB].start  # a kernel keeps only 32 bits of the address
        call.choices.address = start + (_register_operand(core, 4) - start & low_bits(32))


def _repeat_register(core: Core, w: Work) -> None:
    register, packed, size = core.registers.compare_mask, _packed(), w.sweep.width >> 3
    for repeat in range(w.repeats):
        copy_bytes(address_of(packed.bits) + repeat * size, address_of(register), size)
        put_bits(8 * address_of(packed.defined) + repeat * size, low_bits(size), register.defined)


def _choose(w: Work, result: Array[int], x: Array[int], y: Array[int], flags: Array[int]) -> None:
    for i in range(w.count):
        result[i] = y[i] ^ (x[i] ^ y[i]) & flags[i]


@routine
def _select_chunk(w: Work, item_bits: int, bits: int, defined: int) -> None:
    size, flags = w.count + 7 >> 3, I8.at(address_of(w.wide[4]))
    for i in range(size):
        I64.at(address_of(flags))[i] = SPREAD[U8.at(bits)[i]]
    x, y = w.arguments[0], w.arguments[1]
    if item_bits == 16:
        _choose(w, U16.at(w.result), U16.at(x), U16.at(y), flags)
    elif item_bits == 32:
        _choose(w, U32.at(w.result), U32.at(x), U32.at(y), flags)
    else:
        halt()  # the unsupported dtype has been reported
    if w.poisoned:
        _choose(w, w.poison, w.missing[0].of, w.missing[1].of, flags)
    if not all_set(defined, size):
        for i in range(w.repeats * w.sweep.width):
            known = w.poison[i] if w.poisoned else 0
            w.poison[i] = known if get_bits(defined + (i >> 3), 1) else 0xFF
        w.poisoned = 1


@instruction(
    "Select",
    {"a3 a2 310b 310p": "f16 f32", "910": "f16:CMPMASK_SPR f32:CMPMASK_SPR"},
    Pipe.V,
    variants=WithMode(modes=SelectMode),
)
@routine
def select(core: Core, call: Selection) -> int:
    w = work()
    _find_operands(core, call)
    second = Source.s if call.mode == SelectMode.TENSOR_SCALAR else Source.y
    more = first_chunk(core, call, VERBATIM | Source.x | second << 4)
    bits, defined, step = address_of(_packed().bits), 8 * address_of(_packed().defined), 0
    if more and call.mode == SelectMode.CMPMASK_SPR:
        _repeat_register(core, w)
    elif more:
        require_vector_operand(core, call.choices)
        defined = read(core, call.choices, 0, lanes_in(w.sweep, 0, w.sweep.repeats) + 7 >> 3)
        bits, step = call.choices.address, w.sweep.width >> 3
    while more:
        at = w.first * step
        _select_chunk(w, bits_of(call.dst.tensor.dtype), bits + at, defined + at)
        more = next_chunk(core, call)
    return 0
