"""The masses of a density, by position or by label, and tallies such as `value_counts()`."""

import math
from collections.abc import Sequence
from fractions import Fraction
from numbers import Real
from typing import Any

from xsrm_ref import inputs
from xsrm_ref.inputs import brief
from xsrm_ref.inputs.containers import Keyed, columns_of
from xsrm_ref.inputs.labels import are_indices

_NEAR_ONE = 1e-3  # It only recognises masses, in any precision. They are checked when read.


def masses_of(parts: Sequence[Any], given: Any, masses: Any, name: str) -> tuple[Fraction, ...]:
    """One probability for each of the parts, which were read from the argument `given`."""
    entries = inputs.keyed(masses, "masses")
    if entries is None:
        values = inputs.items(masses, "masses")
    else:
        values = _by_label(parts, given, entries, name)
    if not parts or len(values) != len(parts):
        raise ValueError(
            f"there are {len(parts)} {name} and {len(values)} masses: give one or more"
        )
    return inputs.probabilities(values, "masses", entries is not None and entries.is_tally)


def points_with_masses(points: Any) -> tuple[Sequence[Any], Sequence[Any]] | None:
    """The points and their masses, if the argument holds both. None means plain points."""
    try:
        entries = inputs.keyed(points, "points")
    except TypeError:  # A table that is no tally has a point in each row.
        _refuse_a_renamed_tally(points)
        return None
    if entries is None or (_is_index(entries.keys) and not _holds_masses(entries, points)):
        return None
    keys = inputs.column(entries.keys, "points")
    if not entries.is_tally:
        return keys, entries.values
    seen = [j for j, count in enumerate(entries.values) if count != 0]  # A category may go unused.
    masses = [entries.values[j] for j in seen]
    return [keys[j] for j in seen], masses and inputs.probabilities(masses, "masses", tally=True)


def _refuse_a_renamed_tally(table: Any) -> None:
    """`value_counts(name=...)` gives distinct points beside unsigned counts or shares."""
    columns = columns_of(table, "points") or ()
    if len(columns) != 2:
        return
    first, second = (inputs.column(own, "points") for own in columns)
    is_unsigned = str(getattr(columns[1], "dtype", "")).startswith("UInt")
    named_so = getattr(columns[1], "name", None) in ("n", "size", "freq")
    are_shares = all(type(x) is float and x > 0 for x in second) and _near_one(second)
    if (is_unsigned or named_so or are_shares) and len({*map(inputs.hashable, first)}) == len(
        first
    ):
        raise ValueError(
            "points is a table whose second column could be a coordinate or the masses: "
            "pass a dict from points to masses, or the rows alone as a list"
        )


def _near_one(values: Sequence[Any]) -> bool:
    return math.isclose(sum(values), 1, rel_tol=_NEAR_ONE)


def _holds_masses(series: Keyed, given: Any) -> bool:
    """Whether a Series holds masses by point, and not a column of points."""
    values = series.values
    if not values or not all(isinstance(value, Real) and not value < 0 for value in values):
        return False
    if series.is_tally and type(series.keys).__name__ != "RangeIndex":
        return True
    by_label = not _are_row_numbers(series.keys)
    are_shares = _near_one(values)
    if are_shares and (by_label or series.is_tally):
        return True
    # A column of a table has a name. A Series made from a dict has none, and keys of its own.
    from_dict = getattr(given, "name", None) is None and not are_indices(series.keys)
    keyed = by_label or series.is_tally or from_dict
    are_counts = keyed and all(type(value) is int for value in values)
    if are_counts or (are_shares and max(values) < 1):
        raise ValueError(
            "points is a Series whose values could be points or masses: "
            "pass a dict from points to masses, or the points alone as a list"
        )
    return False


def _by_label(parts: Sequence[Any], given: Any, masses: Keyed, name: str) -> list[Any]:
    """The labels are the rows of a table, the parts themselves, or their positions."""
    keys = list(map(inputs.hashable, inputs.unpack(masses.keys, "the labels of masses")))
    rows = list(given.index) if _is_index(getattr(given, "index", None)) else []
    if rows == keys and not masses.is_tally:  # Two columns of one table.
        return masses.values
    if rows == keys or (_are_row_numbers(masses.keys) and not masses.is_tally and not rows):
        if set(keys) == set(parts) and keys != list(parts):
            raise ValueError(
                f"masses could follow the order of the {name} or its own index: "
                "pass it as a list or as a dict"
            )
        return masses.values
    by_label = dict(zip(keys, masses.values))
    readings = (parts, rows) if masses.is_tally else (rows, parts, range(len(parts)))
    for labels in readings:
        if len(labels) == len(keys) == len(by_label) and set(labels) == set(keys):
            return [by_label[label] for label in labels]
    raise ValueError(
        f"masses must have one entry for each of the {name}, but its keys are {brief(keys)}"
    )


def _is_index(keys: Any) -> bool:
    """Whether these keys are a pandas index."""
    return hasattr(keys, "nlevels")


def _are_row_numbers(keys: Any) -> bool:
    """Whether these are what a table's rows get by default, and keep when some are dropped."""
    return _is_index(keys) and keys.name is None and keys.dtype.kind in "iu"
