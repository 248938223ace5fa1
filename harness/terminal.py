"""Reports as text. Users' text is only ever appended to `Text`, so it is never read as markup."""

from collections.abc import Sequence
from pathlib import Path

from rich.text import Text

from device_model.findings import Place
from harness.report import Report, Reported, Tried

PRINTED_LINES = 8
UNREACHED_SHOWN = 12
STATES = ("new", "still failing", "fixed")
_COLOURS = {"error": "bold red", "warning": "bold yellow"}
VERDICTS = {
    "pass": ("PASS", "bold green"),
    "fail": ("FAIL", "bold red"),
    "error": ("COULD NOT VERIFY", "bold yellow"),
}


def describe_report(report: Report) -> Text:
    text = describe_findings(report.findings)
    if report.tried:
        text.append(f"{report.operator} against {report.reference}, seed {report.seed}\n", "bold")
        text.append(f"  shapes: {report.shapes}\n")
        labels = [f"{tried.product:<5} {describe_dtypes(tried)}" for tried in report.tried]
        for label, tried in zip(labels, report.tried, strict=True):
            text.append(f"  {label:<{max(map(len, labels))}}  {describe_tried(tried)}\n")
    text.append(describe_regressions(report))
    if unreached := report.unreached:
        more = f", and {len(unreached) - UNREACHED_SHOWN} more" * (len(unreached) > UNREACHED_SHOWN)
        text.append(f"  never reached: {', '.join(unreached[:UNREACHED_SHOWN])}{more}\n")
    for note in report.notes:
        text.append("note: ", "bold").append(f"{note}\n")
    text.append(*VERDICTS[report.verdict])
    if report.tried:
        text.append(f": {counted(report.cases, 'case')} in {report.seconds:.1f} s")
    return text


def describe_regressions(report: Report) -> Text:
    """The products that have a kind of fault in the same state share a line."""
    groups: dict[tuple[str, str, str], list[str]] = {}
    changes = report.regressions
    for change in changes:
        key = change.state, change.entry["operator"], change.entry["kind"]
        groups.setdefault(key, []).append(change.entry["product"])
    text = Text()
    if changes:
        counts = (f"{sum(c.state == state for c in changes)} {state}" for state in STATES)
        text.append("saved failures: ", "bold").append(f"{', '.join(counts)}\n")
    for (state, operator, kind), products in sorted(groups.items()):
        text.append(f"  {state}: ", "green" if state == "fixed" else "red")
        text.append(f"{kind} in {operator} on {', '.join(dict.fromkeys(products))}\n")
    return text


def by_fault(findings: Sequence[Reported]) -> list[list[Reported]]:
    groups: dict[str, list[Reported]] = {}
    for finding in findings:
        groups.setdefault(finding.fault, []).append(finding)
    return list(groups.values())


def describe_findings(findings: Sequence[Reported]) -> Text:
    """Each fault once, however many products have it."""
    text = Text()
    for first, *others in by_fault(findings):
        text.append(f"{first.severity}[{first.kind}]", _COLOURS[first.severity])
        headline, *details = first.message.splitlines() or [""]
        text.append(f": {headline}\n", "bold")
        for line in details:
            text.append(f"  {line}\n")
        _append_places(text, first.places)
        case = ", ".join(str(part) for part in (first.product, first.case) if part)
        for label, value in {
            "help": first.help,
            "printed": "\n".join(first.printed.splitlines()[-PRINTED_LINES:]),
            "smallest case" if first.reproduce else "case": case if first.case else "",
            "also on": ", ".join(other.product for other in others if other.product),
            "pattern": first.pattern,
            "reproduce": first.reproduce,
        }.items():
            if value:
                text.append(f"  {label}: ", "cyan").append(value.replace("\n", "\n    ") + "\n")
        text.append("\n")
    return text


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def short_path(file: str) -> str:
    path = Path(file)
    return str(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else file


def source_lines(file: str) -> list[str]:
    """None at all when the file is gone, or was on another machine."""
    try:
        return Path(file).read_text("utf-8-sig", "replace").removesuffix("\n").split("\n")
    except OSError:
        return []


def source_line(place: Place) -> str:
    lines = source_lines(place.file)
    return lines[place.line - 1].strip()[:200] if 0 < place.line <= len(lines) else ""


def _append_places(text: Text, places: Sequence[Place]) -> None:
    rows = [(f"{short_path(p.file)}:{p.line}", source_line(p), p.note) for p in places]
    for where, source, note in rows:
        text.append("  --> ", "blue").append(where.ljust(max(len(row[0]) for row in rows)))
        if note:
            source = source.ljust(max(len(row[1]) for row in rows))
        text.append(f"   {source}" if source else "").append(f"   {note}" if note else "", "blue")
        text.append("\n")


def describe_dtypes(tried: Tried) -> str:
    return " ".join(tried.dtypes[:1] if len(set(tried.dtypes)) == 1 else tried.dtypes)


def describe_tried(tried: Tried) -> str:
    if tried.not_checked:
        return f"not checked: {tried.not_checked}"
    sizes = counted(tried.largest, "element")
    if tried.smallest != tried.largest:
        sizes = f"{tried.smallest:,} to {sizes}"
    parts = [f"{counted(tried.cases, 'case')} of {sizes}"]
    parts += [f"{tried.failed:,} failed"] * bool(tried.failed)
    parts += [f"{tried.skipped:,} skipped"] * bool(tried.skipped)
    parts += [f"{tried.replayed:,} saved replayed"] * bool(tried.replayed)
    parts += [f"{name} in {low:g}:{high:g}" for name, (low, high) in tried.ranges.items()]
    return ", ".join(parts)
