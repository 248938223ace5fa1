"""Builds a legal TCubeTiling that honours what its user fixed.

It starts from the smallest tiling and makes one choice at a time, each from the options that keep
every rule. Options are listed with the most conventional first, so always picking the first gives
the tiling that a reader of the manual would expect, and any other `pick` varies it.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from device_model.cube.tiling import (
    ACCUMULATOR_BYTES,
    CubeFormat,
    Setting,
    Tiling,
    broken_rule,
    l1_bytes,
)
from device_model.products import Memory
from device_model.units import FRACTAL, align_up, ceil_div

Pick = Callable[[int], int]  # given the number of options, the index of one
Change = dict[str, int]

BASE_SIZES = (256, 128, 64, 32, 16, 192, 96, 80, 48)


class Axis(NamedTuple):
    """What is asked for M, N or K. Zero leaves a choice open."""

    size: int
    single: int = 0
    base: int = 0
    alignment: int = 0  # of the single-core size, and then its range
    least: int = 0
    most: int = 0


@dataclass(frozen=True)
class Wishes:
    m: Axis
    n: Axis
    k: Axis
    given: Tiling  # fields that pass straight through: M, N, Ka, Kb, isBias and the layouts
    cores: int = 1
    order: int | None = None
    split_k: bool = False
    even: bool = False  # equal shares matter more than using every core


def plan(wishes: Wishes, setting: Setting, pick: Pick) -> Tiling | None:
    """None when no legal tiling meets the wishes."""
    m, n, k = wishes.m, wishes.n, wishes.k
    splits = _core_splits(wishes, setting) if min(m.size, n.size, k.size) > 0 else []
    if not splits:
        return None
    k_unit = max(setting.k_alignment, setting.a.c0)
    tiling = wishes.given._replace(
        **splits[pick(len(splits))],
        baseM=m.base or FRACTAL,
        baseN=n.base or FRACTAL,
        baseK=k.base or k_unit,
        iterateOrder=pick(2) if wishes.order is None else wishes.order,
        **dict.fromkeys(_ONES, 1),
    )
    if broken_rule(tiling, setting):
        return None

    def choose(options: Sequence[Change]) -> None:
        nonlocal tiling
        left = list(options)
        while left:
            changed = tiling._replace(**left.pop(pick(len(left))))
            if not broken_rule(changed, setting) and _leaves_ub(changed, tiling, setting):
                tiling = changed
                return

    if not m.base:
        choose(_bases("baseM", tiling.singleCoreM, FRACTAL, conventional=128))
    if not n.base:
        choose(_bases("baseN", tiling.singleCoreN, max(FRACTAL, setting.b.c0), conventional=256))
    if not k.base:
        choose(_bases("baseK", tiling.singleCoreK, k_unit, conventional=4 * setting.a.c0))
    choose([{"dbL0A": copies, "dbL0B": copies} for copies in (2, 1)])
    choose([{"dbL0C": copies} for copies in (1, 2)])
    passes = ceil_div(tiling.singleCoreK, tiling.baseK)
    choose(_l1_steps("stepM", "stepKa", "depthA1", tiling.singleCoreM > tiling.baseM, passes))
    choose(_l1_steps("stepN", "stepKb", "depthB1", tiling.singleCoreN > tiling.baseN, passes))
    return _with_sizes(tiling, setting)


_ONES = (
    *("depthA1", "depthB1", "stepM", "stepN", "stepKa", "stepKb", "dbL0A", "dbL0B", "dbL0C"),
    *("batchM", "batchN", "singleBatchM", "singleBatchN"),
)


def _singles(axis: Axis, unit: int, cores: int) -> list[int]:
    """The single-core sizes that cut the axis into at most `cores` parts, largest first."""
    if axis.single:
        return [axis.single]
    unit = math.lcm(unit, axis.alignment or 1)
    cuts = (align_up(ceil_div(axis.size, parts), unit) for parts in range(1, cores + 1))
    return [
        single
        for single in dict.fromkeys(cut if axis.alignment else min(cut, axis.size) for cut in cuts)
        if axis.least <= single <= (axis.most or single)
        and axis.base <= align_up(single, max(unit, FRACTAL))
    ]


def _core_splits(wishes: Wishes, setting: Setting) -> list[Change]:
    """The ways to share the work that use the most cores and, among those, leave fewest tails.

    Kernels count on both, as the vendor's choice has both wherever the shape allows. A tail
    along K is avoided even at the cost of cores.
    """
    axes = m, n, k = wishes.m, wishes.n, wishes.k
    fractal_c = setting.c.c0 if setting.c.format == CubeFormat.NZ else 0
    # A single-core size that is fixed leaves the other axes whole, and the loop to the kernel.
    cores = 1 if m.single or n.single or k.single else wishes.cores
    # Kernels load a matrix into L1 whole, so its own axis is not shared out.
    down, across = (1 if kind.memory == Memory.L1 else cores for kind in (setting.a, setting.b))
    options = product(
        _singles(m, max(FRACTAL, setting.a.c0 * setting.a.transposed), down),
        _singles(n, max(FRACTAL, setting.b.c0, fractal_c), across),
        _singles(k, max(FRACTAL, setting.a.c0), cores) if wishes.split_k else [k.single or k.size],
    )
    ranked: dict[tuple[int, ...], list[tuple[int, int, int]]] = {}
    for singles in options:
        pairs = list(zip(axes, singles, strict=True))
        used = math.prod(ceil_div(axis.size, single) for axis, single in pairs if not axis.single)
        if used <= cores:
            even = sum(axis.size % single == 0 for axis, single in pairs)
            whole_blocks = sum(single % (axis.base or 1) == 0 for axis, single in pairs)
            rank = k.size % singles[2] == 0, even * wishes.even, used, even, whole_blocks
            ranked.setdefault(rank, []).append(singles)
    if not ranked:
        return []
    best = max(ranked)
    # First a part that is one fixed block wide, as kernels with no loop over N expect; then square.
    ordered = sorted(ranked[best], key=lambda s: (s[1] != n.base, s[0] + s[1], s[0]))
    return [
        {
            "usedCoreNum": best[2] if cores == wishes.cores else wishes.cores,
            "singleCoreM": height,
            "singleCoreN": width,
            "singleCoreK": depth,
        }
        for height, width, depth in ordered
    ]


def _bases(field: str, single: int, unit: int, conventional: int) -> list[Change]:
    whole = align_up(single, unit)
    sizes = {size for size in (whole, *BASE_SIZES) if size <= min(whole, 256) and size % unit == 0}
    ordered = sorted(sizes, key=lambda size: (size > conventional, whole % size != 0, -size))
    return [{field: size} for size in ordered]


def _l1_steps(
    step: str, k_step: str, depth: str, several_blocks: bool, passes: int
) -> list[Change]:
    # A step of 2 has no double buffer, so the tiling stays legal when a user resets the step to 1.
    layouts = [(1, 2), (1, 1), (2, 1)] if several_blocks else [(1, 2), (1, 1)]
    return [
        {step: blocks, k_step: along_k, depth: blocks * along_k * copies}
        for along_k in range(1, min(passes, 2) + 1)
        for blocks, copies in layouts
    ]


def _staged_through_ub(setting: Setting) -> bool:
    """True on the products with no Fixpipe, whose results leave L0C through UB."""
    return not setting.space[Memory.FB]


def _leaves_ub(changed: Tiling, before: Tiling, setting: Setting) -> bool:
    """A block that passes through UB must leave the kernel room for two buffers of its size."""
    staged = _staged_through_ub(setting)  # which takes two more
    block = changed.baseM * changed.baseN
    return (
        not (setting.c.memory == Memory.UB or staged)
        or block == before.baseM * before.baseN
        or (4 if staged else 2) * block * ACCUMULATOR_BYTES <= setting.space[Memory.UB]
    )


def _with_sizes(tiling: Tiling, setting: Setting) -> Tiling:
    block = tiling.baseM * tiling.baseN
    staged = setting.c.nbytes(block) if _staged_through_ub(setting) else 0
    return tiling._replace(
        transLength=staged,
        shareUbSize=staged,
        shareL1Size=l1_bytes(tiling, setting),
        shareL0CSize=block * ACCUMULATOR_BYTES,
    )
