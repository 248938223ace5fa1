"""The element types that the model knows, with their names in NumPy, C++ and the graph engine."""

from enum import IntEnum
from functools import cache, cached_property
from typing import Any

import numpy as np

from device_model.machine.deadline import untimed


class DType(IntEnum):
    """Named as in NumPy and torch. The value is the code that instructions carry."""

    cpp: str
    bits: int
    graph_name: str
    graph_code: int

    float16 = 0, "half", 16, "DT_FLOAT16", 1
    bfloat16 = 1, "bfloat16_t", 16, "DT_BF16", 27
    float32 = 2, "float", 32, "DT_FLOAT", 0
    float64 = 3, "double", 64, "DT_DOUBLE", 11
    int8 = 4, "int8_t", 8, "DT_INT8", 2
    int16 = 5, "int16_t", 16, "DT_INT16", 6
    int32 = 6, "int32_t", 32, "DT_INT32", 3
    int64 = 7, "int64_t", 64, "DT_INT64", 9
    uint8 = 8, "uint8_t", 8, "DT_UINT8", 4
    uint16 = 9, "uint16_t", 16, "DT_UINT16", 7
    uint32 = 10, "uint32_t", 32, "DT_UINT32", 8
    uint64 = 11, "uint64_t", 64, "DT_UINT64", 10
    bool = 12, "bool", 8, "DT_BOOL", 12
    int4 = 13, "int4b_t", 4, "DT_INT4", 29

    def __new__(cls, code: int, *facts: Any) -> DType:
        member = int.__new__(cls, code)
        member._value_ = code
        member.cpp, member.bits, member.graph_name, member.graph_code = facts
        return member

    def __str__(self) -> str:
        return self.name

    @cached_property
    def numpy(self) -> np.dtype[Any]:
        if self not in (DType.bfloat16, DType.int4):
            return np.dtype(self.name)
        with untimed():
            import ml_dtypes  # which takes over half a second
        found: np.dtype[Any] = np.dtype(getattr(ml_dtypes, self.name))
        return found

    @classmethod
    def of(cls, array: np.ndarray) -> DType:
        """Raises KeyError."""
        return _by_numpy(array.dtype)


@cache
def _by_numpy(dtype: np.dtype[Any]) -> DType:
    return DType[dtype.name if dtype.isnative else dtype.str]


BY_GRAPH_CODE = {dtype.graph_code: dtype for dtype in DType}
_BITS = tuple(dtype.bits for dtype in DType)


@cache
def numpy_type(dtype: int) -> np.dtype[Any]:
    return DType(dtype).numpy


def bits_of(dtype: int) -> int:
    return _BITS[dtype]


def is_float(dtype: int) -> bool:
    return dtype <= DType.float64
