"""Launches recorded code on the machine. This runs in the worker."""

from collections.abc import Mapping, Sequence

import numpy as np

from device_model.jit import address_of
from device_model.machine.faults import FAULTS
from device_model.machine.session import AutoSync, Entries, Session
from device_model.machine.state import CORE_SLOTS
from device_model.tik.bytecode import BLOCK_COUNT, COUNTING, Replay, Storage
from device_model.tik.interpreter import interpret
from device_model.tik.kernel import Code, Hidden
from device_model.tik.wording import for_tik

_START = Storage.start.offset // 8  # type: ignore[attr-defined]


def replay(
    session: Session,
    code: Code,
    addresses: Mapping[int, int],
    scalars: Mapping[int, int],
    hidden: Sequence[Hidden],
) -> None:
    """`addresses` and `scalars` give the arguments, by their cells."""
    FAULTS.update(code.faults)
    cells = code.cells.copy()
    placed = {
        tensor.cell: session.allocate(tensor.name, tensor.nbytes, tensor.data) for tensor in hidden
    }
    for cell, address in (*addresses.items(), *placed.items()):
        cells[cell + _START] = address
    for cell, word in scalars.items():
        cells[cell] = word
    entry, cube = interpret.address, code.on_cube
    entries = Entries(entry, code.locate, entry * cube, int(not cube), AutoSync.ALL, code.method_at)

    def launch(blocks: int) -> np.ndarray:
        copies = np.empty((min(blocks, CORE_SLOTS), cells.size), np.int64)
        arrays = code.steps, code.templates, cells, copies
        argument = Replay(*(array.ctypes.data for array in arrays), cells.size)
        session.launch(entries, code.product, blocks, address_of(argument))
        return copies

    blocks = code.blocks
    try:
        if blocks is None:
            cells[COUNTING] = 1
            blocks = int(launch(1)[0, BLOCK_COUNT]) or 1
            cells[COUNTING] = 0
        launch(blocks)
    finally:
        session.findings[:] = [for_tik(finding, code) for finding in session.findings]
