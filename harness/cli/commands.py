"""What each command does. Each takes its arguments by keyword, and returns a report."""

import gc
import os
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import Any

from device_model.findings import usage_error
from device_model.products import DEFAULT_PRODUCT
from harness.cli.progress import progress
from harness.options import Options, read_options, read_product, read_products
from harness.report import Report, Reported
from harness.reporting.files import Files
from harness.terminal import counted
lazy from device_model import ascendc, tik
lazy from device_model.device import device
lazy from device_model.operators import Operator
lazy from harness import opening, verification
lazy from harness.binding.resolving import resolve_reference


def check(path: str, ref: str, files: Files, **given: Any) -> Report:
    given["jobs"] = os.process_cpu_count() if given["jobs"] is None else given["jobs"]
    options = files.prepare(read_options(path, ref, **given))
    device().start()
    with progress() as on_case:
        operator = _import_while_compiling(options)
        return verification.check(options, operator, on_case)


def _import_torch_frozen() -> None:
    """Or every collection walks all of torch, and forked children copy it. Nothing later may be
    frozen: Hypothesis and Triton take their own frozen objects for leaks, and say so."""
    if "torch" in sys.modules:
        return
    gc.disable()
    try:
        import_module("torch")
    finally:
        gc.freeze()
        gc.enable()


def _import_while_compiling(options: Options) -> Operator | None:
    # The compiler and the worker get going while this process imports torch.
    with ThreadPoolExecutor(1) as background:
        opened = background.submit(_open_and_compile, options)
        _import_torch_frozen()
        sys.path.append(str(Path.cwd()))  # for a dotted name of the user's own
        resolve_reference(options.ref)
    return opened.result()


def _open_and_compile(options: Options) -> Operator | None:
    if opening.is_tik(options.path):
        return None
    operator = opening.open_for_check(options)
    opening.compile_all(operator, opening.list_targets(operator.definition, options))
    return operator


def run(
    path: str,
    sources: Sequence[str],
    arguments: Sequence[str],
    cwd: str | None,
    product: str | None,
    include: Sequence[str],
    define: Sequence[str],
    timeout: float,
) -> Report:
    file = Path(path)
    if not file.exists():
        raise usage_error(f"no such file: {path}")
    chosen = read_product(product) if product else None
    if file.suffix.lower() == ".py":
        if sources or arguments or cwd:
            raise usage_error("further files, arguments and --cwd are for Ascend C programs")
        outcome = tik.run_script(file, chosen, timeout)
    else:
        chosen = chosen or DEFAULT_PRODUCT
        outcome = ascendc.run_program(
            file,
            chosen,
            include,
            define,
            timeout,
            sources=sources,
            arguments=arguments,
            folder=cwd or ".",
        )
    print(outcome.printed, end="")
    report = Report(operator=path)
    report.add(
        Reported.of(finding, chosen.name if chosen else None) for finding in outcome.findings
    )
    if outcome.refusal is not None:
        report.add([Reported.of_exception(usage_error(f"it refused to run: {outcome.refusal}"))])
    return report


def build(
    paths: Sequence[str], product: Sequence[str], include: Sequence[str], define: Sequence[str]
) -> Report:
    products, folders = read_products(product), [Path(folder) for folder in include]
    sources = []
    for path in map(Path, paths):
        if not path.exists():
            raise usage_error(f"no such file or folder: {path}")
        if not (found := ascendc.find_sources(path)):
            raise usage_error(f"{path} holds no operator or kernel")
        sources += found

    def build_one(source: Path) -> list[Reported]:
        try:
            ascendc.build(source, products, folders, define)
        except Exception as error:
            return [Reported.of_exception(error)]
        return []

    report, built = Report(), 0
    with ThreadPoolExecutor(os.process_cpu_count()) as pool:
        for source, findings in zip(sources, pool.map(build_one, sources), strict=True):
            print(f"{findings[0].kind if findings else 'built':<14} {source}", flush=True)
            report.add(findings)
            built += not findings
    report.notes.append(f"built {built} of {counted(len(sources), 'source')}; nothing was run")
    return report
