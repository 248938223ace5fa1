"""Reduces an output of any size to a small grid: what is wrong, and who wrote each cell."""

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np

from device_model.runs import Write
from device_model.units import ceil_div

OUTSIDE, RIGHT, UNWRITTEN, WRONG = range(4)  # a cell shows the highest of its elements
MAX_ROWS, MAX_COLUMNS = 48, 128
MIN_SIDE = 8  # of an output that is drawn as a matrix


def grid_of(
    shape: tuple[int, ...], wrong: np.ndarray | None, writes: Sequence[Write], mark_gaps: bool
) -> dict[str, Any] | None:
    """None when nothing is wrong. `mark_gaps` is for an output that had to be written whole."""
    count = prod(shape)
    states = np.full(count, UNWRITTEN if mark_gaps else RIGHT, np.uint8)
    for write in writes if mark_gaps else ():
        states[write.start : write.stop] = RIGHT
    if wrong is not None:
        states[wrong & (states == RIGHT)] = WRONG
    if not (states > RIGHT).any():
        return None

    matrix = len(shape) > 1 and min(shape[-1], count // shape[-1]) >= MIN_SIDE
    width = shape[-1] if matrix else _wrapped_width(count)
    rows = ceil_div(count, width)
    cell = _step(rows, MAX_ROWS), _step(width, MAX_COLUMNS)
    tops, lefts = np.arange(0, rows, cell[0]), np.arange(0, width, cell[1])
    padded = np.pad(states, (0, rows * width - count)).reshape(rows, width)
    cells = np.maximum.reduceat(np.maximum.reduceat(padded, lefts, axis=1), tops, axis=0)

    # Each cell takes the writer of its first element. The last entry stands for nobody.
    corners = tops[:, None] * width + lefts
    nobody = Write(count, count, "", 0, None)
    writers = [*writes, nobody]
    found = np.searchsorted([write.stop for write in writes], corners, side="right")
    starts = np.array([write.start for write in writers])
    found[starts[found] > corners] = len(writes)
    return {
        "shape": list(shape),
        "matrix": matrix,
        "width": width,
        "cell": list(cell),
        "wrong": int((states == WRONG).sum()),
        "unwritten": int((states == UNWRITTEN).sum()),
        "states": cells.tolist(),
        "cores": [[writers[i].core for i in row] for row in found],
        "tiles": [[writers[i].ordinal for i in row] for row in found],
    }


def _step(size: int, most: int) -> int:
    """A power of two, so that cells line up with the usual tile sizes."""
    return 1 << (ceil_div(size, most) - 1).bit_length()


def _wrapped_width(count: int) -> int:
    return 64 if count <= 1024 else MAX_COLUMNS * _step(count, MAX_COLUMNS * MAX_ROWS // 2)
