"""Calls that only move elements: padding, transposes and format changes."""

from enum import IntEnum

import numpy as np

from device_model.isa.api import exported
from device_model.isa.library.calls import Work, library, padded, per_block
from device_model.isa.library.functions import USUAL
from device_model.isa.library.space import InPlace, LibraryCall
from device_model.isa.library.tracked import Tracked
from device_model.jit import struct
from device_model.machine.state import Tensor, item_size
from device_model.units import FRACTAL, align_up

TWO_AND_FOUR_BYTES = {USUAL: "f16 f32 i16 u16 i32 u32"}


@struct
class RowPadding(LibraryCall):
    dst: Tensor
    src: Tensor
    rows: int
    pitch: int
    columns: int
    left: int
    right: int
    value: int


@exported
class Rearrangement(IntEnum):
    """Numbered as the manual numbers its scenes."""

    NONE = 0
    NZ2ND_0213 = 1
    NZ2NZ_0213 = 2
    NZ2NZ_012_WITH_N = 3
    NZ2ND_012_WITH_N = 4
    NZ2ND_012_WITHOUT_N = 5
    NZ2NZ_012_WITHOUT_N = 6
    ND2ND_ONLY = 7


@struct
class HeadTranspose(LibraryCall):
    """A plain matrix has only `length` and `width`."""

    dst: Tensor
    src: Tensor
    kind: int
    batch: int
    heads: int
    length: int
    width: int


@struct
class Reformat(LibraryCall):
    dst: Tensor
    src: Tensor
    to_plain: int
    fractal_z: int
    batch: int
    channels: int
    depth: int
    area: int


def _with_zeros(values: Tracked, *shape: int) -> Tracked:
    extra = [(0, full - now) for full, now in zip(shape, values.data.shape, strict=True)]
    return values.rearranged(lambda array: np.pad(array, extra))


@library("Pad", TWO_AND_FOUR_BYTES)
def pad(work: Work, call: RowPadding) -> None:
    width = padded(call.src, call.pitch)
    aligned = width == call.pitch
    left, columns = (0, call.columns) if aligned else (call.left, call.pitch)
    end = left + columns + call.right
    work.require(end <= width, f"padding that ends within 32 B, at {width} columns; it has {end}")
    x = work.load_exact(call.src, call.rows, call.pitch)
    x = x.rearranged(lambda rows: np.roll(np.pad(rows, [(0, 0), (0, width - call.pitch)]), left, 1))
    column = np.arange(width)
    is_padding = Tracked((column < left) | ((column >= left + columns) & (column < end)))
    result = is_padding.choose(Tracked(np.array(call.value).astype(x.data.dtype)), x)
    if not aligned:
        work.borrow(FRACTAL * width * item_size(call.src))
        result = result.depending_on(Tracked(column, column >= end))
    work.store(call.dst, result)


@library("UnPad", TWO_AND_FOUR_BYTES)
def unpad(work: Work, call: RowPadding) -> None:
    work.require_whole_blocks(call.src, call.pitch)
    work.require(call.right < per_block(call.src), f"a rightPad under 32 B, and got {call.right}")
    kept = call.pitch - call.right
    work.store(call.dst, work.load_exact(call.src, call.rows, kept, pitch=call.pitch))


def _load_nz(work: Work, tensor: Tensor, batch: int, rows: int, columns: int) -> Tracked:
    """Matrices that are stored in strips of 16 columns."""
    strips = align_up(columns, FRACTAL) // FRACTAL
    x = work.load_exact(tensor, batch, strips, rows, FRACTAL)
    return x.transpose(0, 2, 1, 3).reshape(batch, rows, strips * FRACTAL)[..., :columns]


def _to_nz(x: Tracked) -> Tracked:
    rows, columns = x.data.shape[-2:]
    x = x.reshape(-1, rows, columns)
    x = _with_zeros(x, len(x.data), rows, align_up(columns, FRACTAL))
    return x.reshape(len(x.data), rows, -1, FRACTAL).transpose(0, 2, 1, 3)


def _to_nd(x: Tracked) -> Tracked:
    *outer, columns = x.data.shape
    return _with_zeros(x, *outer, align_up(columns, FRACTAL))


@library("ConfusionTranspose", TWO_AND_FOUR_BYTES, InPlace.FAILS, title="Transpose (with tiling)")
def transpose(work: Work, call: HeadTranspose) -> None:
    b, n, s, d = call.batch, call.heads, call.length, call.width
    work.require(1 <= call.kind <= 7, f"one of the first seven transpose types, not {call.kind}")
    kind = Rearrangement(call.kind)
    work.require(s and d and s % FRACTAL == 0, f"a multiple of 16 rows, and got {s}")
    if kind == Rearrangement.ND2ND_ONLY:
        work.require(d % FRACTAL == 0, f"a multiple of 16 columns, and got {d}")
        work.store(call.dst, work.load_exact(call.src, s, d).transpose(1, 0))
        return
    work.borrow(FRACTAL * s * item_size(call.src))
    if kind.name.endswith("WITH_N"):
        result = _load_nz(work, call.src, b, s, n * d).reshape(b, s, n, d).transpose(0, 2, 1, 3)
    else:
        result = _load_nz(work, call.src, b * n, s, d).reshape(b, n, s, d).transpose(0, 2, 1, 3)
    if kind.name.endswith("WITHOUT_N"):
        result = result.reshape(b, s, n * d)
    elif kind == Rearrangement.NZ2NZ_0213:
        result = _with_zeros(result, b, s, align_up(n, FRACTAL), d)
    work.store(call.dst, _to_nz(result) if kind.name.startswith("NZ2NZ") else _to_nd(result))


@library("TransData", {"a3 a2": "f16 bf16 i16 u16"}, InPlace.FAILS)
def change_format(work: Work, call: Reformat) -> None:
    """Between NCDHW, whose H and W are one axis padded to 32 B, and a blocked format."""
    n, c, d, area = call.batch, call.channels, call.depth, call.area
    whole_n, c1 = align_up(n, FRACTAL) if call.fractal_z else n, align_up(c, FRACTAL) // FRACTAL
    split = whole_n, c1, FRACTAL, d, area
    axes = (3, 1, 4, 0, 2) if call.fractal_z else (0, 3, 1, 4, 2)
    pitch = padded(call.src, area)
    work.borrow(2 * n * c * d * area)
    if call.to_plain:
        x = work.load_exact(call.src, *(split[axis] for axis in axes))
        x = x.transpose(*np.argsort(axes)).reshape(whole_n, -1, d, area)[:n, :c]
        work.store(call.dst, _with_zeros(x, n, c, d, pitch))
    else:
        x = work.load_exact(call.src, n * c * d, area, pitch=pitch).reshape(n, c, d, area)
        x = _with_zeros(x, whole_n, c1 * FRACTAL, d, area)
        work.store(call.dst, x.reshape(*split).transpose(*axes))
