"""Tries tensors whose offsets pass 31 and 32 bits, by growing a case that has passed."""

from harness.addresses import largest_bytes, resized
from harness.cases import Case
from harness.options import MAX_ADDRESSED, MAX_ELEMENTS
from harness.search.ledger import Ledger


def try_large_offsets(ledger: Ledger, passed: Case) -> None:
    """Smallest first, so the first fault names the threshold: signed or not, bytes or elements."""
    item = largest_bytes(passed) // passed.largest
    for size in sorted({1 << 31, 1 << 32, item << 31, item << 32}):
        # Well past the threshold, so that what wraps is more than a tail.
        for case in resized(passed, size + size // 8):
            if _fits(ledger, case):
                result = ledger.run(case)
                if not result.skipped:
                    break
        if any(fault.finding.severity == "error" for fault in ledger.faults.values()):
            return


def _fits(ledger: Ledger, case: Case) -> bool:
    """On the product's card, with an output as large as the largest input."""
    on_card = sum(case.input_bytes) + largest_bytes(case) <= ledger.target.product.global_bytes
    return on_card and case.elements > MAX_ELEMENTS and case.largest <= MAX_ADDRESSED
