"""The masses of a density, by position or by label, and tallies such as `value_counts()`."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from numbers import Integral, Real
from reprlib import repr as brief
from typing import Any

from xsrm_ref import inputs

_TALLIES = ("count", "proportion")  # What pandas and polars call the result of `value_counts`.
_WAYS = "pass a dict from points to masses, or the points alone as a list"


def masses_of(parts: Sequence[Any], given: Any, masses: Any, name: str) -> tuple[Fraction, ...]:
    """One probability for each of the parts, which were read from the argument `given`."""
    labelled = hasattr(masses, "keys")
    values = _by_label(parts, given, masses, name) if labelled else inputs.items(masses, "masses")
    if not parts or len(values) != len(parts):
        raise ValueError(
            f"there are {len(parts)} {name} and {len(values)} masses: give one or more"
        )
    return inputs.probabilities(values, "masses")


def tally(points: Any) -> tuple[list[Any], list[Any]] | None:
    """The points and their masses, if the argument holds both. None means plain points."""
    if list(getattr(points, "columns", ()))[-1:] in [[name] for name in _TALLIES]:
        raise TypeError(f"points is a table that ends in a column of counts: {_WAYS}")
    if not hasattr(points, "keys") or hasattr(points, "columns"):
        return None
    if not isinstance(points, Mapping) and not _is_tally(points):
        return None
    name = getattr(points, "name", None)
    if not isinstance(points, Counter) and name not in _TALLIES:
        return list(points.keys()), [mass for _, mass in points.items()]
    seen = [(x, mass) for x, mass in points.items() if mass != 0]  # A category may go unused.
    if all(isinstance(mass, Integral) for _, mass in seen):
        total = sum([inputs.whole(count, f"the count of {brief(x)}") for x, count in seen])
        seen = [(x, Fraction(int(count), total)) for x, count in seen]
    return [x for x, _ in seen], [mass for _, mass in seen]


def _is_tally(series: Any) -> bool:
    """Whether a Series holds masses by point, and not a column of points."""
    values = series.tolist()
    if not values or not all(isinstance(value, Real) and not value < 0 for value in values):
        return False
    if series.name in _TALLIES and type(series.index).__name__ != "RangeIndex":
        return True
    # The slack only recognises masses, in any precision. They are checked when they are read.
    are_shares = math.isclose(sum(values), 1, rel_tol=1e-3)
    are_counts = all(type(value) is int for value in values)
    if are_shares and not _has_row_numbers(series):
        return True
    says_counts = series.name in _TALLIES or not _has_row_numbers(series)
    if (are_shares and max(values) < 1) or (are_counts and says_counts):
        raise ValueError(f"points is a Series whose values could be points or masses: {_WAYS}")
    return False


def _has_row_numbers(series: Any) -> bool:
    """Whether the index is what a table's rows get by default, and keep when some are dropped."""
    return series.index.name is None and series.index.dtype.kind in "iu"


def _by_label(parts: Sequence[Any], given: Any, masses: Any, name: str) -> list[Any]:
    """The labels are the rows of a table, the parts themselves, or their positions."""
    keys = list(map(inputs.hashable, masses.keys()))
    values = [mass for _, mass in masses.items()]
    rows = list(given.index) if hasattr(given, "iloc") else None
    if rows == keys:
        return values
    by_label = dict(zip(keys, values))
    are_row_numbers = hasattr(masses, "iloc") and _has_row_numbers(masses)
    if are_row_numbers and masses.name not in _TALLIES and rows is None:
        if set(keys) == set(parts) and keys != list(parts):
            raise ValueError(
                f"masses could follow the order of the {name} or its own index: "
                "pass it as a list or as a dict"
            )
        return values
    for labels in (rows or (), parts, range(len(parts))):
        if len(labels) == len(keys) == len(by_label) and set(labels) == set(keys):
            return [by_label[label] for label in labels]
    raise ValueError(
        f"masses must have one entry for each of the {name}, but its keys are {brief(keys)}"
    )
