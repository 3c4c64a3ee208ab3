"""Hypothesis strategies for valid XSRM inputs, in the plain data of the protocol.

They favour small inputs with ties, repeated points and conflicting labels. With `exact`, priors,
losses and constants are fraction strings instead of doubles. `thorough` scales the inputs up.

>>> from hypothesis import given
>>> import xsrm_ref as xr
>>> @given(arguments("nm"))
... def test_some_class_is_queried(args):
...     assert xr.nm_choices(**args)
>>> test_some_class_is_queried()
"""

from collections.abc import Callable
from functools import cache
from typing import TypeVar

from hypothesis import strategies as st

from xsrm_ref import inputs
from xsrm_ref.conformance.operations import OPERATIONS
from xsrm_ref.conformance.operations.shared.builder import LARGE, SMALL, Builder
from xsrm_ref.conformance.requests import written
from xsrm_ref.conformance.transport.data import Args, Json

__all__ = ["arguments", "classifiers", "priors", "samples"]

T = TypeVar("T")

_integers = cache(st.integers)


def arguments(op: str, *, exact: bool = False, thorough: bool = False) -> st.SearchStrategy[Args]:
    """The keyword arguments of one operation."""
    operation = inputs.named(OPERATIONS, op, "op")
    return _built(lambda b: written(operation.named(operation.build(b)), exact), thorough)


def priors(classes: int, *, exact: bool = False) -> st.SearchStrategy[list[Json]]:
    """Priors of this many classes."""
    classes = inputs.whole(classes, "classes")
    return _built(lambda builder: written({"priors": builder.priors(classes)}, exact)["priors"])


def samples(
    classes: int, *, least: int = 1, thorough: bool = False
) -> st.SearchStrategy[list[list[float]]]:
    """Samples on the line, with at least `least` points in each class."""
    classes, least = inputs.whole(classes, "classes", 2), inputs.whole(least, "least", 0)
    return _built(lambda builder: builder.sample(classes, least), thorough)


def classifiers(classes: int) -> st.SearchStrategy[Json]:
    """Classifiers `{"cuts": [...], "labels": [...]}` with cuts in the range of `samples`."""
    classes = inputs.whole(classes, "classes")
    return _built(lambda builder: builder.classifier(classes, builder.sample(2, 3)[0]))


def _built(build: Callable[[Builder], T], thorough: bool = False) -> st.SearchStrategy[T]:
    """Whatever `build` makes when Hypothesis does the picking."""

    @st.composite
    def strategy(draw: st.DrawFn) -> T:
        scale = LARGE if thorough else SMALL
        return build(Builder(lambda low, high: draw(_integers(low, high)), scale))

    return strategy()
