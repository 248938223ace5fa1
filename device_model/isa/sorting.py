"""Sorting and merging, from the highest score down, with ties kept in their order.

Newer products sort records of 8 B, a score and an index. Older ones sort proposals of eight
elements, the fifth being the score. An undefined score could go anywhere, so all that could follow
it is undefined.
"""

from typing import Annotated

import numpy as np

from device_model.dtypes import DType
from device_model.findings import Kind
from device_model.isa.api import instruction
from device_model.isa.lanes import MAX_REPEATS, check_vector_operand
from device_model.isa.vector_registers import latch
from device_model.jit import Array, struct
from device_model.machine.running import Running
from device_model.machine.state import Instruction, Pipe, Tensor, item_size
from device_model.units import BLOCK

_RECORDS = {"a3 a2 310b": "f16 f32"}
_PROPOSALS = {"310p": "f16 f32", "910": "f16"}
_RECORD_BYTES, _FIELDS, _SCORE, _MOST_RECORDS = 8, 8, 4, 4095


@struct
class Sorting(Instruction):
    dst: Tensor
    src: Tensor
    repeats: int
    indices: Tensor  # for Sort32
    field: int  # for ProposalConcat and ProposalExtract


@struct
class Merging(Instruction):
    dst: Tensor
    lists: Annotated[Array[Tensor], 4]
    lengths: Annotated[Array[int], 4]
    valid: int  # one bit a list
    suspend: int  # stop when a list runs out
    repeats: int


def _require(running: Running, what: str, value: int, most: int) -> None:
    if not 0 <= value <= most:
        running.fail(Kind.BAD_PARAMETER, f"{running.api} got {value} {what}; the most is {most}")


def _check(running: Running, repeats: int, *tensors: Tensor, alignment: int = BLOCK) -> None:
    _require(running, "repeats", repeats, MAX_REPEATS)
    for tensor in tensors if repeats else ():
        running.call(check_vector_operand, tensor, alignment)


def _read(running: Running, tensor: Tensor, shape: tuple[int, int, int], pitch: int) -> np.ndarray:
    """Repeats of records of bytes, each byte with 256 added if it is undefined."""
    data, undefined = running.read(tensor, shape, (pitch, shape[2], 1), dtype=DType.uint8)
    return data.astype(np.uint16) if undefined is None else data + undefined * np.uint16(256)


def _keys(records: np.ndarray, dtype: int, field: int) -> tuple[np.ndarray, np.ndarray]:
    """They ascend as scores descend, with NaN first. Also says which are undefined."""
    item = DType(dtype).numpy
    score = records[..., field * item.itemsize : (field + 1) * item.itemsize]
    undefined = np.asarray((score > 255).any(axis=-1))
    keys = -score.astype(np.uint8).view(item)[..., 0].astype(np.float32)
    return np.where(np.isnan(keys) | undefined, -np.inf, keys), undefined


def _write_in_order(
    running: Running, dst: Tensor, records: np.ndarray, order: np.ndarray, undefined: np.ndarray
) -> None:
    repeat = np.arange(len(order))[:, None]
    chosen = records[repeat, order]
    if undefined.any():
        chosen[np.logical_or.accumulate(undefined[repeat, order], axis=1)] = 256
    missing = chosen > 255 if chosen.max(initial=0) > 255 else None
    running.write(dst, chosen.astype(np.uint8), undefined=missing)


def _sort(running: Running, call: Sorting, records: np.ndarray, field: int) -> None:
    keys, undefined = _keys(records, call.src.dtype, field)
    undefined |= undefined.any(axis=1, keepdims=True)
    _write_in_order(running, call.dst, records, np.argsort(keys, stable=True), undefined)


@instruction("Sort32", _RECORDS, Pipe.V)
def sort32(running: Running, call: Sorting) -> None:
    _check(running, call.repeats, call.dst, call.src, call.indices)
    item, records = item_size(call.src), np.zeros((call.repeats, 32, _RECORD_BYTES), np.uint16)
    records[..., :item] = _read(running, call.src, (call.repeats, 32, item), 32 * item)
    records[..., 4:] = _read(running, call.indices, (call.repeats, 32, 4), 32 * 4)
    _sort(running, call, records, 0)


@instruction("RpSort16", _PROPOSALS, Pipe.V)
def sort_proposals(running: Running, call: Sorting) -> None:
    _check(running, call.repeats, call.dst, call.src)
    size = _FIELDS * item_size(call.src)
    _sort(running, call, _read(running, call.src, (call.repeats, 16, size), 16 * size), _SCORE)


def _merge(running: Running, call: Merging, size: int, field: int) -> None:
    if call.valid not in (3, 7, 15):
        running.fail(Kind.BAD_PARAMETER, f"{running.api} got validBit {call.valid}, not 3, 7 or 15")
    lengths = [call.lengths[i] for i in range(call.valid.bit_length())]
    for length in lengths:
        _require(running, "records in a list", length, _MOST_RECORDS)
    lists = [(call.lists[i], length) for i, length in enumerate(lengths) if length]
    _check(running, call.repeats, *(tensor for tensor, _ in lists), alignment=size)
    _check(running, call.repeats, call.dst, alignment=size if field else BLOCK)
    if not lists or not call.repeats:
        return
    pitch = sum(lengths) * size
    for tensor, length in lists:
        reach = (call.repeats - 1) * pitch + length * size
        if -reach < tensor.address - call.dst.address < call.repeats * pitch:
            running.fail(Kind.BAD_PARAMETER, f"the destination of {running.api} overlaps a source")
    parts = [_read(running, tensor, (call.repeats, n, size), pitch) for tensor, n in lists]
    keys, undefined = zip(*(_keys(part, call.dst.dtype, field) for part in parts), strict=True)
    # A record waits for those ahead of it in its list, even if the list is out of order.
    waiting = np.hstack([np.maximum.accumulate(part, axis=1) for part in keys])
    order, unknown = np.argsort(waiting, stable=True), np.hstack(undefined)
    if call.suspend:
        origin = np.repeat(np.arange(len(lengths)), lengths)[order[-1]]
        taken = 1 + min(np.flatnonzero(origin == i)[-1] for i in np.unique(origin))
        order, counts = order[:, :taken], np.bincount(origin[:taken])
        word = sum(int(count) << 16 * i for i, count in enumerate(counts))
        latch(running.core.registers.merged_counts, word, not unknown[-1, order[-1]].any())
    _write_in_order(running, call.dst, np.hstack(parts), order, unknown)


@instruction("MrgSort", _RECORDS, Pipe.V)
def merge_records(running: Running, call: Merging) -> None:
    _merge(running, call, _RECORD_BYTES, 0)


@instruction("MrgSort4", _PROPOSALS, Pipe.V)
def merge_proposals(running: Running, call: Merging) -> None:
    _merge(running, call, _FIELDS * item_size(call.dst), _SCORE)


def _move_field(running: Running, call: Sorting, src_step: int, dst_step: int) -> None:
    _check(running, call.repeats, call.dst, call.src)
    _require(running, "as its field", call.field, 5)
    src_field, dst_field = (call.field, 0) if src_step > 1 else (0, call.field)
    data, undefined = running.read(call.src, (16 * call.repeats,), (src_step,), src_field)
    running.write(call.dst, data, (dst_step,), dst_field, undefined)


@instruction("ProposalConcat", _PROPOSALS, Pipe.V)
def into_proposals(running: Running, call: Sorting) -> None:
    _move_field(running, call, 1, _FIELDS)


@instruction("ProposalExtract", _PROPOSALS, Pipe.V)
def out_of_proposals(running: Running, call: Sorting) -> None:
    _move_field(running, call, _FIELDS, 1)
