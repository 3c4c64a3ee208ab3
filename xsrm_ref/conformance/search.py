"""A Hypothesis search that depends on none of the user's Hypothesis settings."""

from collections.abc import Callable
from typing import TypeVar

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis.errors import HypothesisException

from xsrm_ref.conformance.cases import Builder
from xsrm_ref.conformance.results import Failure
from xsrm_ref.conformance.strategies import built

T = TypeVar("T")

SHRINK_CALLS = 400


class _Stop(BaseException):
    """Passes through Hypothesis, which would take an `Exception` for one more failure to shrink."""


def search(
    build: Callable[[Builder], T],
    test: Callable[[T], None],
    *,
    examples: int,
    seed: int,
    thorough: bool,
    shrink: bool,
) -> None:
    """Raises the smallest `Failure` that `test` raises on what `build` makes."""
    failures: list[Failure] = []
    calls_left = SHRINK_CALLS if shrink else 0

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=examples,
        phases=[Phase.generate, Phase.shrink],
        backend="hypothesis",
        database=None,
        deadline=None,
        derandomize=False,
        print_blob=False,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    @hypothesis.given(built(build, thorough))
    def attempt(example: T) -> None:
        nonlocal calls_left
        calls_left -= bool(failures)
        if calls_left < 0:
            raise _Stop
        try:
            test(example)
        except Failure as failure:
            failures.append(failure)
            if failure.lost or not shrink:  # Each further try could cost a restart or a timeout.
                raise _Stop from None
            raise

    try:
        attempt()
    except (
        Failure,
        _Stop,
        HypothesisException,
    ):  # The last: a subject that does not repeat itself.
        if not failures:
            raise
        raise min(reversed(failures), key=lambda failure: failure.case.size) from None
