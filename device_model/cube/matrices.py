"""Reads and writes parts of matrices that are stored in rows (ND) or in strips of columns (NZ)."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from device_model.cube.arithmetic import widen
from device_model.dtypes import DType
from device_model.machine.running import Running, Values
from device_model.machine.state import Tensor
from device_model.units import ceil_div


class Reader(Protocol):
    def read(
        self,
        tensor: Tensor,
        shape: Sequence[int],
        strides: Sequence[int] | None = None,
        offset: int = 0,
        dtype: DType | None = None,
    ) -> Values: ...


class Matrix(NamedTuple):
    """All in elements. With a `strip`, the matrix is cut into strips of that many columns, each
    stored row by row, and `pitch` separates strips instead of rows."""

    tensor: Tensor
    pitch: int
    strip: int = 0
    offset: int = 0


def rearrange(values: Values, change: Callable[[np.ndarray], np.ndarray]) -> Values:
    """Moves the values and their definedness alike."""
    return Values(
        change(values.data), None if values.undefined is None else change(values.undefined)
    )


def transposed(values: Values) -> Values:
    return rearrange(values, np.transpose)


def read_elements(
    reader: Reader, tensor: Tensor, shape: Sequence[int], strides: Sequence[int], offset: int = 0
) -> Values:
    """As `Running.read`, with the last axis dense. int4 comes back as int8."""
    if tensor.dtype != DType.int4:
        return reader.read(tensor, shape, strides, offset)
    in_bytes = [*shape[:-1], ceil_div(shape[-1], 2)], [*(s // 2 for s in strides[:-1]), 1]
    pairs = reader.read(tensor, *in_bytes, offset // 2, DType.int8)
    data = np.stack([pairs.data << 4 >> 4, pairs.data >> 4], -1).reshape(*shape[:-1], -1)
    undefined = None if pairs.undefined is None else pairs.undefined.repeat(2, -1)
    return rearrange(Values(data, undefined), lambda array: array[..., : shape[-1]])


def read_matrix(reader: Reader, matrix: Matrix, rows: range, columns: range) -> Values:
    """In the type that accumulates it."""
    tensor, pitch, strip, offset = matrix
    if not strip:
        offset += rows.start * pitch + columns.start
        return widen(read_elements(reader, tensor, (len(rows), len(columns)), (pitch, 1), offset))
    first, skipped = divmod(columns.start, strip)
    shape = ceil_div(skipped + len(columns), strip), len(rows), strip
    offset += first * pitch + rows.start * strip
    strips = read_elements(reader, tensor, shape, (pitch, strip, 1), offset)
    wanted = slice(skipped, skipped + len(columns))
    return widen(rearrange(strips, lambda a: a.swapaxes(0, 1).reshape(len(rows), -1)[:, wanted]))


def write_matrix(
    running: Running, matrix: Matrix, values: Values, row: int = 0, column: int = 0
) -> None:
    """A last strip that is narrower than the others is stored densely."""
    tensor, pitch, strip, offset = matrix
    height, width = values.data.shape
    if not strip:
        offset += row * pitch + column
        running.write(tensor, values.data, (pitch, 1), offset, values.undefined)
        return
    offset += column // strip * pitch + row * strip
    count = width // strip
    whole = rearrange(
        values, lambda a: a[:, : count * strip].reshape(height, count, strip).swapaxes(0, 1)
    )
    running.write(tensor, whole.data, (pitch, strip, 1), offset, whole.undefined)
    rest = rearrange(values, lambda a: a[:, count * strip :])
    running.write(tensor, rest.data, None, offset + count * pitch, rest.undefined)


def padded(values: Values, width: int, defined: bool) -> Values:
    """With further columns, which are zero or undefined."""
    extra = (0, 0), (0, width - values.data.shape[1])
    if not extra[1][1]:
        return values
    undefined = np.zeros(values.data.shape, bool) if values.undefined is None else values.undefined
    return Values(np.pad(values.data, extra), np.pad(undefined, extra, constant_values=not defined))
