"""Operations that routines can use and Python lacks. `lowering` has their compiled forms."""

import ctypes
import struct
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np

LIBC = ctypes.CDLL(None, use_errno=True)

_LOWEST = 1  # NumPy refuses a null pointer
_EVERYTHING = {"data": (_LOWEST, False), "shape": (1 << 62,), "typestr": "u1"}
_MEMORY = np.asarray(SimpleNamespace(__array_interface__=_EVERYTHING))


def address_of(target: Any) -> int:
    """Of a struct or an inline array."""
    return ctypes.addressof(target)


def bytes_at(address: int, size: int) -> np.ndarray:
    """A NumPy view of memory, for use outside routines."""
    return _MEMORY[address - _LOWEST : address - _LOWEST + size]


def copy_bytes(destination: int, source: int, count: int) -> None:
    ctypes.memmove(destination, source, count)


def fill_bytes(destination: int, byte: int, count: int) -> None:
    ctypes.memset(destination, byte, count)


def raise_eight(destination: int, source: int) -> None:
    """Raise each of eight int64 to its counterpart, as one vector operation."""
    old, new = (bytes_at(address, 64).view(np.int64) for address in (destination, source))
    np.maximum(old, new, out=old)


def lowest_bit(word: int) -> int:
    """The position of the lowest set bit, or 64."""
    return (word & -word).bit_length() - 1 if word else 64


def float_bits(value: float) -> int:
    """Of a float64."""
    return int.from_bytes(struct.pack("<d", value), "little", signed=True)


def float_from_bits(bits: int) -> float:
    return float(struct.unpack("<d", struct.pack("<q", bits))[0])


def call_at(entry: int, first: int, second: int) -> int:
    """Call the C function at an address."""
    word = ctypes.c_int64
    return int(ctypes.CFUNCTYPE(word, word, word)(entry)(first, second))


@dataclass(frozen=True)
class CFunction:
    name: str
    arity: int

    def __call__(self, *arguments: int) -> int:
        word = ctypes.c_int64
        return int(ctypes.CFUNCTYPE(word, *[word] * self.arity)((self.name, LIBC))(*arguments))


def c_function(name: str, arity: int) -> CFunction:
    """A function of the C library whose arguments are all integers or pointers."""
    return CFunction(name, arity)


PRIMITIVES = (
    *(address_of, copy_bytes, fill_bytes, raise_eight),
    *(lowest_bit, float_bits, float_from_bits, call_at),
)
