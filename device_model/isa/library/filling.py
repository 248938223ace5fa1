"""Calls that make data: sequences, and global memory set to one value."""

import numpy as np

from device_model.checks.bounds import require_room
from device_model.dtypes import DType, is_float
from device_model.findings import Kind
from device_model.isa.api import AI_CORES, instruction
from device_model.isa.library.functions import USUAL
from device_model.isa.library.rows import wide_rows
from device_model.isa.library.space import LibraryCall, begin_call, declare_bytes, reserve
from device_model.jit import F32, I64, Array, address_of, routine, struct
from device_model.machine.bits import fill_bits
from device_model.machine.faults import fail, fault
from device_model.machine.numbers import load_wide, store_wide
from device_model.machine.ordering import order
from device_model.machine.running import Running
from device_model.machine.state import Access, Bits, Core, Pipe, Tensor, item_size
from device_model.units import BLOCK, align_up

STAGING_BYTES = 255 * 256
_CHUNK = 1024

NEGATIVE_COUNT = fault(Kind.BAD_PARAMETER, "{api} needs a count that is not negative, and got {0}")


@struct
class Progression(LibraryCall):
    dst: Tensor
    count: int
    first: Bits
    step: Bits


def _progress[Number: (int, float)](
    values: Array[Number], first: Number, step: Number, done: int, count: int
) -> None:
    for i in range(count):
        values[i] = first + step * (done + i)


@instruction("Arange", {USUAL: "f16 f32 i16 i32"}, Pipe.V)
@routine
def arange(core: Core, call: Progression) -> int:
    dtype, item, count = call.dst.dtype, item_size(call.dst), call.count
    if count < 0:
        fail(core, NEGATIVE_COUNT, count)
    begin_call(core, call, 0, 0)
    fill_bits(declare_bytes(core, call, call.dst, count * item, Access.WRITE), count * item, True)
    wide, terms = address_of(wide_rows().first), address_of(wide_rows().second)
    load_wide(dtype, address_of(call.first), terms, 1)
    load_wide(dtype, address_of(call.step), terms + 8, 1)
    for done in range(0, count, _CHUNK):
        length = min(_CHUNK, count - done)
        if is_float(dtype):
            _progress(F32.at(wide), F32.at(terms)[0], F32.at(terms + 8)[0], done, length)
        else:
            _progress(I64.at(wide), I64.at(terms)[0], I64.at(terms + 8)[0], done, length)
        store_wide(core, dtype, call.dst.address + done * item, wide, length)
    return 0


@instruction("Fill", {USUAL: "f16 f32 i16 u16 i32 u32"}, Pipe.V)
@instruction("InitOutput", {AI_CORES: "f16 bf16 f32 i16 u16 i32 u32"}, Pipe.V)
def fill_global(running: Running, call: Progression) -> None:
    """It stages the value on the stack and copies it out, so later users of that part of UB have
    to wait for MTE3."""
    if not call.count:
        return
    size, staging = call.count * item_size(call.dst), call.temporary
    running.call(reserve, staging, min(align_up(size, BLOCK), STAGING_BYTES), BLOCK, 0)
    value = np.frombuffer(bytes(call.first), DType(call.dst.dtype).numpy, 1)
    staged = np.resize(value.view(np.uint8), staging.size)
    # Staging what an earlier call left there changes nothing that its copy may still read.
    same = running.matching_bytes(staging.tensor.address, staged)
    running.write(staging.tensor, staged[same:], offset=same)
    order(running.core, Pipe.V, Pipe.MTE3)
    running.begin(Pipe.MTE3)
    running.read(staging.tensor, (staging.size,), dtype=DType.uint8)
    running.call(require_room, call.dst, size, Access.WRITE)
    running.write(call.dst, np.broadcast_to(value, call.count))
    order(running.core, Pipe.MTE3, Pipe.MTE3)
