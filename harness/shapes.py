"""Rules that tie the inputs' shapes together.

A rule is a list of templates. A template gives each dimension as a constant or a multiple of a
named size, so a search can change any one size and still have shapes that go together.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import prod
from random import Random
from typing import NamedTuple

from device_model.findings import usage_error
from harness.cases import Shape

Sizes = Mapping[str, int]
MAX_TEMPLATES = 64
WORK_PER_ELEMENT = 64  # bounds the product of all sizes, such as a matmul's m * k * n


class Dim(NamedTuple):
    factor: int
    name: str = ""  # "" for a constant

    def size(self, sizes: Sizes) -> int:
        return self.factor * sizes[self.name] if self.name else self.factor


@dataclass(frozen=True)
class Template:
    inputs: tuple[tuple[Dim, ...] | None, ...]  # None for an absent optional input
    outputs: tuple[tuple[Dim, ...], ...] = ()  # where known; they only limit the sizes

    @cached_property
    def names(self) -> tuple[str, ...]:
        dims = (dim for dims in self.inputs for dim in dims or ())
        return tuple(dict.fromkeys(dim.name for dim in dims if dim.name))

    def shapes(self, sizes: Sizes) -> tuple[Shape | None, ...]:
        return tuple(
            None if d is None else tuple([dim.size(sizes) for dim in d]) for d in self.inputs
        )

    def room(self, name: str, sizes: Sizes, limit: int) -> int:
        """The largest value for `name` at which no tensor has over `limit` elements."""
        others = {**sizes, name: 1}
        most = limit * WORK_PER_ELEMENT // max(prod(others.values()), 1)
        for dims in self.inputs + self.outputs:
            if dims and (power := sum(dim.name == name for dim in dims)):
                rest = max(prod(dim.size(others) for dim in dims), 1)
                most = min(most, int((limit // rest) ** (1 / power)))
        return max(most, 1)

    def without(self, absent: Sequence[int]) -> Template:
        inputs = tuple(None if i in absent else d for i, d in enumerate(self.inputs))
        return Template(inputs, self.outputs)


class Point(NamedTuple):
    """A template with a value for each of its names."""

    template: Template
    sizes: Sizes

    @property
    def shapes(self) -> tuple[Shape | None, ...]:
        return self.template.shapes(self.sizes)

    def resized(self, name: str, size: int) -> Point:
        return Point(self.template, {**self.sizes, name: size})

    def room(self, name: str, limit: int) -> int:
        return self.template.room(name, self.sizes, limit)


def smallest_point(template: Template) -> Point:
    return Point(template, dict.fromkeys(template.names, 1))


@dataclass(frozen=True)
class ShapeRule:
    description: str
    templates: tuple[Template, ...]  # simplest first; a repeated one is drawn more often
    known: tuple[Point, ...] = ()  # that the operator is known to be meant for

    @property
    def pinned(self) -> bool:
        return not any(template.names for template in self.templates)


def pinned(shapes: Sequence[Shape | None], inputs: int) -> ShapeRule:
    if len(shapes) not in (1, inputs):
        raise usage_error(
            f"--shape is given {len(shapes)} times, for {inputs} inputs",
            help="give it once for all the inputs, or once for each",
        )
    template = tuple(None if s is None else tuple(map(Dim, s)) for s in shapes)
    return ShapeRule(" ".join(map(str, shapes)), (Template(template * (inputs // len(shapes))),))


def same(inputs: int, ranks: Sequence[int] = (1, 1, 1, 2, 2, 2, 3, 4)) -> ShapeRule:
    templates = [Template((_leading(rank),) * inputs) for rank in ranks]
    return ShapeRule("one for all inputs, of rank 1 to 4", tuple(templates))


def broadcast(inputs: int) -> ShapeRule:
    random = Random(0)
    templates = [Template((_leading(rank),) * inputs) for rank in (1, 2, 3)]
    while len(templates) < MAX_TEMPLATES:
        full = _leading(random.choice((1, 2, 2, 3, 3, 4)))
        whole = random.randrange(inputs + 1)  # mostly, one input has the full shape
        templates.append(
            Template(tuple(full if i == whole else _thinned(full, random) for i in range(inputs)))
        )
    templates.sort(key=lambda template: sum(len(dims or ()) for dims in template.inputs))
    return ShapeRule("broadcast together, of rank 1 to 4", tuple(templates))


def _thinned(dims: tuple[Dim, ...], random: Random) -> tuple[Dim, ...]:
    start = random.choice((0, random.randrange(len(dims))))
    return tuple(random.choice((dim, dim, Dim(1))) for dim in dims[start:])


def _leading(rank: int) -> tuple[Dim, ...]:
    return tuple(Dim(1, f"dim {axis - rank}") for axis in range(rank))


def signature(text: str, inputs: int | None = None) -> ShapeRule:
    """`broadcast`, or a gufunc signature. It may also have `16*n`, `n?` and a leading `...`."""
    if text == "broadcast":
        return broadcast(inputs or 2)
    operands = signature_operands(text)
    if inputs is not None and len(operands) != inputs:
        raise usage_error(f"--signature {text} has {len(operands)} inputs, the operator {inputs}")
    optional = sorted({dim for dims in operands for dim in dims if dim.endswith("?")})
    known = {dim for dims in operands for dim in dims}
    written = re.findall(r"\((.*?)\)", "".join(text.split()).partition("->")[2])
    results = [[dim for dim in dims.split(",") if dim in known] for dims in written]

    def template(rank: int, kept: Mapping[str, bool]) -> Template:
        return Template(
            tuple(_dims(dims, rank, kept) for dims in operands),
            tuple(_dims(dims, rank, kept) for dims in results),
        )

    templates = [
        template(rank, dict(zip(optional, kept, strict=True)))
        for rank in ((0, 1, 1, 2, 3) if "..." in text else (0,))
        for kept in product((False, True), repeat=len(optional))
    ]
    return ShapeRule(text, tuple(templates[:MAX_TEMPLATES]))


def signature_operands(text: str) -> list[list[str]]:
    dim = r"(?:\.\.\.|\d+|(?:[1-9]\d*\*)?[^\W\d]\w*\??)"
    operand = rf"\((?:{dim}(?:,{dim})*,?)?\)"
    inputs = "".join(text.split()).partition("->")[0]
    if not re.fullmatch(rf"{operand}(?:,{operand})*", inputs):
        raise usage_error(
            f"cannot read the signature {text!r}",
            help="write `broadcast` or a NumPy gufunc signature, such as (m,k),(k,n)->(m,n)",
        )
    return [re.findall("[^,]+", dims) for dims in re.findall(r"\((.*?)\)", inputs)]


def _dims(written: Sequence[str], rank: int, kept: Mapping[str, bool]) -> tuple[Dim, ...]:
    dims: list[Dim] = []
    for text in written:
        if text == "...":
            dims += _leading(rank)
        elif text.isdecimal():
            dims.append(Dim(int(text)))
        elif kept.get(text, True):
            factor, _, name = text.rstrip("?").rpartition("*")
            dims.append(Dim(int(factor or 1), name))
    return tuple(dims)
