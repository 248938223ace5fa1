"""The pytest plugin. It loads in every pytest run, so it imports the rest only when it is used."""

import os
from collections.abc import Generator, Sequence
from time import perf_counter
from typing import Any

import pytest

_OPTIONS: dict[str, dict[str, Any]] = {
    "product": {"action": "append", "default": [], "help": "a product, all, or a SoC name"},
    "profile": {"choices": ("quick", "nightly"), "help": "how hard to try (default: quick)"},
    "seed": {"type": int, "help": "(default: 0)"},
    "budget": {"type": float, "help": "seconds of search for each operator"},
    "failures": {"help": "the file of saved failures, or none (default: ascend-failures.json)"},
    "json": {"help": "write one report of all checks to this file"},
    "html": {"help": "write the same as a self-contained page"},
}
_ERRORS = ("harness.errors.KernelFault", "harness.errors.CannotVerify")
_SAVED = pytest.StashKey[tuple[str | None, bytes | None]]()

# What harness.verify finds here.
configs: list[pytest.Config] = []  # of the runs in this process, innermost last
handed_in: list[str] = []  # the running test's reports


def pytest_addoption(parser: pytest.Parser) -> None:
    title = "ascend-verify (each also works without `ascend-`, unless that name is taken)"
    for name, settings in _OPTIONS.items():
        parser.getgroup("ascend-verify", title).addoption(f"--ascend-{name}", **settings)


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(parser: pytest.Parser, args: list[str]) -> Generator[None]:
    """Declaring --html or --seed would stop every suite that has an option of that name."""
    yield
    short = [word for word in args if word[:2] == "--" and word[2:].split("=")[0] in _OPTIONS]
    if short:
        free = set(short) & set(parser.parse_known_and_unknown_args(args)[1])
        args[:] = [f"--ascend-{word[2:]}" if word in free else word for word in args]


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "products(*names): the products that this test is for")
    configs.append(config)
    config.add_cleanup(lambda: configs.remove(config))
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(_Listener(config))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, Any, Any]:
    report = yield
    error = call.excinfo and call.excinfo.value
    if not handed_in and f"{type(error).__module__}.{type(error).__name__}" in _ERRORS:
        from harness.pytest_run.worker import hand_in_error

        hand_in_error(item, error)
    if handed_in or "ascend_target" in getattr(item, "fixturenames", ()):
        report.ascend_results, handed_in[:] = list(handed_in), []
    return report


class _Listener:
    """Starts the controller at the first sign that this run is ours."""

    def __init__(self, config: pytest.Config) -> None:
        self.config, self.started = config, perf_counter()
        self.controller: Any = None
        if any(config.getoption(f"ascend_{name}") for name in _OPTIONS):
            self._start()

    def _start(self) -> Any:
        if not self.controller:
            from harness.pytest_run.controller import Controller

            self.controller = Controller(self.config, self.started)
            self.config.pluginmanager.register(self.controller)
        return self.controller

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if hasattr(report, "ascend_results"):
            self._start().receive(report.nodeid, vars(report).pop("ascend_results"))

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["ascend_saved"] = saved_failures(self.config)


def saved_failures(config: pytest.Config) -> tuple[str | None, bytes | None]:
    """The file's path from the root directory, and its bytes as the run began. Every worker gets
    the controller's, so that all of them replay the same cases."""
    if hasattr(config, "workerinput"):
        config.stash[_SAVED] = config.workerinput["ascend_saved"]
    elif _SAVED not in config.stash:
        name = config.getoption("ascend_failures") or os.environ.get("ASCEND_VERIFY_FAILURES")
        file = config.invocation_params.dir / (name or config.rootpath / "ascend-failures.json")
        path = None if name == "none" else os.path.relpath(file, config.rootpath)
        config.stash[_SAVED] = path, file.read_bytes() if path and file.is_file() else None
    return config.stash[_SAVED]


@pytest.fixture
def product(request: pytest.FixtureRequest) -> str:
    """Each Ascend product in turn, narrowed by the `products` mark and by --product."""
    name: str = request.param
    return name


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if _wants_our_product(metafunc):
        from device_model.products import AI_CORE_PRODUCTS

        mark = metafunc.definition.get_closest_marker("products")
        marked = _products(mark.args if mark else ())
        asked = _products(metafunc.config.getoption("ascend_product"))
        chosen = narrow(marked, asked) if marked or asked else AI_CORE_PRODUCTS
        metafunc.parametrize("product", [each.name for each in chosen], indirect=True)


def narrow(marked: Sequence[Any], asked: Sequence[Any]) -> Sequence[Any]:
    """A SoC that is asked for stands in for its family."""
    if marked and asked:
        return [p for p in asked if any(m == p or m.name == p.family for m in marked)]
    return marked or asked


def _wants_our_product(metafunc: pytest.Metafunc) -> bool:
    """`product` is a common name: another suite's fixture or parameter must be left alone."""
    definitions = metafunc._arg2fixturedefs.get("product")
    if not definitions or definitions[-1].func.__module__ != __name__:
        return False
    for mark in metafunc.definition.iter_markers("parametrize"):
        names = mark.args[0] if mark.args else mark.kwargs["argnames"]
        if "product" in (names.replace(",", " ").split() if isinstance(names, str) else names):
            return False
    return True


def _products(names: Sequence[Any]) -> Sequence[Any]:
    if not names:
        return ()
    from device_model.findings import ModelError
    from harness.options import read_products

    listed = [n for name in names for n in (name if isinstance(name, list | tuple) else [name])]
    try:
        return read_products([str(name) for name in listed])
    except ModelError as error:
        raise pytest.UsageError(f"{error}: {error.finding.help}") from None
