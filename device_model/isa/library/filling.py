"""Calls that make data: sequences, and global memory set to one value."""

import numpy as np

from device_model.checks.bounds import require_room
from device_model.dtypes import DType
from device_model.isa.api import AI_CORES, instruction
from device_model.isa.library.calls import Work, library, scalar
from device_model.isa.library.functions import USUAL
from device_model.isa.library.space import LibraryCall, reserve
from device_model.jit import struct
from device_model.machine.ordering import order
from device_model.machine.running import Running
from device_model.machine.state import Access, Bits, Pipe, Tensor, item_size
from device_model.units import BLOCK, align_up

STAGING_BYTES = 255 * 256


@struct
class Progression(LibraryCall):
    dst: Tensor
    count: int
    first: Bits
    step: Bits


@library("Arange", {USUAL: "f16 f32 i16 i32"})
def arange(work: Work, call: Progression) -> None:
    first, step = scalar(call.first, call.dst.dtype), scalar(call.step, call.dst.dtype)
    work.require(call.count >= 0, f"a count that is not negative, and got {call.count}")
    work.expect(call.dst, (call.count,))
    work.store(call.dst, first + step * np.arange(call.count))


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
