"""Interprets what a project's host library says about itself: its OpDef and tiling classes."""

import itertools
from collections.abc import Iterator
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from device_model.ascendc import graph_types
from device_model.ascendc.diagnostics import is_ours
from device_model.ascendc.project import plain_name
from device_model.dtypes import BY_GRAPH_CODE, DType
from device_model.findings import Finding, Kind, ModelError, Place, usage_error
from device_model.operators import Attribute, Definition, Port, Row
from device_model.products import AI_CORE_PRODUCTS, Product

Facts = dict[str, Any]

_PRESENCE: dict[int, Literal["required", "optional", "list"]] = {
    1: "optional",
    3: "list",
    4: "optional",
}
_REQUIRED = 2
_PRODUCTS = {product.short_soc: product for product in AI_CORE_PRODUCTS}


class Column(NamedTuple):
    """One position in an OpDef's parallel lists: a dtype and a format for each input and output."""

    dtypes: tuple[int, ...]
    formats: tuple[int, ...]


def dtype_name(code: int) -> DType | str:
    return BY_GRAPH_CODE[code] if code in BY_GRAPH_CODE else graph_types.DATA_TYPES[code].lower()


def _row_entry(code: int, format: int) -> DType | str:
    if format in graph_types.PLAIN_FORMATS:
        return dtype_name(code)
    return f"{dtype_name(code)} in {graph_types.FORMATS[format & 0xFF]}"


def _choose(operators: list[str], chosen: str, folder: str) -> str:
    if not operators:
        raise usage_error("the host code registers no operator", help="an OpDef needs OP_ADD")
    if len(operators) == 1 and not chosen:
        return operators[0]
    for name in operators:
        if plain_name(name) == plain_name(chosen or folder):
            return name
    raise usage_error(
        f"the project has {'no operator ' + chosen if chosen else 'several operators'}",
        help=f"name one of {', '.join(operators)}, as in {folder}:{operators[0]}",
    )


class OpDef:
    def __init__(self, description: Facts, chosen: str, folder: str) -> None:
        self.name = _choose(list(description["operators"]), chosen, folder)
        self._description = description
        self._facts: Facts = description["operators"][self.name]
        # An OpDef may declare its ports only in its SoC configs.
        owners = (self._facts, *self._facts["configs"])
        ports = next(
            (owner for owner in owners if owner["inputs"] or owner["outputs"]), self._facts
        )
        self._inputs: list[Facts] = ports["inputs"]
        self._outputs: list[Facts] = ports["outputs"]
        self._configs = {config["soc"].lower(): config for config in self._facts["configs"]}
        self._columns: dict[str, dict[Row, Column]] = {}
        self.shapes_from_kernel = sum("shape_from_kernel" in port for port in self._outputs)
        self.infers: bool = self._facts["infers"]
        self.largest_tiling: int = description["largest_tiling"]
        self.place = Place(self._facts["file"], self._facts["line"])
        if not self._facts["tiles"]:
            raise self._error("has no tiling function (SetTiling or IMPL_OP_OPTILING)")

    def _error(self, problem: str) -> ModelError:
        return ModelError(Finding(Kind.COMPILE_ERROR, f"{self.name} {problem}", (self.place,)))

    @cached_property
    def definition(self) -> Definition:
        products = tuple(_PRODUCTS[soc] for soc in self._configs if soc in _PRODUCTS)
        by_soc = {product.short_soc: tuple(self._rows(product.short_soc)) for product in products}
        read_on_host = self._facts["read_on_host"]
        return Definition(
            self.name,
            tuple(_port(facts, index in read_on_host) for index, facts in enumerate(self._inputs)),
            tuple(_port(facts, False) for facts in self._outputs),
            tuple(map(_attribute, self._facts["attributes"])),
            tuple(dict.fromkeys(itertools.chain(*by_soc.values()))) or tuple(self._rows("")),
            products,
            by_soc,
        )

    def settings(self, key: str) -> list[str]:
        """The values that the SoC configs give to an ExtendCfgInfo key."""
        return [c["settings"][key] for c in self._configs.values() if key in c["settings"]]

    def column(self, product: Product, row: Row) -> Column:
        for soc in (product.short_soc, "", *self._configs):
            if row in self._rows(soc):
                return self._rows(soc)[row]
        given = ", ".join(map(str, (*row.inputs, *row.outputs)))
        raise usage_error(f"{self.name} does not declare the dtypes {given}")

    def _rows(self, soc: str) -> dict[Row, Column]:
        """Columns that differ only in their formats make one row, which prefers ND."""
        if soc not in self._columns:
            rows: dict[Row, Column] = {}
            for column in self._expand(self._ports(soc)):
                entries = tuple(map(_row_entry, *column, strict=True))
                row = Row(entries[: len(self._inputs)], entries[len(self._inputs) :])
                if row not in rows or set(column.formats) == {graph_types.ND}:
                    rows[row] = column
            self._columns[soc] = rows
        return self._columns[soc]

    def _ports(self, soc: str) -> list[Facts]:
        """A SoC's config may restate any port."""
        ports = []
        for side, declared in (("inputs", self._inputs), ("outputs", self._outputs)):
            restated = {port["name"]: port for port in self._configs.get(soc, {}).get(side, ())}
            ports += [port | restated.get(port["name"], {}) for port in declared]
        return ports

    def _expand(self, ports: list[Facts]) -> Iterator[Column]:
        """`DataType` lists are parallel, while each `DataTypeList` multiplies the columns."""
        names = [port["name"] for port in ports]
        lengths = {len(port["dtypes"]) for port in ports if "dtypes" in port}
        if len(lengths) > 1:
            raise self._error("lists a different number of dtypes for some inputs and outputs")
        slots = [(port, kind) for kind in ("dtype", "format") for port in ports]
        for position in range(max(lengths, default=1)):
            for picked in itertools.product(*(_choices(*slot, position) for slot in slots)):
                values = list(picked)
                for index, (port, kind) in enumerate(slots):
                    if port.get(f"{kind}s_follow") in names:
                        first = index - index % len(ports)
                        values[index] = values[first + names.index(port[f"{kind}s_follow"])]
                yield Column(tuple(values[: len(ports)]), tuple(values[len(ports) :]))

    def tiling_class(self, key: int | None) -> str | None:
        classes: dict[str, str] = self._description["tiling_classes"]
        return classes.get(f"{self.name}_{key}", classes.get(self.name))

    @cached_property
    def keys_with_a_class(self) -> bool:
        return any(user.startswith(f"{self.name}_") for user in self._description["tiling_classes"])

    @cached_property
    def tiling_structs(self) -> str:
        """The kernel's view of the operator's tiling classes: same names, plain members."""
        fields: dict[str, list[Facts]] = {}
        for field in self._description["fields"]:
            if not is_ours(field["file"]):
                members = fields.setdefault(field["owner"], [])
                if field["name"] and all(field["name"] != other["name"] for other in members):
                    members.append(field)
        structs: dict[str, str] = {}

        def declare(name: str) -> None:
            if name in structs or name not in fields:
                return
            members, after_struct = "", False
            for field in fields[name]:
                declare(field["type"])
                is_struct = not _is_number(field["type"])
                members += "    alignas(8) " if is_struct or after_struct else "    "
                members += f"{field['type']} {field['name']}"
                members += f"[{field['count']}];\n" if field["count"] else "{};\n"
                after_struct = is_struct
            structs[name] = f"struct alignas(8) {name} {{\n{members}}};\n"

        for user, name in self._description["tiling_classes"].items():
            if user == self.name or user.startswith(f"{self.name}_") or user == f"{name}Op":
                declare(name)
        return "".join(structs.values())


def _is_number(type: str) -> bool:
    return any(type == dtype.cpp for dtype in DType)


def _choices(port: Facts, kind: str, position: int) -> list[int]:
    if choices := port.get(f"{kind}_choices"):
        return list(choices)
    listed = port.get(f"{kind}s") or [graph_types.ND if kind == "format" else 0]
    return [listed[min(position, len(listed) - 1)]]


def _port(facts: Facts, read_on_host: bool) -> Port:
    return Port(
        facts["name"],
        _PRESENCE.get(facts.get("presence", _REQUIRED), "required"),
        read_on_host or facts.get("read_on_host", False),
        facts.get("initial_value"),
    )


def _attribute(facts: Facts) -> Attribute:
    return Attribute(facts["name"], facts.get("type", "int"), _as_written(facts.get("default")))


def _as_written(value: Any) -> Any:
    """A default of 1e-5 has been through a C++ float, and should still read 1e-5."""
    if isinstance(value, list):
        return [_as_written(member) for member in value]
    return float(str(np.float32(value))) if isinstance(value, float) else value
