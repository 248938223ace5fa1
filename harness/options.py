"""The options of a check, read alike from the command line and from Python."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from math import isfinite
from numbers import Integral
from typing import Any, NamedTuple

from device_model.findings import usage_error
from device_model.products import PRODUCTS, Product, find_product
from harness.cases import Range, Shape, largest_of

MAX_ELEMENTS = 1 << 29  # in all the inputs, and in each output, if values are to be compared
MAX_ADDRESSED = 1 << 33  # in one input of a larger case, which runs on addresses alone
VALUES = ("moderate", "ties", "tiny", "extreme", "nonfinite")
PROFILES = ("quick", "nightly")
PRECISIONS = ("default", "vendor")

_DTYPE_SPELLINGS = {
    **dict.fromkeys(("half", "fp16", "f16"), "float16"),
    **dict.fromkeys(("float", "fp32", "f32"), "float32"),
    "bf16": "bfloat16",
}


class Saved(NamedTuple):
    """An operator's part of the file of saved failures."""

    operator: str  # its name there
    entries: tuple[dict[str, Any], ...]


@dataclass(frozen=True)
class Options:
    """Each is named as on the command line. Build one with `read_options`."""

    path: str
    ref: str | Callable[..., Any]
    product: tuple[Product, ...] = ()
    dtype: tuple[str, ...] = ()
    attr: Mapping[str, Any] = field(default_factory=dict)
    shape: tuple[Shape | None, ...] = ()
    signature: str | None = None
    range: Mapping[str, Range] = field(default_factory=dict)
    values: str | None = None
    inputs: Any = None  # a strategy, a function that returns one, or "file.py:name"
    inout: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    define: tuple[str, ...] = ()
    rtol: float | None = None
    atol: float | None = None
    precision: str = "default"
    cases: int | None = None
    seed: int = 0
    profile: str = "quick"
    budget: float | None = None
    timeout: float | None = None
    jobs: int = 1
    saved: Saved | None = None  # from --failures
    drawings: bool = False  # for --html


def read_options(path: str | os.PathLike[str], ref: Any, **given: Any) -> Options:
    """Checks each value. A repeatable option takes one value or many, and may be plural."""
    names = {part.name for part in fields(Options)} - {"saved", "drawings"}
    plurals = {f"{name}s": name for name in _READERS} | {"attributes": "attr"}
    chosen: dict[str, Any] = {}
    for keyword, value in given.items():
        name = plurals.get(keyword, keyword)
        if name not in names:
            raise usage_error(f"unknown option {keyword!r}", f"use {', '.join(sorted(names))}")
        if value is not None:
            chosen[name] = _READERS[name](value) if name in _READERS else value
    options = Options(
        os.fspath(path), os.fspath(ref) if isinstance(ref, os.PathLike) else ref, **chosen
    )
    _check(options)
    return options


def read_products(value: Any) -> tuple[Product, ...]:
    products: list[Product] = []
    for name in _each(value):
        if isinstance(name, Product):
            products.append(name)
        else:
            products += PRODUCTS.values() if name.lower() == "all" else [find_product(name)]
    return tuple(dict.fromkeys(products))


def read_product(value: Any) -> Product:
    products = read_products(value)
    if len(products) != 1:
        raise usage_error(f"give one product here, not {value!r}")
    return products[0]


def read_strings(value: Any) -> tuple[str, ...]:
    if isinstance(value, Mapping):
        return tuple(f"{name}={item}" for name, item in value.items())
    return tuple(map(str, _each(value)))


def read_dtypes(value: Any) -> tuple[str, ...]:
    names = [getattr(dtype, "__name__", str(dtype)) for dtype in _each(value)]
    names = [name.lower().removeprefix("torch.") for name in names]
    return tuple(dict.fromkeys(_DTYPE_SPELLINGS.get(name, name) for name in names))


def _each(value: Any) -> Sequence[Any]:
    return list(value) if isinstance(value, list | tuple | set) else [value]


def _read_shapes(value: Any) -> tuple[Shape | None, ...]:
    shapes = _each(value)
    one_shape = value == () or (shapes and all(isinstance(size, Integral) for size in shapes))
    return tuple(map(_read_shape, [shapes] if one_shape else shapes))


def _read_shape(value: Any) -> Shape | None:
    if value is None or str(value).lower() == "none":
        return None
    text = value if isinstance(value, str) else ",".join(map(str, _each(value)))
    sizes = [size.strip() for size in re.split("[,x]", text.strip("()[] ").rstrip(","))]
    if sizes != [""] and not all(size.isdecimal() for size in sizes):
        raise usage_error(f"{value!r} is not a shape", "write sizes with commas, such as 8,2048")
    return tuple(int(size) for size in sizes if size)


def _read_pairs(option: str, value: Any) -> dict[str, Any]:
    if isinstance(value, Mapping):
        return dict(value)
    for pair in _each(value):
        if "=" not in pair:
            raise usage_error(f"--{option} {pair}: expected NAME=VALUE")
    return dict(pair.split("=", 1) for pair in _each(value))


def _read_ranges(value: Any) -> dict[str, Range]:
    ranges = {}
    for name, ends in _read_pairs("range", value).items():
        try:
            low, high = map(_number, ends.split(":") if isinstance(ends, str) else ends)
        except ValueError, TypeError:
            raise usage_error(f"--range {name}={ends}: expected NAME=LO:HI") from None
        if not (isfinite(low) and isfinite(high) and low <= high):
            raise usage_error(f"--range {name}={ends}: LO and HI must be finite, with LO <= HI")
        ranges[name] = (low, high)
    return ranges


def _number(value: Any) -> float:
    """Whole numbers stay whole, since a float cannot hold every int64."""
    return int(value) if re.fullmatch(r"-?\d+", str(value)) else float(value)


_READERS: Mapping[str, Callable[[Any], Any]] = {
    "product": read_products,
    "dtype": read_dtypes,
    "attr": lambda value: _read_pairs("attr", value),
    "shape": _read_shapes,
    "range": _read_ranges,
    "inout": read_strings,
    "include": read_strings,
    "define": read_strings,
}


def _check(options: Options) -> None:
    for name in ("cases", "budget", "timeout", "jobs"):
        value = getattr(options, name)
        if value is not None and not (value > 0 and isfinite(value)):
            raise usage_error(f"--{name} must be above 0, not {value}")
    for name in ("seed", "rtol", "atol"):
        value = getattr(options, name)
        if value is not None and not value >= 0:
            raise usage_error(f"--{name} must be 0 or more, not {value}")
    for name, allowed in (("values", VALUES), ("profile", PROFILES), ("precision", PRECISIONS)):
        if getattr(options, name) not in (None, *allowed):
            raise usage_error(f"--{name} must be one of {', '.join(allowed)}")
    if options.inputs is not None and (options.shape or options.signature):
        raise usage_error("--inputs draws the shapes, so it cannot go with --shape or --signature")
    if options.precision == "vendor" and (options.rtol, options.atol) != (None, None):
        raise usage_error("--precision vendor has its own thresholds; leave out --rtol and --atol")
    check_size(options.shape)


def check_size(shapes: Sequence[Shape | None]) -> None:
    if (elements := largest_of(shapes)) > MAX_ADDRESSED:
        raise usage_error(
            f"an input has {elements:,} elements, over the limit of {MAX_ADDRESSED:,}",
            help=f"pin a smaller shape; values are compared up to {MAX_ELEMENTS:,} input elements",
        )
