"""The high-level Matmul object: its state, and the blocks that it reads, multiplies and writes.

A block's addresses follow the tiling as on the device. Its trip through L1 and L0 is not replayed,
since the tiling rules cover whether it fits.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto
from typing import NamedTuple

import numpy as np

from device_model.checks.bounds import memory_of
from device_model.cube.arithmetic import Precision, multiply, narrow, quantise, widen
from device_model.cube.matmul_inputs import Source
from device_model.cube.matmul_pipes import is_client, reading, writing
from device_model.cube.matrices import Matrix, padded, transposed, write_matrix
from device_model.cube.sparsity import STRIP, read_indices, spread
from device_model.cube.tiling import CubeFormat, Setting, Tiling, block_order, broken_rule
from device_model.dtypes import DType, is_float
from device_model.findings import Kind
from device_model.machine.running import Running, Values
from device_model.machine.state import Atomic, Tensor
from device_model.products import Memory
from device_model.units import FRACTAL, align_up

LONGEST_ROW = 65535  # that one ND to NZ copy can step over


class LayoutMode(IntEnum):
    NONE = 0
    BSNGD = 1
    SBNGD = 2
    BNGS1S2 = 3
    NORMAL = 4


class Sharing(Enum):
    """Which cores of a block make each call together, for one of them to do its work."""

    NONE = auto()
    VECTOR_CORES = auto()  # A and B are both IBSHARE
    ALL_CORES = auto()  # enableMixDualMaster


class Options(NamedTuple):
    """What the types, the MatmulConfig and the policy change in the results."""

    layouts: tuple[LayoutMode, ...] = ()  # of A, B and C
    long_rows: bool = False
    partial_output: bool = False
    channel_split: bool = False
    bias_per_batch: bool = True
    triangle: int = 0  # 1 keeps the blocks on and above the diagonal, -1 those on and below it
    sharing: Sharing = Sharing.NONE
    outer_product: bool = False
    sparse: bool = False


class Block(NamedTuple):
    rows: range
    columns: range
    depth: range


class Target(NamedTuple):
    tensor: Tensor
    atomic: int = Atomic.NONE
    packed: bool = False  # the block alone, rather than at its place in C
    offset: int = 0
    pitch: int = 0  # of a batch's rows, where it is not the original shape's


class Parcel(NamedTuple):
    """Results that an asynchronous call left in the workspace, in elements."""

    offset: int
    rows: int
    width: int
    pitch: int


def check_tiling(running: Running, tiling: Tiling, setting: Setting, about_shape: bool) -> None:
    if rule := broken_rule(tiling, setting, about_shape):
        running.fail(
            Kind.BAD_TILING,
            f"illegal TCubeTiling: {rule.explain(tiling, setting)}",
            "take the tiling from GetTiling, check that it did not return -1, "
            "and keep the rules when changing fields afterwards",
        )


@dataclass
class Matmul:
    tiling: Tiling  # with the shapes that the kernel has set since Init
    setting: Setting
    options: Options
    c_pitch: int
    reshaped: bool = False
    a: Source | float | None = None
    b: Source | None = None
    bias: Source | None = None
    bias_is_new: bool = False
    sparse_index: Tensor | None = None
    scales: Source | int | None = None
    batches: tuple[int, int] | None = None
    blocks: Iterator[Block] | None = None  # still to come, once Iterate has started
    sums: tuple[Block, Values] | None = None  # what L0C holds
    parcels: deque[Parcel] = field(default_factory=deque)
    replies: int = 0  # that asynchronous requests have yet to deliver

    @property
    def whole(self) -> Block:
        t = self.tiling
        return Block(range(t.singleCoreM), range(t.singleCoreN), range(t.singleCoreK))

    def start(self, running: Running) -> None:
        """Before a product's first block."""
        if self.a is None or self.b is None:
            running.fail(Kind.BAD_PARAMETER, f"{running.api} comes before SetTensorA or SetTensorB")
        if not self.reshaped:
            check_tiling(running, self.tiling, self.setting, about_shape=True)
        elif not all(self.whole):
            shape = " x ".join(str(axis.stop) for axis in self.whole)
            running.fail(
                Kind.BAD_PARAMETER,
                f"{running.api} is asked for an empty part (M x N x K = {shape})",
                "a core that has no share must skip the Matmul",
            )
        if is_client(running) and not self.bias_is_new:
            self.bias = None  # a request carries only a bias that was set since the last one
        self.bias_is_new = False

    def each_block(self) -> Iterator[Block]:
        t, (rows, columns, depth) = self.tiling, self.whole
        depths = [depth]
        if self.options.partial_output:
            depths = [depth[at : at + t.baseK] for at in depth[:: t.baseK]]
        for row, column in block_order(t, len(rows), len(columns)):
            if self.options.triangle * (column // t.baseN - row // t.baseM) >= 0:
                area = rows[row : row + t.baseM], columns[column : column + t.baseN]
                yield from (Block(*area, part) for part in depths)

    def compute_all(
        self, running: Running, target: Target, partial_sum: bool = False
    ) -> list[Parcel]:
        """Blocks that all land at their places in C are one product, and much faster so."""
        in_pieces = target.packed or self.options.triangle or self.options.partial_output
        parcels = []
        for number, block in enumerate(self.each_block() if in_pieces else [self.whole]):
            self.compute(running, block, partial_sum)
            place = target.offset + number * self.tiling.baseM * self.tiling.baseN * target.packed
            self.store(running, target._replace(offset=place))
            unit = FRACTAL if self.setting.c.format == CubeFormat.NZ else 1
            size = align_up(len(block.rows), unit) * align_up(len(block.columns), unit)
            parcels.append(Parcel(place, 1, size, size))
        return parcels

    def compute(self, running: Running, block: Block, partial_sum: bool) -> None:
        assert self.a is not None and self.b
        rows, columns, depth = block
        if isinstance(self.a, Source):
            a = self.a.read(running, self._matrix(running, self.a, k_axis=1), rows, depth)
        else:
            a = Values(np.full((len(rows), len(depth)), self.a, np.float32), None)
        if self.options.sparse:
            b = self._sparse_b(running, self.b, block)
        else:
            b = self.b.read(running, self._matrix(running, self.b, k_axis=0), depth, columns)
        if self.setting.a.dtype == DType.float32:
            a, b = map(running.own(Precision).round, (a, b))
        start = None
        if partial_sum:
            start = self._earlier_sums(running, (len(rows), len(columns)))
        elif self.bias and depth.start == 0:
            start = widen(self.bias.read_vector(running, columns))
        self.sums = block, multiply(a, b, start)

    def _sparse_b(self, running: Running, source: Source, block: Block) -> Values:
        t, (_, columns, depth) = self.tiling, block
        if self.sparse_index is None or not source.transposed:
            message = "a sparse Matmul needs SetSparseIndex, and a transposed B"
            running.fail(Kind.BAD_PARAMETER, message)
        halved = range(depth.start // 2, align_up(depth.stop, 4) // 2)
        stored = source.matrix(self.setting.b, (t.Kb // 2, t.N), k_axis=0)
        kept = transposed(source.read(running, stored, halved, columns))
        step = reading(running, self.sparse_index)
        step.start(running)
        index = Matrix(self.sparse_index, align_up(t.N, FRACTAL) * STRIP, STRIP)
        indices = read_indices(running, index, columns, halved)
        step.finish(running)
        return transposed(spread(kept, indices, len(depth)))

    def _matrix(self, running: Running, source: Source, k_axis: int) -> Matrix:
        t, kind = self.tiling, self.setting.a if k_axis else self.setting.b
        if kind.memory == Memory.L1 or self.options.layouts[0]:
            shape = (t.singleCoreM, t.singleCoreK) if k_axis else (t.singleCoreK, t.singleCoreN)
        else:
            shape = (t.M, t.Ka) if k_axis else (t.Kb, t.N)
        matrix = source.matrix(kind, shape, k_axis)
        too_long = kind.format == CubeFormat.ND and not matrix.strip and matrix.pitch > LONGEST_ROW
        if too_long and running.product.split and not self.options.long_rows:
            running.fail(
                Kind.BAD_TILING,
                f"{'BA'[k_axis]} has rows of {matrix.pitch} elements, and more than {LONGEST_ROW} "
                "need intrinsicsCheck in the MatmulConfig",
            )
        return matrix

    def _earlier_sums(self, running: Running, shape: tuple[int, int]) -> Values:
        t = self.tiling
        if t.singleCoreM > t.baseM or t.singleCoreN > t.baseN:
            running.fail(
                Kind.BAD_PARAMETER,
                f"enPartialSum needs the core's part ({t.singleCoreM} x {t.singleCoreN}) "
                f"to be one base block ({t.baseM} x {t.baseN})",
            )
        if self.sums and self.sums[1].data.shape == shape:
            return self.sums[1]
        return Values(np.zeros(shape, np.float32), np.ones(shape, bool))

    def store(self, running: Running, target: Target) -> None:
        """Write the block that L0C holds."""
        if self.sums is None:
            running.fail(Kind.BAD_PARAMETER, f"{running.api} comes before Iterate")
        (rows, columns, _), sums = self.sums
        matrix, values = self._lay_out(running, target, self._convert(running, sums, columns))
        registers, client = running.core.registers, is_client(running)
        kept = registers.atomic, registers.atomic_dtype
        if target.atomic or client:  # a vector core's own mode does not reach the cube core
            in_global = memory_of(running.core, target.tensor) == Memory.GM
            registers.atomic = target.atomic if in_global else Atomic.NONE
            registers.atomic_dtype = self.setting.c.dtype
        step = writing(running, target.tensor)
        step.start(running)
        corner = (0, 0) if target.packed else (rows.start, columns.start)
        write_matrix(running, matrix, values, *corner)
        step.finish(running)
        if client:
            registers.atomic, registers.atomic_dtype = kept
        elif target.atomic:
            registers.atomic = Atomic.NONE

    def _convert(self, running: Running, sums: Values, columns: range) -> Values:
        source, result = self.setting.a.dtype, self.setting.c.dtype
        if result == DType.int32 or (is_float(source) and is_float(result)):
            return narrow(running, sums, result)
        if self.scales is None:
            running.fail(
                Kind.BAD_PARAMETER,
                f"a {result} result of {source} inputs needs SetQuantScalar or SetQuantVector",
            )
        if isinstance(self.scales, Source):
            return quantise(running, sums, self.scales.read_vector(running, columns), result)
        return quantise(running, sums, Values(np.array([self.scales]), None), result)

    def _lay_out(self, running: Running, target: Target, values: Values) -> tuple[Matrix, Values]:
        kind, (height, width) = self.setting.c, values.data.shape
        if kind.format == CubeFormat.NZ:
            unit = kind.c0 if self.options.channel_split else FRACTAL
            strip, height = max(unit, kind.c0), align_up(height, FRACTAL)
            if not target.packed:
                height = align_up(self.tiling.M, FRACTAL if self.options.channel_split else 1)
            matrix = Matrix(target.tensor, height * strip, strip, target.offset)
            return matrix, padded(values, align_up(width, unit), defined=False)
        pitch = width if target.packed else target.pitch or self.c_pitch
        if kind.format == CubeFormat.ND_ALIGN:
            in_ub = memory_of(running.core, target.tensor) == Memory.UB
            if in_ub:
                values = padded(values, align_up(width, kind.c0), defined=True)
            pitch = align_up(pitch, kind.c0) if in_ub or not target.packed else pitch
        return Matrix(target.tensor, pitch, 0, target.offset), values
