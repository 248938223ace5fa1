"""What the library calls that are written in NumPy share: their operands, limits and space."""

from collections.abc import Callable, Sequence
from functools import wraps
from math import prod
from typing import Any

import numpy as np

from device_model.checks.bounds import require_room
from device_model.dtypes import is_float, numpy_type
from device_model.findings import Kind
from device_model.isa.api import ONE_DTYPE, Support, Variants, instruction
from device_model.isa.lanes import require_vector_operand
from device_model.isa.library.space import (
    InPlace,
    LibraryCall,
    begin_call,
    keep_apart,
    keep_clear,
    require_whole_blocks,
)
from device_model.isa.library.tracked import Tracked
from device_model.jit import routine
from device_model.machine.conversions import to_float, to_float32
from device_model.machine.running import Running, Values
from device_model.machine.state import Access, Bits, Core, Pipe, Tensor, item_size
from device_model.machine.transfer import spoil
from device_model.units import BLOCK, align_up


def per_block(tensor: Tensor) -> int:
    return BLOCK // item_size(tensor)


def padded(tensor: Tensor, length: int) -> int:
    """A row's length in whole blocks."""
    return align_up(length, per_block(tensor))


def scalar(bits: Bits, dtype: int) -> Tracked:
    return Tracked(_widened(np.frombuffer(bytes(bits), numpy_type(dtype), 1), dtype))


def _widened(data: np.ndarray, dtype: int) -> np.ndarray:
    return to_float32(data) if is_float(dtype) else data.copy()


@routine
def _check_operand(core: Core, tensor: Tensor, size: int, writes: bool) -> None:
    require_vector_operand(core, tensor)
    require_room(core, tensor, size, Access.WRITE if writes else Access.READ)


class Work:
    """One call in progress."""

    def __init__(self, running: Running, call: LibraryCall, in_place: InPlace) -> None:
        self.running, self.in_place, self._call = running, in_place, call
        self._sources: list[tuple[int, int]] = []
        self._results: list[tuple[int, int]] = []
        self._wanted = self._needed = 0

    def require(self, holds: object, what: str) -> None:
        """`what` completes "Sum needs ..."."""
        if not holds:
            self.running.fail(Kind.BAD_PARAMETER, f"{self.running.api} needs {what}")

    def require_whole_blocks(self, tensor: Tensor, length: int) -> None:
        self.running.call(require_whole_blocks, tensor, length)

    def borrow(self, wanted: int, needed: int = 0) -> None:
        """Temporary space, in bytes. It takes what it wants if there is that much."""
        self._wanted, self._needed = max(wanted, needed), needed

    def expect(
        self, tensor: Tensor, shape: Sequence[int], pitch: int | None = None, writes: bool = True
    ) -> tuple[int, int]:
        """Check an operand's place, before any array of its size is made."""
        length = prod(shape) if pitch is None or 0 in shape else (shape[0] - 1) * pitch + shape[1]
        size = min(length * item_size(tensor), 1 << 62)
        self.running.call(_check_operand, tensor, size, writes)
        return tensor.address, size

    def _read(self, tensor: Tensor, shape: Sequence[int], pitch: int | None) -> Values:
        self._sources.append(self.expect(tensor, shape, pitch, writes=False))
        return self.running.read(tensor, shape, None if pitch is None else (pitch, 1))

    def load_exact(self, tensor: Tensor, *shape: int, pitch: int | None = None) -> Tracked:
        """A copy, in the tensor's own dtype. `pitch` is the step between the rows of a matrix."""
        data, undefined = self._read(tensor, shape, pitch)
        return Tracked(data.copy(), undefined)

    def load(self, tensor: Tensor, *shape: int, pitch: int | None = None) -> Tracked:
        """Floats come as float32."""
        data, undefined = self._read(tensor, shape, pitch)
        return Tracked(_widened(data, tensor.dtype), undefined)

    def store(self, tensor: Tensor, values: Tracked, pitch: int | None = None) -> None:
        data, dtype = values.data, numpy_type(tensor.dtype)
        self._results.append(self.expect(tensor, data.shape, pitch))
        if data.dtype != dtype:
            floats = is_float(tensor.dtype)
            data = to_float(self.running.core, data, tensor.dtype) if floats else data.astype(dtype)
        self.running.write(tensor, data, None if pitch is None else (pitch, 1), 0, values.undefined)

    def destroy(self, source: Tensor, count: int) -> None:
        """Use a source that the kernel gave up as temporary space. It comes before `store`."""
        self.running.call(spoil, source, count * item_size(source))

    def overwrite_scratch(self, size: int) -> None:
        """As `borrow`, once the sources have been read: they may lie in the temporary space."""
        self._sources.clear()
        self.borrow(size, size)

    def finish(self) -> None:
        running = self.running
        running.call(begin_call, self._call, self._wanted, self._needed)
        if self._wanted:
            for operand in self._sources + self._results:
                keep_clear(running.core, self._call.temporary, *operand)
        if self.in_place != InPlace.ALLOWED:
            for result in self._results:
                for source in self._sources:
                    running.call(keep_apart, *result, *source, self.in_place)


def library[F: Callable[..., Any]](
    name: str,
    support: Support,
    in_place: InPlace = InPlace.ALLOWED,
    *,
    title: str = "",
    variants: Variants = ONE_DTYPE,
) -> Callable[[F], F]:
    """Declare a call by a function of a `Work` and its operands."""

    def declare(meaning: F) -> F:
        @wraps(meaning)
        def run(running: Running, call: LibraryCall) -> int:
            work = Work(running, call, in_place)
            with np.errstate(all="ignore"):
                result = meaning(work, call)
                work.finish()
            return int(result or 0)

        instruction(name, support, Pipe.V, variants=variants, title=title)(run)
        return meaning

    return declare
