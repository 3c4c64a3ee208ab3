"""The examples of a run: drawn from its source, checked, and never lost."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

from xsrm_ref.inputs import column, unpack
from xsrm_ref.structures import Structure

Source = Callable[[int, int], Iterable[Any]]
"""`source(i, count)` returns that many new points of class i, or fewer if it has run out."""


class Supply:
    """`points[i]` is class i's sample. `pending` holds the points of a query not yet filled."""

    def __init__(
        self, source: Source, structure: Structure | None, points: list[list[Any]]
    ) -> None:
        if not callable(source):
            raise TypeError(f"source must be callable as source(i, count), not {source!r}")
        self._source, self._structure = source, structure
        self._dry = False
        self.points = points
        self.pending: list[Any] = []

    def draw(self, i: int, count: int) -> tuple[Any, ...]:
        """That many new points of class i, or none if the source cannot give them all."""
        if self._dry:
            return ()
        name = f"source({i}, {count})"
        if (missing := count - len(self.pending)) > 0:
            self._receive(i, missing, name)
        if len(self.pending) > count:
            raise ValueError(f"{name} returned more than {count} points")
        points = column(self.pending, name)
        if self._structure:
            points = self._structure.check_points(points, name)
        self._dry = len(points) < count
        if self._dry:
            return ()
        self.pending = []
        return points

    def _receive(self, i: int, count: int, name: str) -> None:
        try:
            answer = self._source(i, count)
        except StopIteration:  # As from `next(stream)`. It must not pass for the end of a loop.
            return
        if hasattr(answer, "__next__"):  # Point by point, since a generator may fail part way.
            for point in islice(answer, count + 1):
                self.pending.append(point)
        else:
            self.pending += unpack(answer, name)
