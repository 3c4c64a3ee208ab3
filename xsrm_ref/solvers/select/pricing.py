"""Which prices to try, and where to split. Only speed depends on this module, never an answer.

Every factor here was chosen by measurement, on the benchmark's inputs.
"""

from collections.abc import Sequence

from xsrm_ref.paper.loss import Vector
from xsrm_ref.solvers.select.model import dot
from xsrm_ref.solvers.select.relaxation import Box, Dual, Relaxation, Span

Moves = dict[int, int]
"""A new price for some classes."""

FEW = 3
"""With so few classes, splitting is quicker than a sweep."""

_ASCENTS = 10  # The passes spent on better prices for a sweep.
_DESCENTS = 8  # The passes of one local search, which usually settles in three.
_NUDGE = 1024  # This fraction of a price is far above rounding, and seldom changes a classifier.


class Pricing:
    """Aims each bound above the incumbent by the share `headroom`, so that it lasts in a run."""

    def __init__(self, relaxation: Relaxation, headroom: float) -> None:
        self._relaxation, self._headroom = relaxation, headroom.as_integer_ratio()
        self._costs = relaxation.costs

    def chord(self, i: int, span: Span) -> int:
        """The slope of class i's penalty across the span.

        One of unknown shape may soar, and then its slope just past the incumbent serves better.
        """
        slope, spent = self._slope(i, span), self._relaxation.incumbent[0]
        if self._relaxation.concave:
            return slope
        count = (spent[i] + 1) // 2 if spent else 1
        return min(slope, self._slope(i, (count, count + 2))) if count + 2 < span[1] else slope

    def _slope(self, i: int, span: Span) -> int:
        """A cheap first piece is left out."""
        (low, high), cost = span, self._costs[i]
        if low == high:
            return self.tangent(i, low) if high else self._relaxation.scale.one
        starts = [count for count in (low, low or 1) if count < high]
        return max([(cost[2 * high] - cost[2 * count]) // (high - count) for count in starts])

    def fresh(self, box: Box) -> list[int]:
        """The prices for a box of which nothing is known."""
        return list(map(self.chord, self._relaxation.classes, box))

    def chords(self, old: Box, new: Box, prices: Sequence[int]) -> list[int]:
        """The prices for a new box, from those of an old one."""
        prices = list(prices)
        for i, (low, high) in enumerate(new):
            if 0 < low == high:  # The old price led here. Below the rebate, an empty piece pays.
                prices[i] = max(prices[i], self._relaxation.rebate(i, new[i]) * 9 // 8)
            elif new[i] != old[i]:
                prices[i] = self.chord(i, new[i])
        return prices

    def ascend(self, box: Box, dual: Dual, rounds: int, boldness: int) -> Dual:
        """The best bound after subgradient steps, at first `boldness` times Polyak's length."""
        best, caution = dual, 1
        for _ in range(rounds):
            if self._gap(best) < 0 or not any(excess := self._excess(box, dual)):
                break
            step = boldness * self._gap(best) // (caution * dot(excess, excess)) + 1
            prices = [self._stepped(i, box[i], dual, step * own) for i, own in enumerate(excess)]
            dual = self._relaxation.solve(box, prices)
            best, caution = (dual, caution) if dual.bound > best.bound else (best, 2 * caution)
        return best

    def for_a_sweep(self, box: Box, dual: Dual) -> Dual:
        """A sweep costs many passes, so a few more for better prices are well spent."""
        return self.ascend(box, dual, _ASCENTS, boldness=1)

    def descend(self, box: Box, counts: Vector = ()) -> Dual:
        """Looks for a better incumbent, by pricing each class at the slope where it last stood."""
        counts = counts or (1,) * len(box)
        for _ in range(_DESCENTS):
            prices = list(map(self.tangent, self._relaxation.classes, counts))
            dual = self._relaxation.solve(box, prices)
            if counts == dual.best.counts:
                break
            counts = dual.best.counts
        return dual

    def probes(self, box: Box, dual: Dual) -> tuple[list[Moves], Moves, list[Moves]]:
        """Prices that rule out slices of the box, provided that the best classifier stays put.

        A higher price rules out fewer pieces, and a lower price more. Each move lifts the far end
        by three gaps. Prices rise one at a time, unless all rise slightly from the top of their
        spans. They fall together, and failing that, one at a time where the span is wide.
        """
        gap, stakes, counts = self._gap(dual), self._relaxation.model.stakes, dual.best.counts
        raised, lowered = {}, {}
        for i, ((low, high), count, price) in enumerate(zip(box, counts, dual.prices)):
            if not low <= count <= high:
                return [], {}, []
            if low < count:
                dearer = price + 3 * gap // (count - low) + price // _NUDGE + 1
                # The pieces must still pay. Among many classes, others take most of their place.
                if not stakes or 3 * dearer * count < (2 if len(box) <= FEW else 1) * stakes[i]:
                    raised[i] = dearer
            if price // 2 * (high - count) > gap:
                lowered[i] = price - min(3 * gap // (high - count) + price // _NUDGE, price // 2)
        slightly = raised and all(
            8 * price < 9 * dual.prices[i] and counts[i] == box[i][1] for i, price in raised.items()
        )
        wide = [{i: price} for i, price in lowered.items() if box[i][1] > 3 * (counts[i] + 1)]
        singly = [{i: price} for i, price in raised.items()]
        return [raised] if slightly else singly, lowered, wide if len(lowered) > 1 else []

    def is_tight(self, dual: Dual) -> bool:
        """Whether the gap is next to nothing, so that only ties keep the box open."""
        return self._relaxation.ceiling - dual.bound <= min(dual.prices) // _NUDGE

    def branch(self, box: Box, dual: Dual) -> tuple[int, int]:
        """A class, and a count at which to part it: where the bound is loosest."""
        choices = []
        for i, ((low, high), count, cost) in enumerate(zip(box, dual.best.counts, self._costs)):
            if low < high:  # The middle of a span counts for less: no classifier may lie there.
                middle = (low + high + 1) // 2
                slope = (cost[2 * high] - cost[2 * low]) // (high - low)
                sag = cost[2 * middle] - cost[2 * low] - slope * (middle - low)
                choices.append((abs(sag) // 4, high - low, i, middle))
            if low < count < high:
                looseness = cost[2 * count] - dual.prices[i] * count - dual.floors[i]
                choices.append((looseness, high - low, i, count))
        return max(choices)[2:]

    def tangent(self, i: int, count: int) -> int:
        cost = self._costs[i]
        return (cost[2 * count + 2] - cost[2 * count - 2]) // 2 if count > 1 else cost[4] - cost[2]

    def _excess(self, box: Box, dual: Dual) -> list[int]:
        """The subgradient: how far each count lies from those of least reduced cost."""
        excess = []
        for i, ((low, high), count, price) in enumerate(zip(box, dual.best.counts, dual.prices)):
            if not self._relaxation.concave:
                corners, cost = self._relaxation.corners(i, box[i], price), self._costs[i]
                low = high = min([(cost[2 * n] - price * n, n) for n in corners])[1]
            elif low == 0 < high and self._costs[i][2] - self._costs[i][0] < price:
                low, high = 1, (1 if price < self.chord(i, box[i]) else high)
            excess.append(count - min(max(count, low), high))
        return excess

    def _stepped(self, i: int, span: Span, dual: Dual, step: int) -> int:
        """A price after a step, which at most halves or doubles it, and stops at the chord."""
        price, count, cost = dual.prices[i], dual.best.counts[i], self._costs[i]
        concave = self._relaxation.concave
        if step == 0 and concave and 0 < span[0] < span[1]:  # A probe may have left it elsewhere.
            return self.chord(i, span)
        if step <= 0:
            return max(price + step, price // 2)
        limit = max(2 * price, cost[2 * count] - cost[2 * count - 2])
        return min(
            price + step, min(limit, self.chord(i, span)) if concave and count <= span[1] else limit
        )

    def _gap(self, dual: Dual) -> int:
        ceiling, (top, bottom) = self._relaxation.ceiling, self._headroom
        return ceiling + ceiling * top // bottom - dual.bound
