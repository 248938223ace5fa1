"""The process that runs users' code. It isolates faults; it is not a sandbox."""

import os
import pickle
import select
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from device_model import channel
from device_model.checks.extents import gaps_of
from device_model.checks.undefined import check_output
from device_model.findings import Finding, Kind, ModelError, Place
from device_model.installed import is_installed
from device_model.jit.primitives import LIBC
from device_model.machine import deadline
from device_model.machine.messages import timed_out
from device_model.machine.running import Halted
from device_model.machine.scheduler import Crashed
from device_model.machine.session import Session
from device_model.machine.state import machine
from device_model.runs import Buffer, Conditions, Extents, Gap, Refused, Reply

_SMALL = 1 << 16  # requests up to this size are remembered, since they often come again


def _check_outputs(session: Session, buffers: list[tuple[Buffer, bool]]) -> tuple[int, ...]:
    """Returns the buffers that may have changed."""
    written = []
    for index, (buffer, defined) in enumerate(buffers):
        region = session.arena.allocations[index].region
        if buffer.writable and (region.written or not defined):
            written.append(index)
            if finding := check_output(buffer, region, session.locate, session.findings):
                session.report(finding)
    return tuple(written)


def _gaps(session: Session, buffers: list[tuple[Buffer, bool]]) -> list[Gap]:
    gaps = []
    for index, (buffer, defined) in enumerate(buffers):
        if (region := session.arena.allocations[index].region).counts:
            must_write = buffer.writable and not defined and not region.written
            gaps += gaps_of(buffer.name, region, must_write, session.locate)
    return gaps


def _run(
    session: Session,
    job: Callable[[Session, list[int]], Any],
    buffers: list[tuple[Buffer, bool]],
    timeout: float,
    conditions: Conditions,
) -> Reply:
    reply, gaps = Reply(), None
    try:
        session.reset(conditions)
        addresses = [
            session.arena.allocate(b.name, b.nbytes, defined, b.writable, b.dtype.itemsize)
            for b, defined in buffers
        ]
        try:
            deadline.arm(timeout)
            reply.result = job(session, addresses)
        finally:
            deadline.disarm()
        if conditions.addresses_only:
            gaps = _gaps(session, buffers)
        else:
            reply.written = _check_outputs(session, buffers)
        reply.finished = True
    except Refused as refusal:
        reply.refusal = str(refusal)
    except ModelError as error:
        session.report(error.finding)
    except Halted as halt:
        reply.damaged = isinstance(halt, Crashed)
    except deadline.TimeUp as stop:
        frames = traceback.extract_tb(stop.__traceback__)
        theirs = [frame for frame in frames if not is_installed(frame.filename)]
        places = tuple(Place(frame.filename, frame.lineno or 0) for frame in theirs[-1:])
        session.report(timed_out("the operator", places))
        reply.damaged = True
    except Exception as error:
        help = traceback.format_exc()
        session.report(Finding(Kind.INTERNAL_ERROR, f"a bug in the model: {error!r}", help=help))
        reply.damaged = True
    m, reply.findings = machine(), session.findings
    if m.undefined_read_count or m.poll_count or m.racy_reads:
        reply.undefined_reads = session.undefined_reads()
        reply.polls, reply.may_poll = session.polls(), bool(m.racy_reads)
    if conditions.addresses_only:
        reply.extents = Extents(gaps, bool(m.used_missing_data))
    return reply


def _exit_with_parent(requests: int) -> None:
    signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    watch = select.poll()
    watch.register(requests, select.POLLHUP)
    watch.poll()
    os._exit(0)


def serve(requests: int, replies: int, shared_file: int) -> None:
    threading.Thread(target=_exit_with_parent, args=(requests,), daemon=True).start()
    session, decode_once = Session(shared_file), lru_cache(maxsize=64)(pickle.loads)
    while True:
        request = channel.receive(requests)
        command, *arguments = (decode_once if len(request) < _SMALL else pickle.loads)(request)
        if command == "run":  # a class costs pickle an import at each end
            answer = [*vars(_run(session, *arguments)).values()]
        else:
            answer = session.writes(*arguments)
        sys.stdout.flush()
        LIBC.fflush(None)
        channel.send(replies, pickle.dumps(answer))
