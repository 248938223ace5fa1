"""The result of a run, as plain data that converts to and from the JSON report."""

import traceback
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, Self

from device_model.findings import Finding, Kind, ModelError, Place, Severity
from harness.cases import Case, Record, known_fields

FORMAT = 1
Verdict = Literal["pass", "fail", "error"]
State = Literal["new", "still failing", "fixed"]
EXIT_STATUS: Mapping[Verdict, int] = {"pass": 0, "fail": 1, "error": 2}


@dataclass(frozen=True)
class Reported(Record):
    """A finding, with the product and the smallest case that show it."""

    kind: str
    severity: Severity
    message: str
    product: str | None = None
    file: str | None = None
    line: int | None = None
    case: Case | None = None
    places: tuple[Place, ...] = ()
    help: str = ""
    fault: str = ""  # equal for findings that have the same cause
    reproduce: str = ""
    pattern: str = ""  # which shapes pass, where that is known
    printed: str = ""  # the end of what the user's code printed in this case
    state: str = ""  # "new" or "still failing", when failures are saved
    drawings: tuple[Mapping[str, Any], ...] = field(default=(), repr=False, compare=False)

    @classmethod
    def of(cls, finding: Finding, product: str | None = None, **more: Any) -> Self:
        file, line, _ = finding.places[0] if finding.places else (None, None, None)
        more.setdefault("fault", fault_of(finding))
        return cls(
            str(finding.kind),
            finding.severity,
            finding.message,
            product,
            file,
            line,
            places=finding.places,
            help=finding.help,
            **more,
        )

    @classmethod
    def of_exception(cls, error: BaseException, product: str | None = None) -> Self:
        """Anything but a ModelError is a bug of ours, and never the kernel's fault."""
        if isinstance(error, ModelError):
            return cls.of(error.finding, product)
        frames = traceback.extract_tb(error.__traceback__)[-1:]
        finding = Finding(
            Kind.INTERNAL_ERROR,
            f"{type(error).__name__}: {error}",
            help="this is a bug in ascend-verify, not in your kernel"
            + "".join(f"; it was raised at {frame.filename}:{frame.lineno}" for frame in frames),
        )
        return cls.of(finding, product)

    @property
    def blames_kernel(self) -> bool:
        return self.severity == "error" and Kind(self.kind).blames_kernel

    def to_json(self) -> dict[str, Any]:
        places = [place._asdict() for place in self.places]
        return vars(self) | {"case": self.case and self.case.to_json(), "places": places}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        known = known_fields(cls, data)
        known["case"] = data.get("case") and Case.from_json(data["case"])
        known["places"] = tuple(Place(**place) for place in data.get("places", ()))
        return cls(**known)


def fault_of(finding: Finding) -> str:
    """A name for the cause, the same in every case that shows it."""
    lines = sorted({f"{place.file}:{place.line}" for place in finding.places})
    if finding.cause:
        lines = [finding.cause]
    elif not lines and not finding.kind.blames_kernel:
        lines = [finding.message]
    return " ".join([finding.severity, finding.kind, *lines])


@dataclass
class Tried:
    """What was tried for one product and one row of dtypes."""

    product: str
    dtypes: list[str]
    cases: int = 0
    failed: int = 0
    skipped: int = 0  # refused by the tiling function, or outside the reference's domain
    compared: int = 0  # output values
    faults: list[str] = field(default_factory=list)  # the `fault` of each finding seen here
    replayed: int = 0  # saved cases, which are not among `cases`
    smallest: int = 0  # elements in the largest input of a case
    largest: int = 0
    seconds: float = 0
    ranges: dict[str, list[float]] = field(default_factory=dict)  # where not the default
    reached: list[str] = field(default_factory=list)  # kernel lines and tiling keys; nightly only
    unreached: list[str] = field(default_factory=list)
    not_checked: str = ""  # why, when nothing was compared


@dataclass(frozen=True)
class Change(Record):
    """What a run learnt about an entry of the saved failures."""

    state: State
    entry: Mapping[str, Any]


@dataclass
class Report:
    operator: str = ""
    reference: str = ""
    seed: int = 0
    shapes: str = ""  # the rule that they followed
    tried: list[Tried] = field(default_factory=list)
    findings: list[Reported] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    seconds: float = 0
    path: str = ""
    regressions: list[Change] = field(default_factory=list)

    @property
    def cases(self) -> int:
        return sum(tried.cases for tried in self.tried)

    @property
    def unreached(self) -> list[str]:
        """The kernel's lines and tiling keys that no case reached, on any target."""
        reached = {part for tried in self.tried for part in tried.reached}
        left = (part for tried in self.tried for part in tried.unreached)
        return [part for part in dict.fromkeys(left) if part not in reached]

    @property
    def verdict(self) -> Verdict:
        if any(finding.blames_kernel for finding in self.findings):
            return "fail"
        return "error" if any(f.severity == "error" for f in self.findings) else "pass"

    def add(self, findings: Iterable[Reported]) -> None:
        """Keep one finding for each fault on each product: that with the smallest case."""
        kept: dict[tuple[str, str | None], Reported] = {}
        for finding in [*self.findings, *findings]:
            old = kept.setdefault((finding.fault, finding.product), finding)
            if old.case and finding.case and finding.case.complexity < old.case.complexity:
                kept[finding.fault, finding.product] = finding
        self.findings = sorted(kept.values(), key=lambda finding: finding.severity)

    def merge(self, part: Report) -> None:
        self.tried += part.tried
        self.regressions += part.regressions
        self.notes += [note for note in part.notes if note not in self.notes]
        self.add(part.findings)

    def to_json(self) -> dict[str, Any]:
        summary = {"format": FORMAT, "verdict": self.verdict, "cases": self.cases}
        return {
            **summary,
            "skipped": sum(tried.skipped for tried in self.tried),
            "unreached": self.unreached,
            **vars(self),
            "tried": [asdict(tried) for tried in self.tried],
            "findings": [finding.to_json() for finding in self.findings],
            "regressions": [asdict(change) for change in self.regressions],
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        known = known_fields(cls, data)
        known["tried"] = [Tried(**known_fields(Tried, tried)) for tried in data.get("tried", ())]
        known["findings"] = [Reported.from_json(finding) for finding in data["findings"]]
        known["regressions"] = [Change(**change) for change in data.get("regressions", ())]
        return cls(**known)
