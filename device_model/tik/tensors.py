"""Tensors: views of a declared piece of memory.

As an instruction's operand a view gives only a start address, and the bounds are those of the whole
declaration. In `set_as` and in comparisons it is its first element.
"""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from device_model.dtypes import DType, is_float
from device_model.findings import Kind
from device_model.products import Memory
from device_model.tik.bytecode import Op
from device_model.tik.errors import BuildError, bad_parameter
from device_model.tik.expressions import (
    Index,
    Value,
    cast,
    dtype_named,
    is_operand,
    reinterpreted,
    simplified,
)
from device_model.tik.program import Lifetime, Operand, Program
from device_model.tik.standins import platform

SCOPE_CBUF_OUT = platform.scope_cc
MEMORIES = {
    platform.scope_gm: Memory.GM,
    platform.scope_ubuf: Memory.UB,
    platform.scope_cbuf: Memory.L1,
    platform.scope_ca: Memory.L0A,
    platform.scope_cb: Memory.L0B,
    platform.scope_cc: Memory.L0C,
}


@dataclass(eq=False)
class Declaration:
    program: Program
    name: str
    scope: str
    type: DType
    shape: tuple[Index, ...]
    nbytes: Index
    cell: int  # of its Storage
    lifetime: Lifetime
    is_workspace: bool = False
    is_atomic_add: bool = False
    init_value: Any = None


def as_index(index: Any) -> Index:
    if isinstance(index, int) or (isinstance(index, Value) and not is_float(index.type)):
        return index
    if not hasattr(index, "__index__"):
        kind = index.dtype if isinstance(index, Value) else type(index).__name__
        raise bad_parameter(f"expected an integer, or an integer Scalar or Expr, not a {kind}")
    return operator.index(index)


def as_count(count: Any) -> Index:
    """TIK takes a float, such as `n / 8`, for a size or the end of a loop."""
    return int(count) if isinstance(count, float) else as_index(count)


def product(sizes: Sequence[Index]) -> Index:
    return math.prod(sizes[1:], start=sizes[0]) if sizes else 1


def _strides(shape: Sequence[Index]) -> tuple[Index, ...]:
    return tuple(product(shape[axis + 1 :]) for axis in range(len(shape)))


def _is(index: Index, number: int) -> bool:
    return isinstance(index, int) and index == number


def _advance(offset: Index, index: Index, stride: Index) -> Index:
    step = index if _is(stride, 1) else index * stride
    return step if _is(offset, 0) else offset + step


def _comparison(relation: Callable[[Any, Any], Any]) -> Callable[[Tensor, Any], Any]:
    def compare(self: Tensor, other: Any) -> Any:
        if isinstance(other, Tensor):
            other = other.element()
        return relation(self.element(), other) if is_operand(other) else NotImplemented

    return compare


class Tensor(Operand):
    def __init__(
        self,
        declaration: Declaration,
        type: DType,
        sizes: Sequence[Index],
        offset: Index = 0,
        strides: Sequence[Index] | None = None,
        whole: Sequence[Index] | None = None,
    ) -> None:
        self.declaration, self.type, self.offset = declaration, type, offset
        self.storage, self.memory = declaration.cell, MEMORIES[declaration.scope]
        self.name, self.scope, self.dtype = declaration.name, declaration.scope, type.name
        self.lifetime = declaration.lifetime
        self._sizes, self.strides = sizes, strides or _strides(sizes)
        self.original_shape = whole or sizes  # before any slicing

    @property
    def shape(self) -> list[Index]:
        return [simplified(size) for size in self._sizes]

    @property
    def size(self) -> Index:
        return product(self.shape)

    @property
    def buffer_size(self) -> Index:
        return self.declaration.nbytes

    def __getitem__(self, key: Any) -> Tensor:
        if self.declaration.program.unreachable:
            return self
        keys = key if isinstance(key, tuple | list) else (key,)
        sizes, strides, offset, whole = self._sizes, self.strides, self.offset, self.original_shape
        if len(keys) == 1 and len(sizes) > 1:  # a flat index, into the tensor before any slicing
            sizes = whole = (product(whole),)
            strides, offset = strides[-1:], 0
        if len(keys) != len(sizes):
            raise bad_parameter(f"{self.name} has {len(sizes)} axes, but got {len(keys)} indices")
        new_sizes, new_strides = [], []
        for each, size, stride in zip(keys, sizes, strides, strict=True):
            start, length, step = self._select(each, size)
            offset = _advance(offset, start, stride)
            new_sizes.append(length)
            new_strides.append(stride if step == 1 else stride * step)
        return Tensor(self.declaration, self.type, new_sizes, offset, new_strides, whole)

    def _select(self, key: Any, size: Index) -> tuple[Index, Index, int]:
        """The start, length and step along one axis. Only constants are checked here."""

        def position(index: Any) -> Index:
            index = as_index(index)
            return size + index if isinstance(index, int) and index < 0 else index

        if not isinstance(key, slice):
            start = position(key)
            if isinstance(start, int) and (start < 0 or (isinstance(size, int) and start >= size)):
                raise self._outside(f"index {key}", size)
            return start, 1, 1
        start, step = 0 if key.start is None else position(key.start), operator.index(key.step or 1)
        stop = size if key.stop is None else position(key.stop)
        if isinstance(start, int) and start < 0:
            raise self._outside(f"a slice from {key.start}", size)
        if key.stop is not None and isinstance(stop, int):
            empty = isinstance(start, int) and stop <= start
            if empty or (isinstance(size, int) and stop > size):
                raise self._outside(f"a slice up to {key.stop}", size)
        return start, stop - start if step == 1 else (stop - start + step - 1) // step, step

    def _outside(self, what: str, size: Index) -> BuildError:
        axis = f"an axis of {size} elements" if isinstance(size, int) else "an axis"
        return BuildError(Kind.OUT_OF_BOUNDS, f"{what} does not fit {axis} in {self.name}")

    def __setitem__(self, key: Any, value: Any) -> None:
        self[key].set_as(value)

    def __iter__(self) -> Any:
        raise TypeError("a Tensor cannot be iterated over; use for_range")

    def reshape(self, new_shape: Sequence[Index]) -> Tensor:
        sizes = [as_index(size) for size in new_shape]
        counts = self.size, simplified(product(self.original_shape)), simplified(product(sizes))
        known = all(isinstance(count, int) for count in counts)
        if known and len(set(counts)) > 1 and not self.declaration.program.unreachable:
            raise bad_parameter(
                f"{self.name} of shape {self.shape} cannot be reshaped to {sizes}",
                "the element count must stay the same, and a slice cannot be reshaped",
            )
        return Tensor(self.declaration, self.type, sizes, self.offset)

    def flatten(self) -> Tensor:
        return self.reshape([self.size])

    def reinterpret_cast_to(self, dtype: str) -> Tensor:
        new, old = dtype_named(dtype), self.type
        sizes, strides, whole = self._sizes, self.strides, self.original_shape
        if new.bits < old.bits:  # each element becomes a new last axis
            parts = old.bits // new.bits
            strides = [*(stride * parts for stride in strides), 1]
            offset, sizes, whole = self.offset * parts, [*sizes, parts], [*whole, parts]
            return Tensor(self.declaration, new, sizes, offset, strides, whole)
        parts, last = new.bits // old.bits, simplified(sizes[-1])
        if isinstance(last, int) and last % parts and not self.declaration.program.unreachable:
            raise bad_parameter(f"{last} {old} elements are not a whole number of {new} elements")
        strides = [*(stride // parts for stride in strides[:-1]), 1]
        sizes, whole = [*sizes[:-1], last // parts], [*whole[:-1], whole[-1] // parts]
        return Tensor(self.declaration, new, sizes, self.offset // parts, strides, whole)

    def moved(self, elements: Index) -> Tensor:
        """The operand that starts so many elements later."""
        if _is(elements, 0):
            return self
        return Tensor(self.declaration, self.type, (1,), self.offset + elements)

    def _check_scalar_access(self, verb: str, global_on: tuple[str, ...]) -> None:
        product = self.declaration.program.product
        if self.memory == Memory.GM and product.family not in global_on:
            raise BuildError(
                Kind.UNSUPPORTED_ON_PRODUCT,
                f"set_as cannot {verb} global memory on {product}",
                "go through the Unified Buffer with data_move",
            )
        if self.memory not in (Memory.GM, Memory.UB):
            raise bad_parameter(f"set_as cannot {verb} {self.memory.name}")

    def load(self, dtype: DType, at: Index = 0) -> Value:
        """The bytes at the view's start, as `dtype`: TIK does not convert them."""
        self._check_scalar_access("read", ("a3", "a2", "310b", "310p", "310p-vector"))
        program = self.declaration.program
        result = program.issue("GetValue", tensor=self.moved(at), size=dtype.bits // 8)
        program.emit(Op.LOAD)
        return reinterpreted(result, dtype)

    def element(self) -> Value:
        program = self.declaration.program
        if program.unreachable:
            return cast(0, self.type)
        program.locate()
        return program.snapshot(self.load(self.type))

    def set_as(self, value: Any, dst_offset: Index = 0, src_offset: Index | None = None) -> None:
        program = self.declaration.program
        if program.unreachable:
            return
        program.locate()
        self._check_scalar_access("write", ("a3", "a2", "310b"))
        if isinstance(value, Tensor):
            value = value.load(self.type, src_offset or 0)
        source = program.evaluate(cast(value, self.type))
        program.issue("SetValue", tensor=self.moved(dst_offset), size=self.type.bits // 8)
        program.emit(Op.STORE, left=source)

    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)
    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)
    __hash__ = object.__hash__
