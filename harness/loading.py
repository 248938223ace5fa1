"""Calls a kernel on torch tensors or NumPy arrays, with every check on."""

import os
import pickle
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import numpy as np
from torch import Tensor

from device_model.device import Prepared, device
from device_model.dtypes import DType
from device_model.findings import usage_error
from device_model.operators import Call, Operator, Port, Row, TensorSpec
from device_model.products import Product
from device_model.runs import Buffer, Outcome
from harness import opening
from harness.binding.attributes import typed
from harness.cases import Case
from harness.errors import raise_unless_passed
from harness.options import read_products, read_strings
from harness.report import Report, Reported
from harness.tensors import flatten, to_numpy

TIMEOUT = 60.0
KERNEL_SUFFIXES = (".asc", ".c", ".cc", ".cce", ".cpp", ".cxx", ".h")
_LAUNCHES_KEPT = 256
_ARRAYS = (Tensor, np.ndarray)


class Out(NamedTuple):
    """A tensor that a direct launch must write. It starts undefined."""

    tensor: Any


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
        chosen, *more = read_products(product) if product else (None,)
        if more:
            raise usage_error("load takes one product")
        if opening.is_tik(path):
            return LoadedOperator(
                lambda *ports: opening.open_tik(path, *ports), chosen, timeout, True
            )
        if Path(path).suffix.lower() not in KERNEL_SUFFIXES:
            operator = opening.open_ascendc(path, include, define)
            return LoadedOperator(lambda *ports: operator, chosen, timeout, False)
        from device_model import ascendc

        chosen = chosen or read_products("a2")[0]
        folders = [Path(folder) for folder in include]
        return LoadedKernel(
            ascendc.open_kernel(Path(path), chosen, entry, folders, define), chosen, timeout
        )
    except Exception as error:
        _cannot_run(error)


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
            _cannot_run(error)
        _deliver(outcome, flatten(targets), call.product, flatten(sources))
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
            if _same_memory(target, source)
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


class LoadedKernel:
    def __init__(self, kernel: Any, product: Product, timeout: float) -> None:
        self._kernel, self._product, self._timeout = kernel, product, timeout
        self._prepared: dict[Hashable, Prepared] = {}

    def __getitem__(self, blocks: int) -> Callable[..., None]:
        return partial(self._launch, blocks)

    def _launch(self, blocks: int, *arguments: Any) -> None:
        __tracebackhide__ = True
        try:
            tensors = _Tensors(arguments)
            key = blocks, *tensors.signature
            if not (run := self._prepared.get(key)):
                if len(self._prepared) == _LAUNCHES_KEPT:
                    self._prepared.clear()
                passed = tensors.as_buffers(arguments, self._kernel.parameters)
                run = self._prepared[key] = self._kernel.prepare(blocks, passed, self._timeout)
            outcome = device().repeat(run, tensors.values)
        except Exception as error:
            _cannot_run(error)
        _deliver(outcome, tensors.arrays, self._product, tensors.arrays)


class _Tensors:
    """Among a launch's arguments: one for each piece of memory, however often it is passed."""

    def __init__(self, arguments: Sequence[Any]) -> None:
        self.arrays: list[np.ndarray] = []
        self.values: list[np.ndarray | None] = []  # None for one that starts undefined
        self.slots: list[int | None] = []  # by argument
        self.signature: list[Hashable] = []  # equal when only the tensors' values differ
        for argument in arguments:
            is_out = type(argument) is Out
            if is_out or isinstance(argument, _ARRAYS):
                self._add(to_numpy(argument.tensor if is_out else argument), is_out)
            else:
                self.slots.append(None)
                self.signature.append(pickle.dumps(argument))

    def _add(self, array: np.ndarray, is_out: bool) -> None:
        slot = 0
        for earlier in self.arrays:
            if _same_memory(array, earlier):
                break
            slot += 1
        else:
            self.arrays.append(array)
            self.values.append(None)
        if not is_out:  # a tensor that is also passed as Out keeps its values
            self.values[slot] = self.arrays[slot]
        self.slots.append(slot)
        self.signature.append((slot, is_out, array.shape, array.dtype))

    def as_buffers(self, arguments: Sequence[Any], parameters: Sequence[str]) -> list[Any]:
        names = dict(zip(self.slots, parameters, strict=False))
        buffers = [
            Buffer(names.get(slot, "a tensor"), array.shape, array.dtype, self.values[slot], True)
            for slot, array in enumerate(self.arrays)
        ]
        pairs = zip(arguments, self.slots, strict=True)
        return [argument if slot is None else buffers[slot] for argument, slot in pairs]


def _arrays(value: Any) -> Any:
    if isinstance(value, _ARRAYS):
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


def _same_memory(a: Any, b: Any) -> bool:
    return (
        isinstance(a, np.ndarray)
        and isinstance(b, np.ndarray)
        and np.may_share_memory(a, b)
        and (a.ctypes.data, a.nbytes, a.strides) == (b.ctypes.data, b.nbytes, b.strides)
    )


def _check_ports(name: str, what: str, ports: Sequence[Port], given: Sequence[Any]) -> None:
    padded = [*given, *[None] * len(ports)]
    missing = any(
        p.presence != "optional" and v is None for p, v in zip(ports, padded, strict=False)
    )
    if missing or len(given) > len(ports):
        raise usage_error(f"{name} takes these {what}: {', '.join(port.name for port in ports)}")


def _describe(inputs: Sequence[Any], outputs: Sequence[Any]) -> str:
    return f"{', '.join(map(str, inputs))} -> {', '.join(map(str, outputs))}"


def _deliver(
    outcome: Outcome, targets: Sequence[np.ndarray], product: Product, shown: Sequence[np.ndarray]
) -> None:
    __tracebackhide__ = True
    if outcome.outputs is not None:
        for target, result in zip(targets, outcome.outputs, strict=True):
            if result is not target and target.flags.writeable:
                target[...] = result.reshape(target.shape)
    if outcome.printed:
        print(outcome.printed, end="")
    if outcome.findings or outcome.refusal is not None:
        case = Case(tuple(a.shape for a in shown), tuple(str(a.dtype) for a in shown))
        report = Report()
        report.add(Reported.of(finding, product.name, case=case) for finding in outcome.findings)
        if outcome.refusal is not None:
            refusal = usage_error(f"the operator refused this call: {outcome.refusal}")
            report.findings.append(Reported.of(refusal.finding, product.name, case=case))
        raise_unless_passed(report)


def _cannot_run(error: Exception) -> NoReturn:
    __tracebackhide__ = True
    raise_unless_passed(Report(findings=[Reported.of_exception(error)]))
    raise error
