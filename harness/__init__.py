"""What to try on a kernel, and how to judge the result.

A case flows one way: `search` picks it, `values` fills its tensors, `binding` gives the golden
result, `trial` runs the device model, `comparison` judges, and `report` records.
"""

from pkgutil import extend_path

# torch alone takes over a second, and `--help` must not wait for it.
lazy from harness import strategies
lazy from harness.comparison import assert_close
lazy from harness.errors import CannotVerify, KernelFault, KernelWarning
lazy from harness.launching import Out
lazy from harness.loading import load
lazy from harness.pytest_run.items import operator_test
lazy from harness.verification import verify

# A user's own folder of this name, if it has no __init__.py, would be hidden by this package.
__path__ = extend_path(__path__, __name__)

__all__ = [
    "CannotVerify",
    "KernelFault",
    "KernelWarning",
    "Out",
    "assert_close",
    "load",
    "operator_test",
    "strategies",
    "verify",
]
