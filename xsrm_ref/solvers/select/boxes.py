"""Branch and bound over boxes of piece counts.

A box is closed in one of three ways: its dual bound is above the incumbent, it is a single point
that the pass itself attains, or a sweep has listed its minimisers. Nothing else is ever dropped.
"""

import math
from bisect import bisect_left
from collections.abc import Sequence
from heapq import heappop, heappush
from typing import Any, NamedTuple

from xsrm_ref import limits
from xsrm_ref.paper.loss import Vector
from xsrm_ref.solvers.select.frontier import Frontier, TooWide
from xsrm_ref.solvers.select.pricing import Pricing
from xsrm_ref.solvers.select.relaxation import Box, Dual, Relaxation, Span

_FEW = 3  # With so few classes undecided, splitting is quicker than a sweep.
_WIDTH = 400  # The states that a first sweep may hold. Each failure allows four times as many.


class Node(NamedTuple):
    """A box, a lower bound on the criterion in it, and the prices to try first."""

    bound: int
    box: Box
    prices: Sequence[int]


class BoxSearch:
    """One search on one sample. `open` and `closed` always cover all that it was given."""

    def __init__(self, relaxation: Relaxation, pricing: Pricing) -> None:
        self._relaxation, self._pricing = relaxation, pricing
        self._found: dict[Vector, tuple[int, Any]] = {}
        self._width, self._next_sweep = _WIDTH, 0
        self._probe_below: float = math.inf  # Probes that fail are not tried again on half the gap.
        self.open: list[Node] = []
        self.closed: list[Node] = []

    def exhaust(self, node: Node) -> None:
        """Closes the whole of a box, by working always on the part with the lowest bound."""
        self.open = [node]
        while self.open and self.open[0].bound <= self._relaxation.ceiling:
            box, dual = self._narrow(self.open[0].box, self.open[0].prices)
            undecided = sum(low < high for low, high in box)
            node = self.open[0] = Node(dual.bound, box, dual.prices)
            if dual.bound > self._relaxation.ceiling or self._attains(box, dual):
                self.closed.append(heappop(self.open))
            elif not undecided:
                self._sweep(box, dual, limits.STATES)
                heappop(self.open)
            elif undecided <= _FEW or not self._sweep_all(dual):
                heappop(self.open)
                for part in self._split(box, dual):
                    heappush(self.open, part)
        self.closed += self.open

    def candidates(self) -> dict[Vector, tuple[int, Any]]:
        """Some k, each with a gain and a witness. Every minimiser that was closed is here."""
        relaxation, candidates = self._relaxation, dict[Vector, tuple[int, Any]]()
        # Of two that tie at one k, the same one must win however the search went.
        for spent in sorted(self._found, key=lambda spent: (sum(spent), spent[::-1])):
            k, (gain, _) = relaxation.level(spent), self._found[spent]
            close = relaxation.scale.one - gain + relaxation.penalty(spent) <= relaxation.ceiling
            if close and (k not in candidates or gain > candidates[k][0]):
                candidates[k] = self._found[spent]
        return candidates

    def _narrow(self, box: Box, prices: Sequence[int]) -> tuple[Box, Dual]:
        """Closes slices at the sides of the box for as long as that succeeds."""
        relaxation, pricing = self._relaxation, self._pricing
        while True:
            dual = pricing.ascend(box, relaxation.solve(box, prices), rounds=2, boldness=2)
            if dual.bound > relaxation.ceiling:
                return box, dual
            rest, gap = self._trim(box, dual), relaxation.ceiling - dual.bound
            if gap < self._probe_below:
                trimmed = rest
                for shifted in pricing.probes(rest, dual):
                    rest = self._trim(rest, relaxation.solve(rest, shifted))
                if rest == trimmed:
                    self._probe_below = gap // 2
            if rest == box or all(
                low == high == n for (low, high), n in zip(rest, dual.best.counts)
            ):
                return rest, dual
            box, prices = rest, pricing.chords(box, rest, dual.prices)

    def _trim(self, box: Box, dual: Dual) -> Box:
        """The box without the slices that this pass rules out, which are closed (Lemma 1)."""
        slack = self._relaxation.ceiling - dual.bound
        for i, (low, high) in enumerate(box):
            if low < high and slack >= 0:
                cost, price = self._relaxation.costs[i], dual.prices[i]
                if cost[2 * high] - price * high > dual.floors[i] + slack:
                    box = self._slice(box, dual, i, range(high, low - 1, -1))
                if cost[2 * low] - price * low > dual.floors[i] + slack:
                    box = self._slice(box, dual, i, range(low, box[i][1] + 1))
        return box

    def _slice(self, box: Box, dual: Dual, i: int, counts: range) -> Box:
        """Closes as many of class i's counts as the pass rules out, and returns the rest."""
        relaxation = self._relaxation

        def bound(count: int) -> int:
            return relaxation.bound_within(dual, i, _span(counts[0], count))

        kept = bisect_left(counts, True, 1, key=lambda count: bound(count) <= relaxation.ceiling)
        part = _with(box, i, _span(counts[0], counts[kept - 1]))
        self.closed.append(Node(bound(counts[kept - 1]), part, dual.prices))
        return _with(box, i, _span(counts[kept], counts[-1]))

    def _attains(self, box: Box, dual: Dual) -> bool:
        """Whether the box is a point and the pass found its only minimiser (Lemma 3)."""
        best, relaxation = dual.best, self._relaxation
        if any(span != (count, count) for span, count in zip(box, best.counts)):
            return False
        with_another_last = relaxation.scale.one - best.runner_up + sum(dual.floors)
        if relaxation.stride == 1 and with_another_last <= relaxation.ceiling:
            return False
        self._found[dual.spent] = dual.gain, best.witness
        return True

    def _sweep_all(self, dual: Dual) -> bool:
        """Tries to close all open boxes in one sweep. Failures never take most of the time."""
        relaxation, start = self._relaxation, self._relaxation.work.steps
        if start < self._next_sweep:
            return False
        boxes = [node.box for node in self.open if node.bound <= relaxation.ceiling]
        hull = tuple([(min(spans)[0], max(high for _, high in spans)) for spans in zip(*boxes)])
        if hull != boxes[0]:
            dual = relaxation.solve(hull, self._pricing.chords(boxes[0], hull, dual.prices))
        try:
            self._sweep(hull, dual, self._width)
        except TooWide:
            self._width *= 4
            self._next_sweep = relaxation.work.steps + (relaxation.work.steps - start)
            return False
        self.closed += [node for node in self.open if node.box not in boxes]
        self.open = []
        return True

    def _sweep(self, box: Box, dual: Dual, width: int) -> None:
        relaxation = self._relaxation
        dual = self._pricing.ascend(box, dual, rounds=6, boldness=1)
        frontier = Frontier(relaxation, box, dual, width)
        for state, (gain, witness) in relaxation.model.sweep(frontier).items():
            spent = frontier.unpack(state)
            relaxation.offer(spent, gain)
            if all(low <= (own + 1) // 2 <= high for own, (low, high) in zip(spent, box)):
                self._found[spent] = gain, witness
        self.closed.append(Node(dual.bound, box, dual.prices))

    def _split(self, box: Box, dual: Dual) -> list[Node]:
        i, at = self._pricing.branch(box, dual)
        nodes = []
        for span in (box[i][0], at - 1), (at, box[i][1]):
            part = _with(box, i, span)
            bound = self._relaxation.bound_within(dual, i, span)
            nodes.append(Node(bound, part, self._pricing.chords(box, part, dual.prices)))
        return nodes


def _span(a: int, b: int) -> Span:
    return (a, b) if a < b else (b, a)


def _with(box: Box, i: int, span: Span) -> Box:
    return (*box[:i], span, *box[i + 1 :])
