"""The reductions that take a pattern of axes, and ReduceXorSum."""

from typing import Annotated

from device_model.dtypes import DType, is_float
from device_model.isa.api import instruction
from device_model.isa.lanes import require_vector_operand
from device_model.isa.library.calls import Work, library
from device_model.isa.library.functions import USUAL
from device_model.isa.library.rows import LARGEST_UB, Join, fold_lines, halt_unless_float
from device_model.isa.library.space import (
    InPlace,
    LibraryCall,
    begin_call,
    keep_clear,
    matrix_bytes,
)
from device_model.isa.library.sums import EMPTY, AlongAxis, declare_result
from device_model.isa.library.tracked import Tracked
from device_model.jit import F32, U8, Array, Routine, Static, Struct, address_of, routine, struct
from device_model.machine.access import read_rows
from device_model.machine.bits import all_set, fill_bits
from device_model.machine.faults import fail
from device_model.machine.numbers import load_wide, store_wide
from device_model.machine.state import Core, Pipe, Tensor, item_size
from device_model.machine.transfer import spoil
from device_model.units import BLOCK, align_up


@struct
class XorSum(LibraryCall):
    dst: Tensor
    x: Tensor
    y: Tensor
    count: int
    reuses_source: int


@struct
class _Matrix(Struct):
    """Without its padding. The results end up at the start."""

    values: Annotated[Array[float], F32, LARGEST_UB]
    known: Annotated[Array[int], U8, LARGEST_UB]  # whether each result is defined


_matrix = Static(_Matrix)


def _load(call: AlongAxis, source_bits: int, pitch: int, results: int) -> None:
    src, item, columns, known = call.src, item_size(call.src), call.columns, _matrix().known
    for i in range(results):
        known[i] = 1
    for row in range(call.rows):
        at, wide = row * pitch, address_of(_matrix().values) + 4 * row * columns
        if is_float(src.dtype):
            load_wide(src.dtype, src.address + at, wide, columns)
        else:
            for i in range(columns):
                F32.at(wide)[i] = U8.at(src.address + at)[i]
        if not all_set(source_bits + at, columns * item):
            for i in range(columns):
                known[row if call.axis else i] &= all_set(source_bits + at + i * item, item)


def _store(core: Core, dst: Tensor, bits: int, results: int) -> None:
    values, item = _matrix().values, item_size(dst)
    if is_float(dst.dtype):
        store_wide(core, dst.dtype, dst.address, address_of(values), results)
    else:
        for i in range(results):
            U8.at(dst.address)[i] = int(values[i])
    fill_bits(bits, results * item, True)
    for i in range(results):
        if not _matrix().known[i]:
            fill_bits(bits + i * item, item, False)


@routine
def _reduce(core: Core, call: AlongAxis, join: int, averages: bool) -> None:
    src, rows, columns = call.src, min(call.rows, 1 << 24), call.columns
    if src.dtype != DType.uint8:
        halt_unless_float(src)
    if not (rows and columns):
        fail(core, EMPTY)
    size = matrix_bytes(1, columns, src)
    pitch = align_up(size, BLOCK)
    given, half = (rows - 1) * pitch + size, rows * pitch // 2  # the first step folds the halves
    borrows = not call.reuses_source and (call.axis == 0 or size > 8 * BLOCK)
    begin_call(core, call, half if borrows else 0, 0)
    require_vector_operand(core, src)
    results, values = rows if call.axis else columns, _matrix().values
    _load(call, read_rows(core, src, 0, rows, size, pitch), pitch, results)
    keep_clear(core, call.temporary, src.address, given)
    if call.axis:
        for row in range(rows):
            fold_lines(address_of(values) + 4 * row * columns, columns, 1, join)
            values[row] = values[row * columns]
    else:
        fold_lines(address_of(values), rows, columns, join)
    if averages:
        for i in range(results):
            values[i] /= columns if call.axis else rows
    if call.reuses_source:
        spoil(core, src, half)
    bits = declare_result(core, call, call.dst, results * item_size(src), given)
    _store(core, call.dst, bits, results)


def _by_pattern(name: str, dtypes: str, join: Join, averages: bool = False) -> None:
    def run(core: Core, call: AlongAxis) -> int:
        _reduce(core, call, join, averages)
        return 0

    declare = instruction(f"{name}ByPattern", {"a3 a2": dtypes}, Pipe.V, title=f"{name} (pattern)")
    declare(Routine(run, name))


_by_pattern("ReduceSum", "f32", Join.SUM)
_by_pattern("ReduceMean", "f32", Join.SUM, averages=True)
_by_pattern("ReduceProd", "f32", Join.PRODUCT)
_by_pattern("ReduceMax", "f16 f32", Join.MAX)
_by_pattern("ReduceMin", "f16 f32", Join.MIN)
_by_pattern("ReduceAny", "u8 f32", Join.MAX)
_by_pattern("ReduceAll", "u8 f32", Join.MIN)


@library("ReduceXorSum", {USUAL: "i16"}, InPlace.WORKS)
def sum_xor(work: Work, call: XorSum) -> None:
    total = (work.load(call.x, call.count) ^ work.load(call.y, call.count)).sum()
    if call.reuses_source:
        work.destroy(call.x, call.count)
        work.destroy(call.y, call.count)
    work.borrow(4 * call.count)
    work.store(call.dst, Tracked(total.data.clip(-(2**15), 2**15 - 1), total.undefined))
