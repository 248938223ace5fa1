"""Times what users wait for, through each way in, starting from an empty cache.

    python benchmarks/interfaces.py [waits] [scaling] [workers] [rates]

Commands run on one core, but for the comparison of pytest's workers.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]
ONE_CORE = {max(os.sched_getaffinity(0))}
COMMAND = (sys.executable, "-m", "harness")


def memory_of(pid):
    """The proportional set size of a process and its descendants."""
    try:
        rollup = Path(f"/proc/{pid}/smaps_rollup").read_text()
        tasks = Path(f"/proc/{pid}/task").iterdir()
        children = [child for task in tasks for child in (task / "children").read_text().split()]
        return 1024 * int(rollup.split("Pss:")[1].split()[0]) + sum(map(memory_of, children))
    except OSError, IndexError:
        return 0


def run(*words, cores=ONE_CORE, status=0, watch=False):
    """Seconds, and with `watch` the peak memory in MB."""
    start, peak = time.perf_counter(), 0
    process = subprocess.Popen(
        words, stdout=subprocess.DEVNULL, preexec_fn=lambda: os.sched_setaffinity(0, cores)
    )
    while watch and process.poll() is None:
        peak = max(peak, memory_of(process.pid))
        time.sleep(0.02)
    assert process.wait() == status, words
    return time.perf_counter() - start, peak / 1e6


def check(path, *words, **options):
    return run(*COMMAND, "check", path, "--ref=torch.add", *words, **options)


def row(*cells):
    print(
        "|", " | ".join(f"{c:.3g}" if isinstance(c, float) else c for c in cells), "|", flush=True
    )


def waits(folder):
    project = shutil.copytree(ROOT / "examples/AddCustom", folder / "AddCustom")
    one = ("--product=a2", "--dtype=float16")
    print("| Wait | Seconds |\n|---|---:|")
    row("`check`, one product and dtype, empty cache", check(project, *one)[0])
    row("Again", check(project, *one)[0])
    with (project / "op_kernel/add_custom.cpp").open("a") as kernel:
        kernel.write("// edited\n")
    row("After an edit to the kernel", check(project, *one)[0])
    row("Every product and dtype, first time", check(project)[0])
    row("Again", check(project)[0])
    tik = f"{ROOT}/examples/tik/add.py:add"
    row("`check` of a TIK operator, first time", check(tik)[0])
    row("Again", check(tik)[0])
    for name in ("`run` of a program, first time", "Again"):
        row(name, run(*COMMAND, "run", ROOT / "examples/program/scale.asc")[0])
    row("`--help`", run(*COMMAND, "--help")[0])
    run(*COMMAND, "products")
    row("`products`", run(*COMMAND, "products")[0])


def scaling(folder):
    print("| Elements | Dtype | Seconds | Tensors, MB | Peak, MB |\n|---:|---|---:|---:|---:|")
    project = ROOT / "examples/AddCustom"
    for dtype, itemsize in (("float16", 2), ("float32", 4)):
        words = ("--product=a2", f"--dtype={dtype}", "--cases=1")
        check(project, *words)
        for size in (10**6, 10**7, 10**8, 5 << 30):
            seconds, peak = check(
                project, *words, f"--shape={size}", status=2 * (size > 1 << 28), watch=True
            )
            row(f"{size:,}", dtype, seconds, f"{3e-6 * size * itemsize:,.0f}", f"{peak:,.0f}")


def workers(folder):
    examples = shutil.copytree(ROOT / "examples", folder / "examples")  # as a user's own suite
    suite = (sys.executable, "-m", "pytest", examples, "-q", "-p", "no:cacheprovider")
    cores = os.sched_getaffinity(0)
    for profile in (["--profile=quick"], ["--profile=nightly", "-k", "test_add and float16"]):
        run(*suite, *profile, "-n2", cores=cores)
        one, two = (run(*suite, *profile, f"-n{count}", cores=cores)[0] for count in (1, 2))
        print(f"{profile[0]}: {one:.1f} s with one worker, {two:.1f} s with two: {one / two:.2f}x")


def rates(folder):
    import torch

    import harness
    import references

    def per_second(count, call):
        call()
        times = []
        for _ in range(5):
            start = time.perf_counter()
            call()
            times.append(time.perf_counter() - start)
        return count / min(times) / 1e6

    os.sched_setaffinity(0, ONE_CORE)
    torch.manual_seed(0)
    x, y, z = torch.randn(3, 1 << 20)
    add = harness.load(ROOT / "benchmarks/kernels/tiled.cpp", "a2", entry="scalar_add")
    rate = per_second(3 * len(x), lambda: add[8](x, y, harness.Out(z), len(x)))
    assert z.equal(x + y)
    print(f"GetValue and SetValue on global memory: {rate:.0f} million a second")

    weights = (torch.randn(1 << 21) * 20 * (torch.rand(1 << 21) < 0.4)).to(torch.int8)
    zipped, plain = references.zip_blocks(weights, 16384), torch.empty_like(weights)
    unzip = harness.load(ROOT / "examples/UnzipCustom")
    rate = per_second(len(weights), lambda: unzip(*zipped, out=plain))
    assert plain.equal(weights)
    print(f"LoadDataUnzip: {rate:.0f} MB a second")


PARTS = {part.__name__: part for part in (waits, scaling, workers, rates)}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(ASCEND_VERIFY_CACHE=f"{scratch}/cache", ASCEND_VERIFY_FAILURES="none")
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
        for name in sys.argv[1:] or PARTS:
            PARTS[name](Path(scratch))
