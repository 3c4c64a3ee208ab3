"""One search for F̂ on the line: branch and bound over boxes of complexity vectors.

For any prices μ ≥ 0, one Viterbi pass gives Φ = min over labellings of loss + μ·k. So every k has
a penalised loss of at least Φ + Σᵢ [pᵢ ε(mᵢ,kᵢ) - μᵢkᵢ]. Each bracket is concave in kᵢ, and so
is least at an end of the box. The best μᵢ is about the slope of the chord over the box.

A box that holds one k takes the tangent at k for its prices. The tangent lies strictly above the
penalty elsewhere, by far more than the rounding of the prices. So if k is in F̂, the pass returns
a labelling of complexity k, and no member of F̂ is lost.

A class without a run still has the least level, which a price for each run overlooks. Once a pass
leaves a class idle it is *tracked*, which doubles the work. With thresholds there is a cheaper way
while the box reaches down to level 1. The class is made *flat*: its last run is free, so it pays
for 2⌊kᵢ/2⌋, and that is exact for an idle class too.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from fractions import Fraction
from heapq import heappop, heappush
from typing import NamedTuple

from xsrm_ref.solvers import Vector
from xsrm_ref.solvers.scale import Scale
from xsrm_ref.solvers.tolls import with_tolls
from xsrm_ref.solvers.viterbi import Labelling, Line, dot

_ADJUSTMENTS = 2
_BENDS = 4  # With fewer classes to bend, splitting the box is quicker.


class Box(NamedTuple):
    """The vectors of levels from `low` to `high`, and the classes that their passes track."""

    low: Vector
    high: Vector
    tracked: Vector = ()


class Cut(NamedTuple):
    """The outcome of one pass: every k has a loss of at least `value` less its price."""

    value: int
    prices: Sequence[int]
    tracked: Vector
    flat: Vector
    labelling: Labelling
    k: Vector  # The labelling's own complexity and loss.
    loss: int


class BoxSearch:
    """`least` is at least the least penalised loss. `closed` holds the boxes that are done, each
    with a lower bound. Where it is cheap, a bound is pushed to (1 + headroom)·least."""

    def __init__(self, line: Line, scale: Scale, headroom: float) -> None:
        self._line, self._scale, self._headroom = line, scale, headroom
        self._stride = 2 - line.discounts[0]  # The gap between levels, and the least level.
        self._classes = range(line.classes)
        self._found: list[tuple[int, Cut]] = []
        self.leader = (self._stride,) * line.classes
        self.least = scale.one + scale.over(self.leader)
        self.closed: list[tuple[int, Box]] = []

    def exhaust(self, box: Box) -> None:
        """Splits the box, lowest bound first, until each part is ruled out or is a single k."""
        parts = [(0, box)]
        while parts and parts[0][0] <= self.least:
            bound, box = heappop(parts)
            if box.low == box.high:
                self.closed.append((max(bound, self._settle(box)), box))
            else:
                for part_bound, part in self._divide(box):
                    heappush(parts, (max(bound, part_bound), part))
        self.closed += parts

    def candidates(self) -> dict[Vector, tuple[Fraction, Labelling]]:
        """Some k, each with its least loss and a labelling. They include F̂'s part of each box."""
        return {
            cut.k: (Fraction(cut.loss, self._scale.one), cut.labelling)
            for bound, cut in self._found
            if bound <= self.least
        }

    def _settle(self, box: Box) -> int:
        """The bound of a single k. The passes that find its labelling depend on the sample and k
        alone, so the classifier does not depend on how the search came here."""
        k = box.low
        cut = self._probe(Box(k, k))
        while (bound := self._bound(cut, box)) <= self.least and (idle := self._idle(cut)):
            cut = self._probe(Box(k, k, cut.tracked + idle))
        if cut.k == k:
            self._found.append((bound, cut))
        return self._adjust(cut, box)[0] if self._headroom and cut.k != k else bound

    def _divide(self, box: Box) -> Iterator[tuple[int, Box]]:
        """Parts that cover the box, each with a lower bound."""
        cut = self._probe(box)
        if self._bound(cut, box) <= self.least and (idle := self._idle(cut)):
            box = box._replace(tracked=box.tracked + idle)
            cut = self._probe(box)
        bound, adjusted = self._adjust(cut, box)
        if bound <= self.least:
            bound = max(bound, self._bend(adjusted, box))
        if bound > self.least:
            yield bound, box
            return
        whole = self._bound(cut, box)  # Trimming leaves this as it is.
        for i in self._classes:
            if i not in cut.flat and (trimmed := self._trim(cut, box, i, self.least - whole)):
                part, box = trimmed
                rise = self._least_bracket(cut, i, part) - self._least_bracket(cut, i, box)
                yield whole + rise, part
        for part in self._split(cut, box):
            yield max(bound, self._bound(cut, part)), part

    def _adjust(self, cut: Cut, box: Box) -> tuple[int, Cut]:
        """The best bound and its cut, after moving prices to draw the labelling into the box."""
        best = bound = self._bound(cut, box)
        chosen = cut
        for _ in range(_ADJUSTMENTS):
            goal = self.least + self.least * round(self._headroom * 2**30) // 2**30
            if best > goal:
                break
            excess = [max(0, k_i - high) for k_i, high in zip(cut.k, box.high)]
            if any(excess):
                rise = 2 * (goal - bound) // dot(excess, excess) + 1
                prices = [price + rise * e for price, e in zip(cut.prices, excess)]
            elif self._headroom and any(short := [a < b for a, b in zip(cut.k, box.low)]):
                prices = [price // 3 if s else price for price, s in zip(cut.prices, short)]
            else:
                break
            cut = self._pass(prices, cut.tracked, cut.flat)
            bound = self._bound(cut, box)
            if bound > best:
                best, chosen = bound, cut
        return best, chosen

    def _bend(self, cut: Cut, box: Box) -> int:
        """A bound from two chords for each class, which meet at the cut's own labelling."""
        scale, prices, tolls, knees = self._scale, list(cut.prices), {}, {}
        for i, (low, high, spent) in enumerate(zip(box.low, box.high, cut.labelling.spent)):
            if i not in cut.flat and low < (knee := spent + spent % 2) < high:
                prices[i], knees[i] = scale.slope(i, knee, high), knee
                tolls[i] = scale.slope(i, low, knee) - prices[i]
        if len(tolls) < _BENDS:
            return 0
        line = with_tolls(self._line.with_free_ends(cut.flat), cut.labelling, tolls)
        bound = scale.one - line.best(prices, cut.tracked).value
        for i in self._classes:
            if i in tolls:
                ks = box.low[i], knees[i], box.high[i]
                bound += min(
                    scale.term(i, k) - prices[i] * k - tolls[i] * min(k, knees[i]) for k in ks
                )
            else:
                bound += self._least_bracket(cut, i, box)
        return bound

    def _probe(self, box: Box) -> Cut:
        """A pass at chord prices, tilted so that the end far from the best k so far is dearer."""
        scale, prices, flat = self._scale, [], []
        for i, (low, high, k_i) in enumerate(zip(box.low, box.high, self.leader)):
            if low == 1 and (high == 1 or i in box.tracked):
                flat.append(i)
                rises = [(scale.term(i, k) - scale.term(i, 1)) // k for k in (2, high + 1)]
                prices.append(scale.one if high == 1 else min(rises))
            else:
                prices.append(
                    scale.slope(i, low - 0.5 * (k_i >= high > low), high + (k_i <= low < high))
                )
        return self._pass(prices, tuple([i for i in box.tracked if i not in flat]), tuple(flat))

    def _trim(self, cut: Cut, box: Box, i: int, slack: int) -> tuple[Box, Box] | None:
        """A slice at one end of class i's levels that the cut rules out, and the rest."""
        levels = range(box.low[i], box.high[i] + 1, self._stride)
        first, last = self._bracket(cut, i, levels[0]), self._bracket(cut, i, levels[-1])
        allowed = min(first, last) + slack
        if max(first, last) <= allowed:
            return None
        levels = levels if first <= allowed else levels[::-1]
        at = bisect_left(
            levels, True, 1, len(levels) - 1, key=lambda k_i: self._bracket(cut, i, k_i) > allowed
        )
        return _narrow(box, i, levels[at:]), _narrow(box, i, levels[:at])

    def _split(self, cut: Cut, box: Box) -> list[Box]:
        """Halves of the box, parted where the cut's own labelling is bounded worst."""
        if box.low == box.high:
            return [box]

        def looseness(i: int) -> tuple[int, int]:
            inside = box.low[i] < cut.k[i] < box.high[i]
            gap = self._bracket(cut, i, cut.k[i]) - self._least_bracket(cut, i, box)
            return max(0, gap) * inside, box.high[i] - box.low[i]

        i = max(self._classes, key=looseness)
        levels = range(box.low[i], box.high[i] + 1, self._stride)
        at = levels.index(cut.k[i]) if looseness(i)[0] else len(levels) // 2
        at = 1 if i in cut.flat else at
        return [_narrow(box, i, levels[:at]), _narrow(box, i, levels[at:])]

    def _pass(self, prices: Sequence[int], tracked: Vector, flat: Vector) -> Cut:
        labelling = self._line.with_free_ends(flat).best(prices, tracked)
        value = self._scale.one - labelling.value
        k = [spent or self._stride for spent in labelling.spent]
        if (last := self._line.entries[labelling.starts[-1]][2]) in flat:
            k[last] = labelling.spent[last] + 1
        idle = sum([prices[i] for i in tracked if not labelling.spent[i]])
        loss = value - dot(prices, labelling.spent) - self._stride * idle
        if (penalised := loss + self._scale.over(k)) < self.least:
            self.least, self.leader = penalised, tuple(k)
        return Cut(value, prices, tracked, flat, labelling, tuple(k), loss)

    def _idle(self, cut: Cut) -> Vector:
        """The classes that have no run and were charged nothing, though their level is not 0."""
        spent = cut.labelling.spent
        return tuple([i for i in self._classes if not spent[i] and i not in cut.tracked + cut.flat])

    def _bound(self, cut: Cut, box: Box) -> int:
        if box.low == box.high:
            return cut.value + sum([self._bracket(cut, i, k_i) for i, k_i in enumerate(box.low)])
        return cut.value + sum([self._least_bracket(cut, i, box) for i in self._classes])

    def _least_bracket(self, cut: Cut, i: int, box: Box) -> int:
        low, high = box.low[i], box.high[i]
        least = min(self._bracket(cut, i, low), self._bracket(cut, i, high))
        if i in cut.flat and low < high:  # Its bracket is concave only over the even levels.
            return min(least, self._bracket(cut, i, low + 1), self._bracket(cut, i, high - 1))
        return least

    def _bracket(self, cut: Cut, i: int, k_i: int) -> int:
        return self._scale.term(i, k_i) - cut.prices[i] * (k_i - k_i % 2 if i in cut.flat else k_i)


def _narrow(box: Box, i: int, levels: range) -> Box:
    low, high = sorted((levels[0], levels[-1]))
    return Box(
        (*box.low[:i], low, *box.low[i + 1 :]),
        (*box.high[:i], high, *box.high[i + 1 :]),
        box.tracked,
    )
