"""Moves rows of bytes into a tensor, with their definedness and the atomic mode."""

from typing import Annotated

from device_model.dtypes import bits_of, is_float
from device_model.jit import (
    F32,
    I64,
    U8,
    Array,
    Static,
    Struct,
    address_of,
    copy_bytes,
    routine,
    struct,
)
from device_model.machine.access import declare_rows, write
from device_model.machine.bits import all_set, copy_bits, fill_bits, repeated
from device_model.machine.numbers import load_wide, maximum, minimum, store_wide
from device_model.machine.state import (
    Access,
    Atomic,
    Core,
    Request,
    Tensor,
    is_global,
    machine,
    region_at,
)

_CHUNK = 512


@struct
class _Sums(Struct):
    old: Annotated[Array[int], _CHUNK]
    new: Annotated[Array[int], _CHUNK]


_sums = Static(_Sums)


def _combine(mode: int, old: Array[float], new: Array[float], count: int) -> None:
    for i in range(count):
        if mode == Atomic.ADD:
            old[i] += new[i]
        else:
            old[i] = maximum(old[i], new[i]) if mode == Atomic.MAX else minimum(old[i], new[i])


@routine
def _accumulate(core: Core, to: int, source: int, size: int) -> None:
    mode, dtype = core.registers.atomic, core.registers.atomic_dtype
    item = bits_of(dtype) >> 3
    old, new = address_of(_sums().old), address_of(_sums().new)
    for done in range(0, size // item, _CHUNK):
        count = min(_CHUNK, size // item - done)
        load_wide(dtype, to + done * item, old, count)
        load_wide(dtype, source + done * item, new, count)
        if is_float(dtype):
            _combine(mode, F32.at(old), F32.at(new), count)
        else:
            _combine(mode, I64.at(old), I64.at(new), count)  # type: ignore[arg-type]
        store_wide(core, dtype, to + done * item, old, count)


@routine
def store_rows(
    core: Core,
    tensor: Tensor,
    at: int,
    rows: int,
    size: int,
    pitch: int,
    source: int,
    source_defined: int,
    source_pitch: int,
) -> None:
    """Declare the write and do it. `source_defined` is a bit address, or 0 if all is defined."""
    to = tensor.address + at
    atomic = core.registers.atomic != Atomic.NONE and is_global(to)
    access = Access.ATOMIC if atomic else Access.WRITE
    defined = declare_rows(core, tensor, at, rows, size, pitch, access)
    if not machine().coroutine and machine().request == Request.HALT:
        return
    if machine().addresses_only and region_at(core, to).counts:
        return
    if machine().addresses_only and region_at(core, source).counts:
        fill_bits(defined, (rows - 1) * pitch + size, True)
        return
    if pitch == size and source_pitch == size:
        rows, size = 1, rows * size
    for row in range(rows):
        here, there = row * pitch, row * source_pitch
        if atomic:
            _accumulate(core, to + here, source + there, size)
            if source_defined and not all_set(source_defined + there, size):
                for i in range(size):
                    if not all_set(source_defined + there + i, 1):
                        fill_bits(defined + here + i, 1, False)
        else:
            copy_bytes(to + here, source + there, size)
            if source_defined:
                copy_bits(defined + here, source_defined + there, size)
            else:
                fill_bits(defined + here, size, True)


@routine
def fill_elements(to: int, size: int, element: int, item: int) -> None:
    """With copies of the `item` bytes at the address `element`."""
    word, words = repeated(I64.at(element)[0], 8 * item), I64.at(to)
    for i in range(size >> 3):
        words[i] = word
    for i in range(size & ~7, size):
        U8.at(to)[i] = word >> 8 * (i & 7)


@routine
def spoil(core: Core, tensor: Tensor, size: int) -> None:
    """Overwrite the start of a tensor with values that mean nothing to the kernel."""
    defined = write(core, tensor, 0, size)
    if defined:  # else it has halted
        fill_bits(defined, max(size, 0), False)
