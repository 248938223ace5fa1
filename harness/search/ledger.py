"""Runs the cases of one target, and keeps the smallest case of each fault."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from time import perf_counter
from typing import Any

from device_model.findings import Kind
from harness.cases import Case, Shape
from harness.job import Job
from harness.opening import Target
from harness.options import MAX_ELEMENTS
from harness.report import Reported, Tried
from harness.search.budget import Budget
from harness.search.coverage import Coverage
from harness.trial import Result, run_case

SHRINK_SECONDS = {"error": 10.0, "warning": 2.0}  # for each fault
SHRINK_HANGS = 3
SURELY_QUICK = 1 << 22  # input elements; a larger case may need more than the default timeout
ONLY_SHAPE = 1 << 16  # elements; we try smaller shapes first, so those were refused
NO_DATA = (
    f"cases with over {MAX_ELEMENTS:,} elements in the inputs or in an output ran on addresses "
    "alone: their values were not compared"
)


@dataclass
class Fault:
    finding: Reported
    origin: Any  # where its case came from, for the explorer that made it
    shrunk: bool = False


class Ledger:
    def __init__(
        self,
        job: Job,
        target: Target,
        budget: Budget,
        hangs: bool = False,
        on_case: Callable[[], object] = lambda: None,
    ) -> None:
        self.job, self.target, self.budget, self.on_case = job, target, budget, on_case
        self.tried = Tried(target.product.name, [str(dtype) for dtype in target.row.inputs])
        self.faults: dict[str, Fault] = {}
        self.coverage = Coverage(job, target)
        self.notes: list[str] = []
        self.last_skip = ""
        self.largest_passed: Case | None = None
        self.hangs = hangs  # whether the kernel is known to hang, here or on another target
        self.passing: list[Shape] = []  # the first input's shape in each case, shrinking included
        self.failing: list[Shape] = []
        self._ran: list[tuple[int, Any]] = []
        self._stopped = False

    @property
    def done(self) -> bool:
        return self._stopped or self.budget.is_spent(self.tried.cases)

    def attempt(self, case: Case, origin: Any = None, work: int | None = None) -> Result:
        """A case that counts. `work` is given for one whose size we chose."""
        size, tried, start = case.largest, self.tried, perf_counter()
        result = self.run(case, origin, work)
        kinds = {Kind(f.kind) for f in result.findings if f.severity == "error"}
        finished = not result.skipped and not kinds & {Kind.TIMEOUT, Kind.CRASH}
        self.budget.charge(work or size, perf_counter() - start, finished)
        if result.skipped:
            tried.skipped += 1
            self.last_skip = f"{case}: {result.skipped}"
            return result
        tried.smallest = min(tried.smallest, size) if tried.cases else size
        tried.largest = max(tried.largest, size)
        tried.cases += 1
        self._ran.append((size, origin))
        if result.compared and not result.failed and size >= tried.largest:
            self.largest_passed = case
        tried.failed += result.failed
        tried.compared += result.compared
        # More cases would each take a whole timeout, or meet the same gap in the model.
        self._stopped |= any(kind is Kind.TIMEOUT or not kind.blames_kernel for kind in kinds)
        self.on_case()
        return result

    def skip(self) -> Result:
        """A case that a probe has shown the operator to refuse."""
        self.tried.skipped += 1
        return Result(skipped="the operator refused it")

    def quickest_origins(self) -> list[Any]:
        ran = sorted(self._ran, key=lambda entry: entry[0])
        return [origin for size, origin in ran if size and origin is not None][:8]

    def run(self, case: Case, origin: Any = None, work: int | None = None) -> Result:
        if not self.tried.cases and case.largest > ONLY_SHAPE:
            work = None  # it may be the one shape that the operator takes, so it is never left out
        timeout = self.budget.timeout_for(work or case.largest, bool(work), self.hangs)
        result = run_case(self.job, self.target.product, case, timeout)
        if (work or self.hangs) and any(f.kind == Kind.TOO_SLOW for f in result.findings):
            self.budget.leave_out(case.largest, work or case.largest)
            result.findings = [f for f in result.findings if f.kind != Kind.TOO_SLOW]
            result.skipped = "" if result.failed else "it was too slow in the model"
        if not (work or self.budget.timeout) and case.elements > SURELY_QUICK:
            result.findings = [
                _maybe_slow(f) if f.kind == Kind.TIMEOUT else f for f in result.findings
            ]
        if not result.skipped and case.elements:
            shape = next(shape for shape in case.shapes if shape is not None)
            (self.failing if result.failed else self.passing).append(shape)
        if result.addresses_only and NO_DATA not in self.notes:
            self.notes.append(NO_DATA)
        for finding in result.findings:
            self.hangs |= finding.kind == Kind.TIMEOUT
            fault = self.faults.setdefault(finding.fault, Fault(finding, origin))
            if fault.finding.case and case.complexity < fault.finding.case.complexity:
                fault.finding, fault.origin = finding, origin
        return result

    def next_to_shrink(self) -> tuple[Fault, Callable[..., bool]] | None:
        """A fault, with a test of whether a case shows it. The test says no once time is up."""
        waiting = (f for f in self.faults.values() if not f.shrunk)
        fault = next((f for f in waiting if Kind(f.finding.kind).blames_kernel), None)
        if fault is None:
            return None
        fault.shrunk, seconds = True, SHRINK_SECONDS[fault.finding.severity]
        name, deadline, hangs = fault.finding.fault, perf_counter() + seconds, 0

        def shows(case: Case, origin: Any, work: int | None = None) -> bool:
            nonlocal hangs
            if hangs >= SHRINK_HANGS or perf_counter() > deadline:
                raise OutOfTime
            findings = self.run(case, origin, work).findings
            hangs += any(finding.kind == Kind.TIMEOUT for finding in findings)
            return any(finding.fault == name for finding in findings)

        return fault, shows


class OutOfTime(Exception):
    """Shrinking has had its share. The smallest case so far stands."""


def _maybe_slow(timeout: Reported) -> Reported:
    help = "at this size it may only be slow, so there is no verdict: pass --timeout SECONDS"
    return replace(timeout, kind=str(Kind.TOO_SLOW), help=help)
