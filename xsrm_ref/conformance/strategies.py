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
from xsrm_ref.conformance.cases import LARGE, SMALL, Builder
from xsrm_ref.conformance.protocol import OPERATIONS, Args, Json, brief, in_doubles

__all__ = ["arguments", "classifiers", "priors", "samples"]

T = TypeVar("T")

_integers = cache(st.integers)


def arguments(op: str, *, exact: bool = False, thorough: bool = False) -> st.SearchStrategy[Args]:
    """The keyword arguments of one operation."""
    if op not in OPERATIONS:
        raise ValueError(f"op must be one of {', '.join(OPERATIONS)}, not {brief(op)}")
    fractions = built(lambda builder: builder.arguments(op), thorough)
    return fractions if exact else fractions.map(in_doubles)


def priors(classes: int, *, exact: bool = False) -> st.SearchStrategy[list[Json]]:
    """Priors of this many classes."""
    classes = inputs.whole(classes, "classes")
    fractions = built(lambda builder: builder.priors(classes))
    return fractions if exact else fractions.map(lambda p: in_doubles({"priors": p})["priors"])


def samples(
    classes: int, *, least: int = 1, thorough: bool = False
) -> st.SearchStrategy[list[list[float]]]:
    """Samples on the line, with at least `least` points in each class."""
    classes, least = inputs.whole(classes, "classes", 2), inputs.whole(least, "least", 0)
    return built(lambda builder: builder.sample(classes, least), thorough)


def classifiers(classes: int) -> st.SearchStrategy[Json]:
    """Classifiers `{"cuts": [...], "labels": [...]}` with cuts in the range of `samples`."""
    classes = inputs.whole(classes, "classes")
    return built(lambda builder: builder.classifier(classes, builder.sample(2, 3)[0]))


def built(build: Callable[[Builder], T], thorough: bool = False) -> st.SearchStrategy[T]:
    """Whatever `build` makes when Hypothesis does the picking."""

    @st.composite
    def strategy(draw: st.DrawFn) -> T:
        scale = LARGE if thorough else SMALL
        return build(Builder(lambda low, high: draw(_integers(low, high)), scale))

    return strategy()
