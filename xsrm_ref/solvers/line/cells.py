"""The line, as the classwise bound needs it."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from operator import itemgetter
from typing import cast

from xsrm_ref import limits
from xsrm_ref.solvers.classwise.bound import Classwise, reduced
from xsrm_ref.solvers.classwise.cells import Answer, cheapest, doubles, sums
from xsrm_ref.solvers.line.classwise import bound, by_class, claims, surpluses
from xsrm_ref.solvers.line.memory import Memory
from xsrm_ref.solvers.line.outlooks import both_ways
from xsrm_ref.solvers.line.prospects import Prospects
from xsrm_ref.solvers.line.sweep import sweep
from xsrm_ref.solvers.line.viterbi import Line
from xsrm_ref.solvers.select.frontier import Frontier
from xsrm_ref.solvers.select.model import States
from xsrm_ref.solvers.select.relaxation import Box, Relaxation

_Claim = tuple[list[tuple[int, float]], list[float]]


class LineCells:
    """The cells of the sample, and one more, which the last run takes."""

    least = 0.0

    def __init__(self, memory: Memory, relaxation: Relaxation) -> None:
        self._relaxation, self._line = relaxation, cast(Line, relaxation.model)
        self._owns, self._end = by_class(self._line.entries, len(relaxation.classes))
        self._doubles = list(map(self._in_doubles, self._owns))
        self.sizes = [0.0] * self._end + [30 / self._end]
        for own in self._doubles:
            for cell, gain in own:
                self.sizes[cell] = max(self.sizes[cell], gain)
        self._memory, self._lows = memory, memory.runs.lows()
        self._recalled = memory.multipliers(self._lows, self.sizes)

    def recall(self) -> list[int] | None:
        return sums(self._relaxation, self._recalled) if self._recalled else None

    def bound(self, box: Box, totals: list[int]) -> Classwise:
        self._memory.last = self._lows, self.sizes, totals, self._relaxation.scale.one
        self._relaxation.work.spend(25 * len(self._line.entries))
        return bound(self._relaxation, box, self._owns, totals)

    def sweep(self, classwise: Classwise, frontier: Frontier) -> States:
        return sweep(Prospects(classwise, self._owns, frontier), frontier, self._line.classes)

    def sweep_steps(self, box: Box) -> float:
        prospects = sum([len(own) * (high + 1) for own, (_, high) in zip(self._owns, box)])
        return math.inf if prospects > limits.STATES else 4 * prospects + 30 * self._end

    def first_multipliers(self, prices: Sequence[int]) -> list[float]:
        """What each cell adds to the best value: the mean of that from the left and the right."""
        if self._recalled:
            return self._recalled
        entries, one = self._line.entries, self._relaxation.scale.one
        left, right = both_ways(entries, prices, [0] * len(prices), 2 * one)
        best = max(0, *[value for _, value in left])
        firsts = [entry for entry, opens, _, _ in entries if opens]
        inner = [left[entry][0] - max(0, right[entry - 1][0]) for entry in firsts[1:]]
        return [(b - a) / (2 * one) for a, b in pairwise([-best, *inner, best, best])]

    def refined(self, box: Box, multipliers: list[float]) -> list[float]:
        return multipliers

    def answerer(self, box: Box) -> Callable[[list[float]], Iterator[Answer]]:
        relaxation = self._relaxation
        rebates = doubles(relaxation, map(relaxation.rebate, relaxation.classes, box))
        all_claims = [self._claims(i, high) for i, (_, high) in enumerate(box)]

        def answer(totals: list[float]) -> Iterator[Answer]:
            for each, own, (low, _), rebate in zip(all_claims, self._owns, box, rebates):
                is_far_from_the_end = totals[-1] - totals[own[-1][0] + 1] >= rebate
                tried = each[:1] if is_far_from_the_end else each
                yield min([self._answer(claim, low, totals) for claim in tried])

        return answer

    def _in_doubles(self, own: list[tuple[int, int]]) -> list[tuple[int, float]]:
        return [(cell, gain / self._relaxation.scale.one) for cell, gain in own]

    def _claims(self, i: int, high: int) -> list[_Claim]:
        known = self._doubles[i]
        return [
            (
                known + self._in_doubles(own[len(known) :]),
                doubles(self._relaxation, costs, costs[0]),
            )
            for own, costs in claims(self._relaxation, i, self._owns[i], self._end, high)
        ]

    def _answer(self, claim: _Claim, low: int, totals: list[float]) -> Answer:
        own, costs = claim
        found = surpluses(own, totals)
        floor, count = cheapest(reduced(costs, map(itemgetter(0), found)), low)
        self._relaxation.work.spend(4 * len(own) + 5 * len(found) + len(costs) + 70)
        return floor, count, [(start, stop) for _, start, stop in found[:count]]
