"""How routines report: a fault is declared once with its text, and raised with a few integers."""

import zlib
from dataclasses import dataclass

from device_model.findings import Kind, Severity
from device_model.jit import rare_routine
from device_model.machine.coroutines import ask_scheduler
from device_model.machine.state import MAX_REPORTS, Core, Request, machine


@dataclass(frozen=True)
class Fault:
    """The texts are format strings over the reported values, `{api}`, `{core}` and `{product}`.

    `messages` adds formats such as `{0:pipe}`. `notes` label the faulty line, then the other one.
    """

    kind: Kind
    message: str
    help: str = ""
    notes: tuple[str, str] = ("", "")
    severity: Severity = "error"
    cause: str = ""


FAULTS: dict[int, Fault] = {}


def fault(
    kind: Kind,
    message: str,
    help: str = "",
    notes: tuple[str, str] = ("", ""),
    severity: Severity = "error",
    cause: str = "",
) -> int:
    """Returns the number to report it by, which is the same in every process."""
    number = zlib.crc32(f"{kind}{message}{severity}".encode())
    FAULTS[number] = Fault(kind, message, help, notes, severity, cause)
    return number


@rare_routine
def report_at(
    core: Core, number: int, site: int, other_site: int, a: int, b: int, c: int, d: int, e: int
) -> None:
    """Once for each fault and pair of lines."""
    m = machine()
    for i in range(m.report_count):
        earlier = m.reports[i]
        if earlier.fault == number and earlier.site == site and earlier.other_site == other_site:
            return
    if m.report_count < MAX_REPORTS:
        entry = m.reports[m.report_count]
        m.report_count += 1
        entry.fault, entry.site, entry.other_site = number, site, other_site
        entry.op, entry.core, values = core.op, core.number, entry.values
        values[0], values[1], values[2], values[3], values[4] = a, b, c, d, e


def report(core: Core, number: int, a: int = 0, b: int = 0, c: int = 0, d: int = 0) -> None:
    """Blame the current instruction and go on."""
    report_at(core, number, core.site, 0, a, b, c, d, 0)


def halt() -> None:
    """End the launch. Never returns."""
    ask_scheduler(Request.HALT, 0)


def fail(core: Core, number: int, a: int = 0, b: int = 0, c: int = 0, d: int = 0) -> None:
    """Blame the current instruction and end the launch."""
    report(core, number, a, b, c, d)
    halt()
