"""TCubeTilings for a direct launch, and compressed weights."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import torch
from hypothesis import strategies as st
from torch import Tensor

import references
from device_model.cube.planning import Axis, Wishes, plan
from device_model.cube.tiling import MatrixType, Setting, Tiling, broken_rule
from device_model.dtypes import DType, is_float
from device_model.findings import usage_error
from device_model.products import Memory, Product
from harness.options import read_dtypes, read_product
from harness.strategies._sizes import sizes

# The fields that a kernel's own addresses do not depend on being legal.
_BREAKABLE = (
    *("baseM", "baseN", "baseK", "depthA1", "depthB1", "stepM", "stepN", "stepKa", "stepKb"),
    *("dbL0A", "dbL0B", "dbL0C", "iterateOrder", "isBias", "usedCoreNum"),
)


class IllegalTiling(NamedTuple):
    tiling: dict[str, int]
    rule: str  # as the finding words it


@st.composite
def _planned(
    draw: st.DrawFn,
    product: Product | str = "a2",
    dtype: torch.dtype | str = torch.float16,
    *,
    shape: tuple[int, int, int] | None = None,
    max_size: int = 512,
    multiple_of: int = 1,
    cores: int | None = None,
    base: tuple[int, int, int] = (0, 0, 0),
    bias: bool = False,
    transpose_a: bool = False,
    transpose_b: bool = False,
    to_ub: bool = False,
) -> tuple[Tiling, Setting]:
    """A tiling that suits every template, and the setting in which a Matmul would judge it."""
    chip, element = read_product(product), DType[read_dtypes(dtype)[0]]
    if not chip.cube_cores:
        raise usage_error(f"{chip} has no cube unit, and so no TCubeTiling")
    sums = MatrixType(DType.float32 if is_float(element) else DType.int32)
    setting = Setting(
        MatrixType(element, transposed=transpose_a),
        MatrixType(element, transposed=transpose_b),
        sums._replace(memory=Memory.UB if to_ub else Memory.GM),
        sums,
        tuple(chip.usable_bytes(memory) for memory in list(Memory)[: Memory.GM]),
        max(chip.cube_cores, chip.vector_cores),
        mdl=True,  # its rules include the other templates'
    )
    m, n, k = shape or [draw(sizes(max(low, 1), max_size, multiple_of=multiple_of)) for low in base]
    axes = (Axis(size, base=fixed) for size, fixed in zip((m, n, k), base, strict=True))
    given = Tiling(M=m, N=n, Ka=k, Kb=k, isBias=int(bias))
    most = draw(st.integers(1, min(cores or chip.cube_cores, setting.cores)))
    tiling = plan(
        Wishes(next(axes), next(axes), next(axes), given, most),
        setting,
        lambda count: draw(st.integers(0, count - 1)),
    )
    if tiling is None:
        raise usage_error(f"no legal TCubeTiling has shape {m, n, k} and base blocks {base}")
    return tiling, replace(setting, space=chip.memory_bytes, mdl=False)


def cube_tilings(*arguments: Any, **options: Any) -> st.SearchStrategy[dict[str, int]]:
    """Legal TCubeTilings, as dictionaries of their fields. docs/matmul.md lists the options."""
    return _planned(*arguments, **options).map(lambda planned: planned[0]._asdict())


@st.composite
def illegal_cube_tilings(draw: st.DrawFn, *arguments: Any, **options: Any) -> IllegalTiling:
    """A legal tiling with one field changed, just so far that it breaks a rule."""
    tiling, setting = draw(_planned(*arguments, **options))
    field = draw(st.sampled_from(_BREAKABLE))
    step = draw(st.sampled_from((1, -1, 8, 16)))
    while not (rule := broken_rule(tiling, setting)):
        tiling = tiling._replace(**{field: getattr(tiling, field) + step})
    return IllegalTiling(tiling._asdict(), rule.text)


@st.composite
def zipped_weights(
    draw: st.DrawFn, *, block: int | None = None, blocks: int | None = None
) -> tuple[Tensor, Tensor]:
    """The index and stored bytes of int8 weights, from all zero to noise that stays raw."""
    block = block or draw(sizes(512, 32768, multiple_of=512))
    blocks = blocks or draw(sizes(1, max(128 * 1024 // block, 4)))
    random = np.random.default_rng(draw(st.integers(0, 1 << 32)))
    # Each block has its own share of zeros and its own spread, within these.
    zeros = random.uniform(*draw(st.sampled_from([(0, 1), (0, 0), (0.9, 1), (1, 1)])), (blocks, 1))
    spread = random.choice(draw(st.sampled_from([[1, 4, 12, 200], [3], [200]])), (blocks, 1))
    weights = np.rint(random.normal(0, spread, (blocks, block))).astype(np.int64).astype(np.int8)
    weights[random.random(weights.shape) < zeros] = 0
    return references.zip_blocks(torch.from_numpy(weights), block, draw(st.booleans()))
