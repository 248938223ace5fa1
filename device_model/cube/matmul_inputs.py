"""Where a Matmul object finds the parts of A, B, the bias and the quantisation vector."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from device_model.cube.matmul_pipes import reading
from device_model.cube.matrices import Matrix, read_matrix, transposed
from device_model.cube.tiling import CubeFormat, MatrixType
from device_model.dtypes import DType
from device_model.findings import Kind
from device_model.machine.running import Running, Values, by_element
from device_model.machine.state import Tensor
from device_model.products import Memory
from device_model.units import FRACTAL, align_up


class Snapshot:
    """A UB tensor's bytes. A vector core copies them out for its cube core when they are set."""

    def __init__(self, running: Running, tensor: Tensor, size: int) -> None:
        step = reading(running, tensor)
        step.start(running)
        data, self._undefined = running.read(tensor, (size,), dtype=DType.uint8)
        self._running, self._data = running, data.copy()

    def read(
        self,
        tensor: Tensor,
        shape: Sequence[int],
        strides: Sequence[int] | None = None,
        offset: int = 0,
        dtype: DType | None = None,
    ) -> Values:
        assert strides
        item = DType(tensor.dtype if dtype is None else dtype).numpy
        start, steps = offset * item.itemsize, [stride * item.itemsize for stride in strides]
        end = start + item.itemsize + sum((n - 1) * s for n, s in zip(shape, steps, strict=True))
        if end > len(self._data):
            self._running.fail(
                Kind.OUT_OF_BOUNDS,
                f"{self._running.api} reads up to byte {end} of a {len(self._data)} B tensor in UB",
                "a matrix in UB has the row pitch of the original shape; see SetOrgShape",
            )
        data = np.ndarray(shape, item, self._data, start, steps)
        if self._undefined is None:
            return Values(data, None)
        return Values(data, by_element(self._undefined[start:], data))


class Source(NamedTuple):
    tensor: Tensor
    transposed: bool = False
    snapshot: Snapshot | None = None
    offset: int = 0  # of the current batch, in elements
    pitch: int = 0  # of a batch's rows, where it is not the original shape's

    def matrix(self, kind: MatrixType, shape: tuple[int, int], k_axis: int) -> Matrix:
        """`shape` and `k_axis` are as multiplied, not as stored."""
        height, width = shape[::-1] if self.transposed else shape
        in_l1 = kind.memory == Memory.L1 and kind.format != CubeFormat.VECTOR
        if kind.format != CubeFormat.NZ and not in_l1:
            return Matrix(self.tensor, self.pitch or width, 0, self.offset)
        # Transposing on the way to L0 takes whole squares.
        unit = max(FRACTAL, kind.c0) if in_l1 and k_axis == self.transposed else FRACTAL
        return Matrix(self.tensor, align_up(height, unit) * kind.c0, kind.c0, self.offset)

    def read(self, running: Running, matrix: Matrix, rows: range, columns: range) -> Values:
        if self.transposed:
            rows, columns = columns, rows
        if self.snapshot:
            values = read_matrix(self.snapshot, matrix, rows, columns)
        else:
            step = reading(running, self.tensor)
            step.start(running)
            values = read_matrix(running, matrix, rows, columns)
            step.finish(running)
        return transposed(values) if self.transposed else values

    def read_vector(self, running: Running, columns: range) -> Values:
        """One row, in its own dtype."""
        place = self.tensor, (1, len(columns)), (len(columns), 1), self.offset + columns.start
        if self.snapshot:
            return self.snapshot.read(*place)
        step = reading(running, self.tensor)
        step.start(running)
        values = running.read(*place)
        step.finish(running)
        return values
