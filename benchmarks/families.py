"""Times each vector and copy family, with every check on, beside native torch on one core.

    python benchmarks/families.py [NAME...]

A run takes 4 M elements from torch tensors to a torch tensor, in tiles of 4096 on 8 blocks. Each
figure is the least CPU time of several warm calls, the worker's included. Every result is compared
with torch's, untimed.
"""

import argparse
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import torch
from torch import bfloat16, float16, float32, int8, int16, int32, uint8

import harness
from device_model.dtypes import DType

TILES, TILE, BLOCKS = 1024, 4096, 8
ROUNDS, CALLS = 4, 4
PASS = "Wait<HardEvent::MTE2_MTE3>()"


class Family(NamedTuple):
    """`native` takes `x`, and `y` if there is one, with a row for each tile."""

    code: str
    native: Callable
    x: torch.dtype = float32
    y: Callable | None = None  # makes it from x
    length: int = TILE  # of a tile of x
    read: Callable = lambda z, expected: (z, expected)  # the parts that should agree
    result: tuple | None = None  # the dtype and length of a tile of z, if not as in `native`


def like(x):
    return x.flip(0)


def offsets(x):
    return torch.randint(TILE, x.shape, dtype=int32) * x.itemsize


def unpack(bits):
    return (bits[..., None] >> torch.arange(8, dtype=uint8) & 1).flatten(1).bool()


def into_view(operation, view):
    def native(x, y):
        z = torch.zeros_like(x)
        operation(view(x), view(y), out=view(z))
        return z

    return native


def blocks(x, size=16):
    return x.view(TILES, -1, size)


def cast(mode):
    return f"Cast(z, x, RoundMode::CAST_{mode}, n)"


CONTIGUOUS = {
    "DataCopy": Family(f"DataCopy(x, from, n); {PASS}; DataCopy(to, x, n)", torch.clone, float16),
    "DataCopyPad": Family(
        f"DataCopyPad(x, from, DataCopyParams(1, 4 * n - 4, 0, 0), DataCopyPadParams()); {PASS};"
        "DataCopyPad(to, x, DataCopyParams(1, 4 * n - 4, 0, 0))",
        torch.clone,
        length=TILE - 1,
    ),
    "DataCopy in UB": Family("DataCopy(z, x, n)", torch.clone, float16),
    "Duplicate": Family(
        "Duplicate(z, 2.0f, n)", lambda x: torch.full((TILES, TILE), 2.0), length=8
    ),
    "CreateVecIndex": Family(
        "CreateVecIndex(z, int32_t(tile * n), n)",
        lambda x: torch.arange(TILES * TILE, dtype=int32).view(TILES, TILE),
        length=8,
    ),
    "Add f16": Family("Add(z, x, y, n)", torch.add, float16, like),
    "Add f32": Family("Add(z, x, y, n)", torch.add, float32, like),
    "Add i16": Family("Add(z, x, y, n)", torch.add, int16, like),
    "Max i32": Family("Max(z, x, y, n)", torch.maximum, int32, like),
    "Muls": Family("Muls(z, x, 2.5f, n)", lambda x: x * 2.5),
    "Div": Family("Div(z, x, y, n)", torch.div, float32, like),
    "Relu f16": Family("Relu(z, x, n)", torch.relu, float16),
    "Exp": Family("Exp(z, x, n)", torch.exp),
    "Ln": Family("Ln(z, x, n)", torch.log),
    "Sqrt": Family("Sqrt(z, x, n)", torch.sqrt),
    "And": Family("And(z, x, y, n)", torch.bitwise_and, int16, like),
    "ShiftRight": Family("ShiftRight(z, x, 3, n)", lambda x: x >> 3, int32),
    "Cast f16>f32": Family(cast("NONE"), lambda x: x.float(), float16),
    "Cast f32>bf16": Family(cast("RINT"), lambda x: x.to(bfloat16)),
    "Cast f32>i32": Family(cast("TRUNC"), lambda x: x.int()),
    "Cast f16>i8": Family(cast("TRUNC"), lambda x: x.to(int8), float16),
    "Cast i8>f16": Family(cast("NONE"), lambda x: x.half(), int8),
    "Cast i16>f16": Family(cast("RINT"), lambda x: x.half(), int16),
    "Compare": Family(
        "Compare(z, x, y, CMPMODE::LT, n)",
        torch.lt,
        y=like,
        read=lambda z, flags: (unpack(z), flags),
        result=(uint8, TILE // 8),
    ),
    "Compare, Select": Family(
        "Compare(w.ReinterpretCast<uint8_t>(), x, y, CMPMODE::LT, n);"
        "Select(z, w.ReinterpretCast<uint8_t>(), x, y, SELMODE::VSEL_TENSOR_TENSOR_MODE, n)",
        lambda x, y: torch.where(x < y, x, y),
        float16,
        like,
    ),
    "ReduceSum f32": Family("ReduceSum(z, x, w, n)", lambda x: x.sum(1, keepdim=True)),
    "ReduceSum f16": Family("ReduceSum(z, x, w, n)", lambda x: x.sum(1, keepdim=True), float16),
    "ReduceMax": Family("ReduceMax(z, x, w, n)", lambda x: x.amax(1, keepdim=True)),
    "WholeReduceMax, index": Family(
        "WholeReduceMax(z, x, 64, n / 64, 1, 1, 8)",
        lambda x: blocks(x, 64).max(2).values,
        read=lambda z, values: (z[:, ::2], values),
        result=(float32, TILE // 32),
    ),
    "BlockReduceSum": Family(
        "BlockReduceSum(z, x, n / 64, 64, 1, 1, 8)", lambda x: blocks(x, 8).sum(2)
    ),
    "Brcb": Family(
        "Brcb(z, x, n / 64, {1, 8})",
        lambda x: x[..., None].expand(-1, -1, 8).flatten(1),
        length=TILE // 8,
    ),
    "Sort32": Family(
        "Sort32(z, x, y.ReinterpretCast<uint32_t>(), n / 32)",
        lambda x, y: blocks(x, 32).sort(descending=True, stable=True).values.flatten(1),
        y=offsets,
        read=lambda z, scores: (z[:, ::2], scores),
        result=(float32, 2 * TILE),
    ),
    "Tanh": Family("Tanh(z, x, n)", torch.tanh),
    "Sigmoid": Family("Sigmoid(z, x, n)", torch.sigmoid),
    "Erf": Family("Erf(z, x, n)", torch.erf),
    "SoftMax": Family(
        "SoftMax(z, x, SoftMaxTiling(), {8, 512, 8, 512})",
        lambda x: blocks(x, 512).softmax(-1).flatten(1),
    ),
    "Arange": Family(
        "Arange(z, int32_t(tile * n), 1, n)",
        lambda x: torch.arange(TILES * TILE, dtype=int32).view(TILES, TILE),
        length=8,
    ),
    "Broadcast": Family(
        "uint32_t all[] = {8, 512}, row[] = {1, 512}; Broadcast<float, 2, 0>(z, x, all, row)",
        lambda x: x.repeat(1, 8),
        length=512,
    ),
    "ReduceSum, pattern": Family(
        "uint32_t all[] = {8, 512}; ReduceSum<float, Pattern::Reduce::RA>(z, x, all, true)",
        lambda x: blocks(x, 512).sum(1),
    ),
    "Sum": Family("Sum(z, x, SumParams{8, 512, 512})", lambda x: blocks(x, 512).sum(2)),
    "CumSum": Family(
        "CumSum(z, w, x, CumSumInfo{8, 512})", lambda x: blocks(x, 512).cumsum(2).flatten(1)
    ),
}
STRIDED = {
    "DataCopy, rows": Family(
        f"DataCopy(x, from, DataCopyParams(n / 128, 4, 4, 0)); {PASS}; DataCopy(to, x, n / 2)",
        lambda x: blocks(x, 128)[..., :64].flatten(1),
        float16,
    ),
    "DataCopyPad, rows": Family(
        f"DataCopyPad(x, from, DataCopyParams(n / 32, 100, 28, 0), DataCopyPadParams()); {PASS};"
        "DataCopyPad(to, x, DataCopyParams(n / 32, 100, 0, 0))",
        lambda x: blocks(x, 32)[..., :25].flatten(1),
    ),
    "DataCopy, ND to NZ": Family(
        f"DataCopy(x, from, Nd2NzParams(1, 64, 64, 0, 64, 64, 1, 1)); {PASS}; DataCopy(to, x, n)",
        lambda x: x.view(TILES, 64, 4, 16).transpose(1, 2).flatten(1),
        float16,
    ),
    "Add, leading mask": Family(
        "Add(z, x, y, 100, n / 128, {1, 1, 1, 8, 8, 8})",
        into_view(torch.add, lambda t: blocks(t, 128)[..., :100]),
        float16,
        like,
    ),
    "Add, bit mask": Family(
        "Add(z, x, y, alternate, n / 128, {1, 1, 1, 8, 8, 8})",
        into_view(torch.add, lambda t: t[:, ::2]),
        float16,
        like,
    ),
    "Add, block stride": Family(
        "Add(z, x, y, 64, n / 128, {2, 2, 2, 16, 16, 16})",
        into_view(torch.add, lambda t: blocks(t)[..., :8]),
        y=like,
    ),
    "Mul, broadcast row": Family(
        "Mul(z, x, y, 64, n / 64, {1, 1, 1, 8, 8, 0})",
        lambda x, y: (blocks(x, 64) * y[:, None]).flatten(1),
        y=lambda x: x[:, :64].contiguous(),
    ),
    "Copy, bit mask": Family(
        "Copy(z, x, alternate, n / 128, {1, 1, 8, 8})",
        lambda x: into_view(lambda a, _, out: out.copy_(a), lambda t: t[:, ::2])(x, x),
        float16,
    ),
    "WholeReduceSum, mask": Family(
        "WholeReduceSum(z, x, 50, n / 64, 1, 1, 8)", lambda x: blocks(x, 64)[..., :50].sum(2)
    ),
    "Gather": Family(
        "Gather(z, x, y.ReinterpretCast<uint32_t>(), 0, n)",
        lambda x, y: x.gather(1, (y >> 2).long()),
        y=offsets,
    ),
    "GatherMask": Family(
        "GatherMask(z, x, 1, false, 0, {1, n / 64, 8, 0}, kept)", lambda x: x[:, ::2].contiguous()
    ),
    "Transpose": Family(
        "for (int at = 0; at < n; at += 256) Transpose(z[at], x[at])",
        lambda x: x.view(TILES, -1, 16, 16).mT.flatten(1),
        float16,
    ),
    "TransDataTo5HD": Family(
        "LocalTensor<half> a[16], b[16];"
        "for (int i = 0; i < 16; ++i) a[i] = z[16 * i], b[i] = x[256 * i];"
        "TransDataTo5HD(a, b, {false, false, 16, 16, 1})",
        lambda x: blocks(x, 256).mT.flatten(1),
        float16,
    ),
}
IN_NUMPY = {  # one of the rarer library calls, whose cost is mostly that of the call
    "RmsNorm": Family(
        "RmsNorm(z, x, y, 0.0f, RmsNormTiling{1, 8, 512, 512, 1.0f / 512})",
        lambda x, y: torch.rms_norm(blocks(x, 512), [512], y[0], 0.0).flatten(1),
        y=lambda x: x[0, :512].repeat(TILES, 1),
    ),
}
GROUPS = {"contiguous": CONTIGUOUS, "strided or masked": STRIDED, "library in NumPy": IN_NUMPY}
FAMILIES = CONTIGUOUS | STRIDED | IN_NUMPY


def inputs_of(family):
    x = torch.rand(TILES, family.length) + 0.25
    x = (x if family.x.is_floating_point else 100 * x).to(family.x)
    return (x, family.y(x)) if family.y else (x,)


def result_of(family, expected):
    return family.result or (expected.dtype, expected.shape[1])


def cpu_seconds():
    children = Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()
    workers = (int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) for pid in children)
    return time.process_time() + 1e-9 * sum(workers)


def least_milliseconds(*calls):
    """The calls take turns, so that a busy spell of the machine slows them all."""
    times = [[] for _ in calls]
    for _ in range(ROUNDS):
        for call, own in zip(calls, times, strict=True):
            for _ in range(CALLS):
                start = cpu_seconds()
                call()
                own.append(cpu_seconds() - start)
    return [1e3 * min(own) for own in times]


def load(names):
    cases = []
    for number, name in enumerate(names):
        family = FAMILIES[name]
        inputs = inputs_of(family)
        dtypes = result_of(family, family.native(*inputs))[0], inputs[0].dtype, inputs[-1].dtype
        types = ", ".join(DType[str(dtype).removeprefix("torch.")].cpp for dtype in dtypes)
        cases.append(f"FAMILY({number}, {types}, {family.code})")
    source = Path(__file__).parent / "kernels/families.cpp"
    return harness.load(source, "a2", define=[f"FAMILIES={' '.join(cases)}"])


def measure(kernel, number, family):
    x, *y = inputs = inputs_of(family)
    expected = family.native(*inputs)
    dtype, length = result_of(family, expected)
    sizes = x[0].nbytes, y[0][0].nbytes if y else 0, length * dtype.itemsize

    def ours():
        z, copies = torch.empty(TILES, length, dtype=dtype), "from" in family.code
        kernel[BLOCKS](x, y[0] if y else x, harness.Out(z), number, copies, TILES, *sizes)
        return z

    tolerance = {"rtol": 0.01, "atol": 0} if "Sum" in family.code else {}
    torch.testing.assert_close(*family.read(ours(), expected), **tolerance)
    return least_milliseconds(ours, lambda: family.native(*inputs))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", help="the starts of the families' names")
    starts = tuple(parser.parse_args().names) or ""
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # the worker inherits it
    torch.set_num_threads(1)
    torch.manual_seed(0)
    names = [name for name in FAMILIES if name.startswith(starts)]
    kernel = load(names)
    print("| Family | Layout | Model, ms | torch, ms | Ratio |\n|---|---|---:|---:|---:|")
    for number, name in enumerate(names):
        ours, native = measure(kernel, number, FAMILIES[name])
        layout = next(title for title, group in GROUPS.items() if name in group)
        print(
            f"| {name} | {layout} | {ours:.1f} | {native:.2f} | {ours / native:.1f} |", flush=True
        )


if __name__ == "__main__":
    main()
