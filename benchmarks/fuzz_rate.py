"""Whole fuzz cases a second: choose, generate, reference, tile, run and compare.

Shapes have up to 20,000 elements. The time is the CPU time of this process and of its worker.
"""

import os
import time
from dataclasses import replace
from pathlib import Path

from device_model.device import device
from harness.job import open_job
from harness.options import read_options
from harness.search.budget import Budget
from harness.search.by_shape import ShapeExplorer
from harness.search.ledger import Ledger
from harness.verification import one_torch_thread

OPERATOR = Path(__file__).parents[1] / "examples" / "AddCustom"


def cpu_seconds():
    device().stop()  # a child's time counts once it has ended
    return time.process_time() + sum(os.times()[2:4])


def run(cases):
    job = open_job(read_options(OPERATOR, "add", product="a2", dtype="float16", cases=cases))
    budget = replace(Budget.of(job.options, 0, 1, pinned=False), max_elements=20_000)
    ledger = Ledger(job, job.targets[0], budget)
    start = cpu_seconds()
    ShapeExplorer(ledger).explore()
    assert ledger.tried.cases == cases and not ledger.faults
    return cpu_seconds() - start


if __name__ == "__main__":
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # the worker inherits it
    with one_torch_thread():
        run(10)  # compiles
        print(f"{2000 / run(2000):.0f} cases a second, the worker's start included")
