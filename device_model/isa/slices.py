"""DataCopy between slices: runs of blocks along the innermost dimension, single rows elsewhere."""

import ctypes

import numpy as np

from device_model.findings import Kind
from device_model.isa.api import instruction
from device_model.jit import struct
from device_model.machine.running import Running
from device_model.machine.state import Instruction, Tensor, is_global, item_size
from device_model.units import BLOCK

_MAX_RANK = 8
_TYPES = "i8 u8 i16 u16 f16 i32 u32 f32"


@struct
class SlicedCopy(Instruction):
    dst: Tensor
    src: Tensor
    dst_slices: int  # the address of one SliceInfo for each dimension
    src_slices: int
    rank: int
    pipe: int


def _layout(
    running: Running, tensor: Tensor, slices: int, rank: int, runs: int = 0
) -> tuple[list[int], list[int], int]:
    """The shape, strides and offset of the selected elements. A destination's rows have as many
    `runs` as the source's, wherever it says that they end."""
    size = item_size(tensor)
    shape, strides, offset, pitch = [], [], 0, 1
    for axis, fields in enumerate((ctypes.c_uint32 * 5 * rank).from_address(slices)):
        first, last, gap, blocks, extent = fields
        run = 1 if axis else blocks * BLOCK // size
        if last < first or not blocks or (axis and blocks != 1):
            running.fail(Kind.BAD_PARAMETER, f"dimension {axis} of a sliced DataCopy is invalid")
        if not axis:
            shape, strides = [run], [1]
        fitting = (last - first + 1 + gap) // (run + gap)
        shape.insert(0, runs if runs and not axis else fitting)
        strides.insert(0, (run + gap) * pitch)
        offset, pitch = offset + first * pitch, pitch * extent
    steps = (stride for count, stride in zip(shape[:-1], strides, strict=False) if count > 1)
    if not is_global(tensor.address) and any(n * size % BLOCK for n in (offset, *steps)):
        running.fail(Kind.MISALIGNED, "each run of a sliced DataCopy must start a 32 B block of UB")
    return shape, strides, offset


@instruction(
    "DataCopySliced", {"a3 a2": f"{_TYPES} bf16", "310p": _TYPES}, title="DataCopy (sliced)"
)
def copy_sliced(running: Running, copy: SlicedCopy) -> None:
    if not running.begin(copy.pipe):
        return
    if not 1 <= copy.rank <= _MAX_RANK:
        running.fail(
            Kind.BAD_PARAMETER, f"a sliced DataCopy has 1 to 8 dimensions, not {copy.rank}"
        )
    data, undefined = running.read(
        copy.src, *_layout(running, copy.src, copy.src_slices, copy.rank)
    )
    shape, strides, offset = _layout(running, copy.dst, copy.dst_slices, copy.rank, data.shape[-2])
    if np.prod(shape) != data.size:
        message = f"a sliced DataCopy takes {data.size} elements but has room for {np.prod(shape)}"
        running.fail(Kind.BAD_PARAMETER, message)
    unknown = None if undefined is None else undefined.reshape(shape)
    running.write(copy.dst, data.reshape(shape), strides, offset, unknown)
