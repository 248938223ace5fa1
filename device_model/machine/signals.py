"""Ordering through global memory: a polling core learns what the writer of those bytes knew."""

import numpy as np

from device_model.machine.clocks import learn, publish
from device_model.machine.state import Core
from device_model.units import BLOCK


class Signals:
    def __init__(self) -> None:
        self._known: dict[int, np.ndarray] = {}  # by 32 B block

    def access(self, core: Core, address: int, size: int) -> None:
        """A negative size is a poll."""
        blocks = range(address // BLOCK, (address + abs(size) - 1) // BLOCK + 1)
        if size < 0:
            for block in self._known.keys() & blocks:
                learn(core, self._known[block])
            return
        known = publish(core, core.pipe)
        for block in blocks:  # an atomic counter carries every writer's knowledge
            self._known[block] = np.maximum(known, self._known.get(block, known))
