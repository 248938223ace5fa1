"""One test case as plain data: enough to make its tensors again, in any process."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from math import prod
from typing import Any, Self

from device_model.dtypes import DType
lazy from harness.tensors import decode, encode

Shape = tuple[int, ...]
Range = tuple[float, float]


class Record:
    """A dataclass that also reads like its JSON: `finding.kind` or `finding["kind"]`."""

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]


@dataclass(frozen=True)
class Case(Record):
    shapes: tuple[Shape | None, ...]  # of the inputs; None for an absent optional one
    dtypes: tuple[str, ...]
    output_dtypes: tuple[str, ...] = ()
    attributes: Mapping[str, Any] = field(default_factory=dict)
    seed: int = 0
    ranges: Mapping[str, Range] = field(default_factory=dict)  # by input name
    values: str = "moderate"  # one of options.VALUES
    # What a strategy drew, for each input: a tensor, a list of them, or None. No seed gives
    # these again, so they are stored.
    tensors: Sequence[Any] | None = field(default=None, repr=False, compare=False)

    @property
    def elements(self) -> int:
        return count_elements(self.shapes)

    @property
    def largest(self) -> int:
        """The elements of its largest input."""
        return largest_of(self.shapes)

    @property
    def input_bytes(self) -> list[int]:
        sizes = zip(self.shapes, self.dtypes, strict=True)
        return [0 if shape is None else prod(shape) * DType[d].bits // 8 for shape, d in sizes]

    @property
    def complexity(self) -> tuple[int, int]:
        """Orders cases, smallest first. An empty case is a special one, so it comes last."""
        return self.elements or sys.maxsize, sum(len(shape) for shape in self.shapes if shape)

    def to_json(self) -> dict[str, Any]:
        data = {name: _lists(value) for name, value in vars(self).items() if name != "tensors"}
        if self.tensors is not None:
            data["tensors"] = encode(self.tensors)
        return data

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        known = known_fields(cls, data)
        known["shapes"] = tuple(None if s is None else tuple(s) for s in data["shapes"])
        known["dtypes"] = tuple(data["dtypes"])
        known["output_dtypes"] = tuple(data.get("output_dtypes", ()))
        known["ranges"] = {name: tuple(ends) for name, ends in data.get("ranges", {}).items()}
        if data.get("tensors") is not None:
            known["tensors"] = decode(data["tensors"])
        return cls(**known)

    def __str__(self) -> str:
        dtypes = self.dtypes[:1] if len(set(self.dtypes)) == 1 else self.dtypes
        shapes = self.shapes[:1] if len(set(self.shapes)) == 1 else self.shapes
        parts = [" ".join(dtypes)] if dtypes else []
        if shapes:
            parts.append(f"shape{'s' * (len(shapes) > 1)} {' '.join(map(str, shapes))}")
        return ", ".join(parts + [f"{name}={value!r}" for name, value in self.attributes.items()])


def count_elements(shapes: Sequence[Shape | None]) -> int:
    return sum(prod(shape) for shape in shapes if shape is not None)


def largest_of(shapes: Sequence[Shape | None]) -> int:
    return max((prod(shape) for shape in shapes if shape is not None), default=0)


def known_fields(record: type[Any], data: Mapping[str, Any]) -> dict[str, Any]:
    return {part.name: data[part.name] for part in fields(record) if part.name in data}


def _lists(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {name: _lists(item) for name, item in value.items()}
    return [_lists(item) for item in value] if isinstance(value, tuple | list) else value
