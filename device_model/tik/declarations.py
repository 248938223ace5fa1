"""Declares tensors and Scalars. On-chip memory is a stack: sibling scopes share addresses."""

from collections.abc import Sequence
from typing import Any

from device_model.dtypes import DType
from device_model.findings import Kind
from device_model.products import Memory
from device_model.tik import scalars, tensors
from device_model.tik.bytecode import STORAGE_CELLS, Op
from device_model.tik.control import Control
from device_model.tik.errors import BuildError, bad_parameter, not_modelled
from device_model.tik.expressions import Index, Value, cast, dtype_named, simplified
from device_model.tik.tensors import MEMORIES, Declaration, as_count, product
from device_model.units import BLOCK, FRACTAL_BYTES

_ALIGNMENT = dict.fromkeys((Memory.L0A, Memory.L0B, Memory.L0C), FRACTAL_BYTES)
_HELP = "every tensor of the enclosing scopes counts, thread_num times in a loop that has one"


class Declarations(Control):
    def __init__(self) -> None:
        super().__init__()
        self._globals: list[Declaration] = []
        self._placed_by_hand: dict[Memory, bool] = {}

    def Tensor(
        self,
        dtype: str,
        shape: Sequence[Any],
        scope: str,
        name: str,
        enable_buffer_reuse: bool = False,
        no_reuse_list: Any = None,
        reuse_list: Any = None,
        is_workspace: bool = False,
        is_atomic_add: bool = False,
        max_mem_size: int | None = None,
        init_value: Any = None,
        is_global_tensor: bool = False,
        start_addr: int | None = None,
    ) -> tensors.Tensor:
        program, element = self._program, dtype_named(dtype)
        program.locate()
        if scope not in MEMORIES:
            raise not_modelled(f"the tensor scope {scope}")
        if is_global_tensor:
            raise not_modelled("is_global_tensor")
        sizes = _shape(name, shape)
        nbytes = max_mem_size or _bytes(sizes, element)
        cell = program.new_cells(STORAGE_CELLS)
        memory = program.cells[cell] = MEMORIES[scope]
        declaration = Declaration(
            *(program, name, scope, element, sizes, nbytes, cell, program.lifetime),
            *(is_workspace, is_atomic_add, init_value),
        )
        if memory == Memory.GM:
            if self._depth:
                raise bad_parameter(f"{name} is in global memory, so it cannot be inside a scope")
            self._globals.append(declaration)
        elif init_value is not None:
            raise bad_parameter("only a tensor in global memory takes init_value")
        else:
            self._allocate(declaration, memory, start_addr)
        return tensors.Tensor(declaration, element, sizes)

    def _allocate(self, tensor: Declaration, memory: Memory, start: Index | None) -> None:
        program, unit = self._program, _ALIGNMENT.get(memory, BLOCK)
        capacity, by_hand = program.product.memory_bytes[memory], start is not None
        if not capacity:
            raise BuildError(Kind.UNSUPPORTED_ON_PRODUCT, f"{program.product} has no {memory.name}")
        if self._placed_by_hand.setdefault(memory, by_hand) != by_hand:
            raise not_modelled(f"start_addr on only some of the tensors in {memory.name}")
        if isinstance(start, int) and start % unit:
            raise BuildError(Kind.MISALIGNED, f"start_addr {start} is not a multiple of {unit} B")
        copies = self._loops[-1].threads if self._loops and not by_hand else 1
        size = (tensor.nbytes + unit - 1) // unit * unit
        start = self._in_use[memory] if start is None else start
        end = start + copies * size
        what = f"the number of bytes of {memory.name} in use"
        program.require(what, end, 0, capacity, Kind.CAPACITY, _HELP)
        if not by_hand:
            self._in_use[memory] = program.snapshot(end) if isinstance(end, Value) else end
        cells = program.evaluate(start), program.evaluate(size)
        program.emit(Op.DECLARE, 0, tensor.cell, *cells, 0 if by_hand else copies)

    def get_available_buffer_size(self, buffer_scope: str) -> Index:
        memory = MEMORIES[buffer_scope]
        return self._program.product.memory_bytes[memory] - self._in_use[memory]

    def Scalar(
        self, dtype: str = "int64", name: str = "reg_buf", init_value: Any = None
    ) -> scalars.Scalar:
        return scalars.Scalar(self.ScalarArray(dtype, 1, name, init_value), 0)

    def ScalarArray(
        self, dtype: str = "int64", length: int = 1, name: str = "reg_buf", init_value: Any = None
    ) -> scalars.ScalarArray:
        array = scalars.ScalarArray(self._program, dtype_named(dtype), length, name)
        if init_value is not None:
            array.set_as(init_value)
        return array

    def InputScalar(self, dtype: str = "int64", name: str = "input_scalar") -> scalars.InputScalar:
        program = self._program
        return scalars.InputScalar(name, dtype_named(dtype), program.new_cells(), program.lifetime)


def _shape(name: str, shape: Sequence[Any]) -> tuple[Index, ...]:
    if not isinstance(shape, list | tuple):
        raise bad_parameter(f"the shape of {name} must be a list or a tuple, not {shape!r}")
    sizes = tuple(simplified(as_count(size)) for size in shape)
    if not sizes or any(isinstance(size, int) and size <= 0 for size in sizes):
        raise bad_parameter(f"{name} has the shape {shape}, and a tensor needs positive sizes")
    return sizes


def _bytes(sizes: Sequence[Index], dtype: DType) -> Index:
    wide = [cast(size, DType.int64) if isinstance(size, Value) else size for size in sizes]
    return product(wide) * (dtype.bits // 8)
