"""Arithmetic happens in a wide type, float32 or int64, so code grows with dtypes plus operations.

For float16 and bfloat16, float32 is wide enough that a sum, product, quotient or root rounded twice
equals the one rounded once.
"""

from typing import Any

import numpy as np

from device_model.dtypes import DType, bits_of, is_float
from device_model.jit import BF16, F16, F32, F64, I8, I16, I32, I64, U8, U16, U32, Array, routine
from device_model.machine.state import Core

FLOAT16_MAX = np.float32(65504)
BFLOAT16_MAX = np.float32(3.3895313892515355e38)
ZERO = np.float32(0)


def maximum[Number: (int, float)](a: Number, b: Number) -> Number:
    """NaN if either is."""
    return a if (a > b) | (a != a) else b


def minimum[Number: (int, float)](a: Number, b: Number) -> Number:
    return a if (a < b) | (a != a) else b


def integer_range(dtype: int) -> tuple[int, int]:
    bits = bits_of(dtype)
    if DType.uint8 <= dtype <= DType.bool and bits < 64:
        return 0, (1 << bits) - 1
    return -1 << (bits - 1), ~(-1 << (bits - 1))


def _convert(to: Array[Any], source: Array[Any], count: int) -> None:
    for i in range(count):
        to[i] = source[i]


@routine
def load_wide(dtype: int, source: int, wide: int, count: int) -> None:
    if dtype == DType.float16:
        _convert(F32.at(wide), F16.at(source), count)
    elif dtype == DType.float32:
        _convert(F32.at(wide), F32.at(source), count)
    elif dtype == DType.bfloat16:
        _convert(F32.at(wide), BF16.at(source), count)
    elif dtype == DType.float64:
        _convert(F32.at(wide), F64.at(source), count)
    elif dtype == DType.int32:
        _convert(I64.at(wide), I32.at(source), count)
    elif dtype == DType.int16:
        _convert(I64.at(wide), I16.at(source), count)
    elif dtype == DType.int8:
        _convert(I64.at(wide), I8.at(source), count)
    elif dtype == DType.uint32:
        _convert(I64.at(wide), U32.at(source), count)
    elif dtype == DType.uint16:
        _convert(I64.at(wide), U16.at(source), count)
    elif bits_of(dtype) == 8:
        _convert(I64.at(wide), U8.at(source), count)
    elif dtype == DType.int4:
        for i in range(count):
            I64.at(wide)[i] = U8.at(source)[i >> 1] << (60 - 4 * (i & 1)) >> 60
    else:
        _convert(I64.at(wide), I64.at(source), count)


@routine
def _saturate(dtype: int, wide: int, count: int) -> None:
    if is_float(dtype):
        floats, top = F32.at(wide), FLOAT16_MAX if dtype == DType.float16 else BFLOAT16_MAX
        for i in range(count):
            x: Any = floats[i]
            floats[i] = (top if x > top else -top if x < -top else x) if x == x else ZERO  # type: ignore[assignment]
    else:
        integers, (low, high) = I64.at(wide), integer_range(dtype)
        for i in range(count):
            integers[i] = max(low, min(high, integers[i]))


@routine
def store_wide(core: Core, dtype: int, to: int, wide: int, count: int) -> None:
    """Floats round to nearest even and integers wrap, unless the core saturates. That changes the
    wide values too."""
    bits = bits_of(dtype)
    if (
        (core.saturate_floats and bits == 16)
        if is_float(dtype)
        else core.registers.saturate_integers
    ):
        _saturate(dtype, wide, count)
    if dtype == DType.float16:
        _convert(F16.at(to), F32.at(wide), count)
    elif dtype == DType.float32:
        _convert(F32.at(to), F32.at(wide), count)
    elif dtype == DType.bfloat16:
        _convert(BF16.at(to), F32.at(wide), count)
    elif dtype == DType.float64:
        _convert(F64.at(to), F32.at(wide), count)
    elif bits == 32:
        _convert(I32.at(to), I64.at(wide), count)
    elif bits == 16:
        _convert(I16.at(to), I64.at(wide), count)
    elif bits == 8:
        _convert(I8.at(to), I64.at(wide), count)
    elif bits == 4:
        for i in range(count >> 1):
            U8.at(to)[i] = I64.at(wide)[2 * i] & 15 | I64.at(wide)[2 * i + 1] << 4
    else:
        _convert(I64.at(to), I64.at(wide), count)
