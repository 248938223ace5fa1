"""Calls that keep or replace elements by a mask of bytes or bits."""

import numpy as np

from device_model.isa.library.calls import Work, library, scalar
from device_model.isa.library.functions import FLOATS
from device_model.isa.library.space import LibraryCall
from device_model.isa.library.tracked import Tracked
from device_model.jit import struct
from device_model.machine.state import Bits, Tensor
from device_model.units import ceil_div


@struct
class Filter(LibraryCall):
    dst: Tensor
    src: Tensor
    mask: Tensor
    rows: int
    columns: int
    mask_pitch: int


@struct
class MaskedSelect(Filter):
    replacement: Bits
    scalar_first: int
    reuses_mask: int


@struct
class Dropout(Filter):
    keep_probability: float
    mode: int  # 1 or 2 for a mask of bytes, 3 or 4 for one of bits, 0 to tell from the shapes


def _byte_mask(work: Work, call: Filter) -> Tracked:
    work.require(call.mask_pitch >= call.columns, "mask rows at least as long as the source's")
    work.borrow(2 * call.rows * call.columns)
    mask = work.load(call.mask, call.rows, call.columns, pitch=call.mask_pitch)
    return mask.apply(np.not_equal, 0)


@library("SelectWithBytesMask", FLOATS)
def select(work: Work, call: MaskedSelect) -> None:
    work.require_whole_blocks(call.src, call.columns)
    work.require_whole_blocks(call.mask, call.mask_pitch)
    mask, x = _byte_mask(work, call), work.load(call.src, call.rows, call.columns)
    replacement = scalar(call.replacement, call.src.dtype)
    if call.reuses_mask and call.mask_pitch != call.columns:
        work.destroy(call.mask, call.rows * call.columns)
    first, second = (replacement, x) if call.scalar_first else (x, replacement)
    work.store(call.dst, mask.choose(second, first))


@library("DropOut", FLOATS)
def drop_out(work: Work, call: Dropout) -> None:
    work.require(0 < call.keep_probability <= 1, "a keepProb above 0 and at most 1")
    if call.mode in (1, 2) or (call.mode == 0 and call.mask_pitch >= call.columns):
        keep = _byte_mask(work, call)
    else:
        length = ceil_div(call.columns, 8)
        work.require(call.mask_pitch >= length, "a mask bit for each element")
        packed = work.load(call.mask, call.rows, length, pitch=call.mask_pitch)
        column = np.arange(call.columns)
        keep = (packed[:, column // 8] >> column % 8) & 1
    x = work.load(call.src, call.rows, call.columns) * (1 / call.keep_probability)
    work.store(call.dst, keep.choose(x, Tracked(np.zeros(1, np.float32))))
