"""Arrays that know which of their elements are undefined, so that a formula can be written once."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin


class Tracked(NDArrayOperatorsMixin):
    """Works with operators and ufuncs. A result is undefined if anything that went into it is."""

    def __init__(self, data: np.ndarray, undefined: np.ndarray | None = None) -> None:
        self.data, self.undefined = data, undefined

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **how: Any) -> Tracked:
        if "out" in how:
            return NotImplemented  # type: ignore[no-any-return]
        data = np.asarray(getattr(ufunc, method)(*map(_data, inputs), **how))
        if method != "__call__" and self.undefined is not None:
            return Tracked(data, getattr(np.logical_or, method)(self.undefined, **how))
        return _depending(data, None, inputs)

    def depending_on(self, *others: Any) -> Tracked:
        return _depending(self.data, self.undefined, others)

    def rearranged(self, how: Callable[[np.ndarray], np.ndarray]) -> Tracked:
        """`how` moves, repeats or drops elements, and any that it adds are zero."""
        return Tracked(how(self.data), None if self.undefined is None else how(self.undefined))

    def __getitem__(self, index: Any) -> Tracked:
        return self.rearranged(lambda array: array[index])

    def reshape(self, *shape: int) -> Tracked:
        return self.rearranged(lambda array: array.reshape(shape))

    def transpose(self, *axes: int) -> Tracked:
        return self.rearranged(lambda array: array.transpose(axes))

    def broadcast_to(self, *shape: int) -> Tracked:
        return self.rearranged(lambda array: np.broadcast_to(array, shape))

    def astype(self, dtype: Any) -> Tracked:
        return Tracked(self.data.astype(dtype), self.undefined)

    def reduce(self, ufunc: np.ufunc, axis: int = -1) -> Tracked:
        """The axis stays, with a length of 1."""
        return self.__array_ufunc__(ufunc, "reduce", self, axis=axis, keepdims=True)

    def sum(self, axis: int = -1) -> Tracked:
        # The device adds in a tree, whose error NumPy's order would exceed along an outer axis.
        return self.astype(np.float64).reduce(np.add, axis).astype(np.float32)

    def mean(self, axis: int = -1) -> Tracked:
        return self.sum(axis).apply(np.divide, self.data.shape[axis])

    def max(self) -> Tracked:
        return self.reduce(np.maximum)

    def apply(self, ufunc: np.ufunc, *others: Any) -> Tracked:
        return self.__array_ufunc__(ufunc, "__call__", self, *others)

    def choose(self, if_true: Tracked, if_false: Tracked) -> Tracked:
        """An element that is not chosen may be undefined."""
        data, undefined = np.where(self.data, if_true.data, if_false.data), None
        if if_true.undefined is not None or if_false.undefined is not None:
            undefined = np.where(self.data, if_true.doubts(), if_false.doubts())
        return Tracked(data, undefined).depending_on(self)

    def doubts(self) -> np.ndarray:
        return np.zeros(self.data.shape, bool) if self.undefined is None else self.undefined


def _data(value: Any) -> Any:
    return value.data if isinstance(value, Tracked) else value


def _depending(data: np.ndarray, undefined: np.ndarray | None, others: Iterable[Any]) -> Tracked:
    for other in others:
        if isinstance(other, Tracked) and other.undefined is not None:
            theirs = np.broadcast_to(other.undefined, data.shape)
            undefined = theirs if undefined is None else undefined | theirs
    return Tracked(data, undefined)
