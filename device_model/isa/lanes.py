"""Which elements a vector instruction works on: counts, masks, repeats and strides.

A repeat covers 256 B of the widest operand. `plan` turns any form of call into a `Sweep`; the
instruction then declares each operand, and `staging` moves its lanes.
"""

from enum import IntEnum
from typing import Annotated

from device_model.checks.bounds import require_alignment, require_memory
from device_model.dtypes import bits_of
from device_model.findings import Kind
from device_model.isa.api import exported
from device_model.isa.masks import set_leading
from device_model.jit import (
    U32,
    Array,
    Struct,
    lowest_bit,
    routine,
    struct,
)
from device_model.machine.access import declare, declare_run
from device_model.machine.bits import ALL, low_bits
from device_model.machine.faults import fail, fault
from device_model.machine.state import Core, Tensor, defined_bit, region_at
from device_model.products import Memory
from device_model.units import BLOCK

REPEAT_BITS, BLOCK_BITS, MAX_REPEATS = 2048, 256, 255

BAD_REPEATS = fault(
    Kind.BAD_PARAMETER,
    "{api} got {0} repeats; the range is 0 to 255",
    "the count is an 8-bit field, so 256 becomes 0; split the call or use the count form",
)
BAD_COUNT = fault(Kind.BAD_PARAMETER, "{api} got a negative count, {0}")


@exported
class Form(IntEnum):
    COUNT = 0  # the first `low` elements
    LEADING = 1  # the first `low` lanes of each repeat
    BITS = 2  # a mask of 128 bits
    REGISTER = 3  # what SetVectorMask left


@struct
class Lanes(Struct):
    form: int
    low: int
    high: int
    repeats: int


@struct
class Strided(Struct):
    """Strides count 32 B blocks, start to start. The count form ignores them."""

    tensor: Tensor
    block_stride: int
    repeat_stride: int


@struct
class Sweep(Struct):
    width: int  # lanes in a repeat
    repeats: int
    leading: int  # active lanes in each repeat when they are the first ones, else -1
    last: int  # the same for the last repeat
    low: int
    high: int
    counted: int  # the count form, whose operands are all dense
    # With scattered lanes: each block's byte mask, for elements of 4, 8, 16, 32 and 64 bits.
    byte_masks: Annotated[Array[int], U32, 5 * 8]
    spread_low: int  # the mask that those are of
    spread_high: int


def leading_in(sweep: Sweep, repeat: int) -> int:
    return sweep.last if repeat == sweep.repeats - 1 else sweep.leading


def lane_is_active(sweep: Sweep, repeat: int, lane: int) -> bool:
    if sweep.leading >= 0:
        return lane < leading_in(sweep, repeat)
    return lane < 128 and ((sweep.low if lane < 64 else sweep.high) >> (lane & 63)) & 1 != 0


@routine
def _spread_mask(sweep: Sweep) -> None:
    if sweep.spread_low == sweep.low and sweep.spread_high == sweep.high:
        return
    sweep.spread_low, sweep.spread_high = sweep.low, sweep.high
    for size in range(5):
        bits = 4 << size
        for block in range(8):
            sweep.byte_masks[8 * size + block] = 0
        for lane in range(min(sweep.width, REPEAT_BITS // bits)):
            if lane_is_active(sweep, 0, lane):
                byte = lane * bits >> 3
                sweep.byte_masks[8 * size + (byte >> 5)] |= low_bits(bits + 7 >> 3) << (byte & 31)


@routine
def plan_long(core: Core, lanes: Lanes, widest: int, sweep: Sweep, most_repeats: int) -> bool:
    """Also leaves the mask register as the call would. False when there is nothing to do."""
    shift, mask = 11 - lowest_bit(widest), core.mask
    width = sweep.width = 1 << shift
    sweep.counted = lanes.form == Form.COUNT
    if sweep.counted:
        mask.low, mask.high, mask.counter = -1, -1, 0
    elif lanes.form == Form.BITS or (lanes.form == Form.LEADING and mask.counter):
        mask.low, mask.high = lanes.low, lanes.high
    elif lanes.form == Form.LEADING:
        set_leading(core, lanes.low if lanes.low >= 0 else width)

    if sweep.counted or mask.counter:
        total = lanes.low if sweep.counted else mask.low
        if total < 0:
            fail(core, BAD_COUNT, total)
        sweep.repeats, sweep.leading = (total + width - 1) >> shift, width
        sweep.last = total - (sweep.repeats - 1) * width
        return total > 0

    if not 0 <= lanes.repeats <= most_repeats:
        fail(core, BAD_REPEATS, lanes.repeats)
    low, high = mask.low & low_bits(width), mask.high if width > 64 else 0
    leading = lowest_bit(~low) if low != -1 else 64 + lowest_bit(~high)
    if low != low_bits(leading) or high != low_bits(max(leading - 64, 0)):
        leading = -1
    sweep.repeats, sweep.leading, sweep.last = lanes.repeats, leading, leading
    sweep.low, sweep.high = low, high
    if leading < 0:
        _spread_mask(sweep)
    return lanes.repeats > 0 and leading != 0


def plan(core: Core, lanes: Lanes, widest: int, sweep: Sweep) -> bool:
    return plan_long(core, lanes, widest, sweep, MAX_REPEATS)


def plan_unmasked(core: Core, lanes: Lanes, widest: int, sweep: Sweep) -> bool:
    """For an instruction that neither obeys the mask register nor changes it."""
    mask = core.mask
    low, high, counter = mask.low, mask.high, mask.counter
    mask.low, mask.high, mask.counter = -1, -1, 0
    more = plan(core, lanes, widest, sweep)
    mask.low, mask.high, mask.counter = low, high, counter
    return more


def check_repeats(core: Core, repeats: int) -> None:
    if not 0 <= repeats <= MAX_REPEATS:
        fail(core, BAD_REPEATS, repeats)


def require_vector_operand(core: Core, tensor: Tensor, alignment: int = BLOCK) -> None:
    require_memory(core, tensor, Memory.UB)
    require_alignment(core, tensor.address, alignment)


@routine
def check_vector_operand(core: Core, tensor: Tensor, alignment: int) -> None:
    """For instructions written in NumPy."""
    require_vector_operand(core, tensor, alignment)


def lanes_in(sweep: Sweep, first: int, repeats: int) -> int:
    """The length of a dense array for these repeats, up to the last active lane."""
    ends = first + repeats == sweep.repeats and sweep.leading >= 0
    return (repeats - 1) * sweep.width + (sweep.last if ends else sweep.width)


def byte_mask(sweep: Sweep, bits: int, repeat: int, block: int) -> int:
    """The active bytes of one block of an operand whose elements have `bits` bits."""
    if sweep.leading < 0:
        return sweep.byte_masks[8 * (lowest_bit(bits) - 2) + block]
    return low_bits(max(0, min(BLOCK, (leading_in(sweep, repeat) * bits + 7 >> 3) - block * BLOCK)))


def block_offset(operand: Strided, repeat: int, block: int) -> int:
    return (repeat * operand.repeat_stride + block * operand.block_stride) * BLOCK


def is_dense(sweep: Sweep, operand: Strided) -> bool:
    """Whether its active lanes are one run of bytes."""
    if sweep.counted:
        return True
    full = sweep.width * bits_of(operand.tensor.dtype) == operand.repeat_stride * BLOCK_BITS
    joined = sweep.leading >= 0 if sweep.repeats == 1 else full and sweep.leading == sweep.width
    return joined and operand.block_stride == 1


def _declare_blocks(
    core: Core, operand: Strided, first: int, rows: int, start: int, n: int, mask: int, access: int
) -> None:
    """`n` blocks of each repeat, in as few runs as the strides allow."""
    tensor, at = operand.tensor, block_offset(operand, first, start)
    step, pitch = operand.block_stride * BLOCK, operand.repeat_stride * BLOCK
    if step <= BLOCK:
        declare(core, tensor, at, rows, (n - 1) * step + BLOCK, pitch, mask, access)
    elif pitch == n * step:
        declare(core, tensor, at, rows * n, BLOCK, step, mask, access)
    else:
        for block in range(n):
            declare(core, tensor, at + block * step, rows, BLOCK, pitch, mask, access)


@routine
def declare_lanes(core: Core, sweep: Sweep, operand: Strided, access: int) -> int:
    """Check and record the active lanes. Returns the bit address for the operand's first byte."""
    tensor = operand.tensor
    bits = bits_of(tensor.dtype)
    require_vector_operand(core, tensor)
    if sweep.counted:
        operand.block_stride, operand.repeat_stride = 1, sweep.width * bits // BLOCK_BITS
    if is_dense(sweep, operand):
        size = lanes_in(sweep, 0, sweep.repeats) * bits + 7 >> 3
        return declare_run(core, tensor, 0, size, access)
    # Only the last repeat can have lanes of its own.
    pitch, whole = operand.repeat_stride * BLOCK, sweep.repeats - (sweep.last != sweep.leading)
    for part in range(2):
        first, rows = part * whole, sweep.repeats - whole if part else whole
        if sweep.leading >= 0 and operand.block_stride == 1:
            size = (sweep.last if first == whole else sweep.leading) * bits + 7 >> 3
            declare(core, tensor, first * pitch, rows, size, pitch, ALL, access)
            continue
        block = 0
        while block < 8:
            start, mask = block, byte_mask(sweep, bits, first, block)
            while block < 8 and byte_mask(sweep, bits, first, block) == mask:
                block += 1
            if mask:
                _declare_blocks(core, operand, first, rows, start, block - start, mask, access)
    return defined_bit(region_at(core, tensor.address), tensor.address)
