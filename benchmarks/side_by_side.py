"""Times the model, with every check on, beside other simulators on one core.

    pip install triton jax && python benchmarks/side_by_side.py

Each figure is the median time of a warm call, from torch tensors to a torch tensor. Every result
is compared with torch's, untimed.
"""

import argparse
import functools
import os
import statistics
import time
from pathlib import Path

import peers
import torch

import harness

HERE = Path(__file__).parent
EXAMPLES = HERE.parent / "examples"
BLOCKS = 8
ROUNDS, ROUND_SECONDS = 21, 0.15
LEAST_ROUNDS, ENOUGH_SECONDS = 3, 3  # for a slow runner


class AscendC:
    def __init__(self):
        self._add, self._muls = (
            harness.load(HERE / "kernels/tiled.cpp", "a2", entry=name) for name in ("add", "muls")
        )
        self._matmul = harness.load(EXAMPLES / "MatmulCustom", "a2")

    def add(self, x, y, tile):
        z = torch.empty_like(x)
        self._add[BLOCKS](x, y, harness.Out(z), len(x), tile)
        return z

    def muls(self, x, factor, tile):
        z = torch.empty_like(x)
        self._muls[BLOCKS](x, harness.Out(z), factor, len(x), tile)
        return z

    def matmul(self, a, b):
        return self._matmul(a, b, out=torch.empty(len(a), b.shape[1]))


class Tik:
    """Each call runs the operator's Python to record its program, and then replays that."""

    def __init__(self):
        self._add, self._muls = (
            harness.load(f"{EXAMPLES}/tik/{name}.py:{name}", "910") for name in ("add", "muls")
        )

    def add(self, x, y, tile):
        return self._add(x, y, out=torch.empty_like(x), tile=tile)

    def muls(self, x, factor, tile):
        return self._muls(x, out=torch.empty_like(x), scalar=factor, tile=tile)


def add(size, tile):
    x, y = torch.randn(2, size).half()
    return "add", (x, y, tile), x + y


def muls(size, tile):
    x = torch.randn(size)
    return "muls", (x, 2.5, tile), x * 2.5


def matmul(m, k, n):
    a, b = torch.randn(m, k).half(), torch.randn(k, n).half()
    return "matmul", (a, b), (a.double() @ b.double()).float()


WORKLOADS = {
    "add_small": lambda: add(16_384, 128),
    "add_large": lambda: add(4_194_304, 4096),
    "muls_large": lambda: muls(4_194_304, 4096),
    "matmul": lambda: matmul(512, 1024, 512),
}
RUNNERS = {
    "ascend-c": AscendC,
    "tik": Tik,
    "torch": peers.Torch,
    "triton": peers.Triton,
    "pallas": peers.Pallas,
    "pallas-races": functools.partial(peers.Pallas, detect_races=True),
}


def one_round(call):
    start, calls = time.perf_counter(), 0
    while not calls or time.perf_counter() - start < ROUND_SECONDS:
        call()
        calls += 1
    return (time.perf_counter() - start) / calls


def measure(runners, method, arguments, expected):
    """The runners take turns, so that a busy spell of the machine slows them all."""
    calls = {
        name: functools.partial(getattr(runner, method), *arguments)
        for name, runner in runners.items()
        if hasattr(runner, method)
    }
    tolerance = 1e-3 if method == "matmul" else 0
    for call in calls.values():
        torch.testing.assert_close(call(), expected, rtol=0, atol=tolerance)
    rounds = {name: [] for name in calls}
    for turn in range(ROUNDS):
        for name, call in calls.items():
            if turn < LEAST_ROUNDS or sum(rounds[name]) < ENOUGH_SECONDS:
                rounds[name].append(one_round(call))
    return {name: f"{1e3 * statistics.median(times):.4g}" for name, times in rounds.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runners", nargs="+", choices=RUNNERS, default=list(RUNNERS))
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    chosen = parser.parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # threads and workers inherit it
    torch.set_num_threads(1)
    torch.manual_seed(0)
    runners = {name: RUNNERS[name]() for name in chosen.runners}
    columns = [measure(runners, *WORKLOADS[name]()) for name in chosen.workloads]
    print("| ms |", " | ".join(chosen.workloads), "|\n|---|" + "---:|" * len(columns))
    for name in runners:
        print(f"| {name} |", " | ".join(column.get(name, "-") for column in columns), "|")


if __name__ == "__main__":
    main()
