"""What each pipe did around a race. Run the case again inside `recording()` to get it."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from device_model.device import device
from device_model.runs import Timeline
lazy from device_model.machine import recorder


@contextmanager
def recording() -> Iterator[list[Timeline]]:
    """On leaving, the list holds one timeline for each race of the runs inside."""
    timelines: list[Timeline] = []
    device().run(partial(_switch, True))
    try:
        yield timelines
    finally:
        timelines += device().run(partial(_switch, False)).result or ()


def _switch(on: bool, session: Any, addresses: list[int]) -> list[Timeline]:
    recorder.switch(on)
    timelines, session.timelines = session.timelines, []
    return list(timelines)
