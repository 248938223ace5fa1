"""What to try on a kernel, and how to judge the result.

A case flows one way: `search` picks it, `values` fills its tensors, `binding` gives the golden
result, `trial` runs the device model, `comparison` judges, and `report` records.
"""

from importlib import import_module
from pkgutil import extend_path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from harness import strategies
    from harness.comparison import assert_close
    from harness.errors import CannotVerify, KernelFault, KernelWarning
    from harness.launching import Out
    from harness.loading import load
    from harness.pytest_run.items import operator_test
    from harness.verification import verify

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

# Imported on first use: torch alone takes over a second, and `--help` must not wait for it.
_MODULES = {
    "CannotVerify": "errors",
    "KernelFault": "errors",
    "KernelWarning": "errors",
    "Out": "launching",
    "assert_close": "comparison",
    "load": "loading",
    "operator_test": "pytest_run.items",
    "verify": "verification",
}


def __getattr__(name: str) -> Any:
    if name == "strategies":
        return import_module("harness.strategies")
    if name not in _MODULES:
        raise AttributeError(f"module 'harness' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"harness.{_MODULES[name]}"), name)
    return globals()[name]
