"""Takes a matrix a row at a time, as float32. Its padding joins no sum or maximum.

A value for each row, such as its sum, lies in memory as a whole 32 B block of copies.
"""

from enum import IntEnum
from typing import Annotated

from device_model.dtypes import is_float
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
from device_model.machine.faults import fail, fault, halt
from device_model.machine.numbers import load_wide, maximum, minimum, store_wide
from device_model.machine.state import Core, Tensor, defined_bit, item_size, region_at
from device_model.products import SOCS, Memory
from device_model.units import BLOCK, FRACTAL

LARGEST_UB = max(soc.memory_bytes[Memory.UB] for soc in SOCS)
_LONGEST = LARGEST_UB // 2

NO_SHAPE = fault(Kind.BAD_PARAMETER, "{api} needs a shape, from SoftMaxShapeInfo or SetShapeInfo")
BAD_COLUMNS = fault(Kind.BAD_PARAMETER, "{api} needs an oriSrcK from 1 to srcK")
PART_FRACTAL = fault(Kind.BAD_PARAMETER, "{api} needs whole fractals")


class Known(IntEnum):
    """How much of a row is defined. A result has the least of what went into it."""

    NOTHING = 0
    COLUMNS = 1  # but not its padding
    ALL = 2


class Join(IntEnum):
    SUM = 0
    PRODUCT = 1
    MAX = 2
    MIN = 3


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


def halt_unless_float(tensor: Tensor) -> None:
    """The dtype has been reported as unsupported, and going on would add a false mismatch."""
    if not is_float(tensor.dtype):
        halt()


def _value_bytes(shape: SoftmaxShape, tensor: Tensor) -> int:
    return item_size(tensor) if shape.compact else BLOCK


@routine
def begin_rows(core: Core, call: RowCall, src: Tensor, borrows: bool) -> None:
    shape, item = call.shape, item_size(src)
    halt_unless_float(src)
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
def fold_lines(wide: int, lines: int, width: int, join: int) -> None:
    """Into the first line, in a tree, as the device does."""
    lower = F32.at(wide)
    while lines > 1:
        half = lines >> 1
        lines -= half
        upper = F32.at(wide + 4 * lines * width)
        if join == Join.SUM:
            for i in range(half * width):
                lower[i] += upper[i]
        elif join == Join.PRODUCT:
            for i in range(half * width):
                lower[i] *= upper[i]
        else:
            for i in range(half * width):
                a, b = lower[i], upper[i]
                lower[i] = maximum(a, b) if join == Join.MAX else minimum(a, b)


def _fold_copy(values: Array[float], count: int, join: int) -> float:
    folded = wide_rows().folded
    copy_bytes(address_of(folded), address_of(values), 4 * count)
    fold_lines(address_of(folded), count, 1, join)
    return folded[0]


def sum_of(values: Array[float], count: int) -> float:
    return _fold_copy(values, count, Join.SUM)


def peak_of(values: Array[float], count: int) -> float:
    return _fold_copy(values, count, Join.MAX)
