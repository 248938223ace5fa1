"""Transpose and TransDataTo5HD."""

from math import prod
from typing import Annotated

from device_model.dtypes import bits_of
from device_model.findings import Kind
from device_model.isa.api import AI_CORES, instruction
from device_model.isa.fills import MOVABLE
from device_model.isa.lanes import check_repeats, check_vector_operand, require_vector_operand
from device_model.jit import (
    U8,
    U16,
    U32,
    Array,
    Static,
    Struct,
    address_of,
    copy_bytes,
    routine,
    struct,
)
from device_model.machine.access import read, read_rows, write, write_rows
from device_model.machine.bits import ALL, all_set
from device_model.machine.faults import halt
from device_model.machine.running import Running
from device_model.machine.state import Core, Instruction, Pipe, Tensor, item_size
from device_model.machine.transfer import spoil
from device_model.units import BLOCK

ROWS = 16
_MOST_SIDE = 4095


@struct
class BlockTranspose(Instruction):
    """Strides count blocks. With bytes, it works on one half of each block."""

    dst: Annotated[Array[Tensor], ROWS]
    src: Annotated[Array[Tensor], ROWS]
    repeats: int
    dst_stride: int
    src_stride: int
    dst_high: int
    src_high: int


@struct
class SquareTranspose(Instruction):
    dst: Tensor
    src: Tensor


@struct
class ChannelTranspose(SquareTranspose):
    scratch: Tensor
    images: int
    channels: int
    pixels: int
    channels_first: int  # in the source


@struct
class _Tile(Struct):
    before: Annotated[Array[int], U8, ROWS * BLOCK]
    after: Annotated[Array[int], U8, ROWS * BLOCK]
    defined: Annotated[Array[int], ROWS]  # a mask for each block
    sources: Annotated[Array[int], ROWS]  # the bit addresses of the operands
    targets: Annotated[Array[int], ROWS]


_tile = Static(_Tile)


def _flip(to: Array[int], source: Array[int], pitch: int, columns: int) -> None:
    for column in range(columns):
        for row in range(ROWS):
            to[column * ROWS + row] = source[row * pitch + column]


@routine
def _flip_bytes(item: int, skipped: int) -> None:
    before, after = address_of(_tile().before), address_of(_tile().after)
    if item == 1:
        _flip(U8.at(after), U8.at(before + skipped), BLOCK, ROWS)
    elif item == 2:
        _flip(U16.at(after), U16.at(before), 16, 16)
    elif item == 4:
        _flip(U32.at(after), U32.at(before), 8, 8)
    else:
        halt()  # the unsupported dtype has been reported


@routine
def _flip_masks(item: int, skipped: int, size: int) -> None:
    """The masks of defined bytes take the same way as the bytes."""
    tile = _tile()
    for i in range(ROWS * BLOCK):
        tile.before[i] = tile.defined[i >> 5] >> (i & 31) & 1
    _flip_bytes(item, skipped)
    for row in range(ROWS):
        tile.defined[row] = 0
        for i in range(size):
            tile.defined[row] |= tile.after[row * size + i] << i


@instruction(
    "TransDataTo5HD", {AI_CORES: "f16 i8 u8 i16 u16", "a3 a2 310b 310p": "f32 i32 u32"}, Pipe.V
)
@routine
def transpose_blocks(core: Core, call: BlockTranspose) -> int:
    check_repeats(core, call.repeats)
    tile, item = _tile(), bits_of(call.dst[0].dtype) >> 3
    size = BLOCK // 2 if item == 1 else BLOCK
    skipped, kept = (BLOCK - size) * (call.src_high != 0), (BLOCK - size) * (call.dst_high != 0)
    dst_pitch, src_pitch = call.dst_stride * BLOCK, call.src_stride * BLOCK
    first = int(call.repeats == 1)  # a lone repeat starts one stride in
    for row in range(ROWS if call.repeats else 0):
        require_vector_operand(core, call.src[row])
        require_vector_operand(core, call.dst[row])
        at, rows = first * src_pitch + skipped, call.repeats
        tile.sources[row] = read_rows(core, call.src[row], at, rows, size, src_pitch) - at
        at = first * dst_pitch + kept
        tile.targets[row] = write_rows(core, call.dst[row], at, rows, size, dst_pitch) - at
    for repeat in range(first, first + call.repeats):
        common = ALL
        for row in range(ROWS):
            tile.defined[row] = U32.at(tile.sources[row] + repeat * src_pitch >> 3)[0]
            common &= tile.defined[row]
        if common != ALL:
            _flip_masks(item, skipped, size)
        for row in range(ROWS):
            source = call.src[row].address + repeat * src_pitch
            copy_bytes(address_of(tile.before) + row * BLOCK, source, BLOCK)
        _flip_bytes(item, skipped)
        for row in range(ROWS):
            at, source = repeat * dst_pitch + kept, address_of(tile.after) + row * size
            if item == 1:
                copy_bytes(call.dst[row].address + at, source, BLOCK // 2)
                U16.at(tile.targets[row] + at >> 3)[0] = tile.defined[row]
            else:
                copy_bytes(call.dst[row].address + at, source, BLOCK)
                U32.at(tile.targets[row] + at >> 3)[0] = tile.defined[row]
    return 0


@instruction("Transpose", {AI_CORES: "f16 i16 u16"}, Pipe.V)
@routine
def transpose_square(core: Core, call: SquareTranspose) -> int:
    """Of 16 by 16 elements of 16 bits."""
    tile, size = _tile(), ROWS * BLOCK
    require_vector_operand(core, call.src)
    require_vector_operand(core, call.dst)
    defined = read(core, call.src, 0, size)
    for row in range(ROWS):
        tile.defined[row] = U32.at(defined >> 3)[row]
    if not all_set(defined, size):
        _flip_masks(2, 0, BLOCK)
    copy_bytes(address_of(tile.before), call.src.address, size)
    _flip_bytes(2, 0)
    defined = write(core, call.dst, 0, size)
    copy_bytes(call.dst.address, address_of(tile.after), size)
    for row in range(ROWS):
        U32.at(defined >> 3)[row] = tile.defined[row]
    return 0


@instruction(
    "TransposeChannels", {"a3 a2 310p": f"{MOVABLE} i8 u8"}, Pipe.V, title="Transpose (NCHW, NHWC)"
)
def transpose_channels(running: Running, call: ChannelTranspose) -> None:
    item = item_size(call.src)
    sides = (call.channels, call.pixels)
    if max(sides) > _MOST_SIDE or call.pixels * item % BLOCK:
        running.fail(
            Kind.BAD_PARAMETER,
            f"Transpose got {call.channels} channels of {call.pixels} elements",
            f"each is at most {_MOST_SIDE}, and a channel is a whole number of 32 B blocks",
        )
    shape = (call.images, *(sides if call.channels_first else reversed(sides)))
    if not prod(shape):
        return
    for tensor in (call.dst, call.src):
        running.call(check_vector_operand, tensor, BLOCK)
    if abs(call.dst.address - call.src.address) < prod(shape) * item:
        running.fail(Kind.BAD_PARAMETER, "Transpose between NCHW and NHWC cannot work in place")
    data, undefined = running.read(call.src, shape)
    if running.product.split:
        tiles = call.channels + 2 if call.channels_first else 2 * call.channels + 1
        running.call(spoil, call.scratch, tiles * BLOCK * (32 if item == 1 else 16))
    undefined = None if undefined is None else undefined.swapaxes(1, 2)
    running.write(call.dst, data.swapaxes(1, 2), undefined=undefined)
