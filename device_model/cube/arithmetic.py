"""Matrix products and the conversions on their way out of L0C, with what is undefined in them.

Floats accumulate in float32. Integers accumulate in float64, where their sums are exact and BLAS
can do the work.
"""

from dataclasses import dataclass

import numpy as np

from device_model.dtypes import DType, is_float
from device_model.findings import Kind
from device_model.machine.conversions import to_float, to_float32
from device_model.machine.running import Running, Values


@dataclass
class Precision:
    """A core's HF32 mode, in which float32 inputs keep 11 bits after the point."""

    hf32: bool = False
    ties_away: bool = False

    def round(self, values: Values) -> Values:
        if not self.hf32:
            return values
        bits = values.data.view(np.uint32)
        half = np.uint32(0x800) if self.ties_away else 0x7FF + (bits >> 12 & 1)
        rounded = ((bits + half) & np.uint32(0xFFFFF000)).view(np.float32)
        return values._replace(data=np.where(np.isnan(values.data), values.data, rounded))


def widen(values: Values) -> Values:
    """A copy of a matrix, in the type that accumulates it."""
    data = values.data
    wide = to_float32(data) if is_float(DType.of(data)) else data.astype(np.float64)
    return Values(wide, values.undefined)


def either(first: np.ndarray | None, second: np.ndarray | None) -> np.ndarray | None:
    return first if second is None else second if first is None else first | second


def multiply(a: Values, b: Values, start: Values | None = None) -> Values:
    """a @ b + start. One undefined input makes its whole row or column of the result undefined."""
    with np.errstate(all="ignore"):
        data = a.data @ b.data
        if start is not None:
            data += start.data
    undefined = either(
        None if a.undefined is None else np.asarray(a.undefined.any(1))[:, None],
        None if b.undefined is None else np.asarray(b.undefined.any(0)),
    )
    undefined = either(undefined, None if start is None else start.undefined)
    return Values(data, None if undefined is None else np.broadcast_to(undefined, data.shape))


def narrow(running: Running, values: Values, dtype: DType) -> Values:
    """Floats round to nearest even, and integers saturate."""
    if not is_float(dtype):
        limits = np.iinfo(dtype.numpy)
        clipped = np.clip(np.nan_to_num(values.data), limits.min, limits.max)
        return values._replace(data=clipped.astype(dtype.numpy))
    return Values(to_float(running.core, values.data, dtype), values.undefined)


def quantise(running: Running, sums: Values, parameters: Values, dtype: DType) -> Values:
    """Scales each column by its uint64 parameter, into float16 or 8-bit integers."""
    words = parameters.data.astype(np.uint64).view(np.int64)
    defined = True if parameters.undefined is None else ~parameters.undefined
    if sums.data.dtype != np.float32 and np.any(words >> 36 & 1 & defined):
        running.fail(
            Kind.NOT_MODELLED, f"{running.api} with a right shift (bit 36 of a quantisation value)"
        )
    scales = (words & 0xFFFFE000).astype(np.uint32).view(np.float32)
    undefined = either(sums.undefined, parameters.undefined)
    if undefined is not None:
        undefined = np.broadcast_to(undefined, sums.data.shape)
    with np.errstate(all="ignore"):
        scaled = sums.data.astype(np.float32) * scales
    if is_float(dtype):
        return narrow(running, Values(scaled, undefined), dtype)
    offsets, signed = words << 18 >> 55, words >> 46 & 1
    shifted = np.rint(np.clip(np.nan_to_num(scaled), -256, 255)) + offsets
    saturated = np.clip(shifted, -128 * signed, 255 - 128 * signed)
    return Values(saturated.astype(np.int16).astype(dtype.numpy), undefined)
