"""What an instruction written in NumPy can do. The scheduler runs it on behalf of a core.

Such an instruction is a function `(running, operands)`. It may return an integer for the kernel,
and may be a generator that yields `Wait` to block its core.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import product as cartesian
from math import prod
from typing import Any, NamedTuple, NoReturn, cast

import numpy as np
from numpy.lib.stride_tricks import as_strided

from device_model.dtypes import DType, numpy_type
from device_model.findings import Finding, Kind, Place, Severity
from device_model.isa.api import api_of
from device_model.jit import bytes_at, routine
from device_model.machine.access import read_rows
from device_model.machine.bits import all_set, unpack
from device_model.machine.memory import Arena
from device_model.machine.ordering import begin
from device_model.machine.state import (
    Core,
    Request,
    Tensor,
    defined_bit,
    machine,
    region_at,
)
from device_model.machine.transfer import store_rows
from device_model.products import Product

_machine, _HALT = machine(), int(Request.HALT)


class Halted(Exception):
    """Ends the job after a fault that has been reported."""


class Wait(NamedTuple):
    ready: Callable[[], bool]
    what: str  # completes "core 3 waits ..."


class Values(NamedTuple):
    data: np.ndarray  # a view of the device's memory
    undefined: np.ndarray | None  # of the same shape; None when all is defined


@routine
def _read_rows(core: Core, tensor: Tensor, at: int, rows: int, size: int, pitch: int) -> int:
    """The bit address is negated when a byte is undefined."""
    defined = read_rows(core, tensor, at, rows, size, pitch)
    for row in range(rows if defined else 0):
        if not all_set(defined + row * pitch, size):
            return -defined
    return defined


class _Rows(NamedTuple):
    """An array's place in memory, in bytes: groups of rows."""

    starts: list[int]
    rows: int
    size: int
    pitch: int
    steps: tuple[int, ...]  # of its axes
    extent: int


@lru_cache(maxsize=256)
def _as_rows(shape: tuple[int, ...], strides: tuple[int, ...], itemsize: int) -> _Rows:
    """With no strides it is dense."""
    strides = strides or tuple(prod(shape[axis + 1 :]) for axis in range(len(shape)))
    steps = tuple(stride * itemsize for stride in strides)
    axes, size = [(n, step) for n, step in zip(shape, steps, strict=True) if n != 1], itemsize
    while axes and axes[-1][1] == size:
        size *= axes.pop()[0]
    rows, pitch = axes.pop() if axes else (1, 0)
    while axes and axes[-1][1] == rows * pitch:
        rows *= axes.pop()[0]
    starts = [sum(group) for group in cartesian(*([i * s for i in range(n)] for n, s in axes))]
    return _Rows(starts, rows, size, pitch, steps, starts[-1] + (rows - 1) * pitch + size)


def by_element(undefined: np.ndarray, data: np.ndarray) -> np.ndarray:
    """From a flag for each byte of the memory that `data` views, to one for each element."""
    by_byte = as_strided(undefined, (*data.shape, data.itemsize), (*data.strides, 1))
    return np.asarray(by_byte.any(axis=-1))


class Running:
    def __init__(
        self,
        core: Core,
        arena: Arena,
        product: Product,
        locate: Callable[[int], Place | None],
        report: Callable[[Finding], None],
        shared: dict[Any, Any],
    ) -> None:
        self.core, self.arena, self.product = core, arena, product
        self.locate, self._report, self._shared = locate, report, shared

    @property
    def api(self) -> str:
        return api_of(self.core.op).title

    def shared[T](self, kind: Callable[[], T]) -> T:
        """The launch's one instance of `kind`."""
        if kind not in self._shared:
            self._shared[kind] = kind()
        return cast(T, self._shared[kind])

    def own[T](self, kind: Callable[[], T]) -> T:
        """This block's and core's one instance of `kind`."""
        key = kind, self.core.number
        if key not in self._shared:
            self._shared[key] = kind()
        return cast(T, self._shared[key])

    def begin(self, pipe: int) -> bool:
        """Start a further instruction, on this pipe."""
        return begin(self.core, pipe)

    def report(
        self, kind: Kind, message: str, help: str = "", severity: Severity = "error"
    ) -> None:
        place = self.locate(self.core.site)
        self._report(Finding(kind, message, (place,) if place else (), help, severity))

    def fail(self, kind: Kind, message: str, help: str = "") -> NoReturn:
        self.report(kind, message, help)
        raise Halted

    def call[T](self, function: Callable[..., T], *arguments: Any) -> T:
        """Call `function(core, ...)`, a routine whose last act on failing is `halt`."""
        result = function(self.core, *arguments)
        if _machine.request == _HALT:
            raise Halted
        return result

    def matching_bytes(self, address: int, expected: np.ndarray) -> int:
        """How many bytes from there on are defined and as expected. It is not an access."""
        region, size = region_at(self.core, address), expected.size
        if not (region.start > 0 and 0 <= address - region.start <= region.size - size):
            return 0
        matches = (bytes_at(address, size) == expected) & unpack(defined_bit(region, address), size)
        return int(np.append(matches, 0).argmin())

    def is_zeroed(self, address: int, size: int) -> bool:
        return self.matching_bytes(address, np.broadcast_to(np.uint8(0), size)) == size

    def read(
        self,
        tensor: Tensor,
        shape: Sequence[int],
        strides: Sequence[int] | None = None,
        offset: int = 0,
        dtype: DType | None = None,
    ) -> Values:
        """Strides and the offset count elements, and strides are not negative."""
        item = numpy_type(tensor.dtype if dtype is None else dtype)
        if 0 in shape:
            return Values(np.empty(shape, item), None)
        starts, rows, size, pitch, steps, extent = _as_rows(
            tuple(shape), tuple(strides or ()), item.itemsize
        )
        at, whole = offset * item.itemsize, True
        for start in reversed(starts):
            defined = self.call(_read_rows, tensor, at + start, rows, size, pitch)
            whole = whole and defined > 0
        data = np.ndarray(shape, item, bytes_at(tensor.address + at, extent), 0, steps)
        return Values(data, None if whole else by_element(~unpack(abs(defined), extent), data))

    def write(
        self,
        tensor: Tensor,
        data: np.ndarray,
        strides: Sequence[int] | None = None,
        offset: int = 0,
        undefined: np.ndarray | None = None,
    ) -> None:
        """Stores `data` in its own dtype. A write to global memory obeys the atomic mode."""
        if not data.size:
            return
        data = np.array(data, order="C", copy=None if data.flags.owndata else True)
        starts, rows, size, pitch, _, _ = _as_rows(data.shape, tuple(strides or ()), data.itemsize)
        source, defined, at = data.ctypes.data, 0, offset * data.itemsize
        if undefined is not None:
            by_byte = np.repeat(~np.broadcast_to(undefined, data.shape).ravel(), data.itemsize)
            bits = np.append(np.packbits(by_byte, bitorder="little"), np.zeros(8, np.uint8))
            defined = 8 * bits.ctypes.data
        for group, start in enumerate(starts):
            done = group * rows * size
            origin = source + done, defined and defined + done, size
            self.call(store_rows, tensor, at + start, rows, size, pitch, *origin)
