"""The examples of a run: drawn from its source, checked, and never lost."""

from collections.abc import Callable, Iterable
from copy import copy
from itertools import islice
from typing import Any, NamedTuple

from xsrm_ref import limits
from xsrm_ref.inputs import Labels, Sample, brief, column, ordered, unpack
from xsrm_ref.inputs.labels import Reordered, are_indices
from xsrm_ref.oracle.streams import Streams
from xsrm_ref.structures import Structure

Source = Callable[[int, int], Iterable[Any]]
"""`source(i, count)` returns that many new points of class i, or fewer if it has run out."""

_WAY_ON = "Those points are in run.pending: add the good ones to run.sample, and resume= from it"


class _Query(NamedTuple):
    """It is open until class i grows past `m_i`, so no instant lies between pending and held."""

    i: int
    m_i: int
    used: int  # Where a built-in source stood before it.
    points: list[Any]


class Supply:
    """`points[i]` is class i's sample. The caller adds to it what `draw` returns."""

    def __init__(
        self, source: Source, structure: Structure | None, points: list[list[Any]]
    ) -> None:
        if not callable(source):
            raise TypeError(f"source must be callable as source(i, count), not {brief(source)}")
        self._source, self._structure, self.points = source, structure, points
        self._streams = source if isinstance(source, Streams) else None
        self._last: _Query | None = None
        self._dry = False
        if self._streams and any(points):
            self._streams.go_past(points)

    @property
    def pending(self) -> tuple[Any, ...]:
        """The points of a query that is not yet filled."""
        query = self._open()
        return tuple(query.points) if query else ()

    def draw(self, i: int, count: int) -> tuple[Any, ...]:
        """That many new points of class i, or none if the source cannot give them all."""
        if self._dry:
            return ()
        name = f"source({i}, {count})"
        if not (query := self._open()):
            used = self._streams.used[i] if self._streams else 0
            query = self._last = _Query(i, len(self.points[i]), used, [])
        if (missing := count - len(query.points)) > 0:
            self._receive(query, missing, name)
        try:
            points = self._checked(query.points, count, name)
        except (TypeError, ValueError) as error:
            if not self._streams:  # No point of a user's source is thrown away.
                error.args = (f"{error}. {_WAY_ON}",)
            raise
        self._dry = len(points) < count
        return () if self._dry else points

    def give_back(self) -> None:
        """After an interrupt, a built-in source stands where it stood before the open query."""
        if self._streams and not self._dry and (query := self._open()):
            self._streams.used[query.i], self._last = query.used, None

    def used_before(self) -> int:
        """How many points of the last class asked a built-in source had given to others."""
        return max(0, self._last.used - self._last.m_i) if self._last else 0

    def __copy__(self) -> "Supply":
        """A built-in source is copied too. A user's own may be an instrument, and is shared."""
        twin = object.__new__(Supply)
        vars(twin).update(vars(self), points=[own.copy() for own in self.points])
        twin._last = self._last and self._last._replace(points=self._last.points.copy())
        if self._streams:
            twin._source = twin._streams = copy(self._streams)
        return twin

    def _open(self) -> _Query | None:
        last = self._last
        return last if last and len(self.points[last.i]) == last.m_i else None

    def _checked(self, received: list[Any], count: int, name: str) -> tuple[Any, ...]:
        if len(received) > count:
            raise ValueError(f"{name} returned more than {count} points")
        points = column(received, name)
        return self._structure.check_points(points, name) if self._structure else points

    def _receive(self, query: _Query, count: int, name: str) -> None:
        if count > limits.POINTS and not self._streams:
            raise limits.refusal("POINTS", f"{name} asks for too many points", "ask for fewer")
        try:
            answer = self._source(query.i, count)
        except StopIteration:  # As from `next(stream)`. It must not pass for the end of a loop.
            return
        if hasattr(answer, "__next__"):  # Point by point, since a generator may fail part way.
            for point in islice(answer, count + 1):
                query.points.append(point)
        else:
            query.points.extend(unpack(answer, name))


def known_classes(source: Source, held: Sample | None) -> Labels | None:
    """The labels that the source or the resumed sample gives, if either does."""
    named = getattr(source, "classes", None)
    named = None if named is None else ordered((), named)
    if held is None or named is None:
        return named if held is None else held.classes
    if named == held.classes:  # If either shows the order, it is settled.
        return named if isinstance(held.classes, Reordered) else held.classes
    if len(named) != len(held) or not (are_indices(named) or are_indices(held.classes)):
        raise ValueError(f"resume has the classes {held.classes}, but source has {named}")
    return held.classes if are_indices(named) else named


def check_order(source: Source, classes: Labels) -> None:
    """A source that knows no labels is asked by index, so the order of the labels must be clear."""
    own = getattr(source, "classes", None)
    unlabelled = own is None or are_indices(own)
    if unlabelled and isinstance(classes, Reordered) and not are_indices(classes):
        raise ValueError(
            "source(i, count) could follow the order in which the labels were written, or the "
            f"sorted order {brief(tuple(classes))}: write them in sorted order, "
            "or set source.classes to the labels in its own order"
        )
