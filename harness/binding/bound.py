"""A reference bound to an operator: the shapes, attributes and golden results of its cases."""

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Number
from typing import Any

import numpy as np
from hypothesis import strategies as st
from torch import Tensor

from device_model.findings import ModelError, usage_error
from device_model.operators import Attribute, Definition, Port
from harness import shapes
from harness.aliases import find_aliases
from harness.binding import attributes
from harness.binding.declarations import OutsideDomain, Reference
from harness.binding.evaluating import Golden, redraw_like
from harness.binding.resolving import resolve
from harness.cases import Case
from harness.options import Options, check_size
from harness.tensors import to_torch, torch_dtype
from harness.values import AMPLITUDES, make_tensor

MAX_LIST_LENGTH = 3


class Binding:
    def __init__(self, definition: Definition, reference: Reference, options: Options) -> None:
        self.definition, self.name = definition, reference.name
        given = {name: attributes.literal(value) for name, value in options.attr.items()}
        self.declaration = declaration = reference.declare(definition, given)
        self.strategy = None if options.shape or options.signature else declaration.strategy
        if options.inputs is not None:
            named = isinstance(options.inputs, str)
            self.strategy = resolve(options.inputs, "--inputs") if named else options.inputs
        self.aliases = find_aliases(definition, options.inout)
        self._bind_attributes(options)
        self._bind_inputs(options)

    def _bind_attributes(self, options: Options) -> None:
        declared = {attribute.name: attribute for attribute in self.definition.attributes}
        inputs = [port.name for port in self.definition.inputs]
        ranged = {name: ends for name, ends in options.range.items() if name not in inputs}
        if unknown := [name for name in ranged if name not in declared]:
            raise usage_error(
                f"--range {unknown[0]}: {self.definition.name} has no such input or attribute",
                help=f"it has {', '.join([*inputs, *declared])}",
            )
        values = {name: a.default for name, a in declared.items() if self._is_shared(a)}
        drawn = {name: s for name, s in self.declaration.attributes.items() if name in values}
        drawn |= {name: attributes.within(declared[name].type, ranged[name]) for name in ranged}
        self.chosen = self.typed(options.attr)
        self.fixed = self.typed({**values, **self.declaration.defaults}) | self.chosen
        self.drawn: Mapping[str, st.SearchStrategy[Any]] = {
            name: strategy for name, strategy in drawn.items() if name not in options.attr
        }
        if self.strategy is None:
            self.require_attributes({**self.fixed, **self.drawn})

    def _is_shared(self, attribute: Attribute) -> bool:
        """Whether the reference is given its default."""
        if not attribute.built_in:
            return attribute.default is not None
        try:
            signature = inspect.signature(self.declaration.function)
            signature.bind_partial(**{attribute.name: None})
        except ValueError, TypeError:
            return False
        return True

    def typed(self, values: Mapping[str, Any]) -> dict[str, Any]:
        declared = {attribute.name: attribute for attribute in self.definition.attributes}
        return {
            name: attributes.typed(declared.get(name, Attribute(name, "any")), value)
            for name, value in values.items()
        }

    def require_attributes(self, values: Mapping[str, Any]) -> None:
        for attribute in self.definition.attributes:
            if attribute.name not in values and not attribute.built_in:
                raise self.unclear(
                    f"attribute {attribute.name} has no value: pass --attr {attribute.name}=VALUE, "
                    f"or --range {attribute.name}=LO:HI to draw it"
                )

    def _bind_inputs(self, options: Options) -> None:
        ports = self.definition.inputs
        names = [port.name for port in ports]
        self.ranges = {**self.declaration.ranges}
        self.ranges |= {name: ends for name, ends in options.range.items() if name in names}
        taken = self._inputs_taken()
        if options.shape:
            self.rule = shapes.pinned(options.shape, len(ports))
            check_size(self.rule.templates[0].shapes({}))
            for port, dims in zip(ports, self.rule.templates[0].inputs, strict=True):
                if dims is None and port.presence != "optional":
                    raise usage_error(f"--shape none: input {port.name} is not optional")
        elif options.signature:
            self.rule = shapes.signature(options.signature, len(ports))
        else:
            self.rule = self.declaration.shapes or shapes.same(len(ports))
        templates = [t.without(range(max(taken), len(ports))) for t in self.rule.templates]
        if not options.shape and len(taken) > 1:
            templates += [t.without(range(min(taken), len(ports))) for t in templates]
        self.rule = replace(self.rule, templates=tuple(templates))

    def _inputs_taken(self) -> list[int]:
        """How many inputs the reference can take, leaving out only optional ones at the end."""
        ports = self.definition.inputs
        try:
            signature = inspect.signature(self.declaration.function)
        except ValueError, TypeError:
            return [len(ports)]
        needed = [i + 1 for i, port in enumerate(ports) if port.presence != "optional"]
        declared = [a.name for a in self.definition.attributes if not a.built_in]
        keywords = [*self.fixed, *self.drawn, *declared]
        taken, reason = [], ""
        for count in range(max(needed, default=0), len(ports) + 1):
            try:
                signature.bind(*ports[:count], **dict.fromkeys(keywords))
                taken.append(count)
            except TypeError as error:
                reason = str(error)
        if not taken and self.strategy is None:
            raise self.unclear(f"{self.name} does not fit {self.definition.name}: {reason}")
        return taken or [len(ports)]

    def unclear(self, message: str) -> ModelError:
        """The error, with the reference that this operator needs."""
        definition = self.definition
        inputs = [p.name + "=None" * (p.presence == "optional") for p in definition.inputs]
        keywords = [attribute.name for attribute in definition.attributes]
        return usage_error(
            message,
            help="a reference for this operator, passed as --ref ref.py:reference, looks like\n"
            f"def reference({', '.join(inputs + ['*'] * bool(keywords) + keywords)}):\n"
            f"    return {', '.join(port.name for port in definition.outputs)}",
        )

    def inputs(self, case: Case) -> list[Any]:
        """For each input: a tensor, a list of them, or None."""
        if case.tensors is not None:
            return list(case.tensors)
        inputs = [self._input(case, i, port) for i, port in enumerate(self.definition.inputs)]
        structure = self.declaration.structure
        return structure(inputs, case.seed, list(case.ranges)) if structure else inputs

    def _input(self, case: Case, index: int, port: Port) -> Tensor | list[Tensor] | None:
        if (shape := case.shapes[index]) is None:
            return None
        dtype, within = torch_dtype(case.dtypes[index]), case.ranges.get(port.name)
        tensors = [
            make_tensor(shape, dtype, case.seed, [index, item], within, case.values)
            for item in range(list_length(case) if port.presence == "list" else 1)
        ]
        return tensors if port.presence == "list" else tensors[0]

    def redraw(self, case: Case, seed: int) -> list[Any]:
        if case.tensors is not None:
            return redraw_like(case.tensors, seed)
        step = len(AMPLITUDES) * MAX_LIST_LENGTH  # keeps the amplitude and the lists' length
        return self.inputs(replace(case, seed=case.seed + seed * step))

    def golden(self, case: Case) -> Golden:
        return Golden(self.declaration.function, case.attributes, self.declaration.widen_integers)

    def expected(self, case: Case, inputs: Sequence[Any]) -> list[Any]:
        """For each output: a tensor, a list of them, or None."""
        try:
            result = self.golden(case).exact(inputs)
        except ModelError:
            raise
        except (Exception, SystemExit) as error:
            reason = str(error).strip().partition("\n")[0]
            raise OutsideDomain(f"{type(error).__name__}: {reason}") from None
        return self.outputs(result)

    def outputs(self, result: Any) -> list[Any]:
        ports = self.definition.outputs
        one_list = len(ports) == 1 and ports[0].presence == "list"
        values = list(result) if isinstance(result, list | tuple) and not one_list else [result]
        if len(values) > len(ports) or any(p.presence != "optional" for p in ports[len(values) :]):
            raise self.unclear(
                f"{self.name} returns {len(values)} results, "
                f"but {self.definition.name} has {len(ports)} outputs"
            )
        values += [None] * (len(ports) - len(values))
        return [self._output(port, value) for port, value in zip(ports, values, strict=True)]

    def _output(self, port: Port, value: Any) -> Any:
        if value is None and port.presence == "optional":
            return None
        if port.presence == "list":
            items = value if isinstance(value, list | tuple) else [value]
            return [self._output(Port(port.name), item) for item in items]
        if not isinstance(value, Tensor | np.ndarray | np.generic | Number):
            raise self.unclear(f"{self.name} gives {type(value).__name__} for {port.name}")
        return to_torch(value)


def list_length(case: Case) -> int:
    return MAX_LIST_LENGTH - case.seed % MAX_LIST_LENGTH
