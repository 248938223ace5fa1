"""TCubeTiling and the rules that make one legal.

RULES is their only statement: the Matmul object validates with it, and `planning` builds tilings
with it for GetTiling and for the Hypothesis strategies.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from device_model.dtypes import DType
from device_model.products import Memory
from device_model.units import FRACTAL, align_up, ceil_div

ACCUMULATOR_BYTES = 4


class Tiling(NamedTuple):
    """The fields of TCubeTiling, in its order and spelling. Each is an int32."""

    usedCoreNum: int = 0
    M: int = 0
    N: int = 0
    Ka: int = 0
    Kb: int = 0
    singleCoreM: int = 0
    singleCoreN: int = 0
    singleCoreK: int = 0
    baseM: int = 0
    baseN: int = 0
    baseK: int = 0
    depthA1: int = 0
    depthB1: int = 0
    stepM: int = 0
    stepN: int = 0
    isBias: int = 0
    transLength: int = 0
    iterateOrder: int = 0
    shareMode: int = 0
    shareL1Size: int = 0
    shareL0CSize: int = 0
    shareUbSize: int = 0
    batchM: int = 0
    batchN: int = 0
    singleBatchM: int = 0
    singleBatchN: int = 0
    stepKa: int = 0
    stepKb: int = 0
    depthAL1CacheUB: int = 0
    depthBL1CacheUB: int = 0
    dbL0A: int = 0
    dbL0B: int = 0
    dbL0C: int = 0
    ALayoutInfoB: int = 0
    ALayoutInfoS: int = 0
    ALayoutInfoN: int = 0
    ALayoutInfoG: int = 0
    ALayoutInfoD: int = 0
    BLayoutInfoB: int = 0
    BLayoutInfoS: int = 0
    BLayoutInfoN: int = 0
    BLayoutInfoG: int = 0
    BLayoutInfoD: int = 0
    CLayoutInfoB: int = 0
    CLayoutInfoS1: int = 0
    CLayoutInfoN: int = 0
    CLayoutInfoG: int = 0
    CLayoutInfoS2: int = 0
    BatchNum: int = 0
    mxTypePara: int = 0


class CubeFormat(IntEnum):
    ND = 0
    NZ = 1
    ZN = 2
    ZZ = 3
    NN = 4
    ND_ALIGN = 5
    SCALAR = 6
    VECTOR = 7
    COLUMN_MAJOR = 8


class MatrixType(NamedTuple):
    """What MatmulType says of A, B, C or the bias."""

    dtype: DType
    memory: Memory = Memory.GM
    format: CubeFormat = CubeFormat.ND
    transposed: bool = False

    @property
    def c0(self) -> int:
        """Elements in 32 bytes, the width of a fractal."""
        return 256 // self.dtype.bits

    def nbytes(self, elements: int) -> int:
        return elements * self.dtype.bits // 8


@dataclass(frozen=True)
class Setting:
    """All that a tiling's legality depends on, apart from the tiling."""

    a: MatrixType
    b: MatrixType
    c: MatrixType
    bias: MatrixType
    space: tuple[int, ...]  # bytes that the Matmul may use, indexed by Memory
    cores: int
    mdl: bool = False  # the MDL template, which has further rules

    @property
    def k_alignment(self) -> int:
        return self.a.c0 if self.b.transposed and not self.a.transposed else FRACTAL


def l1_bytes(t: Tiling, s: Setting) -> int:
    """A matrix that the kernel keeps in L1 itself takes none of the Matmul's share."""
    height = align_up(t.baseM, s.a.c0) if s.a.transposed else t.baseM
    width = t.baseN if s.b.transposed else align_up(t.baseN, s.b.c0)
    parts = (
        (s.a, height * t.baseK * t.depthA1),
        (s.b, width * t.baseK * t.depthB1),
        (s.bias, t.baseN * t.isBias),
    )
    return sum(matrix.nbytes(count) for matrix, count in parts if matrix.memory != Memory.L1)


class Rule(NamedTuple):
    text: str
    holds: Callable[[Tiling, Setting], bool]
    # SetOrgShape, SetSingleShape and SetTail replace these fields, so such a rule binds only a
    # kernel that computes with the tiling's own shape.
    about_shape: bool = False

    def explain(self, tiling: Tiling, setting: Setting) -> str:
        """The rule, with the values of the fields and memories that it names."""
        sizes = {memory.name: f"{setting.space[memory]} bytes" for memory in list(Memory)[:-1]}
        known = tiling._asdict() | sizes | {"cores": setting.cores}
        named = dict.fromkeys(word for word in re.findall(r"\w+", self.text) if word in known)
        return f"{self.text} ({', '.join(f'{name} = {known[name]}' for name in named)})"


def _positive(field: str, about_shape: bool = False) -> Rule:
    return Rule(f"{field} must be positive", lambda t, _: getattr(t, field) > 0, about_shape)


def _up_to(field: str, most: int) -> Rule:
    return Rule(f"{field} must be from 0 to {most}", lambda t, _: 0 <= getattr(t, field) <= most)


def _l0_copies(t: Tiling) -> int:
    """L0A and L0B are double buffered together or not at all."""
    return max(min(t.dbL0A, t.dbL0B), 1)


def _nz_aligned(matrix: MatrixType, rows: tuple[int, int], columns: tuple[int, int]) -> bool:
    if matrix.transposed:
        rows, columns = columns, rows
    remainders = [size % FRACTAL for size in rows] + [size % matrix.c0 for size in columns]
    return matrix.format != CubeFormat.NZ or not any(remainders)


def _k_passes_divide(t: Tiling) -> bool:
    a, b = (ceil_div(max(t.singleCoreK, 1), t.baseK * step) for step in (t.stepKa, t.stepKb))
    return max(a, b) % min(a, b) == 0


# A rule may rely on those before it.
RULES = (
    *map(_positive, ("baseM", "baseN", "baseK", "stepM", "stepN", "stepKa", "stepKb")),
    *(_up_to(field, 1) for field in ("isBias", "iterateOrder")),
    *(_up_to(field, 2) for field in ("dbL0A", "dbL0B", "dbL0C")),
    Rule(
        "usedCoreNum must be from 1 to the number of cores",
        lambda t, s: 1 <= t.usedCoreNum <= s.cores,
    ),
    Rule("baseM must be a multiple of 16", lambda t, _: t.baseM % FRACTAL == 0),
    Rule("baseN must be a multiple of 16", lambda t, _: t.baseN % FRACTAL == 0),
    Rule(
        "baseK must be a multiple of 16, or of 32 bytes when only B is transposed",
        lambda t, s: t.baseK % s.k_alignment == 0,
    ),
    Rule(
        "baseM * baseK elements of A, twice when dbL0A and dbL0B are 2, must fit L0A",
        lambda t, s: s.a.nbytes(t.baseM * t.baseK) * _l0_copies(t) <= s.space[Memory.L0A],
    ),
    Rule(
        "baseN * baseK elements of B, twice when dbL0A and dbL0B are 2, must fit L0B",
        lambda t, s: s.b.nbytes(t.baseN * t.baseK) * _l0_copies(t) <= s.space[Memory.L0B],
    ),
    Rule(
        "baseM * baseN * dbL0C elements of 4 bytes must fit L0C",
        lambda t, s: t.baseM * t.baseN * (t.dbL0C or 1) * ACCUMULATOR_BYTES <= s.space[Memory.L0C],
    ),
    Rule(
        "with isBias, baseN elements of the bias must fit the bias table BT",
        lambda t, s: (
            not (t.isBias and s.space[Memory.BT]) or s.bias.nbytes(t.baseN) <= s.space[Memory.BT]
        ),
    ),
    Rule(
        "depthA1 must be stepM * stepKa, or twice that",
        lambda t, _: t.depthA1 in (t.stepM * t.stepKa, 2 * t.stepM * t.stepKa),
    ),
    Rule(
        "depthB1 must be stepN * stepKb, or twice that",
        lambda t, _: t.depthB1 in (t.stepN * t.stepKb, 2 * t.stepN * t.stepKb),
    ),
    Rule(
        "depthA1 blocks of baseM * baseK, depthB1 of baseN * baseK, and the bias must fit L1",
        lambda t, s: l1_bytes(t, s) <= s.space[Memory.L1],
    ),
    Rule(
        "with MDL, stepM must be 1 unless stepKa blocks of baseK cover singleCoreK",
        lambda t, s: not s.mdl or t.stepM == 1 or t.singleCoreK // t.baseK <= t.stepKa,
    ),
    Rule(
        "with MDL, stepN must be 1 unless stepKb blocks of baseK cover singleCoreK",
        lambda t, s: not s.mdl or t.stepN == 1 or t.singleCoreK // t.baseK <= t.stepKb,
    ),
    Rule(
        "with MDL, of the passes that cover singleCoreK in steps of baseK * stepKa and of"
        " baseK * stepKb, one count must divide the other",
        lambda t, s: not s.mdl or _k_passes_divide(t),
    ),
    *(_positive(f"singleCore{axis}", about_shape=True) for axis in "MNK"),
    Rule("singleCoreM must not exceed M", lambda t, _: t.singleCoreM <= t.M, about_shape=True),
    Rule("singleCoreN must not exceed N", lambda t, _: t.singleCoreN <= t.N, about_shape=True),
    Rule(
        "singleCoreK must not exceed Ka or Kb",
        lambda t, _: t.singleCoreK <= min(t.Ka, t.Kb),
        about_shape=True,
    ),
    Rule(
        "with A in NZ format, M, singleCoreM, Ka and singleCoreK must be whole fractals",
        lambda t, s: _nz_aligned(s.a, (t.M, t.singleCoreM), (t.Ka, t.singleCoreK)),
        about_shape=True,
    ),
    Rule(
        "with B in NZ format, Kb, singleCoreK, N and singleCoreN must be whole fractals",
        lambda t, s: _nz_aligned(s.b, (t.Kb, t.singleCoreK), (t.N, t.singleCoreN)),
        about_shape=True,
    ),
)


@lru_cache(maxsize=256)  # every core of a launch asks
def broken_rule(tiling: Tiling, setting: Setting, about_shape: bool = False) -> Rule | None:
    """The first broken rule among those about the shape, or among the others."""
    for rule in RULES:
        if rule.about_shape == about_shape and not rule.holds(tiling, setting):
            return rule
    return None


def block_order(tiling: Tiling, height: int, width: int) -> Iterator[tuple[int, int]]:
    """The row and column at which each base block starts, in the order of Iterate.

    Order 0 walks down M within a band of stepN blocks, and order 1 along N within one of stepM.
    """
    rows, columns = range(0, height, tiling.baseM), range(0, width, tiling.baseN)
    if tiling.iterateOrder == 0:
        for band in range(0, len(columns), tiling.stepN):
            yield from ((r, c) for r in rows for c in columns[band : band + tiling.stepN])
    else:
        for band in range(0, len(rows), tiling.stepM):
            yield from ((r, c) for c in columns for r in rows[band : band + tiling.stepM])
