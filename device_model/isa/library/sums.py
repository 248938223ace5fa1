"""Sum, Mean and CumSum, a row at a time in float32."""

from device_model.findings import Kind
from device_model.isa.api import instruction
from device_model.isa.lanes import require_vector_operand
from device_model.isa.library.functions import FLOATS
from device_model.isa.library.rows import halt_unless_float, sum_of, wide_rows
from device_model.isa.library.space import (
    InPlace,
    LibraryCall,
    begin_call,
    declare_bytes,
    keep_apart,
    keep_clear,
    matrix_bytes,
    require_whole_blocks,
)
from device_model.jit import Routine, address_of, copy_bytes, routine, struct
from device_model.machine.access import read_rows
from device_model.machine.bits import (
    ALL,
    all_set,
    copy_bits,
    fill_bits,
    first_clear,
    get_bits,
    put_bits,
)
from device_model.machine.faults import fail, fault
from device_model.machine.numbers import load_wide, store_wide
from device_model.machine.state import Access, Core, Pipe, Tensor, item_size
from device_model.units import BLOCK

BAD_LENGTH = fault(Kind.BAD_PARAMETER, "{api} needs 1 <= n <= inner, and got n = {0}, inner = {1}")
EMPTY = fault(Kind.BAD_PARAMETER, "{api} needs a shape with no zero in it")


@struct
class AlongAxis(LibraryCall):
    dst: Tensor
    src: Tensor
    rows: int
    columns: int
    pitch: int
    axis: int
    reuses_source: int
    last_row: Tensor


def declare_result(core: Core, call: AlongAxis, tensor: Tensor, size: int, given: int) -> int:
    bits = declare_bytes(core, call, tensor, size, Access.WRITE)
    keep_apart(core, tensor.address, size, call.src.address, given, InPlace.WORKS)
    return bits


def _row_sums(name: str, averages: bool) -> None:
    def run(core: Core, call: AlongAxis) -> int:
        src, item, x = call.src, item_size(call.src), wide_rows().first
        halt_unless_float(src)
        require_whole_blocks(core, src, call.pitch)
        if not 1 <= call.columns <= call.pitch:
            fail(core, BAD_LENGTH, call.columns, call.pitch)
        size, pitch = call.columns * item, call.pitch * item
        begin_call(core, call, BLOCK if size > 8 * BLOCK else 0, 0)
        rows = min(call.rows, 1 << 24)  # more than any memory holds, and the product cannot wrap
        given = max(0, rows * pitch - pitch + size)
        require_vector_operand(core, src)
        source_bits = read_rows(core, src, 0, rows, size, pitch)
        keep_clear(core, call.temporary, src.address, given)
        bits = declare_result(core, call, call.dst, rows * item, given)
        for row in range(rows):
            load_wide(src.dtype, src.address + row * pitch, address_of(x), call.columns)
            x[0] = sum_of(x, call.columns) / (call.columns if averages else 1)
            store_wide(core, src.dtype, call.dst.address + row * item, address_of(x), 1)
            fill_bits(bits + row * item, item, all_set(source_bits + row * pitch, size))
        return 0

    instruction(name, FLOATS, Pipe.V)(Routine(run, name))


_row_sums("Sum", False)
_row_sums("Mean", True)


@instruction("CumSum", FLOATS, Pipe.V)
@routine
def accumulate(core: Core, call: AlongAxis) -> int:
    src, dst, item, columns = call.src, call.dst, item_size(call.src), call.columns
    halt_unless_float(src)
    if not (call.rows and columns):
        fail(core, EMPTY)
    require_whole_blocks(core, src, columns)
    size, pitch = matrix_bytes(call.rows, columns, src), columns * item
    if call.axis == 1:  # it transposes 16 rows at a time, twice
        begin_call(core, call, 2 * 16 * pitch, 2 * 16 * pitch)
    else:
        begin_call(core, call, 2 * size if item == 2 else 0, 0)
    source_bits = declare_bytes(core, call, src, size, Access.READ)
    bits = declare_result(core, call, dst, size, size)
    x, sums = wide_rows().first, wide_rows().second
    for row in range(call.rows):
        at = row * pitch
        load_wide(src.dtype, src.address + at, address_of(x), columns)
        if call.axis == 1:
            total = x[0]
            for i in range(1, columns):
                x[i] = total = total + x[i]
            known = first_clear(source_bits + at, pitch) // item * item
            fill_bits(bits + at, known, True)
            fill_bits(bits + at + known, pitch - known, False)
        else:
            for i in range(columns):
                x[i] = sums[i] = sums[i] + x[i] if at else x[i]
            for block in range(at, at + pitch, BLOCK):
                above = get_bits(bits + block - pitch, BLOCK) if at else ALL
                put_bits(bits + block, ALL, above & get_bits(source_bits + block, BLOCK))
        store_wide(core, src.dtype, dst.address + at, address_of(x), columns)
    if call.last_row.address:
        last_bits = declare_result(core, call, call.last_row, pitch, size)
        copy_bytes(call.last_row.address, dst.address + size - pitch, pitch)
        copy_bits(last_bits, bits + size - pitch, pitch)
    return 0
