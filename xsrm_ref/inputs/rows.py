"""Rows that know more than their entries. They are tuples in every other way."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import zip_longest
from numbers import Number
from typing import Any, ClassVar

from xsrm_ref.inputs.text import brief


class Row(tuple[Any, ...]):
    """A row of a table. `heading` names its columns, so that a change of order can be noticed."""

    __slots__ = ()
    heading: ClassVar[tuple[str, ...]] = ()

    def __reduce__(self) -> tuple[Any, ...]:
        return _row, (self.heading, isinstance(self, Incomplete), tuple(self))


class Incomplete(Row):
    """A row that the user has let through with missing entries. Each of those is NaN."""

    __slots__ = ()


@lru_cache
def row_type(heading: tuple[str, ...], incomplete: bool = False) -> type[Row]:
    """The heading belongs to the type, so that a row takes no more memory than a tuple."""
    base = Incomplete if incomplete else Row
    return type(base.__name__, (base,), {"__slots__": (), "heading": heading}) if heading else base


def _row(heading: tuple[str, ...], incomplete: bool, entries: Iterable[Any]) -> Row:
    return row_type(heading, incomplete)(entries)


def heading(points: Sequence[Any], name: str, known: tuple[str, ...] = ()) -> tuple[str, ...]:
    """The names of the points' columns, which must agree with each other and with any `known`.

    Points that come from no table have none. A row that is a Series has them as its index.
    """
    if not points or isinstance(points[0], Number):
        return known
    kinds = set(map(type, points))
    found = {kind.heading for kind in kinds if issubclass(kind, Row)}
    if any(hasattr(kind, "iloc") for kind in kinds):
        found |= {tuple(x.index) for x in points if hasattr(x, "iloc")}
    for own in sorted(own for own in found if set(map(type, own)) == {str}):
        known = known or own
        for j, (given, wanted) in enumerate(zip_longest(own, known)):
            if given != wanted:
                raise ValueError(
                    f"{name}: column {j} is {brief(given)}, not {brief(wanted)}: "
                    f"pass the columns {brief(list(known))} in that order"
                )
    return known
