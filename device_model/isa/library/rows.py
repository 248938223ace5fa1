"""Takes a matrix a row at a time, as float32. Its padding joins no sum or maximum.

A value for each row, such as its sum, lies in memory as a whole 32 B block of copies.
"""

from enum import IntEnum
from typing import Annotated

from device_model.findings import Kind
from device_model.isa.library.space import (
    LibraryCall,
    begin_call,
    declare_bytes,
    matrix_bytes,
    require_whole_blocks,
)
from device_model.jit import F32, Array, Static, Struct, address_of, copy_bytes, routine, struct
from device_model.machine.bits import all_set, fill_bits
from device_model.machine.faults import fail, fault
from device_model.machine.numbers import load_wide, maximum, store_wide
from device_model.machine.state import Core, Tensor, defined_bit, item_size, region_at
from device_model.products import SOCS, Memory
from device_model.units import BLOCK, FRACTAL

_LONGEST = max(soc.memory_bytes[Memory.UB] for soc in SOCS) // 2

NO_SHAPE = fault(Kind.BAD_PARAMETER, "{api} needs a shape, from SoftMaxShapeInfo or SetShapeInfo")
BAD_COLUMNS = fault(Kind.BAD_PARAMETER, "{api} needs an oriSrcK from 1 to srcK")
PART_FRACTAL = fault(Kind.BAD_PARAMETER, "{api} needs whole fractals")


class Known(IntEnum):
    """How much of a row is defined. A result has the least of what went into it."""

    NOTHING = 0
    COLUMNS = 1  # but not its padding
    ALL = 2


@struct
class SoftmaxShape(Struct):
    rows: int
    pitch: int
    columns: int
    is_nz: int
    compact: int  # a row's value is one element instead of a block


@struct
class RowCall(LibraryCall):
    shape: SoftmaxShape


@struct
class _Rows(Struct):
    first: Annotated[Array[float], F32, _LONGEST]
    second: Annotated[Array[float], F32, _LONGEST]
    folded: Annotated[Array[float], F32, _LONGEST]
    copies: Annotated[Array[float], F32, BLOCK]


wide_rows = Static(_Rows)


def _value_bytes(shape: SoftmaxShape, tensor: Tensor) -> int:
    return item_size(tensor) if shape.compact else BLOCK


@routine
def begin_rows(core: Core, call: RowCall, src: Tensor, borrows: bool) -> None:
    shape, item = call.shape, item_size(src)
    if not (shape.rows and shape.pitch):
        fail(core, NO_SHAPE)
    require_whole_blocks(core, src, shape.pitch)
    if not 0 < shape.columns <= shape.pitch:
        fail(core, BAD_COLUMNS)
    if shape.is_nz and shape.pitch % FRACTAL:
        fail(core, PART_FRACTAL)
    row = 4 * (shape.pitch + BLOCK // item + 64) if borrows else 0
    needed = 0 if shape.is_nz or shape.compact else row
    begin_call(core, call, min(shape.rows, 1 << 24) * row, needed)


@routine
def declare_operand(core: Core, call: RowCall, tensor: Tensor, is_matrix: bool, access: int) -> int:
    """A matrix, or a value for each row. Returns its size."""
    shape = call.shape
    size = (
        matrix_bytes(shape.rows, shape.pitch, tensor)
        if is_matrix
        else shape.rows * _value_bytes(shape, tensor)
    )
    declare_bytes(core, call, tensor, size, access)
    return size


def _piece(shape: SoftmaxShape, tensor: Tensor, row: int, column: int) -> tuple[int, int]:
    """The address and length of the part of a row that starts here and is one run."""
    if shape.is_nz:
        return tensor.address + (column * shape.rows + row * FRACTAL) * item_size(tensor), FRACTAL
    return tensor.address + row * shape.pitch * item_size(tensor), shape.pitch


def _bit(core: Core, address: int) -> int:
    return defined_bit(region_at(core, address), address)


@routine
def load_row(core: Core, shape: SoftmaxShape, tensor: Tensor, row: int, wide: int) -> int:
    """Returns what is Known of it."""
    column, item, known = 0, item_size(tensor), Known.ALL + 0
    while column < shape.pitch:
        address, count = _piece(shape, tensor, row, column)
        load_wide(tensor.dtype, address, wide + 4 * column, count)
        if not all_set(_bit(core, address), count * item):
            real = max(0, min(count, shape.columns - column))
            known = min(known, int(all_set(_bit(core, address), real * item)))
        column += count
    return known


@routine
def store_row(
    core: Core, shape: SoftmaxShape, tensor: Tensor, row: int, wide: int, known: int
) -> None:
    column, item = 0, item_size(tensor)
    end = shape.pitch if known == Known.ALL else shape.columns * known
    while column < shape.pitch:
        address, count = _piece(shape, tensor, row, column)
        store_wide(core, tensor.dtype, address, wide + 4 * column, count)
        size = max(0, min(count, end - column)) * item
        fill_bits(_bit(core, address), size, True)
        fill_bits(_bit(core, address) + size, count * item - size, False)
        column += count


def load_value(core: Core, shape: SoftmaxShape, tensor: Tensor, row: int) -> tuple[float, int]:
    """With what is Known of a row that depends on it."""
    address, copies = tensor.address + row * _value_bytes(shape, tensor), wide_rows().copies
    load_wide(tensor.dtype, address, address_of(copies), 1)
    return copies[0], Known.ALL * all_set(_bit(core, address), item_size(tensor))


@routine
def store_value(
    core: Core, shape: SoftmaxShape, tensor: Tensor, row: int, value: float, known: int
) -> None:
    """Unless the tensor has no address."""
    if tensor.address:
        size, copies = _value_bytes(shape, tensor), wide_rows().copies
        address = tensor.address + row * size
        for i in range(size // item_size(tensor)):
            copies[i] = value
        store_wide(core, tensor.dtype, address, address_of(copies), size // item_size(tensor))
        fill_bits(_bit(core, address), size, known != Known.NOTHING)


@routine
def _fold(wide: int, count: int, adds: bool) -> float:
    """In a tree, as the device does."""
    lower = wide_rows().folded
    copy_bytes(address_of(lower), wide, 4 * count)
    while count > 1:
        half = count >> 1
        count -= half
        upper = F32.at(address_of(lower) + 4 * count)
        for i in range(half):
            lower[i] = lower[i] + upper[i] if adds else maximum(lower[i], upper[i])
    return lower[0]


def sum_of(values: Array[float], count: int) -> float:
    return _fold(address_of(values), count, True)


def peak_of(values: Array[float], count: int) -> float:
    return _fold(address_of(values), count, False)
