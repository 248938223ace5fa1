"""Tiling-key templates: the map between a tiling key and the entry's template arguments.

A key packs one field for each declared parameter, lowest bits first. An integer parameter's field
holds the position of its value among those declared; any other field holds the value.
"""

import itertools
import re
from dataclasses import dataclass
from typing import NamedTuple

from device_model.ascendc.declarations import arguments, integer, uses
from device_model.ascendc.graph_types import ND
from device_model.dtypes import BY_GRAPH_CODE
from device_model.findings import Finding, Kind, ModelError

_CPP_TYPES = {code: dtype.cpp for code, dtype in BY_GRAPH_CODE.items()}
_TASK_TYPES = {
    0: "AIV_ONLY",
    1: "AIC_ONLY",
    4: "MIX_AIV_1_0",
    5: "MIX_AIC_1_0",
    6: "MIX_AIC_1_1",
    7: "MIX_AIC_1_2",
}
_OF_A_PORT = 100_000_000  # from here up, ASCENDC_TPL_INPUT(n) and ASCENDC_TPL_OUTPUT(n)
_RANGE, _LIST = 0, 1


class Parameter(NamedTuple):
    kind: str  # DTYPE, DATATYPE, FORMAT, UINT, BOOL or KERNEL_TYPE
    name: str
    bits: int
    values: tuple[int, ...]


class Instance(NamedTuple):
    arguments: str
    task_type: str | None
    tiling_struct: str | None


def _number(text: str) -> int:
    if (value := integer(text)) is None:
        message = f"a tiling template needs numbers or macros for its values, not {text}"
        raise ModelError(Finding(Kind.COMPILE_ERROR, message))
    return value


def _values(kind: str, texts: list[str]) -> tuple[int, ...]:
    numbers = [_number(text) for text in texts]
    if kind != "UINT":
        return tuple(numbers)
    if numbers[0] == _LIST:
        return tuple(numbers[1:])
    end = 2 + 2 * numbers[1]
    pairs = zip(numbers[2:end:2], numbers[3:end:2], strict=False)
    ranges = (range(low, high + 1) for low, high in pairs)
    return (*itertools.chain(*ranges), *(numbers[end:] if numbers[0] != _RANGE else ()))


def _items(texts: list[str], suffix: str) -> list[tuple[str, list[str]]]:
    matches = (re.match(rf"ASCENDC_TPL_(\w+)_{suffix}\s*\(", text) for text in texts)
    return [(match[1], arguments(match.string, match.end() - 1)[0]) for match in matches if match]


@dataclass(frozen=True)
class Selection:
    """One ASCENDC_TPL_ARGS_SEL: the values that may go together."""

    allowed: dict[str, tuple[int, ...]]
    task_type: int | None
    tiling_struct: str | None

    @classmethod
    def parse(cls, texts: list[str]) -> Selection:
        allowed, task_type, tiling_struct = {}, None, None
        for kind, parts in _items(texts, "SEL"):
            if kind == "KERNEL_TYPE":
                task_type = _number(parts[0])
            elif kind == "TILING_STRUCT":
                tiling_struct = ",".join(parts)
            elif kind != "DETERMINISTIC":
                allowed[parts[0]] = _values(kind, parts[1:])
        return cls(allowed, task_type, tiling_struct)

    def allows(self, name: str, value: int) -> bool:
        values = self.allowed.get(name, (value,))
        return value in values or values[0] >= _OF_A_PORT


@dataclass(frozen=True)
class Templates:
    parameters: list[Parameter]
    selections: list[Selection]

    @classmethod
    def parse(cls, code: str) -> Templates | None:
        parameters = []
        for kind, (name, *rest) in _items(next(uses(code, "ASCENDC_TPL_ARGS_DECL"), []), "DECL"):
            bits = _number(rest.pop(0)) if kind == "UINT" else 1 if kind == "BOOL" else 8
            parameters.append(Parameter(kind, name, bits, _values(kind, rest)))
        selections = [Selection.parse(each) for each in uses(code, "ASCENDC_TPL_ARGS_SEL")]
        return cls(parameters, selections) if parameters else None

    def some_key(self, dtype: int) -> int:
        """A key that is selected. A parameter that follows a tensor gets this dtype, or ND."""
        key = 0
        for parameter in reversed(self.parameters):
            value = (self.selections[0].allowed if self.selections else {}).get(
                parameter.name, parameter.values
            )[0]
            if value >= _OF_A_PORT:
                value = dtype if parameter.kind == "DATATYPE" else ND
            if parameter.kind == "UINT" and value in parameter.values:
                value = parameter.values.index(value)
            key = key << parameter.bits | value
        return key

    def instance(self, key: int) -> Instance | None:
        """None when the key is not among those selected."""
        chosen = []
        for parameter in self.parameters:
            key, value = divmod(key, 1 << parameter.bits)
            if parameter.kind == "UINT":
                if value >= len(parameter.values):
                    return None
                value = parameter.values[value]
            chosen.append((parameter, value))
        for selection in self.selections:
            if key == 0 and all(selection.allows(each.name, value) for each, value in chosen):
                shared = (value for each, value in chosen if each.kind == "KERNEL_TYPE")
                task = next(shared, selection.task_type)
                return Instance(
                    ", ".join(_argument(each, value) for each, value in chosen),
                    None if task is None else _TASK_TYPES.get(task),
                    selection.tiling_struct,
                )
        return None


def _argument(parameter: Parameter, value: int) -> str:
    return _CPP_TYPES.get(value, "void") if parameter.kind == "DATATYPE" else str(value)
