"""Weights that keep two of every four values along K, with a 2-bit index for each one kept."""

import numpy as np

from device_model.cube.arithmetic import either
from device_model.cube.matrices import Matrix, Reader, read_matrix, rearrange
from device_model.machine.running import Values
from device_model.units import ceil_div

STRIP = 8  # bytes of index for a row of one int8 fractal


def read_indices(reader: Reader, matrix: Matrix, rows: range, columns: range) -> Values:
    """One for each kept value. `matrix` has four to a byte, lowest bits first."""
    packed = read_matrix(reader, matrix, rows, range(columns.start // 4, ceil_div(columns.stop, 4)))
    data, undefined = rearrange(packed, lambda array: array.repeat(4, 1)[:, : len(columns)])
    return Values(data.astype(np.uint8) >> np.arange(len(columns)) % 4 * 2 & 3, undefined)


def spread(kept: Values, indices: Values, depth: int) -> Values:
    """N x K/2 to N x K. A pair's first index counts from place 0 of its four, its second from 1."""
    height = len(kept.data)
    pairs = kept.data.reshape(height, -1, 2)
    places = indices.data.reshape(height, -1, 2) + np.arange(2)
    chosen = np.maximum.accumulate(places, -1)[..., None] == np.arange(4)
    data = (pairs[..., None] * chosen).sum(2).reshape(height, -1)[:, :depth]
    undefined = either(either(kept.undefined, indices.undefined), indices.data == 3)
    assert undefined is not None
    return Values(data, undefined.repeat(2, 1)[:, :depth] if undefined.any() else None)
