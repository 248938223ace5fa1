"""Teaches Numba our structs, arrays and primitives."""
# mypy: allow-subclassing-any, allow-untyped-decorators

import ctypes
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_cast, lower_getattr_generic, lower_setattr_generic
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_global
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_builtin,
    models,
    register_model,
)

from device_model.jit.structs import BF16, F16, F32, F64, FIELDS, Element, Struct, ctype_of

BYTE, WORD32, WORD = ir.IntType(8), ir.IntType(32), ir.IntType(64)
POINTER = BYTE.as_pointer()
Item = Element[Any] | type[Struct]


class StructType(types.Type):
    def __init__(self, layout: type[Struct]) -> None:
        self.layout = layout
        super().__init__(f"{layout.__module__}.{layout.__name__}")

    def can_convert_to(self, typing: Any, other: Any) -> Any:
        if isinstance(other, StructType) and issubclass(self.layout, other.layout):
            return Conversion.safe
        return None


class ArrayType(types.Type):
    def __init__(self, item: Item) -> None:
        self.item = item
        super().__init__(f"array of {item}")


@register_model(StructType)
@register_model(ArrayType)
class _PointerModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, POINTER)


@lower_cast(StructType, StructType)
def _to_base(context: Any, builder: Any, derived: Any, base: Any, value: Any) -> Any:
    return value


def _value_type(item: Item) -> Any:
    if not isinstance(item, Element):
        return StructType(item)
    if item in (F16, BF16, F32):
        return types.float32
    return types.float64 if item == F64 else types.int64


def _typed(builder: Any, item: Element[Any], pointer: Any) -> Any:
    floats = {F16: ir.HalfType(), F32: ir.FloatType(), F64: ir.DoubleType()}
    stored = floats.get(item) or ir.IntType(8 * ctypes.sizeof(item.ctype))
    return builder.bitcast(pointer, stored.as_pointer())


def _load(builder: Any, item: Item, pointer: Any) -> Any:
    if not isinstance(item, Element):
        return pointer
    value = builder.load(_typed(builder, item, pointer), align=1)
    if item == F16:
        return builder.fpext(value, ir.FloatType())
    if item == BF16:
        return builder.bitcast(builder.shl(builder.zext(value, WORD32), WORD32(16)), ir.FloatType())
    if item in (F32, F64):
        return value
    return (builder.zext if item.name.startswith("u") else builder.sext)(value, WORD)


def _store(builder: Any, item: Element[Any], pointer: Any, value: Any) -> None:
    target = _typed(builder, item, pointer)
    if item == F16:
        value = builder.fptrunc(value, ir.HalfType())
    elif item == BF16:  # to nearest, ties to even
        bits = builder.bitcast(value, WORD32)
        odd = builder.and_(builder.lshr(bits, WORD32(16)), WORD32(1))
        rounded = builder.lshr(builder.add(builder.add(bits, odd), WORD32(0x7FFF)), WORD32(16))
        nan = builder.fcmp_unordered("uno", value, value)
        value = builder.trunc(builder.select(nan, WORD32(0x7FC0), rounded), ir.IntType(16))
    elif item not in (F32, F64):
        value = builder.trunc(value, ir.IntType(8 * ctypes.sizeof(item.ctype)))
    builder.store(value, target, align=1)


@infer_getattr
class _FieldTyping(AttributeTemplate):
    key = StructType

    def generic_resolve(self, owner: StructType, name: str) -> Any:
        field = FIELDS[owner.layout].get(name)
        return field and (ArrayType(field.item) if field.length else _value_type(field.item))


@lower_getattr_generic(StructType)
def _get_field(context: Any, builder: Any, owner: StructType, value: Any, name: str) -> Any:
    field = FIELDS[owner.layout][name]
    pointer = builder.gep(value, [WORD(field.offset)])
    return pointer if field.length else _load(builder, field.item, pointer)


@lower_setattr_generic(StructType)
def _set_field(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    field = FIELDS[signature.args[0].layout][name]
    assert isinstance(field.item, Element) and not field.length, f"cannot assign to {name}"
    value = context.cast(builder, args[1], signature.args[1], _value_type(field.item))
    _store(builder, field.item, builder.gep(args[0], [WORD(field.offset)]), value)


@infer_global(operator.getitem)
@infer_global(operator.setitem)
class _ItemTyping(AbstractTemplate):
    def generic(self, args: Any, keywords: Any) -> Any:
        array, index, *assigned = args
        if not (isinstance(array, ArrayType) and isinstance(index, types.Integer)):
            return None
        item = _value_type(array.item)
        return types.none(array, types.int64, item) if assigned else item(array, types.int64)


def _item_pointer(builder: Any, array: ArrayType, args: Any) -> Any:
    size = WORD(ctypes.sizeof(ctype_of(array.item)))
    return builder.gep(args[0], [builder.mul(args[1], size, flags=["nsw"])], inbounds=True)


@lower_builtin(operator.getitem, ArrayType, types.Integer)
def _get_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array = signature.args[0]
    return _load(builder, array.item, _item_pointer(builder, array, args))


@lower_builtin(operator.setitem, ArrayType, types.Integer, types.Any)
def _set_item(context: Any, builder: Any, signature: Any, args: Any) -> None:
    array = signature.args[0]
    _store(builder, array.item, _item_pointer(builder, array, args), args[2])


def signature(parameters: list[Any], result: Any) -> Any:
    plain = {int: types.int64, bool: types.boolean, float: types.float64, None: types.none}

    def numba_type(hint: Any) -> Any:
        return StructType(hint) if hint in FIELDS else plain[hint]

    return numba_type(result)(*map(numba_type, parameters))


def _primitive(wanted: Any, emit: Callable[..., Any]) -> Any:
    """An intrinsic with a fixed signature, whose code is `emit(builder, *arguments)`."""

    def typer(typing: Any, *given: Any) -> Any:
        packed = types.StarArgTuple.from_types(given)
        pairs = list(zip(given, wanted.args, strict=True))

        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            values = cgutils.unpack_tuple(builder, args[0])
            arguments = [
                context.cast(builder, value, *pair)
                for value, pair in zip(values, pairs, strict=True)
            ]
            result = emit(builder, *arguments)
            return context.get_dummy_value() if wanted.return_type == types.none else result

        if all(typing.can_convert(*pair) is not None for pair in pairs):
            return wanted.return_type(packed), generate
        return None

    return intrinsic(typer)


def cast_to(pointer_type: Any) -> Any:
    return _primitive(pointer_type(types.int64), lambda b, address: b.inttoptr(address, POINTER))


def external(symbol: str, parameters: list[Any], result: Any, rare: bool = False) -> Any:
    plain = {int: WORD, bool: ir.IntType(1), float: ir.DoubleType(), None: ir.VoidType()}

    def call(builder: Any, *arguments: Any) -> Any:
        # A cfunc passes a bool as a byte.
        arguments = tuple(builder.zext(a, BYTE) if a.type == plain[bool] else a for a in arguments)
        returned = BYTE if result is bool else plain.get(result, POINTER)
        prototype = ir.FunctionType(returned, [argument.type for argument in arguments])
        function = cgutils.get_or_insert_function(builder.module, prototype, symbol)
        if rare:
            function.attributes.add("cold")
        value = builder.call(function, arguments)
        return builder.trunc(value, plain[bool]) if result is bool else value

    return _primitive(signature(parameters, result), call)


def static(symbol: str, layout: type[Struct]) -> Any:
    def locate(builder: Any) -> Any:
        storage = ir.ArrayType(BYTE, ctypes.sizeof(layout))
        known = builder.module.globals.get(symbol)
        return builder.bitcast(known or ir.GlobalVariable(builder.module, storage, symbol), POINTER)

    return _primitive(StructType(layout)(), locate)


@intrinsic
def address_of(typing: Any, target: Any) -> Any:
    return types.int64(target), lambda context, builder, _, args: builder.ptrtoint(args[0], WORD)


def _copy(builder: Any, destination: Any, source: Any, count: Any) -> None:
    pointers = builder.inttoptr(destination, POINTER), builder.inttoptr(source, POINTER)
    cgutils.raw_memmove(builder, *pointers, count, 1)


def _fill(builder: Any, destination: Any, byte: Any, count: Any) -> None:
    pointer = builder.inttoptr(destination, POINTER)
    cgutils.memset(builder, pointer, count, builder.trunc(byte, BYTE))


def _raise(builder: Any, destination: Any, source: Any) -> None:
    pointer = ir.VectorType(WORD, 8).as_pointer()
    target = builder.inttoptr(destination, pointer)
    old, new = (
        builder.load(target, align=8),
        builder.load(builder.inttoptr(source, pointer), align=8),
    )
    builder.store(builder.select(builder.icmp_signed(">", new, old), new, old), target, align=8)


def _call(builder: Any, entry: Any, *arguments: Any) -> Any:
    prototype = ir.FunctionType(WORD, [WORD, WORD])
    return builder.call(builder.inttoptr(entry, prototype.as_pointer()), arguments)


copy_bytes = _primitive(signature([int, int, int], None), _copy)
fill_bytes = _primitive(signature([int, int, int], None), _fill)
raise_eight = _primitive(signature([int, int], None), _raise)
call_at = _primitive(signature([int, int, int], int), _call)
lowest_bit = _primitive(signature([int], int), lambda b, word: b.cttz(word, cgutils.false_bit))
float_bits = _primitive(signature([float], int), lambda b, value: b.bitcast(value, WORD))
float_from_bits = _primitive(signature([int], float), lambda b, x: b.bitcast(x, ir.DoubleType()))
