"""The files that a run reads and writes."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from device_model.findings import usage_error
from harness.options import Options
from harness.regression import file as saved_failures
from harness.report import Report, Reported
lazy from harness.reporting.junit import render_junit
lazy from harness.reporting.page import render_page

FilePath = str | os.PathLike[str]


@dataclass(frozen=True)
class Files:
    json: FilePath | None = None
    html: FilePath | None = None
    junit: FilePath | None = None
    failures: Path | None = None

    @classmethod
    def take_from(cls, options: dict[str, Any], failures: Path | None = None) -> Self:
        """Removes the options that name files."""
        reports = {name: options.pop(name, None) for name in ("json", "html", "junit")}
        return cls(**reports, failures=failures)

    def prepare(self, options: Options) -> Options:
        if self.failures:
            content = saved_failures.read_bytes(self.failures)
            options = saved_failures.with_saved(options, self.failures, content)
        return replace(options, drawings=True) if self.html else options

    def write(self, report: Report, checks: Sequence[Report] | None = None) -> list[str]:
        """`checks` are the parts of a report that covers several operators. Returns what could not
        be written, which also becomes a finding, so JSON goes last."""
        if self.failures:
            saved_failures.record(self.failures, report)
        problems = []
        for file, render in ((self.html, _html), (self.junit, _junit), (self.json, _json)):
            try:
                if file:
                    Path(file).parent.mkdir(parents=True, exist_ok=True)
                    Path(file).write_text(render(report, checks), "utf-8", "backslashreplace")
            except OSError as error:
                problems.append(f"cannot write {file}: {error.strerror}")
                report.findings.append(Reported.of_exception(usage_error(problems[-1])))
        return problems


def _html(report: Report, checks: Sequence[Report] | None) -> str:
    return render_page(report, [report] if checks is None else checks)


def _junit(report: Report, checks: Sequence[Report] | None) -> str:
    return render_junit(report)


def _json(report: Report, checks: Sequence[Report] | None) -> str:
    data = _without_drawings(report)
    if checks is not None:
        data["checks"] = [_without_drawings(check) for check in checks]
    return json.dumps(data, indent=2, default=str) + "\n"


def _without_drawings(report: Report) -> dict[str, Any]:
    """They only serve the page, and are no part of the stored format."""
    data = report.to_json()
    for finding in data["findings"]:
        del finding["drawings"]
    return data
