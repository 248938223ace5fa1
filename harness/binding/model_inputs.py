"""What `get_inputs` says: shapes, and any structure, such as a triangle or a range of indices."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from harness.binding.declarations import OutsideDomain
from harness.values import make_tensor


class ModelInputs:
    def __init__(self, get_inputs: Callable[[], Sequence[Any]]) -> None:
        self._get_inputs = get_inputs
        try:  # without values, since they may be gigabytes
            with torch.device("meta"), _OurRandom({}, None) as random:
                self.examples = list(get_inputs())
        except RuntimeError, NotImplementedError:
            with _OurRandom({}, None) as random:
                self.examples = list(get_inputs())
        self.tensors = [value for value in self.examples if isinstance(value, Tensor)]
        self._plain = [any(tensor is made for made in random.made) for tensor in self.tensors]
        self.has_structure = not all(self._plain)

    def structured(self, tensors: Sequence[Tensor], seed: int) -> list[Tensor]:
        """Runs `get_inputs` again at the sizes of `tensors`, with our random floats for its own."""
        if any(tensor is None for tensor in tensors):  # too large to be given values
            if any(t is not None and not p for t, p in zip(tensors, self._plain, strict=True)):
                raise OutsideDomain("an error: get_inputs cannot make its small inputs alone")
            return list(tensors)
        sizes = {
            old: new
            for example, tensor in zip(self.tensors, tensors, strict=True)
            for old, new in zip(example.shape, tensor.shape, strict=False)
        }
        try:
            with torch.random.fork_rng(devices=[]), _OurRandom(sizes, seed):
                torch.manual_seed(seed)
                theirs = [value for value in self._get_inputs() if isinstance(value, Tensor)]
        except RuntimeError:  # it does not work at these sizes
            return list(tensors)
        return [
            ours if plain or shaped.shape != ours.shape else shaped.to(ours.dtype).contiguous()
            for ours, shaped, plain in zip(tensors, theirs, self._plain, strict=True)
        ]


class _OurRandom(TorchFunctionMode):
    """Changes the sizes in each call that makes a tensor. Given a seed, also its random floats."""

    _MAKERS = (
        "arange",
        "empty",
        "eye",
        "full",
        "ones",
        "rand",
        "randint",
        "randn",
        "randperm",
        "zeros",
    )

    def __init__(self, sizes: Mapping[int, int], seed: int | None) -> None:
        super().__init__()
        self.sizes, self.seed = sizes, seed
        self.made: list[Tensor] = []

    def __enter__(self) -> _OurRandom:
        super().__enter__()  # type: ignore[no-untyped-call]
        return self

    def __torch_function__(
        self, func: Any, types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        name, kwargs = getattr(func, "__name__", ""), kwargs or {}
        if name in self._MAKERS:
            args = self._resized(args)
            kwargs = {key: self._resized(value) for key, value in kwargs.items()}
        result = func(*args, **kwargs)
        if name in ("rand", "randn"):
            if self.seed is not None:
                stream = [len(self.made), 1 << 16]
                result = make_tensor(tuple(result.shape), result.dtype, self.seed, stream)
            self.made.append(result)
        return result

    def _resized(self, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return tuple(map(self._resized, value))
        return self.sizes.get(value, value) if type(value) is int else value
