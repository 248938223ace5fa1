"""The flags by which Mmad and Fixpipe hand fractals of L0C to each other without events.

Mmad waits for a fractal to be empty and Fixpipe for it to be full. With unitFlag 3 each then
flips the flag, and with 2 leaves it. A wait is ordered after all earlier work of the other pipe.
"""

from collections.abc import Iterable

from device_model.findings import Kind
from device_model.machine.ordering import order
from device_model.machine.running import Running
from device_model.machine.state import Pipe, Tensor

KEEP, FLIP = 2, 3
SUMS_BYTES = 1024  # in a fractal of L0C


class UnitFlags(set[int]):
    """The fractals that are full, by address."""

    def fill(self, running: Running, c: Tensor, elements: int, mode: int) -> None:
        fractals = range(c.address, c.address + 4 * elements, SUMS_BYTES)
        self._wait(running, Pipe.FIX, Pipe.M, mode, self.isdisjoint(fractals))
        if mode == FLIP:
            self.update(fractals)

    def drain(self, running: Running, addresses: Iterable[int], mode: int) -> None:
        fractals = {address & -SUMS_BYTES for address in addresses}
        self._wait(running, Pipe.M, Pipe.FIX, mode, fractals <= self)
        if mode == FLIP:
            self -= fractals

    @staticmethod
    def _wait(running: Running, source: Pipe, target: Pipe, mode: int, ready: bool) -> None:
        if mode not in (KEEP, FLIP):
            running.fail(Kind.BAD_PARAMETER, f"{running.api} got unitFlag {mode}, not 0, 2 or 3")
        if not ready:
            other = "Mmad" if source == Pipe.M else "Fixpipe"
            running.fail(
                Kind.DEADLOCK,
                f"{running.api} waits for a unit flag in L0C that no {other} has handed over",
                f"the last {other} on these fractals needs unitFlag 3, and has to cover them all",
            )
        order(running.core, source, target)
