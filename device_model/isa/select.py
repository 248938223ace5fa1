"""Select, which chooses each lane by a bit such as Compare packs."""

from enum import IntEnum

from device_model.dtypes import bits_of
from device_model.findings import Kind
from device_model.isa.api import WithMode, exported, instruction
from device_model.isa.compare import packed_bits
from device_model.isa.elementwise import (
    VERBATIM,
    Elementwise,
    Source,
    Work,
    first_chunk,
    next_chunk,
    work,
)
from device_model.isa.lanes import (
    lanes_in,
    require_vector_operand,
)
from device_model.isa.staging import SPREAD
from device_model.isa.vector_registers import (
    barrier_before,
    load_compare_mask,
    use_scratch,
)
from device_model.jit import (
    I8,
    I64,
    U8,
    U16,
    U32,
    Array,
    address_of,
    copy_bytes,
    routine,
    struct,
)
from device_model.machine.access import read
from device_model.machine.bits import all_set, get_bits, low_bits, put_bits
from device_model.machine.faults import fail, fault, halt
from device_model.machine.state import Core, Pipe, Tensor
from device_model.products import Memory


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
    register, packed, size = core.registers.compare_mask, packed_bits(), w.sweep.width >> 3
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
    bits, defined, step = address_of(packed_bits().bits), 8 * address_of(packed_bits().defined), 0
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
