"""Moves a sweep's lanes to and from dense arrays, with what is undefined in them."""

import numpy as np

from device_model.dtypes import bits_of
from device_model.isa.lanes import (
    BLOCK_BITS,
    Strided,
    Sweep,
    block_offset,
    byte_mask,
    is_dense,
    lanes_in,
)
from device_model.jit import (
    I64,
    U8,
    U32,
    copy_bytes,
    fill_bytes,
    routine,
)
from device_model.machine.bits import ALL, all_set, fill_bits, get_bits, low_bits
from device_model.units import BLOCK

# For each 8 bits, a word with a byte of ones for each that is set.
SPREAD = (np.unpackbits(np.arange(256, dtype=np.uint8), bitorder="little") * 255).view(np.int64)


@routine
def gather_lanes(
    sweep: Sweep, operand: Strided, defined: int, first: int, repeats: int, staging: int
) -> int:
    """Returns the address of these repeats as a dense array: the operand itself, or `staging`.
    It is negated when an active lane is undefined; see `mark_undefined`."""
    bits, address = bits_of(operand.tensor.dtype), operand.tensor.address
    if is_dense(sweep, operand):
        at = first * sweep.width * bits >> 3
        whole = all_set(defined + at, lanes_in(sweep, first, repeats) * bits + 7 >> 3)
        return address + at if whole else -(address + at)
    blocks, missing = sweep.width * bits // BLOCK_BITS, 0
    for repeat in range(first, first + repeats):
        for block in range(blocks):
            mask = byte_mask(sweep, bits, repeat, block)
            if mask:
                at = block_offset(operand, repeat, block)
                missing |= mask & ~U32.at(defined + at >> 3)[0]
                to = staging + ((repeat - first) * blocks + block) * BLOCK
                copy_bytes(to, address + at, BLOCK)
    return -staging if missing else staging


@routine
def mark_undefined(
    sweep: Sweep, operand: Strided, defined: int, first: int, repeats: int, poison: int
) -> None:
    """Put a byte at `poison` for each lane, with a bit for each active byte that is undefined."""
    fill_bytes(poison, 0, repeats * sweep.width)
    bits = bits_of(operand.tensor.dtype)
    per_block, size = BLOCK_BITS // bits, bits + 7 >> 3
    for repeat in range(first, first + repeats):
        for block in range(sweep.width // per_block):
            missing = byte_mask(sweep, bits, repeat, block)
            if missing:
                missing &= ~get_bits(defined + block_offset(operand, repeat, block), BLOCK)
            if missing:
                lanes = U8.at(poison + (repeat - first) * sweep.width + block * per_block)
                for lane in range(per_block):
                    lanes[lane] = (missing >> (lane * bits >> 3)) & low_bits(size)


@routine
def scatter_lanes(sweep: Sweep, operand: Strided, first: int, repeats: int, staging: int) -> None:
    """The inverse of `gather_lanes`, for an operand that is not dense."""
    bits = bits_of(operand.tensor.dtype)
    blocks = sweep.width * bits // BLOCK_BITS
    for repeat in range(first, first + repeats):
        for block in range(blocks):
            mask = byte_mask(sweep, bits, repeat, block)
            to = operand.tensor.address + block_offset(operand, repeat, block)
            source = staging + ((repeat - first) * blocks + block) * BLOCK
            if mask == ALL:
                copy_bytes(to, source, BLOCK)
            elif mask:
                old, new = I64.at(to), I64.at(source)
                for i in range(4):
                    old[i] ^= (old[i] ^ new[i]) & SPREAD[(mask >> 8 * i) & 0xFF]


@routine
def define_lanes(
    sweep: Sweep, operand: Strided, defined: int, first: int, repeats: int, poison: int
) -> None:
    """Mark written lanes as defined, but for the bytes flagged at `poison`, which may be 0."""
    bits = bits_of(operand.tensor.dtype)
    if not poison and is_dense(sweep, operand):
        size = lanes_in(sweep, first, repeats) * bits + 7 >> 3
        fill_bits(defined + (first * sweep.width * bits >> 3), size, True)
        return
    per_block, size = BLOCK_BITS // bits, bits + 7 >> 3
    for repeat in range(first, first + repeats):
        for block in range(sweep.width // per_block):
            mask, missing = byte_mask(sweep, bits, repeat, block), 0
            if mask and poison:
                lanes = U8.at(poison + (repeat - first) * sweep.width + block * per_block)
                for lane in range(per_block):
                    missing |= (lanes[lane] & low_bits(size)) << (lane * bits >> 3)
            if mask:
                word = U32.at(defined + block_offset(operand, repeat, block) >> 3)
                word[0] = word[0] & ~mask | mask & ~missing
