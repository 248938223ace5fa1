"""Turns the reports of routines, and fatal signals, into findings."""

import signal
from collections.abc import Callable
from string import Formatter
from typing import Any

from device_model.checks.progress import is_advancing
from device_model.dtypes import DType
from device_model.findings import Finding, Kind, Place
from device_model.isa import api_of
from device_model.machine import deadline
from device_model.machine.coroutines import TIMER_SIGNALS
from device_model.machine.faults import FAULTS
from device_model.machine.memory import Arena
from device_model.machine.state import PIPES, Access, Pipe, Report, machine
from device_model.products import Memory, Product

Locate = Callable[[int], Place | None]

_CAUSES = {
    signal.SIGSEGV: "accessed invalid memory",
    signal.SIGBUS: "accessed invalid memory",
    signal.SIGFPE: "divided an integer by zero",
    signal.SIGILL: "reached a trap, or the end of a function that has to return a value",
    signal.SIGTRAP: "reached a trap, or the end of a function that has to return a value",
    signal.SIGABRT: "aborted, failed an assertion or threw an exception",
}


def core_name(number: int) -> str:
    m = machine()
    block, place = divmod(number, m.cores_per_block)
    if m.cores_per_block == 1:
        return f"core {block}"
    if place == m.vectors_per_block:
        return f"cube core {block}"
    return f"vector core {block * m.vectors_per_block + place}"


class _Values(Formatter):
    def __init__(self, arena: Arena, op: int) -> None:
        self._formats: dict[str, Callable[[int], str]] = {
            "access": lambda access: "read" if access == Access.READ else "write",
            "accessing": lambda access: "reading" if access == Access.READ else "writing",
            "address": arena.describe,
            "byte": lambda address: arena.describe(address, exact=True),
            "core": core_name,
            "dtype": lambda dtype: DType(dtype).name,
            "event": lambda event: "_".join(Pipe(pipe).name for pipe in divmod(event, PIPES)),
            "memory": lambda memory: Memory(memory).name,
            "memory_at": lambda address: arena.memory_at(address).name,
            "pipe": lambda pipe: Pipe(pipe).name,
            "region": arena.describe_region,
            "variant": lambda variant: api_of(op).name_variant(variant),
        }

    def format_field(self, value: Any, format_spec: str) -> str:
        if format_spec in self._formats:
            return self._formats[format_spec](value)
        return format(value, format_spec)


def explain(
    report: Report,
    arena: Arena,
    product: Product,
    locate: Locate,
    api_at: Callable[[int], str] | None = None,
) -> Finding:
    fault, formatter = FAULTS[report.fault], _Values(arena, report.op)
    api = api_at(report.site) if api_at else api_of(report.op).title
    names = {"api": api, "core": core_name(report.core), "product": product}

    def fill(text: str) -> str:
        return formatter.vformat(text, [report.values[i] for i in range(5)], names)

    sites = zip((report.site, report.other_site), fault.notes, strict=True)
    located = [(locate(site), note) for site, note in sites if site]
    places = tuple(place._replace(note=fill(note)) for place, note in located if place)
    message, help = fill(fault.message), fill(fault.help)
    return Finding(fault.kind, message, places, help, fault.severity, fault.cause)


def explain_signal(who: str, locate: Locate, last_site: int) -> Finding:
    """A code address is given to `locate` negated."""
    m = machine()
    # The first two frames are the handler's. The third is exact; the rest follow their calls.
    sites = [-(m.frames[i] - (i > 2)) for i in range(2, m.frame_count)] + [last_site]
    place = next(filter(None, map(locate, filter(None, sites))), None)
    places = (place,) if place else ()
    if m.signal in TIMER_SIGNALS:
        return timed_out(who, places)
    return Finding(Kind.CRASH, f"{who} {_CAUSES[signal.Signals(m.signal)]}", places)


def timed_out(who: str, places: tuple[Place, ...]) -> Finding:
    if is_advancing():
        message = f"the kernel was still advancing after {deadline.limit:.3g} s in the model"
        return Finding(Kind.TOO_SLOW, message, help="raise --timeout, or try a smaller shape")
    help = "look for a loop that cannot end; if it is only slow, raise --timeout"
    return Finding(Kind.TIMEOUT, f"{who} did not finish in time", places, help)
