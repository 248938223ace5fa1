"""Routines: plain Python functions that Numba turns into cached machine code.

A `@routine` is compiled on first use, alone, and calls other routines by symbol. Any plain
function that it names is compiled into it. Such code may use integers, floats, `math`, constants
(numbers, `IntEnum` members, tuples, NumPy arrays), structs and the primitives exported here. It
cannot allocate, raise or recurse, so a `range` needs a constant step and a local tuple can only be
unpacked. Numba is imported only when something has to be compiled.
"""

from device_model.jit.primitives import (
    address_of,
    bytes_at,
    c_function,
    call_at,
    copy_bytes,
    fill_bytes,
    float_bits,
    float_from_bits,
    lowest_bit,
    raise_eight,
)
from device_model.jit.routines import Routine, Static, rare_routine, routine
from device_model.jit.structs import (
    BF16,
    F16,
    F32,
    F64,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    Array,
    Struct,
    struct,
)

__all__ = [
    "BF16",
    "F16",
    "F32",
    "F64",
    "I8",
    "I16",
    "I32",
    "I64",
    "U8",
    "U16",
    "U32",
    "Array",
    "Routine",
    "Static",
    "Struct",
    "address_of",
    "bytes_at",
    "c_function",
    "call_at",
    "copy_bytes",
    "fill_bytes",
    "float_bits",
    "float_from_bits",
    "lowest_bit",
    "raise_eight",
    "rare_routine",
    "routine",
    "struct",
]
