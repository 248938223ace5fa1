"""Cases too large to compute: the kernel runs on addresses, without data.

Such a run lacks values that the kernel may steer by, so it is judged against a control: the same
case, shrunk until every offset fits in 31 bits. What goes wrong only above that has wrapped.
"""

from collections.abc import Iterator
from dataclasses import replace
from math import prod
from typing import Any

import torch
from torch._subclasses import FakeTensorMode

from device_model.device import device
from device_model.findings import Finding, Kind
from device_model.operators import Call
from device_model.products import Product
from device_model.runs import HOLLOW_BYTES, Gap, Outcome
from device_model.units import ceil_div
from harness.binding.bound import list_length
from harness.binding.declarations import OutsideDomain
from harness.calls import make_call
from harness.cases import Case
from harness.job import Job
from harness.options import MAX_ELEMENTS
from harness.tensors import flatten, map_tensors, to_numpy, torch_dtype

SECONDS = 8.0  # of CPU time for one run; a kernel that needs longer is cut short, and not blamed
CONTROL_BYTES = 1 << 28
LONGEST_TAIL = 1 << 24  # in bytes; a longer gap is no slip in the last tiles

_SHORT = (37, 41, 43, 47, 53)
_WHATEVER_THE_DATA = (Kind.UNSUPPORTED_ON_PRODUCT, Kind.BAD_TILING)
_TOLD_BY_ADDRESSES = (
    Kind.OUT_OF_BOUNDS,
    Kind.MISALIGNED,
    Kind.CAPACITY,
    Kind.BAD_PARAMETER,
    Kind.INTEGER_OVERFLOW,
    Kind.DEADLOCK,
    Kind.QUEUE_MISUSE,
    Kind.LIFECYCLE,
    Kind.CRASH,
)
_WIDEN = "keep lengths and offsets in 64 bits, in the tiling function and its data too"


def is_too_large(job: Job, case: Case) -> bool:
    """For its values to be compared. An outer product is, long before its inputs are."""
    if case.elements > MAX_ELEMENTS:
        return True
    if case.elements**2 <= MAX_ELEMENTS or case.tensors is not None:
        return False
    # Each long axis is given a short length of its own, by which the outputs' axes are known.
    long = sorted({size for shape in case.shapes for size in shape or () if size > _SHORT[-1]})
    short = dict(zip(long, _SHORT, strict=False))
    shapes = tuple(
        shape and tuple(short.get(size, size) for size in shape) for shape in case.shapes
    )
    if 4 * (sample := replace(case, shapes=shapes)).elements > case.elements:
        return False
    try:
        outputs = flatten(job.binding.expected(sample, job.binding.inputs(sample)))
    except OutsideDomain:
        return False
    real = dict(zip(_SHORT, long, strict=False))
    return any(prod(real.get(size, size) for size in out.shape) > MAX_ELEMENTS for out in outputs)


def check_addresses(job: Job, product: Product, case: Case) -> Outcome:
    """Raises OutsideDomain. The outcome has no outputs."""
    outcome = _run(job, product, case)
    gaps, blind = outcome.extents or (None, False)
    found = [finding for finding in outcome.findings if finding.kind != Kind.TOO_SLOW]
    sure = [f for f in found if f.kind in _WHATEVER_THE_DATA or not f.kind.blames_kernel]
    suspects = [f for f in found if f.kind in _TOLD_BY_ADDRESSES]
    if not suspects and not any(gap.required or gap.place for gap in gaps or ()):
        return replace(outcome, findings=sure)
    left_out = _control_gaps(job, product, case)
    if left_out is not None and not any(gap.required for gap in left_out):
        known = {(gap.buffer, gap.writes) for gap in left_out}
        suspects += _wrapped([gap for gap in gaps or () if (gap.buffer, gap.writes) not in known])
    elif blind:
        suspects = []
    else:
        suspects += [_unwritten(gap) for gap in gaps or () if gap.required]
    return replace(outcome, findings=sure + suspects)


def _wrapped(gaps: list[Gap]) -> list[Finding]:
    """One finding tells the story."""
    for gap in sorted(gaps, key=lambda gap: not gap.required):
        if gap.missing > LONGEST_TAIL:
            how = "written" if gap.writes else "read"
            message = (
                f"an offset or length wrapped around: {gap.missing:,} bytes of {gap.buffer}, from "
                f"about byte {gap.first:,}, are never {how}, though a smaller one is {how} whole"
            )
            places = (gap.place._replace(note=f"{how} here"),) if gap.place else ()
            return [Finding(Kind.INTEGER_OVERFLOW, message, places, _WIDEN)]
        if gap.required:
            return [_unwritten(gap)]
    return []


def _unwritten(gap: Gap) -> Finding:
    message = (
        f"{gap.missing:,} bytes of {gap.buffer}, from about byte {gap.first:,}, are never written"
    )
    return Finding(Kind.UNWRITTEN_OUTPUT, message)


def _control_gaps(job: Job, product: Product, case: Case) -> list[Gap] | None:
    """None when no control runs to its end."""
    for smaller in resized(case, CONTROL_BYTES) if largest_bytes(case) > CONTROL_BYTES else ():
        try:
            outcome = _run(job, product, smaller)
        except OutsideDomain:
            continue
        if outcome.refusal is None:
            return outcome.extents.gaps if outcome.extents else None
    return None


def largest_bytes(case: Case) -> int:
    return max(case.input_bytes, default=0)


def resized(case: Case, size: int) -> Iterator[Case]:
    """The case with its largest input at `size` bytes or a little over, along one axis, the
    outermost first. Other inputs follow where they have an axis of that length."""
    now = largest_bytes(case)
    shape = max((s for s in case.shapes if s), key=prod, default=())
    for axis, length in enumerate(shape):
        # Whole factors and halvings keep most of what the length is divisible by.
        wanted = (
            length * ceil_div(size, now) if now < size else length >> (now // size).bit_length() - 1
        )
        if wanted:
            yield replace(case, shapes=tuple(_with(s, shape, axis, wanted) for s in case.shapes))


def _with(shape: Any, largest: tuple[int, ...], axis: int, length: int) -> Any:
    at = axis + len(shape or ()) - len(largest)  # shapes line up at their ends
    if shape is None or at < 0 or shape[at] != largest[axis]:
        return shape
    return (*shape[:at], length, *shape[at + 1 :])


def _run(job: Job, product: Product, case: Case) -> Outcome:
    call = _call(job, product, case)
    with device().addresses_only():
        return job.operator.run(call)


def _call(job: Job, product: Product, case: Case) -> Call:
    """Small inputs, such as indices, keep real values."""
    binding = job.binding
    small = [s if s is None or prod(s) * 8 <= HOLLOW_BYTES else None for s in case.shapes]
    inputs = binding.inputs(replace(case, shapes=tuple(small), tensors=None))
    for index, (port, shape) in enumerate(zip(binding.definition.inputs, case.shapes, strict=True)):
        if shape is not None and inputs[index] is None:
            zeros = torch.zeros((), dtype=torch_dtype(case.dtypes[index])).expand(shape)
            inputs[index] = [zeros] * list_length(case) if port.presence == "list" else zeros
    with FakeTensorMode(allow_non_fake_inputs=True):  # gives shapes, and computes nothing
        fakes = map_tensors(lambda tensor: torch.empty(tensor.shape, dtype=tensor.dtype), inputs)
        expected = binding.expected(case, fakes)
    arrays = map_tensors(to_numpy, inputs)
    return make_call(job, product, case, arrays, expected, job.options.timeout or SECONDS)
