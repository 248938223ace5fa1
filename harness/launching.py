"""A direct launch, `kernel[blocks](...)`, in which the caller states every argument."""

import pickle
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from device_model.device import Prepared, device
from device_model.products import Product
from device_model.runs import Buffer
from harness.delivery import ARRAYS, cannot_run, deliver, same_memory
from harness.tensors import to_numpy

_LAUNCHES_KEPT = 256


class Out(NamedTuple):
    """A tensor that a direct launch must write. It starts undefined."""

    tensor: Any


class LoadedKernel:
    def __init__(self, kernel: Any, product: Product, timeout: float) -> None:
        self._kernel, self._product, self._timeout = kernel, product, timeout
        self._prepared: dict[Hashable, Prepared] = {}

    def __getitem__(self, blocks: int) -> Callable[..., None]:
        return partial(self._launch, blocks)

    def _launch(self, blocks: int, *arguments: Any) -> None:
        __tracebackhide__ = True
        try:
            tensors = _Tensors(arguments)
            key = blocks, *tensors.signature
            if not (run := self._prepared.get(key)):
                if len(self._prepared) == _LAUNCHES_KEPT:
                    self._prepared.clear()
                passed = tensors.as_buffers(arguments, self._kernel.parameters)
                run = self._prepared[key] = self._kernel.prepare(blocks, passed, self._timeout)
            outcome = device().repeat(run, tensors.values)
        except Exception as error:
            cannot_run(error)
        deliver(outcome, tensors.arrays, self._product, tensors.arrays)


class _Tensors:
    """Among a launch's arguments: one for each piece of memory, however often it is passed."""

    def __init__(self, arguments: Sequence[Any]) -> None:
        self.arrays: list[np.ndarray] = []
        self.values: list[np.ndarray | None] = []  # None for one that starts undefined
        self.slots: list[int | None] = []  # by argument
        self.signature: list[Hashable] = []  # equal when only the tensors' values differ
        for argument in arguments:
            is_out = type(argument) is Out
            if is_out or isinstance(argument, ARRAYS):
                self._add(to_numpy(argument.tensor if is_out else argument), is_out)
            else:
                self.slots.append(None)
                self.signature.append(pickle.dumps(argument))

    def _add(self, array: np.ndarray, is_out: bool) -> None:
        slot = 0
        for earlier in self.arrays:
            if same_memory(array, earlier):
                break
            slot += 1
        else:
            self.arrays.append(array)
            self.values.append(None)
        if not is_out:  # a tensor that is also passed as Out keeps its values
            self.values[slot] = self.arrays[slot]
        self.slots.append(slot)
        self.signature.append((slot, is_out, array.shape, array.dtype))

    def as_buffers(self, arguments: Sequence[Any], parameters: Sequence[str]) -> list[Any]:
        names = dict(zip(self.slots, parameters, strict=False))
        buffers = [
            Buffer(names.get(slot, "a tensor"), array.shape, array.dtype, self.values[slot], True)
            for slot, array in enumerate(self.arrays)
        ]
        pairs = zip(arguments, self.slots, strict=True)
        return [argument if slot is None else buffers[slot] for argument, slot in pairs]
