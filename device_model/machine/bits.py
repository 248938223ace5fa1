"""Arrays of bits, addressed by `8 * byte address + bit`. Each needs 8 spare bytes at its end."""

import numpy as np

from device_model.jit import I64, bytes_at, copy_bytes, fill_bytes, lowest_bit, routine

ALL = 0xFFFFFFFF


def low_bits(count: int) -> int:
    return (1 << count) - 1 if count < 64 else -1


def repeated(element: int, bits: int) -> int:
    """A word full of one element."""
    word = element & low_bits(bits)
    while bits < 64:
        word, bits = word | word << bits, 2 * bits
    return word


def get_bits(at: int, count: int) -> int:
    """Up to 56 of them."""
    return (I64.at(at >> 3)[0] >> (at & 7)) & ((1 << count) - 1)


def put_bits(at: int, mask: int, bits: int) -> None:
    """Those of 32 bits that the mask selects."""
    word, shift = I64.at(at >> 3), at & 7
    word[0] = (word[0] & ~(mask << shift)) | ((bits & mask) << shift)


@routine
def all_set(at: int, count: int) -> bool:
    if count <= 56:
        return get_bits(at, count) == low_bits(count)
    # The two ends cover whatever is not in a whole word.
    ends = get_bits(at, 8) & get_bits(at + count - 8, 8) | ~0xFF
    first, size = at + 7 >> 3, (at + count >> 3) - (at + 7 >> 3)
    if size < 8:
        return ends & (I64.at(first)[0] | -1 << 8 * size) == -1
    common, words = ends & I64.at(first + size - 8)[0], I64.at(first)
    for i in range(size >> 3):
        common &= words[i]
    return common == -1


@routine
def first_clear(at: int, count: int) -> int:
    """Or `count` when all are set."""
    done = 0
    while done + 4096 <= count and all_set(at + done, 4096):
        done += 4096
    while done < count:
        clear = get_bits(at + done, 32) ^ ALL
        if clear:
            return min(done + lowest_bit(clear), count)
        done += 32
    return count


@routine
def fill_bits(at: int, count: int, value: bool) -> None:
    bits = ALL if value else 0
    if count <= 32:
        put_bits(at, low_bits(count), bits)
        return
    if (at | count) & 7:
        put_bits(at, 0xFF, bits)
        put_bits(at + count - 8, 0xFF, bits)
    first = (at + 7) >> 3
    fill_bytes(first, bits & 0xFF, ((at + count) >> 3) - first)


@routine
def copy_bits(to: int, source: int, count: int) -> None:
    if (to | source | count) & 7 == 0:
        copy_bytes(to >> 3, source >> 3, count >> 3)
    elif all_set(source, count):
        fill_bits(to, count, True)
    else:
        for done in range(0, count, 32):
            put_bits(to + done, low_bits(min(32, count - done)), get_bits(source + done, 32))


def unpack(at: int, count: int) -> np.ndarray:
    """As booleans, for use outside routines."""
    bits = np.unpackbits(bytes_at(at >> 3, count // 8 + 2), bitorder="little")
    return bits[at & 7 :][:count].view(bool)
