"""Lower bounds on the penalised loss over a box of complexity vectors, on the line.

For any prices μ ≥ 0, one Viterbi pass gives Φ = min over labellings of loss + μ·k. So every k has
a penalised loss of at least Φ + Σᵢ [pᵢ ε(mᵢ,kᵢ) - μᵢkᵢ]. Each bracket is concave in kᵢ, and so
is least at an end of the box. The best μᵢ is about the slope of the chord over the box.

A class without a run still has the least level, which a price for each run overlooks. Once a pass
leaves a class idle it is *tracked*, which doubles the work. With thresholds there is a cheaper way
while the box reaches down to level 1. The class is made *flat*: its last run is free, so it pays
for 2⌊kᵢ/2⌋, and that is exact for an idle class too.
"""

from collections.abc import Sequence
from typing import NamedTuple

from xsrm_ref.paper.loss import Vector
from xsrm_ref.solvers.line.viterbi import Labelling, Line, dot
from xsrm_ref.solvers.scale import Scale
from xsrm_ref.solvers.select.tolls import with_tolls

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


class Bounds:
    """The passes over one sample. `least` is at least the least penalised loss, and `leader` is
    the k that showed it. Where it is cheap, a bound is pushed to (1 + headroom)·least."""

    def __init__(self, line: Line, scale: Scale, headroom: float) -> None:
        self._line, self._scale, self._headroom = line, scale, headroom
        self._classes = range(line.classes)
        self.stride = 2 - line.discounts[0]  # The gap between levels, and the least level.
        self.leader = (self.stride,) * line.classes
        self.least = scale.one + scale.over(self.leader)

    def probe(self, box: Box) -> Cut:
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

    def adjust(self, cut: Cut, box: Box) -> tuple[int, Cut]:
        """The best bound and its cut, after moving prices to draw the labelling into the box."""
        best = bound = self.bound(cut, box)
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
            bound = self.bound(cut, box)
            if bound > best:
                best, chosen = bound, cut
        return best, chosen

    def bend(self, cut: Cut, box: Box) -> int:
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
                bound += self.least_bracket(cut, i, box)
        return bound

    def idle(self, cut: Cut) -> Vector:
        """The classes that have no run and were charged nothing, though their level is not 0."""
        spent = cut.labelling.spent
        return tuple([i for i in self._classes if not spent[i] and i not in cut.tracked + cut.flat])

    def bound(self, cut: Cut, box: Box) -> int:
        """What the cut shows of every k in the box."""
        if box.low == box.high:
            return cut.value + sum([self.bracket(cut, i, k_i) for i, k_i in enumerate(box.low)])
        return cut.value + sum([self.least_bracket(cut, i, box) for i in self._classes])

    def least_bracket(self, cut: Cut, i: int, box: Box) -> int:
        """The least of class i's bracket over the box."""
        low, high = box.low[i], box.high[i]
        least = min(self.bracket(cut, i, low), self.bracket(cut, i, high))
        if i in cut.flat and low < high:  # Its bracket is concave only over the even levels.
            return min(least, self.bracket(cut, i, low + 1), self.bracket(cut, i, high - 1))
        return least

    def bracket(self, cut: Cut, i: int, k_i: int) -> int:
        """Class i's penalty less its price."""
        return self._scale.term(i, k_i) - cut.prices[i] * (k_i - k_i % 2 if i in cut.flat else k_i)

    def _pass(self, prices: Sequence[int], tracked: Vector, flat: Vector) -> Cut:
        labelling = self._line.with_free_ends(flat).best(prices, tracked)
        value = self._scale.one - labelling.value
        k = [spent or self.stride for spent in labelling.spent]
        if (last := self._line.entries[labelling.starts[-1]][2]) in flat:
            k[last] = labelling.spent[last] + 1
        idle = sum([prices[i] for i in tracked if not labelling.spent[i]])
        loss = value - dot(prices, labelling.spent) - self.stride * idle
        if (penalised := loss + self._scale.over(k)) < self.least:
            self.least, self.leader = penalised, tuple(k)
        return Cut(value, prices, tracked, flat, labelling, tuple(k), loss)
