"""The device as the user's process sees it: give it a job and buffers, and get an outcome."""

import os
import pickle
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from device_model.findings import Finding, Kind
from device_model.process import WorkerDied, WorkerProcess
from device_model.runs import HOLLOW_BYTES, Buffer, Conditions, Outcome, Reply, Write

Job = Callable[[Any, list[int]], Any]  # called in the worker with its Session
Attempt = Callable[[Conditions], tuple[Outcome, Reply]]

# As floats: NaN, huge and hugely negative. As integers: -1, large and negative.
_HOSTILE_BYTES = (0xFF, 0x7B, 0xFB)


class Prepared:
    """A job with the description of its buffers, encoded once however often it runs."""

    def __init__(self, job: Job, buffers: Sequence[Buffer], timeout: float) -> None:
        self.job, self.timeout = job, timeout
        self.buffers = [(b._replace(data=None), b.data is not None) for b in buffers]
        self.outputs = [index for index, buffer in enumerate(buffers) if buffer.writable]
        self.request = self.encode(timeout, Conditions())

    def encode(self, timeout: float, conditions: Conditions) -> bytes:
        return pickle.dumps(("run", self.job, self.buffers, timeout, conditions))


class Device:
    def __init__(self) -> None:
        self._worker: WorkerProcess | None = None
        self._outputs: list[int] = []
        self._addresses_only = False

    def start(self) -> WorkerProcess:
        """Returns at once; the worker gets ready in the background."""
        if not self._worker or self._worker.owner != os.getpid():
            self._worker = WorkerProcess()
        return self._worker

    def stop(self) -> None:
        if self._worker:
            self._worker.stop()
            self._worker = None

    @contextmanager
    def addresses_only(self) -> Iterator[None]:
        """Runs in here leave out the data of large buffers, and give extents but no outputs."""
        self._addresses_only = True
        try:
            yield
        finally:
            self._addresses_only = False

    def run(self, job: Job, buffers: Sequence[Buffer] = (), timeout: float = 60) -> Outcome:
        """An element that is reported as unwritten or uninitialized has no meaningful value."""
        return self.repeat(Prepared(job, buffers, timeout), [buffer.data for buffer in buffers])

    def repeat(self, run: Prepared, values: Sequence[np.ndarray | None]) -> Outcome:
        """With new values for the buffers that had some."""
        self._outputs, started = run.outputs, time.perf_counter()
        if self._addresses_only:
            # The highest offsets are in the last core, and time may run out before the first.
            request = run.encode(run.timeout, Conditions(last_core_first=True, addresses_only=True))
            return self._attempt(run, values, request)[0]
        outcome, reply = self._attempt(run, values, run.request)
        if not (reply.findings or reply.undefined_reads):
            return outcome

        def again(conditions: Conditions) -> tuple[Outcome, Reply]:
            return self._attempt(run, values, run.encode(limit, conditions))

        conditions, timeout = Conditions(), run.timeout
        limit = min(timeout, 1 + 10 * (time.perf_counter() - started))
        if reply.may_poll and not reply.damaged and Kind.CORE_RACE in _errors(outcome):
            # A core that ran after the one it waits for never had to spin, so try the other order.
            polls = again(Conditions(last_core_first=True, polls=reply.polls))[1].polls
            conditions, limit = Conditions(polls=polls), timeout
            outcome, reply = again(conditions)
        if reply.undefined_reads and reply.finished and not _errors(outcome):
            _vary_garbage(outcome, reply, conditions, again)
        return outcome

    def writes(self, output: int) -> list[Write]:
        """Who last wrote each run of that output's elements, in the last run."""
        if not self._worker:
            return []
        return list(pickle.loads(self._worker.ask(pickle.dumps(("writes", self._outputs[output])))))

    def _attempt(
        self, run: Prepared, values: Sequence[np.ndarray | None], request: bytes
    ) -> tuple[Outcome, Reply]:
        worker = self.start()
        views: list[np.ndarray] = []
        for (buffer, _), data in zip(run.buffers, values, strict=True):
            hollow = self._addresses_only and buffer.nbytes > HOLLOW_BYTES
            views.append(worker.view(len(views), () if hollow else buffer.shape, buffer.dtype))
            if data is not None and not hollow:
                views[-1][...] = data
        try:
            reply = Reply(*pickle.loads(worker.ask(request)))
        except WorkerDied as death:
            message = f"the operator ended the process that ran it ({death})"
            reply = Reply([Finding(Kind.CRASH, message)], damaged=True)
        except BaseException:  # Ctrl-C: the worker may be busy for ever
            self.stop()
            raise
        outcome = Outcome(reply.findings, None, reply.refusal, worker.take_printed(), reply.result)
        outcome.extents = reply.extents
        if reply.finished and not reply.extents:
            kept = [None if i in reply.written else values[i] for i in range(len(views))]
            outcome.outputs = [views[i] if (data := kept[i]) is None else data for i in run.outputs]
        if reply.damaged:
            reply.polls = ()  # sites mean nothing to another process
            self.stop()
        return outcome, reply


def _errors(outcome: Outcome) -> list[Kind]:
    return [finding.kind for finding in outcome.findings if finding.severity == "error"]


def _vary_garbage(outcome: Outcome, reply: Reply, conditions: Conditions, again: Attempt) -> None:
    """Scalar code saw undefined bytes. That is a fault if other bytes change what it does."""
    outcome.outputs = [output.copy() for output in outcome.outputs or ()]
    expected, reads = [output.tobytes() for output in outcome.outputs], reply.undefined_reads

    def matters(byte: int, only: int) -> bool:
        other, _ = again(conditions._replace(garbage=byte, garbage_only=only))
        return bool(_errors(other)) or [out.tobytes() for out in other.outputs or ()] != expected

    for byte in _HOSTILE_BYTES:
        if matters(byte, 0):
            suspects = (read for nth, read in enumerate(reads, 1) if matters(byte, nth))
            place = next(suspects, reads[0]) if reads[1:] else reads[0]
            outcome.findings.append(
                Finding(
                    Kind.UNINITIALIZED,
                    "a scalar read sees memory that nothing initialised, and the result depends "
                    "on it",
                    (place._replace(note="read here"),) if place else (),
                    "initialise it first, or stop the loop at the last real element",
                )
            )
            return


_per_thread = threading.local()


def device() -> Device:
    """This thread's device."""
    if not hasattr(_per_thread, "device"):
        _per_thread.device = Device()
    found: Device = _per_thread.device
    return found
