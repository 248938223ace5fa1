"""Hands the outcome of one call to the caller: into its tensors, or as an exception."""

from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np
from torch import Tensor

from device_model.findings import usage_error
from device_model.products import Product
from device_model.runs import Outcome
from harness.cases import Case
from harness.errors import raise_unless_passed
from harness.report import Report, Reported

ARRAYS = (Tensor, np.ndarray)


def same_memory(a: Any, b: Any) -> bool:
    return (
        isinstance(a, np.ndarray)
        and isinstance(b, np.ndarray)
        and np.may_share_memory(a, b)
        and (a.ctypes.data, a.nbytes, a.strides) == (b.ctypes.data, b.nbytes, b.strides)
    )


def deliver(
    outcome: Outcome, targets: Sequence[np.ndarray], product: Product, shown: Sequence[np.ndarray]
) -> None:
    __tracebackhide__ = True
    if outcome.outputs is not None:
        for target, result in zip(targets, outcome.outputs, strict=True):
            if result is not target and target.flags.writeable:
                target[...] = result.reshape(target.shape)
    if outcome.printed:
        print(outcome.printed, end="")
    if outcome.findings or outcome.refusal is not None:
        case = Case(tuple(a.shape for a in shown), tuple(str(a.dtype) for a in shown))
        report = Report()
        report.add(Reported.of(finding, product.name, case=case) for finding in outcome.findings)
        if outcome.refusal is not None:
            refusal = usage_error(f"the operator refused this call: {outcome.refusal}")
            report.findings.append(Reported.of(refusal.finding, product.name, case=case))
        raise_unless_passed(report)


def cannot_run(error: Exception) -> NoReturn:
    __tracebackhide__ = True
    raise_unless_passed(Report(findings=[Reported.of_exception(error)]))
    raise error
