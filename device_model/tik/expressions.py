"""Values that exist only at run time: trees of arithmetic, with C's rules for integers.

A tree is not a snapshot: the Scalars in it are read wherever it is used.
"""

import math
import numbers
from collections.abc import Callable, Hashable
from functools import reduce
from typing import Any

import numpy as np

from device_model.dtypes import DType, is_float
from device_model.findings import Kind
from device_model.tik.arithmetic import integer_result
from device_model.tik.bytecode import Op
from device_model.tik.errors import BuildError, bad_parameter, not_modelled

_RANGES = {DType.bool: (0, 1)} | {
    dtype: (int(np.iinfo(dtype.numpy).min), int(np.iinfo(dtype.numpy).max))
    for dtype in DType
    if DType.int8 <= dtype <= DType.uint64
}
_DTYPES = {dtype.name: dtype for dtype in DType} | {"uint1": DType.bool}
_FLOAT16_MAX = 65504.0


def dtype_named(name: str) -> DType:
    if name in ("int4", "uint4", "int24", "int48", "float64"):
        raise not_modelled(f"the TIK dtype {name}")
    if not isinstance(name, str) or name not in _DTYPES:
        raise bad_parameter(f"{name!r} is not a dtype", "name one as in 'float16' or 'int32'")
    return _DTYPES[name]


def _operator(op: Op, swapped: bool = False) -> Callable[[Value, Any], Expr]:
    def apply(self: Value, other: Any) -> Expr:
        return combine(op, other, self) if swapped else combine(op, self, other)

    return apply


def _bitwise(op: Op) -> Callable[[Value, Any], Expr]:
    """These keep the type of their left side."""

    def apply(self: Value, other: Any) -> Expr:
        if is_float(self.type):
            raise bad_parameter(f"bitwise operators need an integer, not {self.type}")
        return Operation(op, self.type, self, cast(other, self.type))

    return apply


class Value:
    """A Scalar, a loop variable or an expression."""

    __slots__ = ("type",)
    __array_ufunc__ = None  # so that NumPy's integers leave the arithmetic to us
    type: DType

    @property
    def dtype(self) -> str:
        return self.type.name

    __add__, __radd__ = _operator(Op.ADD), _operator(Op.ADD, swapped=True)
    __sub__, __rsub__ = _operator(Op.SUB), _operator(Op.SUB, swapped=True)
    __mul__, __rmul__ = _operator(Op.MUL), _operator(Op.MUL, swapped=True)
    __mod__, __rmod__ = _operator(Op.MOD), _operator(Op.MOD, swapped=True)
    __truediv__ = __floordiv__ = _operator(Op.DIV)
    __rtruediv__ = __rfloordiv__ = _operator(Op.DIV, swapped=True)
    __and__, __or__, __xor__ = _bitwise(Op.AND), _bitwise(Op.OR), _bitwise(Op.XOR)
    __lshift__, __rshift__ = _bitwise(Op.SHIFT_LEFT), _bitwise(Op.SHIFT_RIGHT)
    __lt__, __gt__ = _operator(Op.LESS), _operator(Op.LESS, swapped=True)
    __le__, __ge__ = _operator(Op.LESS_EQUAL), _operator(Op.LESS_EQUAL, swapped=True)
    __hash__ = object.__hash__

    def __eq__(self, other: object) -> Any:
        return combine(Op.EQUAL, self, other) if is_operand(other) else NotImplemented

    def __ne__(self, other: object) -> Any:
        return combine(Op.NOT_EQUAL, self, other) if is_operand(other) else NotImplemented

    def __neg__(self) -> Expr:
        return self * -1

    def __invert__(self) -> Expr:
        return self ^ -1

    def __bool__(self) -> bool:
        value = self.eval_value()
        if value is None:
            raise BuildError(
                Kind.CRASH,
                "Python cannot branch on a value that is known only at run time",
                "use if_scope, tik.all, tik.any and tik.negate in place of if, and, or and not",
            )
        return bool(value)

    def eval_value(self) -> int | float | None:
        """The value, where it does not depend on the run."""
        known: int | float | None = _known(_linear_terms(self))
        return known

    def astype(self, dtype: str) -> Expr:
        return Expr(self, dtype)

    def reinterpret_cast_to(self, dtype: str) -> Expr:
        return reinterpreted(self, dtype_named(dtype))

    def get(self) -> Value:
        return self


class Expr(Value):
    """`Expr(3)` wraps a number or another value. `Operation` is every other node."""

    __slots__ = ("detail", "left", "op", "right")
    right: Value | None

    def __init__(self, expr_: Any, dtype: str | None = None) -> None:
        self.left = as_value(expr_) if dtype is None else cast(expr_, dtype_named(dtype))
        self.op, self.type, self.right, self.detail = Op.MOVE, self.left.type, None, 0


class Operation(Expr):
    __slots__ = ()

    def __init__(
        self, op: Op, type: DType, left: Value, right: Value | None = None, detail: int = 0
    ) -> None:
        self.op, self.type, self.left, self.right, self.detail = op, type, left, right, detail


class Constant(Value):
    __slots__ = ("number",)

    def __init__(self, number: int | float, type: DType) -> None:
        self.number, self.type = number, type

    @property
    def word(self) -> int:
        """As a cell holds it."""
        if not is_float(self.type):
            return as_word(int(self.number))
        with np.errstate(over="ignore"):
            return int.from_bytes(self.type.numpy.type(self.number).tobytes(), "little")


Index = int | Value


def as_word(number: int) -> int:
    return number - (1 << 64) if number >= 1 << 63 else number


def is_operand(value: object) -> bool:
    return isinstance(value, Value | int | float | numbers.Real | np.bool_)


def _literal(number: Any, beside: DType) -> Constant:
    """A number takes the type of the value beside it, if that type can hold it."""
    if not isinstance(number, int):
        if not is_operand(number):
            raise bad_parameter(f"expected a number, a Scalar or an Expr, not {_describe(number)}")
        if not is_float(beside) and not float(number).is_integer():
            beside = DType.float32
    if is_float(beside):
        if beside == DType.float16 and math.isfinite(number):
            number = max(-_FLOAT16_MAX, min(_FLOAT16_MAX, number))
        return Constant(float(number), beside)
    number = int(number)
    for dtype in (beside, DType.int32, DType.int64, DType.uint64):
        if _RANGES[dtype][0] <= number <= _RANGES[dtype][1]:
            return Constant(number, dtype)
    raise bad_parameter(f"{number} does not fit in 64 bits")


def _describe(value: object) -> str:
    name = type(value).__name__
    return "a Tensor; load its element with Scalar.set_as" if name == "Tensor" else f"a {name}"


def as_value(value: Any) -> Value:
    if isinstance(value, Value):
        return value
    return _literal(value, DType.float32 if isinstance(value, float | np.floating) else DType.int32)


def cast(value: Any, dtype: DType, rounding: int = 0) -> Value:
    """As C converts, unless a rounding mode is given."""
    if not isinstance(value, Value):
        value = _literal(value, dtype)
    if value.type == dtype and not rounding:
        return value  # type: ignore[no-any-return]
    if is_float(value.type) or is_float(dtype):
        return Operation(Op.CONVERT, dtype, value, None, rounding)
    return truth(value) if dtype == DType.bool else reinterpreted(value, dtype)


def reinterpreted(value: Value, dtype: DType) -> Expr:
    return Operation(Op.WRAP, dtype, value)


def bits_in(value: Value) -> Index:
    """What to give an instruction that takes the bits of a value."""
    return value.word if isinstance(value, Constant) else value


def _rank(dtype: DType) -> tuple[bool, int, bool]:
    """Floats outrank integers, then the wider type wins, then the unsigned one."""
    return is_float(dtype), 1 if dtype == DType.bool else dtype.bits, dtype >= DType.uint8


def combine(op: Op, left: Any, right: Any) -> Expr:
    if not isinstance(left, Value):
        left = _literal(left, right.type)
    elif not isinstance(right, Value):
        right = _literal(right, left.type)
    dtype = left.type
    if dtype != right.type:
        dtype = max(dtype, right.type, key=_rank)
        left, right = cast(left, dtype), cast(right, dtype)
    if op == Op.MOD and is_float(dtype):
        raise bad_parameter("% needs integers")
    return Operation(op, DType.bool if op >= Op.LESS else dtype, left, right)


def _connective(op: Op, decisive: bool) -> Callable[..., Any]:
    def connect(*conditions: Any) -> Any:
        if not conditions:
            raise bad_parameter("tik.all and tik.any need at least one condition")
        if any(bool(each) == decisive for each in conditions if not isinstance(each, Value)):
            return decisive
        open_ones = [truth(each) for each in conditions if isinstance(each, Value)]
        return reduce(_bitwise(op), open_ones) if open_ones else not decisive

    return connect


all_of, any_of = _connective(Op.AND, False), _connective(Op.OR, True)


def truth(value: Value) -> Value:
    return value if value.type == DType.bool else combine(Op.NOT_EQUAL, value, 0)


def negate(condition: Any) -> Any:
    return combine(Op.EQUAL, condition, 0) if isinstance(condition, Value) else not condition


def simplified(index: Index) -> Index:
    """An int, where the unknowns cancel, as in the length of the slice `i:i + 16`."""
    known = index.eval_value() if isinstance(index, Value) else index
    return index if known is None else int(known)


# A sum of unknowns, each with its factor. Unknowns that are written alike have equal keys.
_Terms = dict[Hashable, Any]
_ONE = "one"


def _known(terms: _Terms) -> Any:
    return terms.get(_ONE, 0) if terms.keys() <= {_ONE} else None


def _linear_terms(value: Value) -> _Terms:
    if (number := getattr(value, "number", None)) is not None:
        return {_ONE: number}
    if not isinstance(value, Expr):
        return {id(value): 1}
    on_integers = not is_float(value.type) and not is_float(value.left.type)
    if value.op == Op.MOVE or (value.op == Op.WRAP and on_integers):
        return _linear_terms(value.left)
    if value.right is None or not on_integers:
        return {id(value): 1}
    return _combined(value.op, _linear_terms(value.left), _linear_terms(value.right))


def _combined(op: Op, left: _Terms, right: _Terms) -> _Terms:
    a, b = _known(left), _known(right)
    if op in (Op.ADD, Op.SUB):
        sums = {
            key: integer_result(op, left.get(key, 0), right.get(key, 0)) for key in left | right
        }
        return {key: factor for key, factor in sums.items() if factor}
    if op == Op.MUL and (a is not None or b is not None):
        scale, terms = (b, left) if a is None else (a, right)
        return {key: factor * scale for key, factor in terms.items() if scale}
    if op >= Op.LESS:
        a, b = _known(_combined(Op.SUB, left, right)), 0
    if a is not None and b is not None and (b or op not in (Op.DIV, Op.MOD)):
        return {_ONE: integer_result(op, a, b)}
    return {(op, frozenset(left.items()), frozenset(right.items())): 1}
