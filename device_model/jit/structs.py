"""Memory layouts that Python, routines and C++ share. A pointer is a plain integer address."""

import ctypes
import inspect
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, Self, cast, get_args


class Array[T](Protocol):
    """Consecutive items in memory, with no length and no negative indexing."""

    def __getitem__(self, index: int, /) -> T: ...
    def __setitem__(self, index: int, value: T, /) -> None: ...


@dataclass(frozen=True)
class Element[T]:
    """A number in memory. Routines load integers as int64, and half floats as float32."""

    name: str
    ctype: Any

    def at(self, address: int) -> Array[T]:
        return cast(Array[T], ctypes.cast(address, ctypes.POINTER(self.ctype)))


I8 = Element[int]("int8", ctypes.c_int8)
I16 = Element[int]("int16", ctypes.c_int16)
I32 = Element[int]("int32", ctypes.c_int32)
I64 = Element[int]("int64", ctypes.c_int64)
U8 = Element[int]("uint8", ctypes.c_uint8)
U16 = Element[int]("uint16", ctypes.c_uint16)
U32 = Element[int]("uint32", ctypes.c_uint32)
F16 = Element[float]("float16", ctypes.c_uint16)
BF16 = Element[float]("bfloat16", ctypes.c_uint16)
F32 = Element[float]("float32", ctypes.c_float)
F64 = Element[float]("float64", ctypes.c_double)


class Struct(ctypes.Structure):
    """Base of the classes that `@struct` lays out."""

    @classmethod
    def at(cls, address: int) -> Self:
        return cls.from_address(address)

    @classmethod
    def array_at(cls, address: int) -> Array[Self]:
        return cast(Array[Self], ctypes.cast(address, ctypes.POINTER(cls)))


class Field(NamedTuple):
    item: Element[Any] | type[Struct]
    length: int | None
    offset: int


FIELDS: dict[type[Struct], dict[str, Field]] = {Struct: {}}


def ctype_of(item: Element[Any] | type[Struct]) -> Any:
    return item.ctype if isinstance(item, Element) else item


def _parse(hint: Any) -> tuple[Any, int | None]:
    item, length = hint, None
    if getattr(hint, "__metadata__", None):
        item, *notes = get_args(hint)
        if isinstance(notes[-1], int):
            item, length = get_args(item)[0], notes.pop()
        item = notes[0] if notes else item
    return {int: I64, float: F64}.get(item, item), length


def struct[S: Struct](cls: type[S]) -> type[S]:
    """Lay out the annotations: `int`, `float`, a struct, `Annotated[int, U8]`, or an inline array
    such as `Annotated[Array[int], 8]` or `Annotated[Array[int], U8, 32]`."""
    parsed = {name: _parse(hint) for name, hint in inspect.get_annotations(cls).items()}
    cls._fields_ = [
        (name, ctype_of(item) * length if length else ctype_of(item))
        for name, (item, length) in parsed.items()
    ]
    FIELDS[cls] = FIELDS[cls.__bases__[0]] | {
        name: Field(item, length, getattr(cls, name).offset)
        for name, (item, length) in parsed.items()
    }
    return cls
