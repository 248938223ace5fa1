"""Runs a launch. A core runs until it has to wait, so every run repeats and deadlock is exact."""

import ctypes
from collections import deque
from collections.abc import Callable, Generator
from dataclasses import dataclass
from functools import cache
from types import GeneratorType
from typing import Any, NamedTuple

from device_model.findings import Finding, Kind
from device_model.isa.api import VARIANTS, api_of, catalogue
from device_model.jit import Routine, address_of
from device_model.machine import recorder
from device_model.machine.cores import defer_to_python, run_blocks
from device_model.machine.coroutines import Coroutine
from device_model.machine.memory import Arena
from device_model.machine.messages import Locate, core_name, explain_signal
from device_model.machine.running import Halted, Running, Wait
from device_model.machine.signals import Signals
from device_model.machine.state import AutoSync, Dispatch, Request, machine
from device_model.products import Product

_LISTED_CORES = 4
_IDLE_POLLS = 256


class Entries(NamedTuple):
    """`entry(argument)` runs on `vectors_per_block` cores of each block, and on a split product
    `cube_entry(argument)`, if given, runs on the block's cube core."""

    entry: int
    locate: Locate
    cube_entry: int = 0
    vectors_per_block: int = 1
    auto_sync: AutoSync = AutoSync.COMPILER
    api_at: Callable[[int], str] | None = None  # the front end's own name for the call at a site


class Crashed(Halted):
    """User code died or was stopped halfway, so the process may be damaged."""


@dataclass
class _Task:
    coroutine: Coroutine
    running: Running
    wait: Wait | None = None
    instruction: Generator[Wait, None, int | None] | None = None
    idle_polls: int = 0
    writes_seen: int = -1

    def poll(self) -> Wait:
        """A spin that nothing has answered gets a few more turns, in case it ends by itself."""
        m, seen = machine(), machine().global_writes
        self.idle_polls = self.idle_polls + 1 if seen == self.writes_seen else 0
        self.writes_seen, patient = seen, self.idle_polls < _IDLE_POLLS
        return Wait(lambda: patient or m.global_writes != seen, "for global memory to change")


@cache
def _dispatch_table(family: str, recorded: bool) -> tuple[ctypes.Array[Dispatch], list[Any]]:
    """With a list that keeps its support tables alive."""
    return (Dispatch * len(catalogue()))(), []


def _link(product: Product, op: int) -> None:
    api, (table, tables) = api_of(op), _dispatch_table(product.family, recorder.is_on())
    supported = (ctypes.c_bool * VARIANTS)(*(api.supports(product, v) for v in range(VARIANTS)))
    tables.append(supported)
    table[op].supported = address_of(supported)
    table[op].size = ctypes.sizeof(api.operands)
    table[op].pipe = -1 if api.pipe is None else api.pipe
    table[op].entry = (api.run if isinstance(api.run, Routine) else defer_to_python).address
    if recorder.is_on():
        table[op].entry = recorder.logged(op, api.operands, table[op].entry)


class Scheduler:
    def __init__(self, arena: Arena, report: Callable[[Finding], None]) -> None:
        self._arena, self._report = arena, report
        self._coroutines: list[Coroutine] = []
        self._configured: tuple[Entries, Product, bool] | None = None

    def run(self, entries: Entries, product: Product, blocks: int) -> None:
        if self._configured != (entries, product, recorder.is_on()):
            self._configure(entries, product)
        m = machine()
        m.blocks, m.next_core, m.overwrite_count = blocks, 0, 0
        cores = blocks * m.cores_per_block
        alone = m.cores_per_block == 1 and entries.vectors_per_block
        physical = product.vector_cores if alone else product.cores * m.cores_per_block
        shared: dict[Any, Any] = {}
        waiting: deque[_Task] = deque()
        started = 0
        while True:
            if m.next_core < cores and len(waiting) < physical:
                if started == len(self._coroutines):
                    self._coroutines.append(Coroutine())
                core = self._arena.core(started)
                running = Running(core, self._arena, product, entries.locate, self._report, shared)
                task = _Task(self._coroutines[started], running)
                started += 1
                m.core = address_of(core)
                request = task.coroutine.start(run_blocks.address, m.core)
            elif waiting:
                task = self._take_ready(waiting)
                m.core, m.request = address_of(task.running.core), Request.EXECUTE
                request = Request.EXECUTE if task.instruction else task.coroutine.resume()
            else:
                break
            if not self._serve(task, request):
                waiting.append(task)
        m.core = 0
        for state in shared.values():
            if hasattr(state, "at_end"):
                state.at_end(self._report)

    def _configure(self, entries: Entries, product: Product) -> None:
        m, self._configured = machine(), (entries, product, recorder.is_on())
        m.dispatch = address_of(_dispatch_table(product.family, recorder.is_on())[0])
        m.split, m.saturates, m.event_ids = product.split, product.saturates, product.event_ids
        m.has_fix_pipe = product.has_fix_pipe
        m.arch, m.scratch_offset = product.arch, product.scratch_offset
        for memory, size in enumerate(product.memory_bytes):
            m.memory_bytes[memory] = size
        m.entry, m.cube_entry, m.auto_sync = entries.entry, entries.cube_entry, entries.auto_sync
        m.vectors_per_block = entries.vectors_per_block
        m.cores_per_block = entries.vectors_per_block + bool(entries.cube_entry)

    def _serve(self, task: _Task, request: int) -> bool:
        """Answer a core's requests until it is done (True) or has to wait."""
        m, running = machine(), task.running
        while request != Request.DONE:
            if request == Request.EXECUTE:
                if not self._execute(task):
                    return False
            elif request == Request.LINK:
                _link(running.product, m.payload[0])
            elif request == Request.POLL:
                task.wait = task.poll()
                return False
            elif request == Request.SIGNAL_ACCESS:
                running.shared(Signals).access(running.core, m.payload[0], m.payload[1])
            elif request == Request.INTERRUPTED:
                self._report(explain_signal("the kernel", running.locate, running.core.site))
                raise Crashed
            else:
                raise Halted
            request = task.coroutine.resume()
        return True

    @staticmethod
    def _execute(task: _Task) -> bool:
        m = machine()
        if not task.instruction:
            api = api_of(task.running.core.op)
            result = api.run(task.running, api.operands.at(m.payload[0]))
            if not isinstance(result, GeneratorType):
                m.reply = result or 0
                return True
            task.instruction = result
        try:
            while (wait := next(task.instruction)).ready():
                pass
        except StopIteration as end:
            task.instruction, task.wait, m.reply = None, None, end.value or 0
            return True
        task.wait = wait
        return False

    def _take_ready(self, waiting: deque[_Task]) -> _Task:
        for _ in range(len(waiting)):
            if not waiting[0].wait or waiting[0].wait.ready():
                return waiting.popleft()
            waiting.rotate(-1)
        self._report(_deadlock(sorted(waiting, key=lambda task: task.running.core.number)))
        raise Halted


def _deadlock(tasks: list[_Task]) -> Finding:
    m, locate = machine(), tasks[0].running.locate
    groups: dict[tuple[int, str], list[int]] = {}
    for task in tasks:
        assert task.wait
        core = task.running.core
        groups.setdefault((core.site, task.wait.what), []).append(core.number)
    notes: dict[int, str] = {}
    for (site, what), numbers in groups.items():
        notes.setdefault(site, f"{_cores(numbers)} {'wait' if numbers[1:] else 'waits'} {what}")
    places = [place._replace(note=note) for site, note in notes.items() if (place := locate(site))]
    stuck = {task.running.core.number for task in tasks}
    finished = [number for number in range(m.next_core) if number not in stuck]
    message = "; ".join(notes.values()) + (f"; {_cores(finished)} finished" if finished else "")
    help = "every core has to reach each barrier, and each wait needs its set"
    if m.next_core < m.blocks * m.cores_per_block:
        help = f"there are {m.blocks} blocks, and the last cannot start until a core is free"
    return Finding(Kind.DEADLOCK, message, tuple(places), help)


def _cores(numbers: list[int]) -> str:
    more = len(numbers) - _LISTED_CORES
    listed = ", ".join(map(core_name, numbers[:_LISTED_CORES]))
    return f"{listed} and {more} more" if more > 0 else listed
