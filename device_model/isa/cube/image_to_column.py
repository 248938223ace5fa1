"""LoadData in 3D: unrolls a feature map (C1, H, W, C0) in L1 into a matrix, and loads part of it.

The matrix has a row for each place of the filter, and a strip of C0 columns for each C1 and point
of the filter. With a 1 x 1 filter it is the map itself, which makes this the usual way to
transpose or to turn NZ into Zz.
"""

from dataclasses import dataclass

import numpy as np

from device_model.checks.bounds import memory_of, require_memory
from device_model.cube.matrices import padded, rearrange, transposed
from device_model.dtypes import DType
from device_model.findings import Kind
from device_model.isa.api import instruction
from device_model.isa.cube.loads import NEWER, begin_load
from device_model.jit import routine, struct
from device_model.machine.running import Running, Values
from device_model.machine.state import Bits, Core, Instruction, Pipe, Tensor
from device_model.products import Memory
from device_model.units import BLOCK, FRACTAL, align_up, ceil_div

_UNSIGNED = {4: DType.uint8, 8: DType.uint8, 16: DType.uint16, 32: DType.uint32}


@struct
class FeatureMap(Instruction):
    height: int
    width: int
    left: int  # the padding
    right: int
    top: int
    bottom: int
    side: int  # which of the two registers


@struct
class PaddingValue(Instruction):
    value: Bits


@struct
class LoadRepeat(Instruction):
    stride: int
    times: int
    along_k: int


@struct
class Unroll(Instruction):
    dst: Tensor
    src: Tensor
    channels: int
    k: int
    m: int
    k_start: int
    m_start: int
    stride_w: int
    stride_h: int
    filter_w: int
    filter_h: int
    dilation_w: int
    dilation_h: int
    transpose: int
    side: int


class _Maps(dict[int, FeatureMap]):
    pass


@dataclass
class _Registers:
    padding: int = 0
    repeat: tuple[int, int, int] = (0, 1, 0)


@instruction("SetFmatrix", "a3 a2 310b 310p")
def set_feature_map(running: Running, shape: FeatureMap) -> None:
    running.own(_Maps)[shape.side] = FeatureMap.from_buffer_copy(shape)


@instruction("SetLoadDataPaddingValue", "a3 a2 310b 310p")
def set_padding(running: Running, padding: PaddingValue) -> None:
    running.own(_Registers).padding = padding.value.bits


@instruction("SetLoadDataRepeat", NEWER)
def set_repeat(running: Running, repeat: LoadRepeat) -> None:
    running.own(_Registers).repeat = repeat.stride, repeat.times, repeat.along_k


@routine
def _begin(core: Core, call: Unroll) -> bool:
    require_memory(core, call.src, Memory.L1)
    return begin_load(core, call.dst, call.src)


def _repeated(start: int, count: int, times: int, stride: int) -> np.ndarray:
    return (start + np.arange(times)[:, None] * stride + np.arange(count)).ravel()


def _gather(
    running: Running, call: Unroll, shape: FeatureMap, rows: np.ndarray, strips: np.ndarray
) -> Values:
    """By row, strip and column of the strip. What lies beyond the matrix is undefined."""
    reach_h, reach_w = (call.filter_h - 1) * call.dilation_h, (call.filter_w - 1) * call.dilation_w
    down = (shape.top + shape.height + shape.bottom - reach_h - 1) // max(call.stride_h, 1) + 1
    across = (shape.left + shape.width + shape.right - reach_w - 1) // max(call.stride_w, 1) + 1
    if min(down, across) < 1:
        running.fail(Kind.BAD_PARAMETER, "LoadData's filter is larger than its padded feature map")
    plane, point = np.divmod(strips, call.filter_h * call.filter_w)
    y = (rows // across * call.stride_h - shape.top)[
        :, None
    ] + point // call.filter_w * call.dilation_h
    x = (rows % across * call.stride_w - shape.left)[
        :, None
    ] + point % call.filter_w * call.dilation_w
    bits = DType(call.src.dtype).bits
    exists = (rows < down * across)[:, None] & (plane < ceil_div(call.channels * bits, 256))
    inside = exists & (y >= 0) & (y < shape.height) & (x >= 0) & (x < shape.width)

    dtype = _UNSIGNED[bits]
    per_block = BLOCK * 8 // dtype.bits
    padding = running.own(_Registers).padding & ((1 << dtype.bits) - 1)
    data = np.full((*inside.shape, per_block), padding, dtype.numpy)
    undefined = np.repeat(~exists[..., None], per_block, -1)
    if inside.any():
        # Only the pixels between the first and the last in use are read, in each plane.
        planes, pixels = np.broadcast_to(plane, inside.shape)[inside], (y * shape.width + x)[inside]
        (first, last), (low, high) = ((int(a.min()), int(a.max())) for a in (planes, pixels))
        plane_pitch = shape.height * shape.width * per_block
        area = last - first + 1, high - low + 1, per_block
        offset = first * plane_pitch + low * per_block
        found = running.read(call.src, area, (plane_pitch, per_block, 1), offset, dtype)
        data[inside] = found.data[planes - first, pixels - low]
        if found.undefined is not None:
            undefined[inside] = found.undefined[planes - first, pixels - low]
    return Values(data, undefined if undefined.any() else None)


def _write_fractals(running: Running, dst: Tensor, values: Values, by_rows: bool) -> None:
    """Fractals of 16 rows of 32 B, ordered by rows for Zz and by columns otherwise."""
    height, c0 = align_up(len(values.data), FRACTAL), BLOCK // values.data.itemsize
    whole = transposed(padded(transposed(values), height, defined=False))
    axes = (0, 2, 1, 3) if by_rows else (2, 0, 1, 3)
    data, undefined = rearrange(
        whole, lambda a: a.reshape(height // FRACTAL, FRACTAL, -1, c0).transpose(axes)
    )
    running.write(dst, data, undefined=undefined)


@instruction(
    "LoadData3D",
    {"a3 a2 310b 310p": "i4 i8 u8 f16", NEWER: "bf16 i32 u32 f32"},
    Pipe.MTE1,
    title="LoadData (3D)",
)
def unroll(running: Running, call: Unroll) -> None:
    shape = running.own(_Maps).get(call.side)
    if shape is None:
        running.fail(Kind.BAD_PARAMETER, "this LoadData needs SetFmatrix first")
    stride, times, along_k = running.own(_Registers).repeat
    sizes = shape.height, shape.width, call.channels, call.k, call.m, call.filter_w, call.filter_h
    if not (all(sizes) and times and running.call(_begin, call)):
        return
    bits = DType(call.src.dtype).bits
    c0, to_b = 256 // bits, memory_of(running.core, call.dst) == Memory.L0B
    if call.channels % c0:
        message = f"LoadData (3D) with a channelSize that is not a multiple of {c0} is not modelled"
        running.fail(Kind.NOT_MODELLED, message)
    if call.k_start % c0 or ((to_b or call.transpose) and bits < 16):
        message = f"needs a kStartPt of whole {c0}s, and 16 or 32-bit elements to transpose"
        running.fail(Kind.BAD_PARAMETER, f"{running.api} {message}")

    height = align_up(call.m, FRACTAL) if times > 1 or bits != 32 else call.m
    rows = _repeated(call.m_start, height, 1 if along_k else times, stride * FRACTAL)
    strips = _repeated(call.k_start // c0, ceil_div(call.k, c0), times if along_k else 1, stride)
    if to_b or call.transpose:
        # Rows become columns, in whole fractals. L0A takes whole squares.
        rows = np.append(rows, rows[-1] + 1 + np.arange(-len(rows) % (c0 if to_b else FRACTAL)))
    matrix = rearrange(_gather(running, call, shape, rows, strips), lambda a: a.reshape(len(a), -1))
    if to_b or call.transpose:
        matrix = transposed(matrix)
    _write_fractals(running, call.dst, matrix, by_rows=not to_b)
