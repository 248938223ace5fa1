"""Hypothesis as a source of examples, the same for a seed in every process."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any
from unittest import mock

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis import strategies as st
from hypothesis.errors import Flaky
from hypothesis.internal.conjecture import providers
from hypothesis.internal.conjecture.engine import ConjectureRunner
from hypothesis.internal.constants_ast import Constants


class Enough(BaseException):
    """Raised by a visitor to end the run at once. Hypothesis would shrink an Exception."""


class _Found(Exception):
    pass


def visit[T](
    strategy: st.SearchStrategy[T],
    seed: str,
    count: int,
    visitor: Callable[[T], bool | None],
    shrink: bool = False,
) -> None:
    """Shows `visitor` up to `count` examples. With `shrink`, one that it likes is then shrunk."""

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=count,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[Phase.generate, Phase.shrink] if shrink else [Phase.generate],
        print_blob=False,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    @hypothesis.given(strategy)
    def run(example: T) -> None:
        if visitor(example) and shrink:
            raise _Found

    with _no_local_constants(), suppress(Enough, _Found, Flaky):
        run()


def draw[T](strategy: st.SearchStrategy[T], seed: str, count: int) -> list[T]:
    examples: list[T] = []
    # Most of Hypothesis's mutations of a shape give a shape that it has drawn already.
    with mock.patch.object(ConjectureRunner, "generate_mutations_from", _skip, create=True):
        visit(strategy, seed, count, examples.append)
    return examples


def _skip(*arguments: object) -> None:
    pass


@contextmanager
def _no_local_constants() -> Iterator[Any]:
    """Hypothesis mixes in the literals of every imported module, so imports would sway a seed."""
    with mock.patch.object(providers, "_get_local_constants", Constants, create=True):
        yield
