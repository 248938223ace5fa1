"""Vector instructions that fill or move lanes without arithmetic."""

import numpy as np

from device_model.dtypes import bits_of, is_float
from device_model.findings import Kind
from device_model.isa.api import AI_CORES, instruction
from device_model.isa.elementwise import (
    VERBATIM,
    Elementwise,
    Source,
    first_chunk,
    next_chunk,
    open_chunks,
    work,
)
from device_model.isa.lanes import (
    Form,
    check_repeats,
    lane_is_active,
    plan,
    plan_unmasked,
    require_vector_operand,
)
from device_model.isa.vector_registers import is_310b, is_310p, use_scratch
from device_model.jit import F32, I64, address_of, fill_bytes, routine
from device_model.machine.access import read, write
from device_model.machine.bits import all_set, get_bits, low_bits, repeated
from device_model.machine.faults import fail, fault
from device_model.machine.numbers import load_wide
from device_model.machine.ordering import begin, order
from device_model.machine.state import Core, Pipe
from device_model.units import BLOCK

MOVABLE = "f16 f32 i16 u16 i32 u32"  # and bf16 where a product has it
_MOST_COPY_STRIDE = 4095

BAD_STRIDE = fault(Kind.BAD_PARAMETER, "{api} got a repeat stride of {0}; the most is {1}")


@routine
def _move(core: Core, call: Elementwise, source: int) -> None:
    w, more = work(), first_chunk(core, call, VERBATIM | source)
    while more:
        w.result = w.arguments[0]
        more = next_chunk(core, call)


@instruction("Duplicate", {AI_CORES: f"{MOVABLE} bf16"}, Pipe.V)
@routine
def duplicate(core: Core, call: Elementwise) -> int:
    _move(core, call, Source.s)
    return 0


@instruction("Copy", {"a3 a2 310b": f"{MOVABLE} bf16"}, Pipe.V)
@routine
def copy_lanes(core: Core, call: Elementwise) -> int:
    """In counter mode, the mask counts the lanes of each repeat, which may pass 256 B."""
    dst, src, repeats = call.dst, call.x, call.lanes.repeats
    if max(dst.repeat_stride, src.repeat_stride) > _MOST_COPY_STRIDE:
        fail(core, BAD_STRIDE, max(dst.repeat_stride, src.repeat_stride), _MOST_COPY_STRIDE)
    if not core.mask.counter or call.lanes.form == Form.COUNT:
        _move(core, call, Source.x)
        return 0
    check_repeats(core, repeats)
    dst_pitch, src_pitch = dst.repeat_stride * BLOCK, src.repeat_stride * BLOCK
    dst.repeat_stride, src.repeat_stride = 8 * dst.block_stride, 8 * src.block_stride
    for _ in range(repeats):
        _move(core, call, Source.x)
        dst.tensor.address += dst_pitch
        src.tensor.address += src_pitch
    return 0


@instruction("Brcb", {"a3 a2 310p": MOVABLE, "a3 a2": "bf16"}, Pipe.V)
@routine
def broadcast_to_blocks(core: Core, call: Elementwise) -> int:
    """Each of the consecutive elements of `x` fills a block. The mask has no effect."""
    w, src, bits = work(), call.x.tensor, bits_of(call.dst.tensor.dtype)
    call.lanes.form, call.dst.block_stride = Form.REGISTER, call.dst.block_stride or 1
    more = plan_unmasked(core, call.lanes, bits, w.sweep)
    if not more:
        return 0
    if is_310p():
        use_scratch(core)
    item, per_block = bits >> 3, w.sweep.width >> 3
    require_vector_operand(core, src)
    defined = read(core, src, 0, 8 * w.sweep.repeats * item)
    open_chunks(core, call, VERBATIM)
    while more:
        at, blocks, result = 8 * w.first * item, 8 * w.repeats, I64.at(w.result)
        for block in range(blocks):
            word = repeated(get_bits(8 * (src.address + at + block * item), bits), bits)
            for i in range(4):
                result[4 * block + i] = word
        w.poisoned = not all_set(defined + at, blocks * item)
        for block in range(blocks if w.poisoned else 0):
            missing = low_bits(item) & ~get_bits(defined + at + block * item, item)
            fill_bytes(address_of(w.poison) + block * per_block, missing, per_block)
        more = next_chunk(core, call)
    return 0


def _start_on_scalar_unit(core: Core, call: Elementwise) -> None:
    """The API writes its first lanes with SetValue, and then has V wait for that."""
    sweep, item = work().sweep, bits_of(call.dst.tensor.dtype) >> 3
    begin(core, Pipe.S)
    if lane_is_active(sweep, 0, 0):
        write(core, call.dst.tensor, 0, item)
    if sweep.repeats > 1 or not 0 <= sweep.last * item <= BLOCK:
        order(core, Pipe.S, Pipe.V)
        begin(core, Pipe.V)


@instruction("CreateVecIndex", {"a3 a2 310b 310p": "f16 f32 i16 i32"}, Pipe.V)
@routine
def create_index(core: Core, call: Elementwise) -> int:
    """Lane n of repeat r gets the scalar plus r times the lanes in a repeat, plus n."""
    w, dtype = work(), call.dst.tensor.dtype
    more = plan(core, call.lanes, bits_of(dtype), w.sweep)
    if not more:
        return 0
    if not is_310b():
        _start_on_scalar_unit(core, call)
    first = address_of(w.wide[0])
    load_wide(dtype, address_of(call.scalar), first, 1)
    open_chunks(core, call, 0)
    while more:
        done, floats, integers = w.first * w.sweep.width, F32.at(w.result), I64.at(w.result)
        if is_float(dtype):
            start = F32.at(first)[0]
            for i in range(w.count):
                floats[i] = start + float(np.float32(np.int32(done + i)))
        else:
            done += I64.at(first)[0]
            for i in range(w.count):
                integers[i] = done + i
        more = next_chunk(core, call)
    if core.pipe == Pipe.S:
        order(core, Pipe.S, Pipe.V)
    return 0
