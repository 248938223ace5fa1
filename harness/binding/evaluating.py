"""Calls a reference in float64 and exact integers, on its own copy of the inputs."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor

from harness.binding.convolutions import ELEMENTS_AT_ONCE, SmallBatches
from harness.tensors import flatten, map_tensors
from harness.values import default_range, make_tensor

# From this many elements, 16-bit floats widen only to float32. That halves the memory, and is
# still thousands of times finer than they are.
LARGE = 1 << 24


def _widened(tensor: Tensor, floats: torch.dtype, integers: torch.dtype | None) -> Tensor:
    if tensor.is_floating_point():
        return tensor.to(floats, copy=True)
    keep = integers is None or tensor.dtype is torch.bool
    return tensor.to(tensor.dtype if keep else integers, copy=True)


@dataclass(frozen=True)
class Golden:
    function: Callable[..., Any]
    attributes: Mapping[str, Any] = field(default_factory=dict)
    widen_integers: bool = True

    def native(self, inputs: Sequence[Any]) -> Any:
        return self._call(map_tensors(Tensor.clone, list(inputs)))

    def exact(self, inputs: Sequence[Any]) -> Any:
        """In the widest types that the reference takes. Raises what its first try raised."""
        tensors = flatten(inputs)
        narrow = all(tensor.itemsize <= 2 for tensor in tensors if tensor.is_floating_point())
        large = sum(tensor.numel() for tensor in tensors) >= LARGE
        floats = torch.float32 if narrow and large else torch.float64
        integers = torch.int64 if self.widen_integers else None
        try:
            return self._call_in(inputs, floats, integers)
        except (RuntimeError, TypeError) as error:
            # It may mix in float32 constants, take a uint8 mask, or average integers.
            for types in ((torch.float32, integers), (floats, None), (floats, floats)):
                try:
                    return self._call_in(inputs, *types)
                except RuntimeError, TypeError, IndexError:
                    continue
            raise error from None

    def _call_in(
        self, inputs: Sequence[Any], floats: torch.dtype, integers: torch.dtype | None
    ) -> Any:
        return self._call(map_tensors(lambda t: _widened(t, floats, integers), list(inputs)))

    def _call(self, inputs: list[Any]) -> Any:
        while inputs and inputs[-1] is None:
            inputs.pop()
        large = any(tensor.numel() > 2 * ELEMENTS_AT_ONCE for tensor in flatten(inputs))
        with torch.no_grad(), np.errstate(all="ignore"), SmallBatches() if large else nullcontext():
            return self.function(*inputs, **self.attributes)


def redraw_like(inputs: Sequence[Any], seed: int) -> list[Any]:
    """Other values for tensors whose origin is unknown. Integers may be indices, so they stay."""
    generator = torch.Generator().manual_seed(seed)

    def redraw(tensor: Tensor) -> Tensor:
        if not tensor.is_floating_point():
            return tensor
        if tensor.numel() < 32:  # too few to tell their own range
            stream = [int(torch.randint(1 << 30, (), generator=generator))]
            within = default_range(tensor.dtype, seed)
            return make_tensor(tuple(tensor.shape), tensor.dtype, seed, stream, within)
        return tensor.take(torch.randint(tensor.numel(), tensor.shape, generator=generator))

    redrawn: list[Any] = map_tensors(redraw, list(inputs))
    return redrawn
