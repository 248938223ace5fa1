"""The softmax family."""

import math
from enum import IntEnum

import numpy as np

from device_model.findings import Kind
from device_model.isa.api import Support, instruction
from device_model.isa.exponentials import exp, log
from device_model.isa.library.functions import FLOATS
from device_model.isa.library.rows import (
    Known,
    RowCall,
    begin_rows,
    declare_operand,
    load_row,
    load_value,
    peak_of,
    store_row,
    store_value,
    sum_of,
    wide_rows,
)
from device_model.isa.library.space import InPlace, keep_apart, matrix_bytes
from device_model.jit import F32, Routine, Struct, address_of, routine, struct
from device_model.machine.faults import fail, fault
from device_model.machine.numbers import load_wide, maximum
from device_model.machine.state import Access, Bits, Core, Pipe, Tensor

ALSO_310B = FLOATS | {"310b": "f16 f32"}
MEAN_PARTS = 8

FEW_COLUMNS = fault(Kind.BAD_PARAMETER, "{api} needs 512 or more columns, in 64s, and got {0}")
ODD_ROWS = fault(Kind.BAD_PARAMETER, "{api} needs a multiple of 8 rows, and got {0}")
NO_LOOPS = fault(Kind.BAD_PARAMETER, "{api} needs a loopCnt of at least 1")


class Result(IntEnum):
    POWERS = 0
    SHARES = 1
    LOGARITHMS = 2  # to base 10, unlike PyTorch's


@struct
class RowValues(Struct):
    """Those with no address are left out."""

    total: Tensor
    peak: Tensor
    mean: Tensor


@struct
class Softmax(RowCall):
    dst: Tensor
    src: Tensor
    after: RowValues
    before: RowValues  # from the rows' earlier columns
    rescale: Tensor  # for the results of those columns
    own_peak: Tensor
    loops: int
    alpha: float


@struct
class SoftmaxGradient(RowCall):
    dst: Tensor
    grad: Tensor
    src: Tensor
    only_sum: int


@struct
class Adjustment(RowCall):
    dst: Tensor
    peak: Tensor
    wanted: Bits
    replacement: Bits


@routine
def _declare_result(core: Core, call: Softmax, tensor: Tensor, is_matrix: bool, rule: int) -> None:
    if tensor.address or is_matrix:
        size = declare_operand(core, call, tensor, is_matrix, Access.WRITE)
        source = call.src.address, matrix_bytes(call.shape.rows, call.shape.pitch, call.src)
        keep_apart(core, tensor.address, size, *source, rule)


@routine
def _declare_earlier(core: Core, call: Softmax, tensor: Tensor) -> None:
    if tensor.address:
        declare_operand(core, call, tensor, False, Access.READ)


@routine
def _begin(core: Core, call: Softmax, borrows: bool, rule: int) -> None:
    begin_rows(core, call, call.src, borrows)
    declare_operand(core, call, call.src, True, Access.READ)
    _declare_earlier(core, call, call.before.total)
    _declare_earlier(core, call, call.before.peak)
    _declare_earlier(core, call, call.before.mean)
    _declare_result(core, call, call.dst, True, rule)
    _declare_result(core, call, call.after.total, False, rule)
    _declare_result(core, call, call.after.peak, False, rule)
    _declare_result(core, call, call.after.mean, False, rule)
    if call.before.peak.address:
        _declare_result(core, call, call.rescale, False, rule)
        _declare_result(core, call, call.own_peak, False, rule)


@routine
def _exponentiate(count: int, peak: float) -> None:
    x = wide_rows().first
    for i in range(count):
        x[i] = exp(x[i] - peak)


def _divide(count: int, total: float) -> None:
    x, divisor = wide_rows().first, float(np.float32(total))
    for i in range(count):
        x[i] /= divisor


@routine
def _finish_row(core: Core, call: Softmax, row: int, known: int, shift: float, result: int) -> None:
    """From the first wide row. `shift` has been added to the peaks so far."""
    shape, x, updates = call.shape, wide_rows().first, call.before.peak.address != 0
    peak = own_peak = peak_of(x, shape.columns)
    old_peak, old_total, own_known, peak_known = 0.0, 0.0, known, known
    if updates:
        old_peak, old_known = load_value(core, shape, call.before.peak, row)
        old_total, total_known = load_value(core, shape, call.before.total, row)
        old_peak, peak_known = old_peak + shift, min(known, old_known)
        peak, known = maximum(peak, old_peak), min(peak_known, total_known)
    _exponentiate(shape.pitch, peak)
    total = sum_of(x, shape.columns)
    if updates:
        rescale = exp(old_peak - peak)
        total += rescale * old_total
        if result == Result.POWERS:
            store_value(core, shape, call.rescale, row, rescale, peak_known)
        else:
            store_value(core, shape, call.rescale, row, rescale * old_total / total, known)
        store_value(core, shape, call.own_peak, row, own_peak, own_known)
    store_value(core, shape, call.after.total, row, total, known)
    store_value(core, shape, call.after.peak, row, peak, peak_known)
    if result == Result.POWERS:
        known = peak_known
    else:
        _divide(shape.pitch, total)
    for i in range(shape.pitch if result == Result.LOGARITHMS else 0):
        x[i] = log(x[i]) * (1 / math.log(10))
    store_row(core, shape, call.dst, row, address_of(x), known)


def _softmax(name: str, support: Support, result: int, rule: int = InPlace.ALLOWED) -> None:
    def run(core: Core, call: Softmax) -> int:
        _begin(core, call, True, rule)
        for row in range(call.shape.rows):
            known = load_row(core, call.shape, call.src, row, address_of(wide_rows().first))
            _finish_row(core, call, row, known, 0.0, result)
        return 0

    instruction(name, support, Pipe.V)(Routine(run, name))


_softmax("SoftMax", ALSO_310B, Result.SHARES)
_softmax("LogSoftMax", FLOATS, Result.LOGARITHMS, InPlace.WORKS)
_softmax("SoftmaxFlash", FLOATS, Result.SHARES)
_softmax("SoftmaxFlashV2", ALSO_310B, Result.POWERS)


@instruction("SimpleSoftMax", ALSO_310B, Pipe.V)
@routine
def simple_softmax(core: Core, call: Softmax) -> int:
    shape, x = call.shape, address_of(wide_rows().first)
    _begin(core, call, False, InPlace.ALLOWED)
    # Here the two are not optional.
    declare_operand(core, call, call.before.total, False, Access.READ)
    declare_operand(core, call, call.before.peak, False, Access.READ)
    for row in range(shape.rows):
        known = load_row(core, shape, call.src, row, x)
        total, total_known = load_value(core, shape, call.before.total, row)
        peak, peak_known = load_value(core, shape, call.before.peak, row)
        _exponentiate(shape.pitch, peak)
        _divide(shape.pitch, total)
        store_row(core, shape, call.dst, row, x, min(known, total_known, peak_known))
    return 0


def _part_means(columns: int) -> None:
    """Into the second wide row. Past the first 512 columns, the manual's parts take turns of 8."""
    x, means = wide_rows().first, wide_rows().second
    for part in range(MEAN_PARTS):
        total = 0.0
        for i in range(64):
            total += x[64 * part + i]
        for start in range(512 + 8 * part, columns, 64):
            for i in range(8):
                total += x[start + i]
        means[part] = total / (columns // MEAN_PARTS)


@instruction("SoftmaxFlashV3", {"a3 a2": "f16"}, Pipe.V)
@routine
def flash_v3(core: Core, call: Softmax) -> int:
    """Each eighth of a row is first shifted by how far its mean lies from the mean so far."""
    shape, x, means = call.shape, wide_rows().first, wide_rows().second
    _begin(core, call, True, InPlace.ALLOWED)
    if shape.pitch < 512 or shape.pitch % 64:
        fail(core, FEW_COLUMNS, shape.pitch)
    if shape.rows % 8:
        fail(core, ODD_ROWS, shape.rows)
    if call.before.mean.address and call.loops < 1:
        fail(core, NO_LOOPS)
    gain, length = call.alpha / (1 - call.alpha), shape.pitch // MEAN_PARTS
    for row in range(shape.rows):
        known = load_row(core, shape, call.src, row, address_of(x)) & Known.ALL
        _part_means(shape.pitch)
        mean, shift = sum_of(means, MEAN_PARTS) / MEAN_PARTS, 0.0
        if call.before.mean.address:
            old_mean, old_known = load_value(core, shape, call.before.mean, row)
            mean, known = (mean + old_mean * (call.loops - 1)) / call.loops, min(known, old_known)
            shift = (old_mean - mean) * gain
        for part in range(MEAN_PARTS):
            for i in range(part * length, (part + 1) * length):
                x[i] += (means[part] - mean) * gain
        _finish_row(core, call, row, known, shift, Result.POWERS)
        store_value(core, shape, call.after.mean, row, mean, known)
    return 0


@instruction("SoftmaxGrad SoftmaxGradFront", ALSO_310B, Pipe.V)
@routine
def gradient(core: Core, call: SoftmaxGradient) -> int:
    shape, grad, y = call.shape, wide_rows().first, wide_rows().second
    begin_rows(core, call, call.src, True)
    declare_operand(core, call, call.grad, True, Access.READ)
    declare_operand(core, call, call.src, True, Access.READ)
    declare_operand(core, call, call.dst, not call.only_sum, Access.WRITE)
    for row in range(shape.rows):
        known = load_row(core, shape, call.grad, row, address_of(grad))
        known = min(known, load_row(core, shape, call.src, row, address_of(y)))
        products = wide_rows().folded
        for i in range(shape.columns):
            products[i] = grad[i] * y[i]
        total = sum_of(products, shape.columns)
        if call.only_sum:
            store_value(core, shape, call.dst, row, total, known)
            continue
        for i in range(shape.pitch):
            grad[i] = (grad[i] - total) * y[i]
        store_row(core, shape, call.dst, row, address_of(grad), known)
    return 0


@instruction("AdjustSoftMaxRes", FLOATS, Pipe.V)
@routine
def adjust(core: Core, call: Adjustment) -> int:
    """Returns whether any row's peak is the wanted one."""
    shape, x, scalars = call.shape, wide_rows().first, address_of(wide_rows().second)
    begin_rows(core, call, call.dst, False)
    declare_operand(core, call, call.peak, False, Access.READ)
    declare_operand(core, call, call.dst, True, Access.READ)
    declare_operand(core, call, call.dst, True, Access.WRITE)
    load_wide(call.peak.dtype, address_of(call.wanted), scalars, 1)
    load_wide(call.dst.dtype, address_of(call.replacement), scalars + 4, 1)
    found = False
    for row in range(shape.rows):
        peak, known = load_value(core, shape, call.peak, row)
        matches = peak == F32.at(scalars)[0]
        if matches or not known:
            for i in range(shape.pitch):
                x[i] = F32.at(scalars)[1]
            store_row(core, shape, call.dst, row, address_of(x), known)
        found |= matches
    return found
