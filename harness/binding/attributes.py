"""The attributes of a case: fixed by the user, by a default, or drawn from a range."""

import ast
from collections.abc import Mapping
from math import ceil, floor
from typing import Any

from hypothesis import strategies as st

from device_model.findings import usage_error
from device_model.operators import Attribute
from harness.cases import Range

_SCALARS: Mapping[str, type] = {"int": int, "float": float, "bool": bool, "str": str}
RANGE_STEPS = 1000


def literal(value: Any) -> Any:
    """Text from the command line as the Python value that it spells, if it spells one."""
    if not isinstance(value, str):
        return value
    named = {"true": True, "false": False, "inf": float("inf"), "-inf": float("-inf")}
    try:
        return named[value.lower()] if value.lower() in named else ast.literal_eval(value)
    except ValueError, SyntaxError:
        return value


def typed(attribute: Attribute, value: Any) -> Any:
    if attribute.type == "str" and isinstance(value, str):
        return value
    try:
        return _convert(attribute.type, literal(value))
    except TypeError, ValueError, OverflowError:
        raise usage_error(
            f"attribute {attribute.name} is of type {attribute.type}, which {value!r} is not"
        ) from None


def _convert(kind: str, value: Any) -> Any:
    if kind.startswith("list["):
        items = value if isinstance(value, list | tuple) else [value]
        return [_convert(kind[5:-1], item) for item in items]
    if kind not in _SCALARS:
        return value
    converted = _SCALARS[kind](value)
    if kind in ("int", "bool") and converted != value:
        raise ValueError(value)
    return converted


def within(kind: str, ends: Range) -> st.SearchStrategy[Any]:
    low, high = ends
    if kind == "float" or (kind not in _SCALARS and float in map(type, ends)):
        steps = st.integers(0, RANGE_STEPS)
        return steps.map(lambda step: float(f"{low + (high - low) * step / RANGE_STEPS:.6g}"))
    if ceil(low) > floor(high):
        raise usage_error(f"the range {low}:{high} holds no whole number")
    return st.integers(ceil(low), floor(high))
