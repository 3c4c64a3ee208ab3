"""Points and labels from the user: plain Python values, with nothing missing."""

import math
from collections.abc import Sequence
from datetime import date, time, timedelta
from decimal import Decimal
from fractions import Fraction
from itertools import chain
from numbers import Rational
from typing import Any, cast

from xsrm_ref import limits
from xsrm_ref.inputs.containers import holds_times, too_many, unpack
from xsrm_ref.inputs.rows import Incomplete, Row, row_type
from xsrm_ref.inputs.text import brief

Real = int | float | Fraction | Decimal
"""A point on the line."""

_REALS = frozenset({int, float, Fraction, Decimal})
_NEVER_MISSING = frozenset({int, str, bool, Fraction})


def column(values: Any, name: str, missing: bool = False) -> tuple[Any, ...]:
    """The members of a list, array or column. A row of a table becomes a tuple."""
    values = unpack(values, name)
    if len(values) > limits.POINTS:
        raise too_many(name, "POINTS")
    if _is_clean(values):
        return tuple(values)
    result = list(map(plain, values))
    for place, value in enumerate(result):
        if not isinstance(value, Incomplete) and _is_missing(value):
            if not (missing and _is_row(value)):
                raise ValueError(f"{name}[{place}] is missing or not finite: {brief(value)}")
            result[place] = _incomplete(value, f"{name}[{place}]")
    return tuple(result)


def plain(value: Any) -> Any:
    """A scalar of NumPy or Arrow as the Python value that equals it; anything else as it is."""
    if hasattr(value, "as_py"):
        return value.as_py()
    if getattr(value, "shape", None) != () or holds_times(value) or hasattr(value, "mask"):
        return value
    value = value.item()
    if type(value).__name__ == "longdouble":  # No Python float equals it.
        return Fraction(*value.as_integer_ratio()) if abs(value) < math.inf else float(value)
    return value


def on_the_line(points: tuple[Any, ...], name: str) -> tuple[Real, ...]:
    """A column whose members are all real numbers."""
    if _REALS.issuperset(map(type, points)):
        return points
    return tuple(real(point, f"{name}[{place}]") for place, point in enumerate(points))


def real(value: Any, name: str) -> Real:
    """One finite point on the line. It may be a row with one entry. Booleans are 0 and 1."""
    if _is_row(value):
        value = next(iter(value)) if len(value) == 1 else value
    value = plain(value)
    if _is_missing(value):
        raise ValueError(f"{name} is missing or not finite: {brief(value)}")
    if isinstance(value, date | time | timedelta) or holds_times(value):
        way_out = (
            "convert dates and durations to numbers, as in (x - start).total_seconds(), "
            'or (x - start) / numpy.timedelta64(1, "s")'
        )
    elif isinstance(value, float | Rational | Decimal):
        return int(value) if type(value) is bool else cast(Real, value)
    else:
        way_out = "for other points use Prunings, Family or a Structure of your own"
        way_out = f"convert text to numbers, or {way_out}" if isinstance(value, str) else way_out
    found = f"{type(value).__name__} {brief(value)}"
    raise TypeError(f"{name} must be a real number, not {found}; {way_out}")


def hashable(point: Any) -> Any:
    """A point of a finite domain: lists and arrays become tuples."""
    if _is_row(point):
        return tuple(map(hashable, point))
    return plain(point)


def _is_row(value: Any) -> bool:
    is_array = hasattr(value, "tolist") and getattr(value, "ndim", None)
    return isinstance(value, tuple | list) or bool(is_array)


def _incomplete(row: Any, name: str) -> Row:
    entries = list(map(plain, row))
    if any(isinstance(x, float) and math.isinf(x) for x in entries):
        raise ValueError(f"{name} is not finite: {brief(row)}")
    kind = row_type(row.heading if isinstance(row, Row) else (), incomplete=True)
    return kind(math.nan if _is_missing(x) else x for x in entries)


def _is_clean(values: Sequence[Any]) -> bool:
    """A quick proof, for the usual columns, that no member needs a closer look."""
    kinds = set(map(type, values))
    if kinds <= _NEVER_MISSING:
        return True
    if all(issubclass(kind, tuple | list) for kind in kinds):
        return _is_clean(list(chain.from_iterable(values)))
    if kinds == {float}:
        return math.isfinite(sum(values))
    return kinds - _NEVER_MISSING == {float} and _is_clean([x for x in values if type(x) is float])


def _is_missing(value: Any) -> bool:
    if isinstance(value, float):
        return not math.isfinite(value)
    if isinstance(value, Decimal):
        return not value.is_finite()
    if _is_row(value):
        parts = value.tolist() if hasattr(value, "tolist") and not holds_times(value) else [*value]
        return not _is_clean(parts) and any(_is_missing(plain(part)) for part in parts)
    kind = type(value).__name__
    if kind in ("datetime64", "timedelta64"):
        return bool(value != value)
    return value is None or kind in ("NAType", "NaTType", "MaskedConstant")
