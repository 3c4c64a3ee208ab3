"""The points that a tree can route."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from xsrm_ref import inputs
from xsrm_ref.inputs import Incomplete, Real, Row, brief

Point = Sequence[Real]


@dataclass(frozen=True)
class Space:
    """R^d. Nested tuples do not say what d is, so there a point `may_be_longer`."""

    dimensions: int
    may_be_longer: bool = False
    takes_missing: bool = False
    names: tuple[str, ...] = ()

    def named(self, names: Iterable[Any] | None) -> "Space":
        """The same space, with a name for each coordinate."""
        if names is None:
            return self
        given = tuple(map(str, inputs.items(names, "names")))
        if not self._fits(len(given)):
            raise ValueError(f"names has {len(given)} entries, but the tree {self._needs()}")
        return replace(self, dimensions=len(given), may_be_longer=False, names=given)

    def headed(self, points: Sequence[Any], name: str) -> "Space":
        """The space of these points. The rows of a table bring the names of its columns."""
        names = inputs.heading(points, name, self.names)
        if names == self.names:
            return self
        return replace(self, dimensions=len(names), may_be_longer=False, names=names)

    def points(self, points: tuple[Any, ...], name: str) -> tuple[Point, ...]:
        """The points of one class, each as a tuple of real numbers."""
        inputs.heading(points, name, self.names)
        if self._are_plain(points):
            return points
        rows = tuple([tuple(x) if type(x) is list else (x,) for x in points])
        if self._are_plain(rows):
            return rows
        return tuple(self.point(x, f"{name}[{place}]") for place, x in enumerate(points))

    def point(self, x: Any, name: str) -> Point:
        """One point. A bare number has one coordinate."""
        if type(x) is tuple and self._are_plain((x,)):
            return x
        inputs.heading((x,), name, self.names)
        is_row = isinstance(x, Iterable) and not isinstance(x, str) and getattr(x, "ndim", 1) != 0
        row = inputs.items(x, name) if is_row else [x]
        if not self._fits(len(row)):
            raise ValueError(
                f"{name} is {brief(x)}, of dimension {len(row)}, but the tree {self._needs()}"
            )
        read = [self._coordinate(value, f"{name}[{j}]") for j, value in enumerate(row)]
        if isinstance(x, Row):
            return x  # It keeps its heading.
        return Incomplete(read) if math.nan in read else tuple(read)

    def _coordinate(self, value: Any, name: str) -> Real:
        value = inputs.plain(value)
        if self.takes_missing and (value is None or (type(value) is float and math.isnan(value))):
            return math.nan
        if isinstance(value, str):
            raise TypeError(
                f"{name} is the text {brief(value)}, but a tree cuts numbers: encode it"
            )
        return inputs.real(value, name)

    def _are_plain(self, points: tuple[Any, ...]) -> bool:
        """Whether all are tuples of finite numbers, by a test that makes no call for each one."""
        try:
            return (
                all(issubclass(kind, tuple) for kind in set(map(type, points)))
                and all(map(self._fits, set(map(len, points))))
                and set(map(type, chain.from_iterable(points))) <= {float, int, bool}
                and math.isfinite(sum(chain.from_iterable(points)))
            )
        except OverflowError:  # An integer beyond the doubles.
            return False

    def _fits(self, length: int) -> bool:
        return length == self.dimensions or (self.may_be_longer and length > self.dimensions)

    def _needs(self) -> str:
        return f"needs {'at least ' * self.may_be_longer}{self.dimensions}"
