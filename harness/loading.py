"""Calls a kernel on torch tensors or NumPy arrays, with every check on."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from device_model.dtypes import DType
from device_model.findings import usage_error
from device_model.operators import Call, Operator, Port, Row, TensorSpec
from device_model.products import DEFAULT_PRODUCT, Product
from harness import opening
from harness.binding.attributes import typed
from harness.delivery import ARRAYS, cannot_run, deliver, same_memory
from harness.launching import LoadedKernel
from harness.options import read_product, read_strings
from harness.tensors import flatten, to_numpy
lazy from device_model import ascendc

TIMEOUT = 60.0
KERNEL_SUFFIXES = (".asc", ".c", ".cc", ".cce", ".cpp", ".cxx", ".h")


def load(
    path: str | os.PathLike[str],
    product: Product | str | None = None,
    *,
    entry: str | None = None,
    include: Any = (),
    define: Any = (),
    timeout: float = TIMEOUT,
) -> Any:
    """An operator, called as `op(x, y, out=z)`, or a kernel, launched as `kernel[blocks](...)`."""
    __tracebackhide__ = True
    path, include, define = os.fspath(path), read_strings(include), read_strings(define)
    try:
        chosen = read_product(product) if product else None
        if opening.is_tik(path):
            return LoadedOperator(
                lambda *ports: opening.open_tik(path, *ports), chosen, timeout, True
            )
        if Path(path).suffix.lower() not in KERNEL_SUFFIXES:
            operator = opening.open_ascendc(path, include, define)
            return LoadedOperator(lambda *ports: operator, chosen, timeout, False)

        chosen = chosen or DEFAULT_PRODUCT
        folders = [Path(folder) for folder in include]
        return LoadedKernel(
            ascendc.open_kernel(Path(path), chosen, entry, folders, define), chosen, timeout
        )
    except Exception as error:
        cannot_run(error)


class LoadedOperator:
    def __init__(
        self,
        open_for: Callable[[int, int], Operator],
        product: Product | None,
        timeout: float,
        open_dtypes: bool,
    ) -> None:
        self._open_for = open_for  # takes the counts of inputs and outputs, which TIK needs
        self._product, self._timeout, self._open_dtypes = product, timeout, open_dtypes
        self._builds: dict[tuple[Any, ...], tuple[Operator, Product, Row]] = {}

    def __call__(self, *inputs: Any, out: Any = None, **attributes: Any) -> Any:
        """Returns `out`: a tensor, or a tuple with an entry for each output."""
        __tracebackhide__ = True
        try:
            sources = [_arrays(value) for value in inputs]
            targets = [_arrays(value) for value in (out if type(out) is tuple else (out,))]
            operator, call = self._call(sources, targets, attributes)
            outcome = operator.run(call)
        except Exception as error:
            cannot_run(error)
        deliver(outcome, flatten(targets), call.product, flatten(sources))
        return out

    def _call(
        self, sources: list[Any], targets: list[Any], attributes: dict[str, Any]
    ) -> tuple[Operator, Call]:
        key = tuple(map(_dtype, sources)), tuple(map(_dtype, targets))
        if key not in self._builds:
            self._builds[key] = self._build(*key)
        operator, product, row = self._builds[key]
        definition = operator.definition
        values = {}
        for attribute in definition.attributes:
            value = attributes.pop(attribute.name, attribute.default)
            if value is None and not attribute.built_in:
                raise usage_error(f"attribute {attribute.name} has no value: pass it by keyword")
            values[attribute.name] = typed(attribute, value)
        if attributes:
            raise usage_error(f"{definition.name} has no attribute {next(iter(attributes))}")
        aliases = {
            o: i
            for o, target in enumerate(targets)
            for i, source in reversed(list(enumerate(sources)))
            if same_memory(target, source)
        }
        sources = sources + [None] * (len(definition.inputs) - len(sources))
        specs = [*map(_specs, targets), *[None] * (len(definition.outputs) - len(targets))]
        return operator, Call(product, row, sources, specs, values, aliases, self._timeout)

    def _build(
        self, inputs: Sequence[DType | None], outputs: Sequence[DType | None]
    ) -> tuple[Operator, Product, Row]:
        operator = self._open_for(len(inputs), len(outputs))
        definition = operator.definition
        _check_ports(definition.name, "inputs", definition.inputs, inputs)
        _check_ports(definition.name, "outputs, given as out=", definition.outputs, outputs)
        product = self._product or next(iter(definition.products), None)
        if product is None:
            raise usage_error(f"{definition.name} names no product that we model", "pass product=")
        rows = definition.rows_on(product)
        if self._open_dtypes:
            rows = (Row(tuple(flatten(inputs)), tuple(flatten(outputs))),)
        for row in rows:
            pairs = [
                *zip(inputs, row.inputs, strict=False),
                *zip(outputs, row.outputs, strict=False),
            ]
            if all(given in (None, declared) for given, declared in pairs):
                operator.prepare(product, row)
                return operator, product, row
        raise usage_error(
            f"{definition.name} does not take {_describe(inputs, outputs)} on {product}",
            help="it takes " + "; ".join(_describe(row.inputs, row.outputs) for row in rows),
        )


def _arrays(value: Any) -> Any:
    if isinstance(value, ARRAYS):
        return to_numpy(value)
    if isinstance(value, list):
        return [_arrays(item) for item in value]
    if value is not None:
        raise usage_error(
            f"expected a tensor, not {type(value).__name__}", "attributes are passed by keyword"
        )
    return None


def _dtype(value: Any) -> DType | None:
    if isinstance(value, list):
        return _dtype(value[0]) if value else None
    try:
        return None if value is None else DType.of(value)
    except KeyError:
        raise usage_error(f"{value.dtype} is not a dtype that we model") from None


def _specs(value: Any) -> Any:
    if isinstance(value, list):
        return [_specs(item) for item in value]
    return None if value is None else TensorSpec(value.shape, DType.of(value))


def _check_ports(name: str, what: str, ports: Sequence[Port], given: Sequence[Any]) -> None:
    padded = [*given, *[None] * len(ports)]
    missing = any(
        p.presence != "optional" and v is None for p, v in zip(ports, padded, strict=False)
    )
    if missing or len(given) > len(ports):
        raise usage_error(f"{name} takes these {what}: {', '.join(port.name for port in ports)}")


def _describe(inputs: Sequence[Any], outputs: Sequence[Any]) -> str:
    return f"{', '.join(map(str, inputs))} -> {', '.join(map(str, outputs))}"
