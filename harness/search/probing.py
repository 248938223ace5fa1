"""Asks the operator's host code about shapes, without making a tensor or running the kernel."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product
from math import prod
from typing import Any

from device_model.dtypes import DType
from device_model.operators import Call, Probe, TensorSpec
from harness.binding.declarations import OutsideDomain
from harness.calls import make_call
from harness.cases import Case
from harness.job import Job
from harness.opening import Target
from harness.shapes import Point, Sizes, Template

BATCH = 2000
TIMEOUT = 2.0
_NO_ANSWER = Probe(accepted=True)
_PRIMES = (5, 7, 11, 13, 17, 19, 23, 29)
_MAX_SAMPLE = 1 << 21  # elements
Formula = Callable[[Sizes], int]


class Prober:
    def __init__(self, job: Job, target: Target, blank: Case) -> None:
        self.job, self.target, self.blank = job, target, blank
        self._models: dict[Template, tuple[Call, list[Any]] | None] = {}
        self._answers: dict[Any, Probe] = {}
        self.blind = False

    def knows(self, template: Template) -> bool:
        """Whether its outputs' shapes can be told without running the reference."""
        if template not in self._models:
            self._models[template] = self._learn(template)
        return self._models[template] is not None

    def largest_output(self, point: Point) -> int:
        """In elements; 0 if it cannot be told. An outer product dwarfs its inputs."""
        model = self._models[point.template] if self.knows(point.template) else None
        outputs = model[1] if model else ()
        return max((prod(size(point.sizes) for size in sizes) for sizes in outputs), default=0)

    def probe(self, points: Sequence[Point]) -> list[Probe]:
        """A point that cannot be probed counts as accepted."""
        shapes = [point.shapes for point in points]
        new = {
            key: point
            for key, point in zip(shapes, points, strict=True)
            if key not in self._answers and self.knows(point.template)
        }
        keys = list(new)
        for start in range(0, len(keys), BATCH):
            batch = keys[start : start + BATCH]
            calls = [self._call(new[key], key) for key in batch]
            self._answers.update(zip(batch, self._ask(calls), strict=False))
        return [self._answers.get(key, _NO_ANSWER) for key in shapes]

    def _ask(self, calls: Sequence[Call]) -> list[Probe]:
        """A crash spoils a whole batch. Its culprit is found by halving, and ends the probing."""
        probe = self.job.operator.probe
        answers = [] if self.blind else probe(calls)
        if set(answers) != {_NO_ANSWER}:
            return answers
        self.blind, answers = True, []
        while len(calls) > 1:
            half = probe(calls[: len(calls) // 2])
            if set(half) == {_NO_ANSWER}:
                calls = calls[: len(half)]
            else:
                answers, calls = answers + half, calls[len(half) :]
        return [*answers, Probe(accepted=True, branches="crash")]

    def _call(self, point: Point, shapes: Sequence[Any]) -> Call:
        model = self._models[point.template]
        assert model is not None
        call, formulas = model
        pairs = zip(shapes, self.blank.dtypes, strict=True)
        inputs = [None if s is None else TensorSpec(s, DType[dtype]) for s, dtype in pairs]
        outputs = [
            spec._replace(shape=tuple([max(size(point.sizes), 0) for size in sizes]))
            if isinstance(spec, TensorSpec)
            else None
            for spec, sizes in zip(call.outputs, formulas, strict=True)
        ]
        return Call(call.product, call.row, inputs, outputs, call.attributes, call.aliases, TIMEOUT)

    def _learn(self, template: Template) -> tuple[Call, list[Any]] | None:
        """Fits each output size to the template's names, from three small runs of the reference."""
        binding = self.job.binding
        ports = (*binding.definition.inputs, *binding.definition.outputs)
        if any(port.read_on_host or port.presence == "list" for port in ports):
            return None
        dims = [dim for dims in template.inputs for dim in dims or () if dim.name]
        is_small = len(template.names) < 4 and all(dim.factor == 1 for dim in dims)
        samples = [
            {
                name: _PRIMES[(i + shift) % len(_PRIMES)] * scale
                for i, name in enumerate(template.names)
            }
            for shift, scale in ((0, 1), (1, 1), (3, 1 + is_small))
        ]
        if prod(samples[-1].values()) > _MAX_SAMPLE:
            return None
        calls = []
        for sizes in samples:
            case = replace(self.blank, shapes=template.shapes(sizes))
            try:
                expected = binding.expected(case, binding.inputs(case))
            except OutsideDomain:
                return None
            calls.append(make_call(self.job, self.target.product, case, [], expected, TIMEOUT))
        formulas = []
        for specs in zip(*(call.outputs for call in calls), strict=True):
            shapes = [spec.shape if isinstance(spec, TensorSpec) else () for spec in specs]
            fitted = [_fit(samples, sizes) for sizes in zip(*shapes, strict=False)]
            if None in fitted or len(set(map(len, shapes))) > 1:
                return None
            formulas.append(fitted)
        return calls[0], formulas


def _fit(samples: Sequence[Sizes], sizes: Sequence[int]) -> Formula | None:
    """A formula `scale * (a product of names) + offset` that gives every size."""
    names = list(samples[0])
    if len(set(sizes)) == 1:
        return lambda _: sizes[0]
    for powers in sorted(product(range(3 if len(names) < 5 else 2), repeat=len(names)), key=sum)[
        1:
    ]:
        used = [name for name, power in zip(names, powers, strict=True) for _ in range(power)]
        terms = [prod(sample[name] for name in used) for sample in samples]
        scale = (sizes[1] - sizes[0]) // (terms[1] - terms[0] or 1)
        offset = sizes[0] - scale * terms[0]
        if all(scale * term + offset == size for term, size in zip(terms, sizes, strict=True)):
            return lambda given: scale * prod([given[name] for name in used]) + offset
    return None
