"""To and from narrow integers, with one scale for a tensor or one for each channel."""

import numpy as np

from device_model.dtypes import DType
from device_model.isa.api import TWO_DTYPES
from device_model.isa.library.calls import Work, library, padded, per_block
from device_model.isa.library.functions import FLOATS, USUAL
from device_model.isa.library.space import InPlace, LibraryCall
from device_model.isa.library.tracked import Tracked
from device_model.jit import Struct, struct
from device_model.machine.state import Tensor


@struct
class Factor(Struct):
    """A matrix, or `value` when the tensor has no address."""

    value: float
    tensor: Tensor
    rows: int
    columns: int


@struct
class Quantising(LibraryCall):
    dst: Tensor
    src: Tensor
    scale: Factor
    offset: Factor
    rows: int
    columns: int
    used: int  # columns
    folds_row: int


def _factor(work: Work, factor: Factor, rows: int, columns: int) -> Tracked:
    """Each of its elements serves a group of the source's."""
    if not factor.tensor.address:
        return Tracked(np.array(factor.value, np.float32))
    height, width = factor.rows, factor.columns
    divides = height and width and rows % height == 0 and columns % width == 0
    work.require(divides, f"factors that divide its shape {rows, columns}, not {height, width}")
    values = work.load(factor.tensor, height, width)
    if factor.tensor.dtype == DType.uint64:  # a float32, below bits that only the cube unit uses
        values = Tracked(values.data.astype(np.uint32).view(np.float32), values.undefined)
    return values[np.arange(rows) // (rows // height)][:, np.arange(columns) // (columns // width)]


@library("AscendQuant", FLOATS | {"910": "f16 f32"})
def quantise(work: Work, call: Quantising) -> None:
    """Every step rounds to float16."""
    count = call.rows
    columns = call.scale.columns if call.scale.tensor.address else 1
    if call.scale.tensor.address:
        work.require(columns and columns % 32 == 0, f"a multiple of 32 scales, and got {columns}")
        work.require(count % columns == 0, "a count that is a multiple of the number of scales")
    work.borrow(2 * count, min(2 * count, 256))
    shape = count // columns, columns
    x = work.load(call.src, *shape).astype(np.float16)
    scale, offset = (
        _factor(work, f, 1, columns).astype(np.float16) for f in (call.scale, call.offset)
    )
    y = x * scale + offset
    work.store(call.dst, Tracked(np.nan_to_num(np.rint(y.data)).clip(-128, 127), y.undefined))


DEQUANT = {USUAL: "u64>f16 f32>f32", "a3 a2": "bf16>f32 bf16>bf16 f32>bf16"}


@library("AscendDequant", DEQUANT, InPlace.WORKS, variants=TWO_DTYPES)
def dequantise(work: Work, call: Quantising) -> None:
    """Its support goes by the dtypes of the scale and the result."""
    rows, columns, used = call.rows, call.columns, call.used
    work.require_whole_blocks(call.src, columns)
    work.require(1 <= used <= columns, f"1 <= calCount <= n, and got {used} and {columns}")
    if call.folds_row and rows == 1 and used % per_block(call.dst) == 0 and columns % used == 0:
        rows, columns = columns // used, used
    work.borrow(4 * rows * columns, 4 * used)
    x = work.load(call.src, rows, used, pitch=columns).astype(np.float32)
    work.store(call.dst, x * _factor(work, call.scale, 1, used), padded(call.dst, columns))


ANTIQUANT = {USUAL: "i8>f16", "a3 a2": "i8>bf16 i4>f16 i4>bf16"}


@library("AscendAntiQuant", ANTIQUANT, InPlace.FAILS, variants=TWO_DTYPES)
def expand(work: Work, call: Quantising) -> None:
    shape = call.rows, call.columns
    if call.src.dtype == DType.int4:
        call.src.dtype = DType.int8
        pairs = work.load(call.src, call.rows * call.columns // 2, 1)
        x = (pairs << np.array([4, 0], np.int8)) >> 4
    else:
        x = work.load(call.src, *shape)
    precision = np.float16 if call.dst.dtype == DType.float16 else np.float32
    if call.dst.dtype == DType.bfloat16:
        work.borrow(4 * x.data.size)
    scale, offset = (_factor(work, f, *shape).astype(precision) for f in (call.scale, call.offset))
    work.store(call.dst, (x.reshape(*shape).astype(precision) + offset) * scale)
