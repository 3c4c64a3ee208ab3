"""A sample on the line, reduced to what a classifier can tell apart."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Sequence
from heapq import heapify, heappop, heappush
from itertools import compress, count, pairwise
from operator import mul
from typing import Any

Entry = tuple[int, bool, int, int]
"""(index, whether it opens a cell, class, gain): the points of one class in one cell."""

Trail = tuple[Any, ...] | None
"""A labelling: the entries at which its last runs start, last first, and then the trail before."""


def all_starts(trail: Trail) -> list[int]:
    """Last first."""
    every: list[int] = []
    while trail:
        *some, trail = trail
        every += some
    return every


class Runs:
    """The sample as cells from left to right. It can grow.

    A cell is a longest stretch of points of one class, or one value that several classes share.
    No cut inside a cell is ever needed: giving the whole cell to its class, or else to the class
    that leaves it, adds no error and no run.
    """

    def __init__(self, classes: int) -> None:
        self._points: list[list[Any]] = [[] for _ in range(classes)]
        self._waiting: list[tuple[int, Sequence[Any]]] = []
        self._opens: list[bool] = []
        self._sizes: list[int] = []
        self._lows: list[Any] = []
        self._highs: list[Any] = []
        self.classes: list[int] = []
        self.counts = [0] * classes  # Each class's entries, as `m` counts its points.
        self.m = [0] * classes

    def add(self, i: int, points: Sequence[Any]) -> None:
        self._waiting.append((i, points))
        self.m[i] += len(points)

    def entries(self, weights: Sequence[int]) -> list[Entry]:
        """The entries in order, where a point of class i gains weights[i] if it is labelled i."""
        self._catch_up()
        gains = map(mul, map(weights.__getitem__, self.classes), self._sizes)
        return list(zip(count(), self._opens, self.classes, gains))

    def lows(self) -> list[Any]:
        """The least point of each cell."""
        return list(compress(self._lows, self._opens))

    def gain(self, cuts: Sequence[Any], labels: Sequence[int], weights: Sequence[int]) -> int:
        """That of a classifier, whose runs after the first start at the cuts."""
        gain = weights[labels[-1]] * self.m[labels[-1]]
        for cut, (i, j) in zip(cuts, pairwise(labels)):
            gain += weights[i] * bisect_left(self._points[i], cut)
            gain -= weights[j] * bisect_left(self._points[j], cut)
        return gain

    def neighbours(self, entry: int) -> tuple[Any, Any]:
        """The points on either side of a cut just before this entry's cell."""
        while not self._opens[entry]:
            entry -= 1
        return self._highs[entry - 1], self._lows[entry]

    def _catch_up(self) -> None:
        waiting, self._waiting = self._waiting, []
        if sum(len(points) for _, points in waiting) <= 1 + len(self.classes) // 8:
            for i, points in waiting:
                for x in points:
                    self._insert(i, x)
            return
        for i, points in waiting:
            self._points[i] += points
            self._points[i].sort()
        self._merge(slice(None), [0] * len(self.m), self.m)

    def _insert(self, i: int, x: Any) -> None:
        """Only the cells on either side of a new point can change."""
        insort(self._points[i], x)
        lows = self._lows
        after = bisect_right(lows, x)
        if after and self.classes[after - 1] == i and x < self._highs[after - 1]:
            self._sizes[after - 1] += 1
            return
        first = bisect_left(lows, lows[after - 1]) if after else 0
        stop = bisect_right(lows, lows[after]) if after < len(lows) else after
        span = [x, *lows[first:stop], *self._highs[first:stop]]
        low, high = min(span), max(span)
        self._merge(
            slice(first, stop),
            [bisect_left(points, low) for points in self._points],
            [bisect_right(points, high) for points in self._points],
        )

    def _merge(self, place: slice, starts: list[int], stops: list[int]) -> None:
        """Replaces the entries at `place` by those of the points from `starts` to `stops`."""
        opens, classes, sizes, lows, highs = [], [], [], [], []
        heads = [(self._points[i][at], i) for i, at in enumerate(starts) if at < stops[i]]
        heapify(heads)
        shared = False  # Whether another class has a point at the last entry's value.
        while heads:
            low, i = heappop(heads)
            points, start, stop = self._points[i], starts[i], stops[i]
            opens.append(not shared)
            was_shared, shared = shared, bool(heads) and heads[0][0] == low
            if shared or was_shared:
                end = bisect_right(points, low, start, stop)
            else:
                end = bisect_left(points, heads[0][0], start, stop) if heads else stop
            classes.append(i)
            sizes.append(end - start)
            lows.append(low)
            highs.append(points[end - 1])
            if end < stop:
                starts[i] = end
                heappush(heads, (points[end], i))
        for i in self.classes[place]:
            self.counts[i] -= 1
        for i in classes:
            self.counts[i] += 1
        self._opens[place], self.classes[place], self._sizes[place] = opens, classes, sizes
        self._lows[place], self._highs[place] = lows, highs
