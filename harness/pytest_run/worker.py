"""Gives a check the options of the pytest run, and gives the run its report."""

import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

lazy import pytest

from harness.errors import CannotVerify, KernelFault
from harness.options import Options
from harness.regression import file as saved_failures
from harness.report import Report

_PLUGIN = "ascend_verify_plugin"  # not imported, as it would bring in pytest
RUN_OPTIONS = ("profile", "seed", "budget")


def pytest_config() -> pytest.Config | None:
    """Of the pytest run that this process is in, if any."""
    return next(reversed(getattr(sys.modules.get(_PLUGIN), "configs", ())), None)


def failures_of(config: pytest.Config) -> tuple[Path | None, bytes | None]:
    path, content = sys.modules[_PLUGIN].saved_failures(config)
    return (config.rootpath / path).resolve() if path else None, content


def with_run_options(config: pytest.Config, given: dict[str, Any]) -> dict[str, Any]:
    """What a test asks for outranks the command line."""
    chosen = {name: config.getoption(f"ascend_{name}") for name in RUN_OPTIONS}
    return chosen | {name: value for name, value in given.items() if value is not None}


def prepare(config: pytest.Config, options: Options, use_saved: bool) -> Options:
    file, content = failures_of(config)
    if use_saved and file:
        options = saved_failures.with_saved(options, file, content)
    return replace(options, drawings=bool(config.getoption("ascend_html")))


def hand_in_error(item: pytest.Item, error: object) -> None:
    """A call to a loaded kernel has a report only when it fails."""
    if isinstance(error, KernelFault | CannotVerify):
        hand_in(item.config, replace(error.report, operator=item.name))


def hand_in(config: pytest.Config, report: Report) -> None:
    result = {"root": str(config.rootpath), "report": report.to_json()}
    sys.modules[_PLUGIN].handed_in.append(json.dumps(result, default=str))
