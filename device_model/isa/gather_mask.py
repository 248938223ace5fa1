"""GatherMask: keeps the lanes that a pattern of bits selects, and packs them."""

from device_model.checks.undefined import garbage_for
from device_model.dtypes import bits_of
from device_model.findings import Kind
from device_model.isa.api import instruction
from device_model.isa.elementwise import CHUNK, work
from device_model.isa.fills import MOVABLE
from device_model.isa.lanes import Strided, require_vector_operand
from device_model.isa.vector_registers import is_310p, latch, steered_by_data
from device_model.jit import U8, U16, U32, Array, address_of, lowest_bit, routine, struct
from device_model.machine.access import read_rows
from device_model.machine.bits import ALL, fill_bits, get_bits, low_bits, put_bits
from device_model.machine.faults import fail, fault, halt
from device_model.machine.state import Core, Instruction, Pipe, Tensor
from device_model.machine.transfer import store_rows
from device_model.units import BLOCK

_BUILT_IN = (0, 0x5555, 0xAAAA, 0x1111, 0x2222, 0x4444, 0x8888, 0xFFFF)

BAD_PATTERN = fault(Kind.BAD_PARAMETER, "GatherMask got pattern {0}; {product} has 1 to {1}")


@struct
class Compaction(Instruction):
    dst: Tensor
    x: Strided
    bits: Strided  # when `pattern` is 0
    pattern: int
    repeats: int
    counter: int  # or -1 to take both this and `count` from the mask register
    count: int  # with `counter`: the lanes of each repeat, or on 310P of all of them


def _read_repeats(core: Core, call: Compaction, first: int, repeats: int, size: int) -> int:
    """Returns the bit address of the source."""
    x, pitch = call.x, call.x.repeat_stride * BLOCK
    if x.block_stride == 1:
        return read_rows(core, x.tensor, first * pitch, repeats, size, pitch) - first * pitch
    defined = 0
    for done in range(0, size, BLOCK):
        at = first * pitch + done * x.block_stride
        defined = read_rows(core, x.tensor, at, repeats, min(BLOCK, size - done), pitch) - at
    return defined


def _pattern_bits(core: Core, call: Compaction, at: int, defined: int, lanes: int) -> int:
    """For one block's lanes. Undefined ones are garbage, as in a scalar read."""
    if call.pattern:
        return _BUILT_IN[call.pattern] & low_bits(lanes)
    bits = 0
    for byte in range(lanes + 7 >> 3):
        known = get_bits(defined + at + byte, 1)
        value = U8.at(call.bits.tensor.address)[at + byte] if known else garbage_for(core)
        bits |= value << 8 * byte
    return bits & low_bits(lanes)


def _keep(to: Array[int], lanes: Array[int], bits: int) -> int:
    kept = 0
    while bits:
        to[kept] = lanes[lowest_bit(bits)]
        kept, bits = kept + 1, bits & (bits - 1)
    return kept


def _carry_undefined(to: int, source: int, bits: int, item: int) -> None:
    while bits:
        put_bits(to, low_bits(item), get_bits(source + lowest_bit(bits) * item, item))
        to, bits = to + item, bits & (bits - 1)


@routine
def _compact(core: Core, call: Compaction, first: int, repeats: int, lanes: int, done: int) -> int:
    """Returns the count so far, `done` being the count before these repeats."""
    w, x, item = work(), call.x, bits_of(call.dst.dtype) >> 3
    defined, bits_defined = _read_repeats(core, call, first, repeats, lanes * item), 0
    per_block, bits_pitch = BLOCK // item, call.bits.repeat_stride * BLOCK
    if not call.pattern:
        at = first * bits_pitch
        bits_defined = (
            read_rows(core, call.bits.tensor, at, repeats, lanes + 7 >> 3, bits_pitch) - at
        )
    staged, staged_defined, kept = address_of(w.wide[0]), 8 * address_of(w.wide[1]), 0
    fill_bits(staged_defined, (CHUNK + per_block) * item, True)
    blocks = (lanes + per_block - 1) // per_block
    for repeat in range(first, first + repeats):
        for block in range(blocks):
            at = (repeat * x.repeat_stride + block * x.block_stride) * BLOCK
            bits_at = repeat * bits_pitch + (block * per_block >> 3)
            active = min(per_block, lanes - block * per_block)
            bits = _pattern_bits(core, call, bits_at, bits_defined, active)
            if get_bits(defined + at, BLOCK) != ALL:
                _carry_undefined(staged_defined + kept * item, defined + at, bits, item)
            if item == 2:
                kept += _keep(U16.at(staged + 2 * kept), U16.at(x.tensor.address + at), bits)
            else:
                kept += _keep(U32.at(staged + 4 * kept), U32.at(x.tensor.address + at), bits)
            if kept >= CHUNK or (kept and block == blocks - 1 and repeat == first + repeats - 1):
                store_rows(
                    core, call.dst, done * item, 1, kept * item, 0, staged, staged_defined, 0
                )
                fill_bits(staged_defined, kept * item, True)
                done, kept = done + kept, 0
    return done


@instruction("GatherMask", {"a3 a2 310b 310p": MOVABLE, "a3 a2": "bf16"}, Pipe.V)
@routine
def gather_mask(core: Core, call: Compaction) -> int:
    """Returns how many lanes it kept."""
    bits, patterns = bits_of(call.dst.dtype), 6 if is_310p() else 7
    if not (0 if call.bits.tensor.address else 1) <= call.pattern <= patterns:
        fail(core, BAD_PATTERN, call.pattern, patterns)
    if bits != 16 and bits != 32:
        halt()  # the unsupported dtype has been reported
    lanes, repeats, rest, kept = 8 * BLOCK * 8 // bits, call.repeats, 0, 0
    if call.counter < 0:
        call.counter, call.count = core.mask.counter, core.mask.low
    else:
        core.mask.counter = 0
    if call.counter and is_310p():
        repeats, rest = divmod(call.count, lanes)
    elif call.counter:
        lanes = call.count
    require_vector_operand(core, call.dst)
    require_vector_operand(core, call.x.tensor)
    if not call.pattern:
        steered_by_data()
        require_vector_operand(core, call.bits.tensor)
    if repeats > 0 and lanes > 0:
        kept = _compact(core, call, 0, repeats, lanes, 0)
    if rest:
        kept = _compact(core, call, repeats, 1, rest, kept)
    latch(core.registers.kept_count, kept, True)
    return kept
