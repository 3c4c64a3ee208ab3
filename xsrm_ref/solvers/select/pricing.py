"""Which prices to try, and where to split. Only speed depends on this module, never an answer."""

from collections.abc import Iterator, Sequence

from xsrm_ref.solvers.select.model import dot
from xsrm_ref.solvers.select.relaxation import Box, Dual, Relaxation, Span


class Pricing:
    """Aims each bound above the incumbent by the share `headroom`, so that it lasts in a run."""

    def __init__(self, relaxation: Relaxation, headroom: float) -> None:
        self._relaxation, self._headroom = relaxation, headroom.as_integer_ratio()

    def chord(self, i: int, span: Span) -> int:
        """The slope of class i's penalty across the span. A cheap first piece is left out."""
        (low, high), cost = span, self._relaxation.costs[i]
        starts = [count for count in (low, low or 1) if count < high]
        return max([(cost[2 * high] - cost[2 * count]) // (high - count) for count in starts])

    def chords(self, old: Box, new: Box, prices: Sequence[int]) -> list[int]:
        """The prices for a new box, from those of an old one."""
        prices = list(prices)
        for i, (low, high) in enumerate(new):
            if high == 0:
                prices[i] = self._relaxation.scale.one
            elif low < high and new[i] != old[i]:
                prices[i] = self.chord(i, new[i])
        return prices

    def ascend(self, box: Box, dual: Dual, rounds: int, boldness: int) -> Dual:
        """The best bound after subgradient steps, each `boldness` times Polyak's length."""
        best = dual
        for _ in range(rounds):
            if self._gap(best) < 0 or not any(excess := self._excess(box, dual)):
                break
            step = boldness * self._gap(dual) // dot(excess, excess) + 1
            prices = [max(0, price + step * own) for price, own in zip(dual.prices, excess)]
            dual = self._relaxation.solve(box, prices)
            best = max(best, dual, key=lambda each: each.bound)
        return best

    def probes(self, box: Box, dual: Dual) -> Iterator[list[int]]:
        """Prices that rule out slices of the box, provided that the best classifier stays put.

        A higher price rules out fewer pieces, and a lower price more. Each move lifts the far end
        by three gaps, and so clears about two thirds of the way to it.
        """
        gap, stakes = self._gap(dual), self._relaxation.model.stakes
        lowered = list(dual.prices)
        for i, ((low, high), count, price) in enumerate(zip(box, dual.best.counts, dual.prices)):
            if low < min(count, high) and not (stakes and gap >= stakes[i]):
                raised = price + 3 * gap // (count - low) + 1
                yield [*dual.prices[:i], raised, *dual.prices[i + 1 :]]
            if max(count, low) < high and price // 2 * (high - count) > gap:
                lowered[i] -= min(3 * gap // (high - count) + 1, price // 2)
        if lowered != dual.prices:
            yield lowered

    def branch(self, box: Box, dual: Dual) -> tuple[int, int]:
        """A class and a count: where the bound is loosest, or else amid the widest span."""

        def looseness(i: int) -> tuple[int, int]:
            (low, high), count = box[i], dual.best.counts[i]
            if not low < count < high:
                return 0, high - low
            reduced = self._relaxation.costs[i][2 * count] - dual.prices[i] * count
            return max(0, reduced - dual.floors[i]), high - low

        i = max(self._relaxation.classes, key=looseness)
        return i, dual.best.counts[i] if looseness(i)[0] else (sum(box[i]) + 1) // 2

    def _excess(self, box: Box, dual: Dual) -> list[int]:
        """How far each count lies outside its span, or short of a first piece that is a bargain."""
        excess = []
        for (low, high), count, price, cost in zip(
            box, dual.best.counts, dual.prices, self._relaxation.costs
        ):
            if low == 0 < high and cost[2] - cost[0] < price:
                low = 1
            excess.append(count - min(max(count, low), high))
        return excess

    def _gap(self, dual: Dual) -> int:
        ceiling, (top, bottom) = self._relaxation.ceiling, self._headroom
        return ceiling + ceiling * top // bottom - dual.bound
