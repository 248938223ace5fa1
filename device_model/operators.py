"""An operator as the harness sees it, whichever language it is written in."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol, runtime_checkable

import numpy as np

from device_model.dtypes import DType
from device_model.findings import Place
from device_model.products import Product
from device_model.runs import Outcome


class TensorSpec(NamedTuple):
    """A tensor without its values."""

    shape: tuple[int, ...]
    dtype: DType


Value = np.ndarray | TensorSpec


@dataclass(frozen=True)
class Port:
    """An input or an output."""

    name: str
    presence: Literal["required", "optional", "list"] = "required"
    read_on_host: bool = False
    initial_value: float | None = None


@dataclass(frozen=True)
class Attribute:
    name: str
    type: str  # int, float, bool, str, or list[...] of one of them
    default: Any = None  # None when a value must be given
    # The operator's own code holds the default, which may be None, and a reference may ignore it.
    built_in: bool = False


@dataclass(frozen=True)
class Row:
    """One combination of dtypes. A dtype that the model lacks is given by its name."""

    inputs: tuple[DType | str, ...]
    outputs: tuple[DType | str, ...]


@dataclass(frozen=True)
class Definition:
    name: str
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    attributes: tuple[Attribute, ...]
    rows: tuple[Row, ...]
    products: tuple[Product, ...]
    rows_by_soc: Mapping[str, tuple[Row, ...]] = field(default_factory=dict, hash=False)

    def rows_on(self, product: Product) -> tuple[Row, ...]:
        """An OpDef may give each SoC its own dtypes."""
        return self.rows_by_soc.get(product.short_soc, self.rows)


@dataclass(frozen=True)
class Call:
    """One use of an operator. None is an absent optional tensor; a list is a tensor list."""

    product: Product
    row: Row
    inputs: Sequence[Value | list[Value] | None]
    outputs: Sequence[TensorSpec | list[TensorSpec] | None]
    attributes: Mapping[str, Any]
    aliases: Mapping[int, int]  # output index to the input whose memory it shares
    timeout: float
    seed: int = 0  # varies the choices that are the vendor's to make, such as a Matmul tiling


class Probe(NamedTuple):
    """What the host code decides for a call, found without running the kernel."""

    accepted: bool  # also true when the host code crashed, so that the case gets run
    key: int = 0
    blocks: int = 0
    fields: tuple[int, ...] = ()  # the tiling data, as 32-bit words
    branches: Hashable = None  # equal for calls that took the same branches


class Operator(Protocol):
    @property
    def definition(self) -> Definition: ...

    def prepare(self, product: Product, row: Row) -> None:
        """Compile what `run` will need. Raises ModelError."""

    def probe(self, calls: Sequence[Call]) -> list[Probe]:
        """Run only the host code. Inputs need no values unless they are read on the host."""

    def run(self, call: Call) -> Outcome:
        """The outcome has one array for each output tensor, with lists flattened."""


@runtime_checkable
class Covered(Protocol):
    """An operator that can tell which parts of its kernel have run."""

    def take_blocks(self, product: Product, row: Row) -> set[Hashable]:
        """The basic blocks entered since the last call; none unless it was built to tell."""

    def reach(
        self, product: Product, row: Row, blocks: set[Any]
    ) -> tuple[list[Place | int], list[Place | int]]:
        """The lines and tiling keys that these blocks reach, and those that they leave."""


def members(given: Any) -> Sequence[Any]:
    """The tensors that are given for one port."""
    return given if isinstance(given, list) else () if given is None else (given,)
