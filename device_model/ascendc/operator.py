"""An Ascend C operator project, as the harness drives it."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from device_model.ascendc import coverage, host_build
from device_model.ascendc.binding import Binding
from device_model.ascendc.host_call import Host
from device_model.ascendc.jobs import (
    Binary,
    HostCase,
    Inference,
    MissingKey,
    OperatorRun,
    Probing,
)
from device_model.ascendc.op_def import OpDef, dtype_name
from device_model.ascendc.operator_kernels import OperatorKernels
from device_model.ascendc.project import Project
from device_model.device import Prepared, device
from device_model.findings import Finding, Kind, ModelError, Place
from device_model.operators import Call, Definition, Probe, Row, members
from device_model.products import Product
from device_model.runs import Outcome

_PLANS_KEPT = 1024
_INFERENCES = 4  # calls for which InferShape is compared; each costs a round trip of its own


@dataclass
class _Plan:
    binding: Binding
    run: Prepared | None = None
    seed: int = 0


def _shapes(given: Any) -> Hashable:
    if isinstance(given, list):
        return tuple(map(_shapes, given))
    return None if given is None else (given.shape, given.dtype)


class AscendCOperator:
    def __init__(self, project: Project) -> None:
        self._library = host_build.build(project.host_sources())
        self._op_def = OpDef(host_build.describe(self._library), project.chosen, project.root.name)
        name = self._op_def.name
        sources = project.kernel_sources([*self._op_def.settings("opFile.value"), name])
        self._kernels = OperatorKernels(self._op_def, sources, project.auto_sync(name))
        self._binaries: dict[tuple[Product, Row], dict[int | None, Binary]] = {}
        self._failures: dict[tuple[Product, Row, int], Finding] = {}
        self._hosts: dict[Product, Host] = {}
        self._plans: dict[Hashable, _Plan] = {}
        self._inferences_left = _INFERENCES if self._op_def.infers else 0

    @property
    def definition(self) -> Definition:
        return self._op_def.definition

    def prepare(self, product: Product, row: Row) -> None:
        """A kernel that depends on the tiling key is left until a case has chosen one."""
        if (product, row) not in self._binaries:
            column = self._op_def.column(product, row)
            keyed = self._kernels.depends_on_key
            built: dict[int | None, Binary] = (
                {} if keyed else {None: self._kernels.build(product, column, 0)}
            )
            self._binaries[product, row] = built

    def compile(self, product: Product, row: Row) -> None:
        """Builds the kernel for some tiling key, without running the host code."""
        column = self._op_def.column(product, row)
        self._kernels.build(product, column, self._kernels.some_key(product, column))

    def probe(self, calls: Sequence[Call]) -> list[Probe]:
        cases = [self._host_case(call, self._bind(call)) for call in calls]
        return self._probe(cases, max(call.timeout for call in calls)) if calls else []

    def _probe(self, cases: list[HostCase], timeout: float) -> list[Probe]:
        """A crash spoils its batch. Finding the culprit would cost a new worker for each try."""
        probes: list[Probe] | None = device().run(Probing(cases), timeout=timeout).result
        return probes or [Probe(accepted=True)] * len(cases)

    def run(self, call: Call) -> Outcome:
        key = (
            call.product,
            call.row,
            *map(_shapes, call.inputs),
            *map(_shapes, call.outputs),
            repr(call.attributes),
            *call.aliases.items(),
        )
        plan, warnings = self._plans.get(key), []
        if not plan:
            self.prepare(call.product, call.row)
            if len(self._plans) == _PLANS_KEPT:
                self._plans.clear()
            plan = self._plans[key] = _Plan(self._bind(call))
            warnings = self._compare_inference(call, plan.binding)
        values = plan.binding.values(call)
        while True:
            if not plan.run or (plan.seed, plan.run.timeout) != (call.seed, call.timeout):
                pairs = zip(plan.binding.buffers, values, strict=True)
                buffers = [buffer._replace(data=data) for buffer, data in pairs]
                plan.run = Prepared(self._job(call, plan.binding), buffers, call.timeout)
                plan.seed = call.seed
            outcome = device().repeat(plan.run, values)
            if not isinstance(outcome.result, MissingKey):
                break
            plan.run = None
            if failure := self._build_key(call, outcome.result.key):
                outcome = Outcome([failure], printed=outcome.printed)
                break
        outcome.findings += warnings
        return outcome

    def take_blocks(self, product: Product, row: Row) -> set[Hashable]:
        if not self._kernels.is_covered:
            return set()
        binaries = self._binaries[product, row].values()
        libraries = [path for binary in binaries for path in binary[:2] if path]
        taken = device().run(coverage.TakeBlocks(libraries)).result or ()
        return {(path, at) for path, each in zip(libraries, taken, strict=False) for at in each}

    def reach(
        self, product: Product, row: Row, blocks: set[Any]
    ) -> tuple[list[Place | int], list[Place | int]]:
        reached: set[Place] = set()
        missed: set[Place] = set()
        keys = []
        for key, binary in self._binaries[product, row].items():
            for library in filter(None, binary[:2]):
                if entered := {at for path, at in blocks if path == library}:
                    hit, left = coverage.lines_of(library, entered)
                    reached, missed = reached | hit, missed | left
                    keys += [] if key is None else [key]
        declared = self._kernels.keys(product, self._op_def.column(product, row))
        unused = [key for key in declared if key not in keys]
        return [*keys, *sorted(reached)], [*unused, *sorted(missed - reached)]

    def _build_key(self, call: Call, key: int) -> Finding | None:
        binaries, attempt = self._binaries[call.product, call.row], (call.product, call.row, key)
        if key not in binaries and attempt not in self._failures:
            column = self._op_def.column(call.product, call.row)
            try:
                binaries[key] = self._kernels.build(call.product, column, key)
            except ModelError as error:
                self._failures[attempt] = error.finding
        return self._failures.get(attempt)

    def _bind(self, call: Call) -> Binding:
        return Binding.of(self.definition, self._op_def.column(call.product, call.row), call)

    def _host(self, product: Product) -> Host:
        if product not in self._hosts:
            self._hosts[product] = Host(self._library, self._op_def.name, product)
        return self._hosts[product]

    def _host_case(self, call: Call, binding: Binding) -> HostCase:
        ports = self.definition.inputs
        values = [
            np.ascontiguousarray(value)
            if value is not None and isinstance(origin, tuple) and ports[origin[0]].read_on_host
            else None
            for value, origin in zip(binding.values(call), binding.origins, strict=True)
        ]
        known = sum(port.read_on_host << index for index, port in enumerate(ports))
        return HostCase(self._host(call.product), binding.encoded, call.seed, values, known)

    def _job(self, call: Call, binding: Binding) -> OperatorRun:
        return OperatorRun(
            self._host(call.product),
            binding.encoded,
            call.seed,
            tuple(binding.arguments),
            self._binaries[call.product, call.row],
            self._op_def.largest_tiling,
            self._op_def.shapes_from_kernel,
            {
                i: port.name
                for i, port in enumerate(self.definition.inputs)
                if not port.read_on_host
            },
            self._op_def.place,
        )

    def _compare_inference(self, call: Call, binding: Binding) -> list[Finding]:
        """A single-operator call never runs InferShape, so whatever it does is only a warning."""
        if not self._inferences_left:
            return []
        self._inferences_left -= 1
        job = Inference(self._host_case(call, binding))
        inferred = device().run(job, timeout=call.timeout).result
        ports = zip(self.definition.outputs, call.outputs, strict=True)
        expected = [(port.name, tensor) for port, given in ports for tensor in members(given)]
        problems = ["InferShape or InferDataType does not return"] if inferred is None else []
        for (name, tensor), (dtype, shape) in zip(expected, inferred or (), strict=False):
            known = shape is not None and min(shape, default=0) >= 0
            if known and (shape or (1,)) != (tuple(tensor.shape) or (1,)):
                problems.append(f"InferShape gives {name} the shape {shape}, not {tensor.shape}")
            if dtype_name(dtype) != tensor.dtype:
                problems.append(
                    f"InferDataType makes {name} {dtype_name(dtype)}, not {tensor.dtype}"
                )
        if problems:
            self._inferences_left = 0
        help = "the reference's shapes and dtypes were used; a graph would use the operator's"
        return [
            Finding(Kind.BAD_TILING, problem, (self._op_def.place,), help, "warning")
            for problem in problems[:1]
        ]
