"""The machine as a job in the worker sees it."""

import ctypes
import signal
from collections.abc import Callable, Mapping

from device_model.checks.histories import entry_at, last_write, same_writer_until
from device_model.findings import Finding, Kind, ModelError, Place
from device_model.jit import Routine
from device_model.machine import deadline, recorder
from device_model.machine.bits import fill_bits
from device_model.machine.coroutines import TIMER_SIGNALS, Coroutine, Switchboard
from device_model.machine.excerpts import take_timelines
from device_model.machine.memory import Arena
from device_model.machine.messages import Locate, core_name, explain, explain_signal
from device_model.machine.scheduler import Crashed, Entries, Scheduler
from device_model.machine.state import CORE_SHIFT, AutoSync, Pipe, Request, machine
from device_model.products import Product
from device_model.runs import Conditions, Timeline, Write

__all__ = ["AutoSync", "Entries", "Session"]


def _nowhere(site: int) -> None:
    return None


class Session:
    untimed = staticmethod(deadline.untimed)

    def __init__(self, shared_file: int) -> None:
        for number in TIMER_SIGNALS:
            signal.signal(number, deadline.raise_time_up)
        Routine.while_compiling = deadline.untimed
        self._switchboard = Switchboard()
        self.arena = Arena(shared_file)
        self._scheduler = Scheduler(self.arena, self.report)
        self._host = Coroutine()
        self.findings: list[Finding] = []
        self.locate: Locate = _nowhere  # of the last launch
        self.timelines: list[Timeline] = []  # of the races since recording began

    def reset(self, conditions: Conditions) -> None:
        m = machine()
        m.garbage, m.garbage_only, m.last_core_first, m.addresses_only, polls = conditions
        m.used_missing_data, m.run_number = 0, m.run_number + 1
        m.poll_count = len(polls)
        for i, site in enumerate(polls):
            m.polls[i] = site
        m.undefined_read_count = m.racy_reads = 0
        self.findings, self.locate = [], _nowhere
        self.arena.free_all()

    def allocate(
        self, name: str, nbytes: int, data: bytes | None = None, writable: bool = True
    ) -> int:
        """A buffer in global memory, undefined unless `data` gives all of its bytes."""
        address = self.arena.allocate(name, nbytes, data is not None, writable)
        if data is not None:
            ctypes.memmove(address, data.ljust(nbytes, b"\0"), nbytes)
        return address

    def fill(self, address: int, data: bytes) -> None:
        """Define the start of a buffer, or all of it if `data` is longer."""
        allocation = self.arena.allocation_at(address)
        assert allocation
        region = allocation.region
        size = min(len(data), region.size)
        region.written = 1
        if region.counts:
            return
        ctypes.memmove(address, data, size)
        fill_bits(region.defined, size, True)
        region.touched_start, region.touched_end = 0, max(region.touched_end, size)

    def report(self, finding: Finding) -> None:
        """Each kind of finding is kept once for each set of lines."""
        for earlier in self.findings:
            same = (earlier.kind, earlier.severity) == (finding.kind, finding.severity)
            if same and earlier.places == finding.places and (finding.places or earlier == finding):
                return
        self.findings.append(finding)

    def call_host(
        self,
        entry: int,
        argument: int,
        locate: Locate,
        serve: Mapping[str, Callable[[int], None]] | None = None,
        who: str = "the host code",
    ) -> None:
        """Run the C function `entry(argument)`, surviving its crash or endless loop."""
        m = machine()
        request = self._host.start(entry, argument)
        while request == Request.HOST:
            name = ctypes.string_at(m.payload[1]).decode()
            if not serve or name not in serve:
                raise ModelError(Finding(Kind.NOT_MODELLED, f"{name} is not modelled here"))
            serve[name](m.payload[0])
            request = self._host.resume()
        if request == Request.INTERRUPTED:
            self.report(explain_signal(who, locate, 0))
            raise Crashed

    def launch(
        self, entries: Entries, product: Product, blocks: int, argument: int, workspace: int = 0
    ) -> None:
        """Raises Halted after a fault that the kernel cannot run past."""
        m, before = machine(), len(self.findings)
        self.locate, m.report_count = entries.locate, 0
        m.argument, m.system_workspace = argument, workspace
        self.arena.forget_accesses()
        try:
            self._scheduler.run(entries, product, blocks)
        finally:
            if recorder.is_on():
                with self.untimed():
                    self.timelines += take_timelines(entries.locate, entries.api_at)
            if m.report_count:
                with self.untimed():
                    self.findings[before:before] = [
                        explain(m.reports[i], self.arena, product, entries.locate, entries.api_at)
                        for i in range(m.report_count)
                    ]

    def undefined_reads(self) -> list[Place | None]:
        m = machine()
        return [self.locate(m.undefined_reads[i]) for i in range(m.undefined_read_count)]

    def polls(self) -> tuple[int, ...]:
        return tuple(machine().polls[i] for i in range(machine().poll_count))

    def writes(self, index: int) -> list[Write]:
        """Who last wrote each run of the elements of a buffer."""
        allocation = self.arena.allocations[index]
        region, step = allocation.region, allocation.itemsize
        found, offset = [], 0
        while offset < region.size:
            end = same_writer_until(region, offset, step)
            if writer := last_write(region, offset):
                entry = entry_at(writer)
                number, ticks = divmod(entry.stamp, 1 << CORE_SHIFT)
                ordinal = 0 if entry.pipe in (Pipe.S, Pipe.CACHE) else ticks
                place = self.locate(entry.site)
                found.append(Write(offset // step, end // step, core_name(number), ordinal, place))
            offset = end
        return found
