"""Sort and TopK. Both are stable, and put NaN first.

A sorted record is 8 B: the score, then its index in the last four. On 310P it is a region proposal
of eight elements, with the score fifth.
"""

import numpy as np

from device_model.dtypes import DType
from device_model.isa.library.calls import Work, library, padded
from device_model.isa.library.functions import FLOATS
from device_model.isa.library.space import InPlace, LibraryCall
from device_model.isa.library.tracked import Tracked
from device_model.jit import struct
from device_model.machine.state import Tensor, item_size

MAX_TOP_K_LENGTH = 4096


@struct
class RecordSort(LibraryCall):
    records: Tensor
    scores: Tensor
    indices: Tensor
    repeats: int
    whole: int


@struct
class TopKCall(LibraryCall):
    dst: Tensor
    dst_indices: Tensor
    src: Tensor
    indices: Tensor  # with no address when it numbers the elements itself
    finished: Tensor  # likewise optional
    k: int
    rows: int
    pitch: int
    columns: int
    largest: int
    small: int


class Records:
    """Their layout, in 16-bit words."""

    def __init__(self, work: Work, call: RecordSort) -> None:
        work.require(0 <= call.repeats <= 255, f"0 to 255 repeats, and got {call.repeats}")
        words = item_size(call.scores) // 2
        self.are_proposals = work.running.product.family == "310p"
        self.per_repeat = 16 if self.are_proposals else 32
        self.count = call.repeats * self.per_repeat
        self.words = 8 * words if self.are_proposals else 4
        self.score = [4 * words * self.are_proposals + word for word in range(words)]
        self.index = ([1, 5] if words == 1 else [10, 11]) if self.are_proposals else [2, 3]

    def assemble(self, scores: Tracked, indices: Tracked | None) -> Tracked:
        records = np.zeros((self.count, self.words), np.uint16)
        undefined = np.zeros(records.shape, bool)
        for words, field in (self.score, scores), (self.index, indices):
            if field is not None:
                records[:, words] = field.data.reshape(-1, 1).view(np.uint16)
                undefined[:, words] = field.doubts().reshape(-1, 1)
        return Tracked(records, undefined if undefined.any() else None)

    def field(self, records: Tracked, words: list[int], dtype: int) -> Tracked:
        chosen = records[:, words]
        data = np.ascontiguousarray(chosen.data).view(DType(dtype).numpy)
        return Tracked(data).depending_on(chosen.reduce(np.maximum))


def _words(tensor: Tensor) -> Tensor:
    return Tensor(tensor.address, tensor.start, tensor.end, tensor.buffer, DType.uint16)


def _in_order(scores: Tracked, descending: bool, *fields: Tracked) -> list[Tracked]:
    """Each row of the fields, sorted by the scores. One undefined score could go anywhere."""
    keys = scores.data.astype(np.float32)
    order = np.lexsort((-keys if descending else keys, ~np.isnan(keys)))
    return [
        field.rearranged(lambda rows: np.take_along_axis(rows, order, -1)).depending_on(
            scores.max()
        )
        for field in fields
    ]


@library("Concat", FLOATS)
def concatenate(work: Work, call: RecordSort) -> None:
    """Where records are not proposals, the header just hands the scores on."""
    layout = Records(work, call)
    if layout.are_proposals and layout.count:
        scores = work.load_exact(call.scores, layout.count)
        work.store(_words(call.records), layout.assemble(scores, None))


@library("Sort", FLOATS)
def sort(work: Work, call: RecordSort) -> None:
    layout = Records(work, call)
    if not layout.count:
        return
    if layout.are_proposals:
        proposals = work.load(_words(call.scores), layout.count, layout.words)
        scores = layout.field(proposals, layout.score, call.scores.dtype)
    else:
        scores = work.load_exact(call.scores, layout.count)
    rows = 1 if call.whole else call.repeats
    fields = [scores.reshape(rows, -1)]
    if call.indices.address or not layout.are_proposals:
        fields.append(work.load(call.indices, rows, layout.count // rows))
    scores, *indices = _in_order(fields[0], True, *fields)
    if call.whole and call.repeats > 1:  # it merges back and forth, after reading its sources
        work.overwrite_scratch(2 * layout.words * layout.count)
    work.store(_words(call.records), layout.assemble(scores, indices[0] if indices else None))


@library("Extract", FLOATS)
def extract(work: Work, call: RecordSort) -> None:
    layout = Records(work, call)
    if not layout.count:
        return
    records = work.load(_words(call.records), layout.count, layout.words)
    work.store(call.scores, layout.field(records, layout.score, call.scores.dtype))
    if call.indices.address or not layout.are_proposals:
        work.store(call.indices, layout.field(records, layout.index, DType.uint32))


@library("TopK", FLOATS, InPlace.WORKS)
def top_k(work: Work, call: TopKCall) -> None:
    rows, pitch, n, k = call.rows, call.pitch, call.columns, call.k
    limit = 32 if call.small else MAX_TOP_K_LENGTH
    work.require(pitch % 32 == 0, f"an inner length that is a multiple of 32, and got {pitch}")
    work.require(pitch <= limit, f"an inner length of at most {limit}, and got {pitch}")
    work.require(1 <= k <= n <= pitch, f"1 <= k <= n <= inner, and got {k}, {n} and {pitch}")
    work.borrow(0, 8 * pitch * (rows if call.small else 1))
    # It sorts the padding too, which is why the manual has the kernel fill it.
    scores = work.load_exact(call.src, rows, pitch)
    if call.indices.address:
        indices = work.load(call.indices, rows if call.small else 1, pitch)
    else:
        indices = Tracked(np.arange(pitch))
    fields = _in_order(scores, bool(call.largest), scores, indices.broadcast_to(rows, pitch))
    values, indices = (field[:, :k] for field in fields)
    if call.finished.address:
        indices = work.load(call.finished, rows, 1).choose(Tracked(np.array(n)), indices)
    for dst, result in (call.dst, values), (call.dst_indices, indices):
        work.store(dst, result, None if call.small else padded(dst, k))
