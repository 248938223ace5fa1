"""Declares routines, and loads their machine code from the cache.

The cache key is the bytecode of a routine and of everything compiled into it, with the constants
and layouts that it names, so an edit recompiles exactly the routines that it affects.
"""

import ctypes
import dis
import inspect
import operator
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from enum import EnumType
from functools import cache, cached_property
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, ClassVar, cast

import numpy as np

from device_model.cache import cached, digest
from device_model.jit.primitives import PRIMITIVES
from device_model.jit.structs import FIELDS, Struct
lazy from device_model.jit import linker
lazy from device_model.jit.compiler import compile_routine


class Routine[**P, R]:
    """Parameters are `int`, `bool`, `float` or structs, and so is the result, or it is None."""

    while_compiling: ClassVar[Callable[[], AbstractContextManager[Any]]] = nullcontext

    def __init__(self, function: Callable[P, R], name: str | None = None) -> None:
        self.function = cast(FunctionType, function)
        self.symbol = f"{function.__module__}.{name or function.__name__}"
        self.is_rare = False

    @cached_property
    def hints(self) -> tuple[list[Any], Any]:
        *parameters, result = inspect.get_annotations(self.function).values()
        return parameters, result

    @cached_property
    def address(self) -> int:
        callees: set[Routine[..., Any] | Static[Any]] = set()
        parts = _fingerprint(self.function, callees, set())
        key = digest(self.symbol, _interface(self), _toolchain(), *parts)
        for callee in callees:
            linker.define(callee.symbol, callee.address)
        return linker.load(cached("routines", f"{key}.o", self._compile), self.symbol)

    def _compile(self, target: Path) -> None:
        with Routine.while_compiling():
            target.write_bytes(compile_routine(self))

    @cached_property
    def _native(self) -> Callable[..., Any]:
        def ctype(hint: Any) -> Any:
            return ctypes.POINTER(hint) if hint in FIELDS else _CTYPES[hint]

        parameters, result = self.hints
        return ctypes.CFUNCTYPE(ctype(result), *map(ctype, parameters))(self.address)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        result: R = self._native(*args)
        return result


_CTYPES = {int: ctypes.c_int64, bool: ctypes.c_bool, float: ctypes.c_double, None: None}


def routine[**P, R](function: Callable[P, R]) -> Routine[P, R]:
    return Routine(function)


def rare_routine[**P, R](function: Callable[P, R]) -> Routine[P, R]:
    """Its callers are compiled for the speed of the paths that do not reach it."""
    rare = Routine(function)
    rare.is_rare = True
    return rare


class Static[S: Struct]:
    """The process's one instance of a struct. Call it to get the instance."""

    def __init__(self, layout: type[S]) -> None:
        self.layout = layout
        self.symbol = f"{layout.__module__}.{layout.__name__}"
        self._instance = layout()
        self.address = ctypes.addressof(self._instance)

    def __call__(self) -> S:
        return self._instance


@cache
def references(function: FunctionType) -> dict[str, Any]:
    """The globals and closure variables that a function names."""
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    names = [name for name in _global_names(function.__code__) if name in function.__globals__]
    return {name: function.__globals__[name] for name in names} | dict(
        zip(function.__code__.co_freevars, cells, strict=True)
    )


def _global_names(code: CodeType) -> Iterator[str]:
    load_global, extended = dis.opmap["LOAD_GLOBAL"], 0
    for opcode, argument in zip(code.co_code[::2], code.co_code[1::2], strict=True):
        if opcode == load_global:
            yield code.co_names[(extended | argument) >> 1]
        extended = (extended | argument) << 8 if opcode == dis.EXTENDED_ARG else 0
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_names(constant)


def _fingerprint(value: Any, callees: set[Any], seen: set[int]) -> Iterator[str | bytes]:
    if isinstance(value, Routine | Static):
        callees.add(value)
        yield value.symbol + _interface(value)
    elif isinstance(value, FunctionType):
        yield value.__qualname__
        if id(value) not in seen and value not in PRIMITIVES:
            seen.add(id(value))
            for part in (value.__code__, value.__defaults__, *references(value).values()):
                yield from _fingerprint(part, callees, seen)
    elif isinstance(value, CodeType):
        yield value.co_code
        yield from value.co_names
        yield from _fingerprint(value.co_consts, callees, seen)
    elif isinstance(value, tuple):
        yield f"({len(value)})"
        for item in value:
            yield from _fingerprint(item, callees, seen)
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype}{value.shape}"
        yield value.tobytes()
    elif isinstance(value, type):
        yield _describe(value)
    elif isinstance(value, ModuleType):
        yield value.__name__
    else:
        yield repr(operator.index(value) if hasattr(value, "__index__") else value)


@cache
def _describe(hint: Any) -> str:
    if isinstance(hint, EnumType):
        return repr(list(hint))
    if hint in FIELDS:
        fields = FIELDS[hint].items()
        return digest(*(f"{name} {_describe(field.item)} {field.length}" for name, field in fields))
    return repr(hint)


def _interface(callee: Routine[..., Any] | Static[Any]) -> str:
    if isinstance(callee, Static):
        return _describe(cast(Any, callee.layout))
    parameters, result = callee.hints
    return " ".join(map(_describe, [*parameters, result, callee.is_rare]))


@cache
def _toolchain() -> str:
    sources = sorted(Path(__file__).parent.glob("*.py"))
    return digest(sys.version, linker.target_name(), *(path.read_bytes() for path in sources))
