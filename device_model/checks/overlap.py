"""A vector instruction's destination may not overlap its sources, except exactly.

Repeats run in a pipeline, so none may read what an earlier one writes. The exception is
accumulating in place with a repeat stride of 0. Overlap is judged by 32 B block.
"""

from typing import Annotated

from device_model.dtypes import bits_of
from device_model.findings import Kind
from device_model.isa.lanes import Strided, Sweep, block_offset, byte_mask
from device_model.jit import Array, Static, Struct, routine, struct
from device_model.machine.faults import fault, report
from device_model.machine.state import Core
from device_model.products import SOCS, Memory
from device_model.units import BLOCK

ACROSS_REPEATS = fault(
    Kind.BAD_PARAMETER,
    "{api} reads {0:address} in one repeat after writing it in an earlier one",
    "the destination must be the same as a source or apart from it; "
    "a Cast to a wider type cannot work in place",
)
WITHIN_REPEAT = fault(
    Kind.BAD_PARAMETER,
    "the destination of {api} partly overlaps a source, at {0:address}",
    "the manual allows only the same addresses or separate ones",
    severity="warning",
)


@struct
class _Marks(Struct):
    """For each block of UB, the ticket of the repeat that last wrote it."""

    ticket: int
    blocks: Annotated[Array[int], max(soc.memory_bytes[Memory.UB] for soc in SOCS) // BLOCK]


_marks = Static(_Marks)


def _end(sweep: Sweep, operand: Strided) -> int:
    if sweep.counted:
        lanes = (sweep.repeats - 1) * sweep.width + sweep.last
        return operand.tensor.address + (lanes * bits_of(operand.tensor.dtype) >> 3)
    return operand.tensor.address + block_offset(operand, sweep.repeats - 1, 7) + BLOCK


@routine
def depends_on_itself(core: Core, sweep: Sweep, dst: Strided, src: Strided) -> bool:
    """Whether a repeat reads an earlier one's result. Both operands are already in bounds."""
    to, origin = dst.tensor.address, src.tensor.address
    if to >= _end(sweep, src) or origin >= _end(sweep, dst):
        return False
    dst_bits, src_bits = bits_of(dst.tensor.dtype), bits_of(src.tensor.dtype)
    same = to == origin and dst_bits == src_bits and dst.block_stride == src.block_stride
    same = same and dst.repeat_stride == src.repeat_stride
    if same and (dst.repeat_stride == 0 or dst.repeat_stride >= 8 * dst.block_stride):
        return dst.repeat_stride == 0 and sweep.repeats > 1

    marks, base = _marks(), core.regions[Memory.UB].start
    start = marks.ticket + 1
    for repeat in range(sweep.repeats):
        marks.ticket += 1
        for block in range(8):
            at = origin + block_offset(src, repeat, block)
            if byte_mask(sweep, src_bits, repeat, block) and marks.blocks[at - base >> 5] >= start:
                if to != origin or (dst.repeat_stride and src.repeat_stride):
                    report(core, ACROSS_REPEATS, at)
                return True
        for block in range(8):
            if byte_mask(sweep, dst_bits, repeat, block):
                marks.blocks[to + block_offset(dst, repeat, block) - base >> 5] = marks.ticket
        if to + block_offset(dst, repeat, 0) != origin + block_offset(src, repeat, 0):
            for block in range(8):
                at = origin + block_offset(src, repeat, block)
                active = byte_mask(sweep, src_bits, repeat, block)
                if active and marks.blocks[at - base >> 5] == marks.ticket:
                    report(core, WITHIN_REPEAT, at)
    return False
