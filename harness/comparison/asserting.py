"""The comparison, for users' own tests."""

from collections.abc import Callable, Sequence
from typing import Any

from device_model.findings import Finding, Kind
from device_model.products import Product
from harness.binding.evaluating import Golden, redraw_like
from harness.comparison.explaining import explain
from harness.comparison.judging import Standard, judge
from harness.comparison.witnesses import Witnesses
from harness.errors import raise_unless_passed
from harness.options import read_product
from harness.report import Report, Reported
from harness.tensors import to_torch


def assert_close(
    actual: Any,
    expected: Any | Callable[..., Any],
    *inputs: Any,
    rtol: float | None = None,
    atol: float | None = None,
    precision: str = "default",
    product: Product | str | None = None,
) -> None:
    """Raises KernelFault unless every element of `actual` is right.

    `expected` is a tensor, best computed in float64. It may instead be a reference, followed by
    its inputs, which lets the comparison see how much rounding can move each element.
    """
    __tracebackhide__ = True
    got, witnesses = to_torch(actual), None
    if callable(expected):
        golden, tensors = Golden(expected), [to_torch(tensor) for tensor in inputs]

        def exact(arguments: Sequence[Any]) -> Any:
            return to_torch(golden.exact(arguments))

        witnesses = Witnesses(
            tensors,
            exact,
            lambda arguments: to_torch(golden.native(arguments)),
            lambda seed: redraw_like(tensors, seed),
        )
        expected = exact(tensors)
    truth = to_torch(expected)
    if got.shape != truth.shape:
        message = f"the shape is {tuple(got.shape)}, expected {tuple(truth.shape)}"
        finding = Finding(Kind.MISMATCH, message)
    else:
        saturates = product is not None and read_product(product).saturates
        standard = Standard(rtol, atol, precision == "vendor", saturates)
        judgement = judge(got, truth, standard, witnesses)
        if judgement.wrong is None:
            return
        finding = explain("actual", got, truth, judgement, {})
    raise_unless_passed(Report(findings=[Reported.of(finding)]))
