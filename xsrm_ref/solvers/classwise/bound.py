"""The classwise bound (Lemma 8): each class picks its own pieces, and pays for their cells.

Unlike the dual bound of a pass, it puts no straight line in place of a penalty.
"""

from collections.abc import Iterable, Sequence
from itertools import accumulate, chain, repeat
from operator import sub
from typing import TypeVar

from xsrm_ref.solvers.select.relaxation import Box, Relaxation, Span

N = TypeVar("N", int, float)


def reduced(costs: Sequence[N], surpluses: Iterable[N]) -> list[N]:
    """The cost of each count r, less the first r surpluses. A piece may also go unused."""
    return list(map(sub, costs, accumulate(chain([0], surpluses, repeat(0)))))


class Classwise:
    """The bound of one box. `totals[c]` is the sum of the multipliers of the cells before c, and
    `reduced_costs[i][r]` is at most class i's cost less its surplus, if it has r pieces. The
    list may stop where further pieces add no surplus."""

    def __init__(
        self, relaxation: Relaxation, box: Box, totals: list[int], reduced_costs: list[list[int]]
    ) -> None:
        self.totals, self._reduced_costs, self._costs = totals, reduced_costs, relaxation.costs
        self._floors = list(map(self._floor, relaxation.classes, box))
        self.bound = relaxation.scale.one - totals[-1] + sum(self._floors)

    def within(self, i: int, span: Span) -> int:
        """The bound of the part of the box in which class i has this span."""
        return self.without(i) + self._floor(i, span)

    def without(self, i: int) -> int:
        """The bound less class i's term."""
        return self.bound - self._floors[i]

    def toll(self, i: int, span: Span) -> int:
        """A piece of class i lifts the bound of that part by at least this, less its surplus."""
        own, cost, low = self._reduced_costs[i], self._costs[i], max(1, span[0])
        rises = []
        for count in range(low, max(low, min(span[1], len(own))) + 1):
            others = min(count, len(own)) - 1
            rises.append(own[others] - cost[2 * others] + cost[2 * count])
        return min(rises) - self._floors[i]

    def _floor(self, i: int, span: Span) -> int:
        own, cost, (low, high) = self._reduced_costs[i], self._costs[i], span
        return min(own[low : high + 1] or [own[-1] + cost[2 * low] - cost[2 * len(own) - 2]])
