"""Points and labels from the user: plain Python values, with nothing missing."""

import math
import sys
from collections.abc import Iterable, Mapping, Sequence, Set
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from numbers import Rational
from reprlib import repr as brief
from typing import Any, cast

from xsrm_ref import limits

Real = int | float | Fraction | Decimal
"""A point on the line."""

_REALS = frozenset({int, float, Fraction, Decimal})


def items(values: Any, name: str) -> list[Any]:
    """The members of a list, tuple, array or other ordered collection."""
    if type(values) is tuple or type(values) is list:
        return list(values)
    unordered = isinstance(values, str | bytes | Mapping | Set)
    if unordered or not isinstance(values, Iterable) or getattr(values, "ndim", 1) == 0:
        raise TypeError(f"{name} must be a sequence, not {brief(values)}")
    return list(values)


def column(values: Any, name: str) -> tuple[Any, ...]:
    """The members of a list, array or pandas column. A row of a table becomes a tuple."""
    values = unpack(values, name)
    if len(values) > limits.POINTS:
        raise limits.refusal("POINTS", f"{name} has too many points", "use a subsample")
    kinds = set(map(type, values))
    if kinds <= {int, str} or (kinds == {float} and math.isfinite(sum(values))):
        return tuple(values)
    result = tuple(map(plain, values))
    for place, value in enumerate(result):
        if _is_missing(value):
            raise ValueError(f"{name}[{place}] is missing or not finite: {brief(value)}")
    return result


def plain(value: Any) -> Any:
    """A NumPy scalar as the Python value that equals it exactly; anything else as it is."""
    numpy = sys.modules.get("numpy")
    if numpy is None or not isinstance(value, numpy.generic) or _holds_times(value):
        return value
    if isinstance(value, numpy.longdouble):
        return Fraction(*value.as_integer_ratio()) if numpy.isfinite(value) else float(value)
    return value.item()


def on_the_line(points: tuple[Any, ...], name: str) -> tuple[Real, ...]:
    """A column whose members are all real numbers."""
    if _REALS.issuperset(map(type, points)):
        return points
    return tuple(real(point, f"{name}[{place}]") for place, point in enumerate(points))


def real(value: Any, name: str) -> Real:
    """One finite point on the line. It may be the row of a table with one column."""
    value = plain(value[0] if isinstance(value, tuple) and len(value) == 1 else value)
    if _is_missing(value):
        raise ValueError(f"{name} is missing or not finite: {brief(value)}")
    # Both of these pass for integers, but neither is a position.
    impostor = type(value).__name__ in ("bool", "timedelta64")
    if impostor or not isinstance(value, float | Rational | Decimal):
        raise TypeError(f"{name} must be a real number, not {type(value).__name__} {brief(value)}")
    return cast(Real, value)


def hashable(point: Any) -> Any:
    """A point of a finite domain: lists and arrays become tuples."""
    if isinstance(point, list | tuple) or getattr(point, "ndim", None):
        return tuple(map(hashable, point))
    return plain(point)


def unpack(values: Any, name: str) -> Sequence[Any]:
    """The members of a list, array or pandas column, unchecked."""
    if type(values) is list or type(values) is tuple:
        return values
    dimensions = getattr(values, "ndim", 1)
    if isinstance(values, str | bytes | Mapping) or not (
        isinstance(values, Iterable) and dimensions
    ):
        raise TypeError(f"{name} must be a sequence, not {brief(values)}")
    if hasattr(values, "itertuples"):  # A data frame. Its columns keep their own types this way.
        return list(values.itertuples(index=False, name=None))
    if hasattr(values, "columns"):
        raise TypeError(f"{name} is a table of a kind that is not read: pass a list of its rows")
    if hasattr(values, "tolist") and not _holds_times(values):
        members: list[Any] = values.tolist()
        return members if dimensions == 1 else [hashable(row) for row in members]
    return list(islice(values, limits.POINTS + 1))


def _holds_times(values: Any) -> bool:
    """NumPy would turn dates and durations into bare integers."""
    return hasattr(values, "dtype") and values.dtype.kind in ("m", "M")


def _is_missing(value: Any) -> bool:
    if isinstance(value, float):
        return not math.isfinite(value)
    if isinstance(value, Decimal):
        return not value.is_finite()
    if isinstance(value, tuple | list):
        return any(_is_missing(plain(part)) for part in value)
    kind = type(value).__name__
    if kind in ("datetime64", "timedelta64"):
        return bool(value != value)
    return value is None or kind in ("NAType", "NaTType", "MaskedConstant")
