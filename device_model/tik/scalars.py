"""Scalars: the variables of a TIK program."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from device_model.dtypes import DType
from device_model.findings import Kind
from device_model.tik.bytecode import Op
from device_model.tik.errors import bad_parameter
from device_model.tik.expressions import Constant, Index, cast
from device_model.tik.program import Program, Variable
from device_model.tik.tensors import Tensor, as_index


class Scalar(Variable):
    """One element of an array of cells. A lone Scalar has an array to itself."""

    def __init__(self, array: ScalarArray, index: Index) -> None:
        super().__init__(array.name, array.type, array.cell, array.lifetime)
        self._program, self._index = array.program, index

    def _position(self) -> int:
        self.lifetime.check(self.name)
        return self._program.evaluate(self._index)

    def read(self) -> int:
        target = self._program.new_cells()
        self._program.emit(Op.GET, self.type, target, self.cell, self._position())
        return target

    def set_as(self, value: Any, src_offset: Index | None = None) -> None:
        program = self._program
        if program.unreachable:
            return
        program.locate()
        if isinstance(value, Tensor):
            value = value.load(self.type, src_offset or 0)
        source = program.evaluate(cast(value, self.type))
        program.emit(Op.PUT, self.type, self.cell, source, self._position())


class ScalarArray:
    def __init__(self, program: Program, type: DType, length: int, name: str) -> None:
        if not isinstance(length, int) or length < 1:
            raise bad_parameter(f"a ScalarArray's length must be a positive int, not {length!r}")
        self.program, self.type, self.length, self.name = program, type, length, name
        self.dtype, self.lifetime = type.name, program.lifetime
        self.cell = program.new_cells(2 * length)
        program.emit(Op.UNSET, type, self.cell, 0, length)

    def __len__(self) -> int:
        return self.length

    def __iter__(self) -> Any:
        return (Scalar(self, index) for index in range(self.length))

    def __getitem__(self, index: Index) -> Scalar:
        index = as_index(index)
        if isinstance(index, int) and index < 0:
            index += self.length
        if not self.program.unreachable:
            self.program.locate()
            what = "the ScalarArray index"
            self.program.require(what, index, 0, self.length - 1, Kind.OUT_OF_BOUNDS)
        return Scalar(self, index)

    def __setitem__(self, index: Index, value: Any) -> None:
        self[index].set_as(value)

    def set_as(self, value: Any) -> None:
        values = value if isinstance(value, Sequence) else [value] * self.length
        if len(values) != self.length:
            raise bad_parameter(f"{len(values)} values for a ScalarArray of {self.length}")
        for scalar, each in zip(self, values, strict=True):
            scalar.set_as(each)


class InputScalar(Variable):
    """An argument of the kernel."""

    number: float | None = None  # its value, while the shapes of a run are worked out

    def encode(self, number: Any) -> int:
        """The number as this argument's cell holds it."""
        return Constant(np.asarray(number).astype(self.type.numpy).item(), self.type).word
