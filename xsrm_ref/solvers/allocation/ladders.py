"""The steps of one class, at priorities that never rise, although ε is not convex at first."""

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import accumulate

from xsrm_ref.solvers.allocation.bisection import first
from xsrm_ref.solvers.allocation.curves import Curve
from xsrm_ref.solvers.allocation.enclosed import Enclosed


class Ladder(ABC):
    """The steps from the sizes start, start + step, …"""

    def __init__(
        self, curve: Curve, start: int, step: int, smooth: Callable[[float, int], float]
    ) -> None:
        self.curve, self.start, self.step = curve, start, step
        self.smooth = smooth
        """For large sizes, about the priority of the step with that middle."""
        self._known: dict[int, Enclosed] = {}

    def priority(self, m: int) -> Enclosed:
        """The priority of the step from m. Equal classes get one object, and so tie at once."""
        if m not in self._known:
            self._known[m] = self._priority(m)
        return self._known[m]

    @abstractmethod
    def _priority(self, m: int) -> Enclosed: ...


class Scores(Ladder):
    """A rule's scores, each lowered to the least so far. They fall from `convex_from` on.

    NM takes the same steps in the same order: once a class has won with some score, it also wins
    each next step whose score is no lower.
    """

    def __init__(
        self,
        curve: Curve,
        start: int,
        step: int,
        score: Callable[[int, int], Enclosed],
        smooth: Callable[[float, int], float],
    ) -> None:
        super().__init__(curve, start, step, smooth)
        self._score = score
        early = [score(m, step) for m in range(start, curve.convex_from or 0, step)]
        self._least = list(accumulate(early, min))

    def _priority(self, m: int) -> Enclosed:
        if (rank := (m - self.start) // self.step) < len(self._least):
            return self._least[rank]
        return min([self._score(m, self.step), *self._least[-1:]])


class Hull(Ladder):
    """The gains of the lower convex hull of a curve, on the sizes from `start` to `cap`.

    Given `sizes`, it is the hull of those and the two ends alone.
    """

    def __init__(self, curve: Curve, start: int, cap: int, sizes: Sequence[int] = ()) -> None:
        super().__init__(curve, start, 1, curve.smooth_gain)
        self.cap = cap
        self.tail = max(start, min(curve.convex_from or cap, cap))
        """The curve is convex from here to `cap`."""
        self.early = sorted({start, *sizes} - {cap}) if sizes else range(start, self.tail)
        early = self.early if self.tail < cap else ()  # Only a tail needs their gains.
        self._least_early_gain = min([curve.gain(m, 1) for m in early], default=None)

    def corner_below(self, m: int) -> int:
        """The last corner of the hull that is not above m."""
        corners = self._corners
        return m if m >= corners[-1] else corners[bisect_right(corners, m) - 1]

    def chord(self, a: int, b: int) -> Enclosed:
        """The mean gain between two sizes."""
        return self.curve.gain(min(a, b), abs(b - a))

    def first_in_tail(self, holds: Callable[[int], bool]) -> int:
        """The first size of the tail from which on a condition holds, or else `cap`."""
        if self.tail == self.cap or not holds(self.cap - 1):
            return self.cap
        return first(lambda m: m >= self.cap or holds(m), self.tail)

    def _priority(self, m: int) -> Enclosed:
        if m >= self.cap:  # Such a step is never taken, but it needs a place in the order.
            return self.priority(self.cap - 1)
        if m >= self.tail:
            gain = self.curve.gain(m, 1)
            # Lower than every gain before it, it lies on the hull. That spares finding the corners.
            if self._least_early_gain is None or gain < self._least_early_gain:
                return gain
            if m >= self._corners[-1]:
                return gain
        place = bisect_right(self._corners, m)
        left, right = self._corners[place - 1 : place + 1]
        return self.chord(left, right) if m == left else self.priority(left)

    @cached_property
    def _corners(self) -> list[int]:
        """Andrew's monotone chain. Its last point is where the hull joins the tail for good."""
        corners = [self.start]

        def is_below(a: int, b: int, c: int) -> bool:
            return self.chord(b, c) < self.chord(a, b)

        def tangent(a: int) -> int:
            return self.first_in_tail(lambda m: is_below(a, m, m + 1))

        for m in self.early[1:]:
            while len(corners) > 1 and not is_below(corners[-2], corners[-1], m):
                corners.pop()
            corners.append(m)
        if self.start < self.tail:
            while len(corners) > 1 and not is_below(corners[-2], corners[-1], tangent(corners[-1])):
                corners.pop()
            corners.append(tangent(corners[-1]))
        return corners
