"""A TIK entry function as an `Operator`, and a TIK script as one run."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from device_model.device import device
from device_model.dtypes import DType
from device_model.findings import ModelError, usage_error
from device_model.operators import Call, Definition, Port, Probe, Row, TensorSpec, Value, members
from device_model.products import Product
from device_model.runs import Buffer, Outcome
from device_model.tik import jobs
from device_model.tik.context import DEFAULT_TIK_PRODUCT


def _existing(path: str | PathLike[str]) -> Path:
    if not Path(path).is_file():
        raise usage_error(f"no such file: {path}")
    return Path(path).resolve()


def open_operator(
    path: str | PathLike[str], function: str, inputs: int, outputs: int
) -> TikOperator:
    """The function's first parameters are its inputs, then its outputs; the rest are attributes."""
    entry = jobs.Entry(_existing(path), function)
    outcome = device().run(jobs.Describe(entry, inputs, outputs))
    if outcome.result is None:
        raise ModelError(next(f for f in outcome.findings if f.severity == "error"))
    names, attributes = outcome.result
    rows = [Row((dtype,) * inputs, (dtype,) * outputs) for dtype in (DType.float16, DType.float32)]
    ports = tuple(map(Port, names))
    definition = Definition(
        function, ports[:inputs], ports[inputs:], attributes, tuple(rows), (DEFAULT_TIK_PRODUCT,)
    )
    return TikOperator(entry, definition)


def run_script(path: str | PathLike[str], product: Product | None, timeout: float) -> Outcome:
    """With no product, the script may choose its SoC."""
    return device().run(jobs.RunScript(_existing(path), product, timeout), (), timeout)


@dataclass(frozen=True)
class TikOperator:
    entry: jobs.Entry
    definition: Definition

    def prepare(self, product: Product, row: Row) -> None:
        """There is nothing to compile: the operator builds its kernel for each case."""

    def probe(self, calls: Sequence[Call]) -> list[Probe]:
        if not calls:
            return []
        job = jobs.ProbeAll([self._build(call) for call in calls])
        return device().run(job, (), calls[0].timeout).result or [Probe(True)] * len(calls)

    def run(self, call: Call) -> Outcome:
        ports, buffers = self.definition, list[Buffer]()
        aliased = {source: target for target, source in call.aliases.items()}
        inputs: list[int] = []
        outputs: list[int] = []
        # Outputs come first, so that an outcome's arrays are in their order.
        for index, (port, value) in enumerate(zip(ports.outputs, call.outputs, strict=True)):
            shared = members(call.inputs[call.aliases[index]]) if index in call.aliases else None
            for n, spec in enumerate(members(value)):
                data = shared[n].reshape(spec.shape) if shared else None
                outputs.append(len(buffers))
                buffers.append(Buffer(port.name, spec.shape, spec.dtype.numpy, data, True))
        for index, (port, given) in enumerate(zip(ports.inputs, call.inputs, strict=True)):
            for n, array in enumerate(members(given)):
                if index in aliased:
                    inputs.append(sum(len(members(v)) for v in call.outputs[: aliased[index]]) + n)
                else:
                    inputs.append(len(buffers))
                    buffers.append(Buffer(port.name, array.shape, array.dtype, array))
        specs = [(buffer.name, prod(buffer.shape), buffer.dtype.name) for buffer in buffers]
        job = jobs.RunOperator(self._build(call), inputs, outputs, specs)
        return device().run(job, buffers, call.timeout)

    def _build(self, call: Call) -> jobs.Build:
        tensors = [_describe(value) for value in (*call.inputs, *call.outputs)]
        defaults = {a.name: a.default for a in self.definition.attributes if a.built_in}
        attributes = {
            name: value
            for name, value in call.attributes.items()
            if name not in defaults or repr(value) != repr(defaults[name])
        }
        return jobs.Build(self.entry, call.product, tensors, attributes)


def _describe(value: Value | Sequence[Value] | None) -> Any:
    """As the graph compiler describes a tensor, which has at least one axis."""
    if not isinstance(value, np.ndarray | TensorSpec):
        return None if value is None else [_describe(item) for item in value]
    shape = tuple(value.shape) or (1,)
    return {
        "shape": shape,
        "ori_shape": shape,
        "dtype": value.dtype.name,
        "format": "ND",
        "ori_format": "ND",
        "range": [(size, size) for size in shape],
    }
