"""The mask register, which vector instructions obey when they name no mask of their own."""

from device_model.isa.api import AI_CORES, instruction
from device_model.isa.registers import Setting
from device_model.jit import (
    routine,
)
from device_model.machine.bits import low_bits
from device_model.machine.state import Core, Instruction


def set_leading(core: Core, lanes: int) -> None:
    core.mask.low, core.mask.high = low_bits(max(lanes, 0)), low_bits(max(lanes - 64, 0))


@instruction("SetVectorMask", AI_CORES)
@routine
def set_vector_mask(core: Core, mask: Setting) -> int:
    core.mask.low, core.mask.high = mask.value, mask.second
    return 0


@instruction("SetLeadingMask", AI_CORES, title="SetVectorMask", public=False)
@routine
def set_leading_mask(core: Core, mask: Setting) -> int:
    """`second` is set when `value` is a total count."""
    if mask.second:
        core.mask.low, core.mask.high = mask.value, 0
    else:
        set_leading(core, mask.value)
    return 0


@instruction("SetMaskCount", "a3 a2 310b 310p")
@routine
def set_mask_count(core: Core, operands: Instruction) -> int:
    core.mask.counter = 1
    return 0


@instruction("SetMaskNorm", AI_CORES)
@routine
def set_mask_norm(core: Core, operands: Instruction) -> int:
    core.mask.counter = 0
    return 0
