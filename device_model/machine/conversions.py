"""Between float32 and the narrow floats, for instructions written in NumPy, whose own is slow."""

import numpy as np

from device_model.dtypes import DType, numpy_type
from device_model.jit import routine
from device_model.machine.numbers import load_wide, store_wide
from device_model.machine.state import Core


@routine
def _widen_rows(dtype: int, source: int, pitch: int, wide: int, rows: int, count: int) -> None:
    for row in range(rows):
        load_wide(dtype, source + row * pitch, wide + 4 * row * count, count)


def to_float32(data: np.ndarray) -> np.ndarray:
    """Always a copy."""
    if data.dtype == np.float32:
        return data.copy()
    wide, rows = np.empty(data.shape, np.float32), data
    if data.ndim != 2 or data.strides[1] != data.itemsize:
        rows = np.ascontiguousarray(data).reshape(1, -1)
    _widen_rows(DType.of(data), rows.ctypes.data, rows.strides[0], wide.ctypes.data, *rows.shape)
    return wide


def to_float(core: Core, data: np.ndarray, dtype: int) -> np.ndarray:
    """Rounds to nearest even, and saturates if the core does."""
    if dtype == DType.float32:
        return data.astype(np.float32, copy=False)
    wide, narrow = data.astype(np.float32, order="C"), np.empty(data.shape, numpy_type(dtype))
    store_wide(core, dtype, narrow.ctypes.data, wide.ctypes.data, wide.size)
    return narrow
