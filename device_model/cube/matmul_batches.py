"""Runs a Matmul object over a batch, in the layouts NORMAL, BNGS1S2, BSNGD and SBNGD."""

from dataclasses import replace
from typing import NamedTuple

from device_model.cube.matmul import LayoutMode, Matmul, Parcel, Target
from device_model.cube.matmul_inputs import Source
from device_model.cube.tiling import CubeFormat, MatrixType, Tiling
from device_model.findings import Kind
from device_model.machine.running import Running
from device_model.machine.state import Atomic
from device_model.products import Memory
from device_model.units import FRACTAL, align_up


class Axes(NamedTuple):
    """A batch of S x D matrices, one for each B, N and G."""

    mode: LayoutMode
    b: int
    s: int
    n: int
    g: int
    d: int

    @property
    def pitch(self) -> int:
        """Of the rows, where the matrices lie side by side. Otherwise 0."""
        beside = {LayoutMode.BSNGD: self.n * self.g, LayoutMode.SBNGD: self.b * self.n * self.g}
        return beside.get(self.mode, 0) * self.d

    def offset(self, matrices: int) -> int:
        if self.mode == LayoutMode.BSNGD:
            outer, inner = divmod(matrices, self.n * self.g)
            return outer * self.s * self.pitch + inner * self.d
        return matrices * self.d * (1 if self.pitch else self.s)


def _axes(mm: Matmul) -> list[Axes]:
    starts = (Tiling._fields.index(f"{name}LayoutInfoB") for name in "ABC")
    pairs = zip(mm.options.layouts, starts, strict=True)
    a, b, c = (Axes(mode, *mm.tiling[start : start + 5]) for mode, start in pairs)
    kind = mm.setting.c
    return [a, b, c._replace(d=align_up(c.d, kind.c0)) if kind.format == CubeFormat.ND_ALIGN else c]


def _matching(number: int, total: int, count: int, mine: Axes, other: Axes) -> int:
    """Which of an input's `count` matrices goes into product `number` of `total`."""
    if mine.mode == LayoutMode.NORMAL:
        return number // (total // count)
    inner = 1
    for size, other_size in ((mine.g, other.g), (mine.n, other.n), (mine.b, other.b)):
        if size == 1 != other_size:
            return number % inner + number // (inner * other_size) * inner
        inner *= other_size
    return number


def _input_stride(source: Source, kind: MatrixType, axes: Axes, height: int, width: int) -> int:
    if source.transposed:
        height, width = width, height
    if kind.format == CubeFormat.NZ or kind.memory == Memory.L1:
        return align_up(height, FRACTAL) * align_up(width, kind.c0)
    return axes.d if axes.pitch else height * width


def _output_stride(mm: Matmul, axes: Axes) -> int:
    kind, t = mm.setting.c, mm.tiling
    if axes.pitch:
        return align_up(t.singleCoreN, kind.c0 if kind.format == CubeFormat.ND_ALIGN else 1)
    unit = 1 if kind.memory == Memory.GM else kind.c0
    return t.singleCoreM * align_up(
        t.singleCoreN, FRACTAL if kind.format == CubeFormat.NZ else unit
    )


def run_batch(
    running: Running,
    mm: Matmul,
    target: Target,
    counts: tuple[int, int],
    strides: tuple[int, int],
    partial_sum: bool,
    turn: int = 0,
) -> Parcel:
    """`turn` is the batch's number in IterateNBatch. Returns where its results lie."""
    total, t = max(counts), mm.tiling
    if not all(mm.options.layouts):
        running.fail(Kind.BAD_PARAMETER, f"{running.api} needs a LayoutMode for A, B and C")
    if min(counts) < 1 or total % min(counts):
        running.fail(
            Kind.BAD_PARAMETER,
            f"{running.api} has batches of {counts[0]} and {counts[1]}; one must divide the other",
        )
    assert isinstance(mm.a, Source) and mm.b
    a, b, c = _axes(mm)
    if any(axes.pitch and min(axes[1:]) < 1 for axes in (a, b, c)):
        running.fail(Kind.BAD_TILING, "the layouts need SetALayout, SetBLayout and SetCLayout")
    a_stride = strides[0] or _input_stride(mm.a, mm.setting.a, a, t.singleCoreM, t.singleCoreK)
    b_stride = strides[1] or _input_stride(mm.b, mm.setting.b, b, t.singleCoreK, t.singleCoreN)
    c_stride = _output_stride(mm, c)
    summed = max(a.g, b.g, 1) if c.g == 1 and a.mode != LayoutMode.NORMAL else 1
    results = total // summed
    first = target.offset + c.offset(turn * results)
    target = target._replace(atomic=Atomic.ADD if summed > 1 else target.atomic, pitch=c.pitch)
    one = replace(mm)
    for number in range(total):
        a_at = a.offset(turn * counts[0]) + _matching(number, total, counts[0], a, b) * a_stride
        b_at = b.offset(turn * counts[1]) + _matching(number, total, counts[1], b, a) * b_stride
        one.a = mm.a._replace(offset=a_at, pitch=a.pitch)
        one.b = mm.b._replace(offset=b_at, pitch=b.pitch)
        if mm.bias and mm.options.bias_per_batch:
            one.bias = mm.bias._replace(offset=(turn * results + number) * t.singleCoreN)
        place = target._replace(offset=first + number // summed * c_stride)
        one.compute_all(running, place, partial_sum)
    mm.sums = one.sums
    return Parcel(first, t.singleCoreM if c.pitch else 1, results * c_stride, c.pitch)
