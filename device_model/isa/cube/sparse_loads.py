"""LoadDataWithSparse: fractals go to L0B, and their indices to a buffer that mirrors it."""

import numpy as np

from device_model.checks.bounds import require_alignment, require_memory
from device_model.cube.matrices import Matrix, rearrange
from device_model.cube.sparsity import STRIP, read_indices
from device_model.isa.api import instruction
from device_model.jit import routine, struct
from device_model.machine.running import Running, Values
from device_model.machine.state import Core, Instruction, Pipe, Tensor
from device_model.products import Memory
from device_model.units import BLOCK, FRACTAL, FRACTAL_BYTES, align_up


@struct
class LoadSparse(Instruction):
    dst: Tensor
    src: Tensor
    index: Tensor
    start: int  # in fractals
    repeats: int


class SparseIndices:
    """The index of each byte of a core's L0B. 3 is no index, and makes the product undefined."""

    def __init__(self) -> None:
        self._codes = np.empty(0, np.uint8)

    def at(self, running: Running, tensor: Tensor, size: int) -> np.ndarray:
        if not len(self._codes):
            self._codes = np.full(running.product.memory_bytes[Memory.L0B], 3, np.uint8)
        start = tensor.address - running.core.regions[Memory.L0B].start
        return self._codes[start : start + size]

    def beside(self, running: Running, tensor: Tensor, kept: Values) -> Values:
        """The indices of a matrix that has just been read from `tensor`."""
        height, width = kept.data.shape
        strips = self.at(running, tensor, height * align_up(width, BLOCK))
        rows = strips.reshape(-1, height, BLOCK).swapaxes(0, 1).reshape(height, -1)
        return Values(rows[:, :width], None)


@routine
def _check_places(core: Core, call: LoadSparse) -> None:
    require_memory(core, call.dst, Memory.L0B)
    require_memory(core, call.src, Memory.L1)
    require_memory(core, call.index, Memory.L1)
    require_alignment(core, call.dst.address, FRACTAL_BYTES)
    require_alignment(core, call.src.address, BLOCK)
    require_alignment(core, call.index.address, BLOCK)


@instruction("LoadDataWithSparse", {"a3 a2": "i8"}, Pipe.MTE1)
def load_sparse(running: Running, call: LoadSparse) -> None:
    if not call.repeats:
        return
    running.call(_check_places, call)
    size = call.repeats * FRACTAL_BYTES
    kept = running.read(call.src, (size,), offset=call.start * FRACTAL_BYTES)
    running.write(call.dst, kept.data, None, 0, kept.undefined)
    rows = range(call.start * FRACTAL, (call.start + call.repeats) * FRACTAL)
    indices = read_indices(running, Matrix(call.index, STRIP), rows, range(BLOCK))
    codes, undefined = rearrange(indices, np.ravel)
    place = running.own(SparseIndices).at(running, call.dst, size)
    place[:] = codes if undefined is None else np.where(undefined, 3, codes)
