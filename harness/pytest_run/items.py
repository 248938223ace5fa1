"""An operator as pytest items: one for each product and row of dtypes."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from time import perf_counter
from typing import Any

import pytest

from harness.errors import raise_unless_passed
from harness.job import Job, open_job
from harness.opening import Target
from harness.options import Options, read_options, read_products
from harness.pytest_run.worker import pytest_config, with_run_options
from harness.report import Report, Tried
from harness.terminal import describe_dtypes
from harness.verification import (
    one_torch_thread,
    replay_and_search,
    report_on,
    require_values_compared,
    verify,
)
lazy from ascend_verify_plugin import narrow


def operator_test(path: str | os.PathLike[str], ref: Any, **options: Any) -> Callable[..., None]:
    """A test to assign to a `test_...` name. Its items, together, are one `harness.verify`."""
    config = pytest_config()
    asked = read_products(config.getoption("ascend_product") if config else ())
    try:
        job = _open(path, ref, with_run_options(config, options) if config else options, asked)
    except Exception:  # reported by an item of its own, so that the other operators still run
        job = None

    def test(ascend_target: Target | None) -> None:
        __tracebackhide__ = True
        if job is None or ascend_target is None:
            verify(path, ref, **options)
            return

        def run(given: Options) -> Report:
            return _check(replace(job, options=given), ascend_target)

        report = report_on(path, ref, options, run)
        raise_unless_passed(report)
        if reason := report.tried[0].not_checked:
            pytest.skip(reason)

    items = list(_items(job)) if job else [pytest.param(None, id="open")]
    return pytest.mark.parametrize("ascend_target", items)(test)


def _open(path: Any, ref: Any, given: dict[str, Any], asked: tuple[Any, ...]) -> Job:
    options = read_options(path, ref, **{k: v for k, v in given.items() if k != "failures"})
    products = tuple(narrow(options.product, asked))
    job = open_job(replace(options, product=products or options.product))
    return replace(job, targets=[]) if options.product and not products else job


def _items(job: Job) -> Iterator[Any]:
    for target in job.targets:
        dtypes = describe_dtypes(Tried("", list(map(str, target.row.inputs)))) or target.dtype
        yield pytest.param(target, id="-".join([target.product.name, *dtypes.split()]))


def _check(job: Job, target: Target) -> Report:
    start, report = perf_counter(), job.empty_report()
    with one_torch_thread():
        report.merge(replay_and_search(job, target))
    if not target.unmodelled:
        require_values_compared(job, report)
    report.seconds = perf_counter() - start
    return report
