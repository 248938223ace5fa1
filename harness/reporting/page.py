"""The HTML report: one page with no script and nothing to fetch. Jinja escapes all text."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from device_model.findings import Place
from device_model.products import SOCS
from harness import terminal
from harness.report import Report
from harness.reporting.cells import cells_of
from harness.reporting.layout import LANE, ROW, lay_out_lanes, lay_out_map

CONTEXT_LINES = 3
MAX_LINE_LENGTH = 240
_WORST_FIRST = ("fail", "error", "pass")


def render_page(summary: Report, checks: Sequence[Report]) -> str:
    """`summary` has every finding; each of `checks` is a row of the matrix."""
    in_checks = {(f.fault, f.product) for check in checks for f in check.findings}
    others = [f for f in summary.findings if (f.fault, f.product) not in in_checks]
    faults: list[dict[str, Any]] = _faults(Report(findings=others), 0)
    rows = []
    for check in sorted(checks, key=lambda check: _WORST_FIRST.index(check.verdict)):
        own = _faults(check, len(faults))
        anchors = {fault["finding"].fault: fault["anchor"] for fault in own}
        rows.append({"check": check, "cells": cells_of(check), "anchors": anchors})
        faults += own
    order = {soc.name: index for index, soc in enumerate(SOCS)}
    products = {tried.product for check in checks for tried in check.tried}
    changes = [change for check in checks for change in check.regressions]
    read_lines = cache(terminal.source_lines)
    return (
        _environment()
        .get_template("page.html")
        .render(
            summary=summary,
            verdict=terminal.VERDICTS[summary.verdict][0],
            when=datetime.now(UTC),
            products=sorted(products, key=lambda name: (order.get(name, len(order)), name)),
            rows=rows,
            faults=faults,
            changes=[c for state in terminal.STATES for c in changes if c.state == state],
            states=terminal.STATES,
            excerpts=lambda places: _excerpts(places, read_lines),
        )
    )


def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"LANE": LANE, "ROW": ROW}
    environment.filters |= {
        "counted": terminal.counted,
        "dtypes": terminal.describe_dtypes,
        "tried": terminal.describe_tried,
        "short_path": terminal.short_path,
        "file_name": lambda file: Path(file).name,
        "thousands": lambda number: f"{number:,}",
        "as_map": lay_out_map,
        "as_lanes": lay_out_lanes,
    }
    return environment


def _faults(check: Report, before: int) -> list[dict[str, Any]]:
    """Each fault once, however many products have it."""
    return [
        {"anchor": f"fault-{number}", "check": check, "finding": same[0], "same": same}
        for number, same in enumerate(terminal.by_fault(check.findings), before + 1)
    ]


def _excerpts(places: Sequence[Place], read_lines: Any) -> list[dict[str, Any]]:
    """For each file, the places' lines with those around them."""
    excerpts = []
    for file in dict.fromkeys(place.file for place in places):
        lines, notes = read_lines(file), dict[int, list[str]]()
        for place in places:
            if place.file == file:
                notes.setdefault(place.line, []).append(place.note)
        near = {n for line in notes for n in range(line - CONTEXT_LINES, line + CONTEXT_LINES + 1)}
        texts = {n: lines[n - 1] for n in near if 0 < n <= len(lines)}
        rows = [
            {"number": n, "text": texts.get(n, "")[:MAX_LINE_LENGTH], "notes": notes.get(n)}
            for n in sorted({*texts, *notes})
        ]
        excerpts.append({"file": file, "lines": sorted(notes), "rows": rows})
    return excerpts
