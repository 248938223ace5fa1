"""How an instruction is declared, and the catalogue of all that are."""

import importlib
import inspect
import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from typing import Any

from device_model.dtypes import DType
from device_model.jit import Routine, Struct
from device_model.machine.state import Instruction, Pipe
from device_model.products import AI_CORE_PRODUCTS, PRODUCTS, Product

VARIANTS = 1 << 11
AI_CORES = " ".join(product.family for product in AI_CORE_PRODUCTS)
EVERYWHERE = " ".join(PRODUCTS)

# Product families, or a mapping from families to variants such as {"a3 a2": "f16 f32"}.
Support = str | Mapping[str, str]

SHORT_NAMES = {
    dtype.name.replace("float", "f").replace("uint", "u").replace("int", "i"): dtype
    for dtype in DType
}


@dataclass(frozen=True)
class Variants:
    """The notation for what an instruction's product support depends on. Here: one dtype, as in
    `f16`, or several, as in `f16>f32`, which is the variant `f16 | f32 << 4`."""

    arity: int = 1

    def parse(self, word: str) -> list[int]:
        dtypes = [SHORT_NAMES[name] for name in word.split(">")]
        return [sum(dtype << 4 * i for i, dtype in enumerate(dtypes))]

    def name(self, variant: int) -> str:
        return " to ".join(DType(variant >> 4 * i & 15).name for i in range(self.arity))


@dataclass(frozen=True)
class WithMode(Variants):
    """A dtype and a mode, as `dtype | mode << 4`. `i32:EQ,NE` allows those modes and `i32` all."""

    modes: type[IntEnum] = IntEnum

    def parse(self, word: str) -> list[int]:
        dtype, _, names = word.partition(":")
        modes = [self.modes[name] for name in names.split(",")] if names else list(self.modes)
        return [SHORT_NAMES[dtype] | mode << 4 for mode in modes]

    def name(self, variant: int) -> str:
        return f"{super().name(variant)} with {self.modes(variant >> 4).name}"


ONE_DTYPE, TWO_DTYPES = Variants(1), Variants(2)


@dataclass(frozen=True)
class Api:
    name: str  # of its opcode
    title: str  # what users call it
    run: Callable[..., Any]  # a Routine of (core, operands), or a function of (running, operands)
    operands: type[Instruction]
    pipe: Pipe | None  # None when the instruction chooses, or takes no pipe's time
    support: Mapping[str, tuple[str, ...] | None]  # by family; None is every variant
    variants: Variants
    form: str  # names the C++ macro that declares its overloads, if one does
    public: bool

    @cache  # noqa: B019
    def _supported(self, family: str) -> frozenset[int]:
        words = self.support.get(family) or ()
        return frozenset(variant for word in words for variant in self.variants.parse(word))

    def supports(self, product: Product, variant: int) -> bool:
        if self.support.get(product.family, ()) is None:
            return True
        return variant in self._supported(product.family)

    def describe(self, family: str) -> str:
        """Empty when the family lacks it."""
        words = self.support.get(family, ())
        return "yes" if words is None else " ".join(words)

    def name_variant(self, variant: int) -> str:
        return f" of {self.variants.name(variant)}" if any(self.support.values()) else ""

    def __hash__(self) -> int:
        return hash(self.name)


_DECLARED: dict[str, Api] = {}
EXPORTED: list[type[IntEnum] | type[Struct]] = []


def instruction[F: Callable[..., Any]](
    names: str,
    support: Support = EVERYWHERE,
    pipe: Pipe | None = None,
    *,
    variants: Variants = ONE_DTYPE,
    form: str = "",
    title: str = "",
    public: bool = True,
) -> Callable[[F], F]:
    """Declare one or more instructions, separated by spaces, with this meaning."""
    table: dict[str, tuple[str, ...] | None] = {}
    if isinstance(support, str):
        table = dict.fromkeys(support.split())
    else:
        for families, words in support.items():
            for family in families.split():
                table[family] = (*(table.get(family) or ()), *words.split())
    assert table.keys() <= PRODUCTS.keys(), table

    def declare(run: F) -> F:
        function = run.function if isinstance(run, Routine) else run
        operands = list(inspect.get_annotations(function).values())[1]
        for name in names.split():
            assert name not in _DECLARED, f"{name} is declared twice"
            api = Api(name, title or name, run, operands, pipe, table, variants, form, public)
            _DECLARED[name] = api
        return run

    return declare


def exported[E: type[IntEnum] | type[Struct]](definition: E) -> E:
    """Give C++ this enum or struct too. The structs of instructions need no mark."""
    EXPORTED.append(definition)
    return definition


@cache
def catalogue() -> Mapping[str, Api]:
    """In the order of their opcodes."""
    package = importlib.import_module("device_model.isa")
    for module in pkgutil.walk_packages(package.__path__, "device_model.isa."):
        importlib.import_module(module.name)
    return dict(sorted(_DECLARED.items()))


@cache
def opcode(name: str) -> int:
    return list(catalogue()).index(name)


@cache
def api_of(op: int) -> Api:
    return list(catalogue().values())[op]
