"""And, Or, Not and the shifts. Their results are defined byte by byte, since kernels use them on
packed masks and on the halves of wider numbers."""

from collections.abc import Callable

from device_model.dtypes import DType, bits_of
from device_model.findings import Kind
from device_model.isa.api import AI_CORES, instruction
from device_model.isa.elementwise import (
    VERBATIM,
    Elementwise,
    Source,
    Work,
    first_chunk,
    next_chunk,
    work,
)
from device_model.jit import I16, I32, I64, U8, U16, U32, Array, Routine, routine
from device_model.machine.bits import low_bits, repeated
from device_model.machine.faults import fail, fault
from device_model.machine.state import Core, Pipe

_LOGIC = {AI_CORES: "i16 u16"}
_SHIFTS = {"a3 a2 310b": "i16 u16 i32 u32"}

BAD_SHIFT = fault(Kind.BAD_PARAMETER, "{api} by {0} bits; the range is 0 to {1}")


@routine
def _absorb(w: Work, size: int, absorbing: int) -> None:
    """A defined byte with this value decides the result alone."""
    for slot in range(2):
        data = U8.at(w.arguments[slot])
        for byte in range(size):
            for i in range(w.count):
                if data[i * size + byte] == absorbing and not (w.missing[slot].of[i] >> byte) & 1:
                    w.poison[i] &= ~(1 << byte)


def _logic(name: str, meaning: Callable[[int, int], int], absorbing: int | None = None) -> None:
    unary = absorbing is None
    sources = VERBATIM | Source.x | (0 if unary else Source.y << 4)
    second, decisive = 0 if unary else 1, absorbing or 0

    def run(core: Core, call: Elementwise) -> int:
        w, size = work(), bits_of(call.dst.tensor.dtype) >> 3
        more = first_chunk(core, call, sources)
        while more:
            result, x, y = U8.at(w.result), U8.at(w.arguments[0]), U8.at(w.arguments[second])
            for i in range(w.count * size):
                result[i] = meaning(x[i], y[i])
            if w.poisoned and not unary:
                _absorb(w, size, decisive)
            more = next_chunk(core, call)
        return 0

    instruction(name, _LOGIC, Pipe.V, form="UNARY" if unary else "LOGIC")(Routine(run, name))


_logic("And", lambda x, y: x & y, absorbing=0)
_logic("Or", lambda x, y: x | y, absorbing=0xFF)
_logic("Not", lambda x, _: ~x)


def _distance(core: Core, call: Elementwise) -> int:
    bits = bits_of(call.dst.tensor.dtype)
    distance = call.scalar.bits << 64 - bits >> 64 - bits
    if not 0 <= distance <= bits:
        fail(core, BAD_SHIFT, distance, bits)
    return distance


@instruction("ShiftLeft", _SHIFTS, Pipe.V, form="SCALAR")
@routine
def shift_left(core: Core, call: Elementwise) -> int:
    w, distance, bits = work(), _distance(core, call), bits_of(call.dst.tensor.dtype)
    # Lanes move a word at a time, less the bits that cross from one into the next.
    kept = repeated(low_bits(bits) << distance, bits)
    more = first_chunk(core, call, VERBATIM | Source.x)
    while more:
        result, x = I64.at(w.result), I64.at(w.arguments[0])
        for i in range(w.count * bits + 63 >> 6):
            result[i] = x[i] << distance & kept
        for i in range(w.count if w.poisoned else 0):
            w.poison[i] = w.poison[i] << (distance >> 3) | w.poison[i] << (distance + 7 >> 3)
        more = next_chunk(core, call)
    return 0


def _shift_right(w: Work, result: Array[int], x: Array[int], distance: int, rounds: bool) -> None:
    half = (1 << distance) >> 1 if rounds else 0
    for i in range(w.count):
        result[i] = x[i] + half >> distance


@instruction("ShiftRight", _SHIFTS, Pipe.V, form="SCALAR")
@routine
def shift_right(core: Core, call: Elementwise) -> int:
    """A `mode` of 1 rounds signed numbers to nearest."""
    w, distance, dtype = work(), _distance(core, call), call.dst.tensor.dtype
    signed, size = dtype < DType.uint8, bits_of(dtype) >> 3
    rounds = signed and call.mode != 0
    more = first_chunk(core, call, VERBATIM | Source.x)
    while more:
        if dtype == DType.int16:
            _shift_right(w, I16.at(w.result), I16.at(w.arguments[0]), distance, rounds)
        elif dtype == DType.int32:
            _shift_right(w, I32.at(w.result), I32.at(w.arguments[0]), distance, rounds)
        elif size == 4:
            _shift_right(w, U32.at(w.result), U32.at(w.arguments[0]), distance, False)
        elif size == 2:
            _shift_right(w, U16.at(w.result), U16.at(w.arguments[0]), distance, False)
        for i in range(w.count if w.poisoned else 0):
            missing = w.poison[i] << 64 - size >> 64 - size if signed else w.poison[i]
            shifted = missing >> (distance >> 3) | missing >> (distance + 7 >> 3)
            w.poison[i] = 0xFF if rounds and missing else shifted
        more = next_chunk(core, call)
    return 0
