"""Rows that know more than their entries. They are tuples in every other way."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, ClassVar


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
