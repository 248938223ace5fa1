"""Broadcast, which repeats a row, a column or one element."""

from device_model.findings import Kind
from device_model.isa.api import instruction
from device_model.isa.library.functions import USUAL
from device_model.isa.library.space import (
    InPlace,
    LibraryCall,
    begin_call,
    declare_bytes,
    keep_apart,
    matrix_bytes,
    require_whole_blocks,
)
from device_model.isa.vector_registers import is_310p
from device_model.jit import copy_bytes, routine, struct
from device_model.machine.bits import all_set, copy_bits, fill_bits
from device_model.machine.faults import fail, fault
from device_model.machine.state import Access, Core, Pipe, Tensor, item_size
from device_model.machine.transfer import fill_elements
from device_model.units import BLOCK

BAD_SHAPES = fault(
    Kind.BAD_PARAMETER,
    "{api} needs shapes that differ only by a 1 on its axis, and got ({0}, {1}) to ({2}, {3})",
)


@struct
class Stretch(LibraryCall):
    dst: Tensor
    src: Tensor
    dst_rows: int
    dst_columns: int
    src_rows: int
    src_columns: int
    axis: int


# The manual lists four dtypes, but the library goes by width, and the vendor's samples rely on it.
@instruction("Broadcast", {USUAL: "i8 u8 f16 bf16 i16 u16 f32 i32 u32"}, Pipe.V)
@routine
def broadcast(core: Core, call: Stretch) -> int:
    dst, src, item = call.dst, call.src, item_size(call.src)
    same_rows, same_columns = call.src_rows == call.dst_rows, call.src_columns == call.dst_columns
    whole = same_rows and same_columns
    in_place, wanted, needed = InPlace.WORKS + 0, 0, 0
    if whole or (call.src_rows == 1 and call.src_columns == 1):
        pass
    elif call.axis == 0 and call.src_rows == 1 and same_columns:
        require_whole_blocks(core, src, call.src_columns)
        if dst.address != src.address:  # else the first row is copied onto itself
            in_place = InPlace.FAILS + 0
    elif call.axis == 1 and call.src_columns == 1 and same_rows:
        if is_310p():
            require_whole_blocks(core, src, call.src_rows)
        in_place, needed = InPlace.FAILS + 0, BLOCK // item * 8
        wanted = max(call.src_rows * BLOCK, needed)
    else:
        fail(core, BAD_SHAPES, call.src_rows, call.src_columns, call.dst_rows, call.dst_columns)
    begin_call(core, call, wanted, needed)
    given = matrix_bytes(call.src_rows, call.src_columns, src)
    size = matrix_bytes(call.dst_rows, call.dst_columns, dst)
    source_bits = declare_bytes(core, call, src, given, Access.READ)
    bits = declare_bytes(core, call, dst, size, Access.WRITE)
    keep_apart(core, dst.address, size, src.address, given, in_place)
    if not size:
        return 0
    if call.src_columns > 1 or whole:
        for copy in range(size // given):
            copy_bytes(dst.address + copy * given, src.address, given)
            copy_bits(bits + copy * given, source_bits, given)
        return 0
    run = size // call.src_rows
    for row in range(call.src_rows):
        defined = all_set(source_bits + row * item, item)
        fill_elements(dst.address + row * run, run, src.address + row * item, item)
        fill_bits(bits + row * run, run, defined)
    return 0
