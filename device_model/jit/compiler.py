"""Turns one routine into an object file that needs only the C library and other routines."""

import operator
import re
import zlib
from enum import EnumType
from functools import cache
from types import CellType, FunctionType, ModuleType
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np

from device_model.jit import linker, lowering
from device_model.jit.primitives import LIBC, PRIMITIVES, CFunction
from device_model.jit.routines import Routine, Static, references
from device_model.jit.structs import FIELDS, Element

_OPTIONS = {"error_model": "numpy", "_nrt": False}


def compile_routine(routine: Routine[..., Any]) -> bytes:
    signature = lowering.signature(*routine.hints)
    compiled = numba.cfunc(signature, **_OPTIONS)(_rebind(routine.function))
    # Numba keeps the body out of its C wrapper, which would double the cost of every call.
    text = compiled.inspect_llvm().replace("{ noinline }", "{ alwaysinline }")
    # A crash is traced to the user's line by unwinding through routines. Each is loaded at the
    # start of a page, so without a gap before them all would compete for the same cache sets.
    gap = 64 * (zlib.crc32(routine.symbol.encode()) % 64)
    extras = rf"\1 uwtable \2 align 64 prefix [{gap} x i8] zeroinitializer {{"
    text = re.sub(r"(?m)^(define .* @\"?cfunc\..*\))(.*)\{$", extras, text)
    module = llvm.parse_assembly(text)
    for value in (*module.functions, *module.global_variables):
        if value.name == compiled.native_name:
            value.name = routine.symbol
        elif not value.is_declaration and not value.name.startswith("llvm."):
            value.linkage = "internal"

    machine = linker.target_machine()
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization = tuning.slp_vectorization = True
    builder = llvm.create_pass_builder(machine, tuning)
    builder.getModulePassManager().run(module, builder)

    for function in module.functions:
        name = function.name
        ours = name.startswith(("llvm.", "device_model."))
        if function.is_declaration and not ours and not hasattr(LIBC, name):
            raise TypeError(f"{routine.symbol} can raise or needs Numba's runtime ({name})")
    return bytes(machine.emit_object(module))


def _rebind(function: FunctionType) -> FunctionType:
    """A copy of the function in which every name means something that Numba can compile."""
    code = function.__code__
    names = {name: _lower(value) for name, value in references(function).items()}
    closure = tuple(CellType(names[name]) for name in code.co_freevars)
    names |= {"__name__": function.__module__, "__builtins__": __builtins__}
    return FunctionType(code, names, function.__name__, function.__defaults__, closure)


def _lower(value: Any) -> Any:
    if isinstance(value, FunctionType | Routine | Static | CFunction | Element | type):
        return _lower_definition(value)
    if isinstance(value, tuple):
        return np.array(value)  # indexing a tuple can raise
    if hasattr(value, "__index__") and not hasattr(value, "shape") and not isinstance(value, bool):
        return operator.index(value)
    return value


@cache
def _lower_definition(value: Any) -> Any:
    if value in PRIMITIVES:
        return getattr(lowering, value.__name__)
    if isinstance(value, FunctionType):
        bare = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
        return numba.njit(**bare, **_OPTIONS)(_rebind(value))
    if isinstance(value, Routine):
        return lowering.external(value.symbol, *value.hints, value.is_rare)
    if isinstance(value, CFunction):
        return lowering.external(value.name, [int] * value.arity, int)
    if isinstance(value, Static):
        return lowering.static(value.symbol, value.layout)
    if isinstance(value, Element):
        return _namespace(at=lowering.cast_to(lowering.ArrayType(value)))
    if isinstance(value, EnumType):
        members: Any = value.__members__
        return _namespace(**{name: int(member) for name, member in members.items()})
    if value in FIELDS:
        at = lowering.cast_to(lowering.StructType(value))
        return _namespace(at=at, array_at=lowering.cast_to(lowering.ArrayType(value)))
    return value


def _namespace(**members: Any) -> ModuleType:
    """Numba treats a module's attributes as constants."""
    module = ModuleType(f"namespace{id(members)}")
    vars(module).update(members)
    return module
