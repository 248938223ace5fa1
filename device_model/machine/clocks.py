"""What one core hands to another: all that it knows to be complete, as a clock for each core."""

import numpy as np

from device_model.checks.cache_lines import claim_dirty_lines
from device_model.jit import address_of, bytes_at, routine
from device_model.machine.ordering import acquire, join, release
from device_model.machine.state import CORE_SHIFT, CORE_SLOTS, PIPES, Core, Pipe


def _others(core: Core) -> np.ndarray:
    size = CORE_SLOTS * PIPES * 8
    return bytes_at(address_of(core.others), size).view(np.int64).reshape(CORE_SLOTS, PIPES)


@routine
def _note_own_work(core: Core, pipe: int) -> None:
    """Into the core's own row of `others`. Scalar work is complete once it has been issued."""
    claim_dirty_lines(core)
    if not core.registers.knows_others:
        core.registers.knows_others = 1
        for slot in range(CORE_SLOTS):
            for other in range(PIPES):
                core.others[slot].of[other] = 0
    own = core.others[core.number % CORE_SLOTS]
    release(core, Pipe.S, core.handover)
    release(core, pipe, own)
    join(own, core.handover)


@routine
def _learn_own_work(core: Core) -> None:
    """Another core may know that more of this one's work is complete than it does itself."""
    own = core.others[core.number % CORE_SLOTS]
    if own.of[Pipe.S] >> CORE_SHIFT == core.number:
        acquire(core, Pipe.S, own)


def publish(core: Core, pipe: int) -> np.ndarray:
    """What a core that waits for this pipe may assume."""
    _note_own_work(core, pipe)
    return _others(core).copy()


def learn(core: Core, known: np.ndarray) -> None:
    _note_own_work(core, Pipe.S)
    np.maximum(_others(core), known, out=_others(core))
    _learn_own_work(core)
