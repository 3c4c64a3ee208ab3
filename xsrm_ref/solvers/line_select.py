"""F̂ on the line: branch and bound over boxes of complexity vectors.

For any prices μ ≥ 0, one Viterbi pass gives Φ = min over labellings of loss + μ·k. So every k has
a penalised loss of at least Φ + Σᵢ [pᵢ ε(mᵢ,kᵢ) - μᵢkᵢ]. Each bracket is concave in kᵢ, and so
is least at an end of the box. The best μᵢ is about the slope of the chord over the box.

A box that holds one k takes the tangent at k for its prices. The tangent lies strictly above the
penalty elsewhere, by far more than the rounding of the prices. So if k is in F̂, the pass returns
a labelling of complexity k, and no member of F̂ is lost.
"""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from heapq import heappop, heappush
from typing import NamedTuple

from xsrm_ref.solvers.runs import Runs
from xsrm_ref.solvers.scale import Scale
from xsrm_ref.solvers.viterbi import Labelling, Line

Vector = tuple[int, ...]

_LOG_ERROR = 1e-7  # Far above the rounding of a sum of a thousand logarithms.
_RAISES = 2


class Box(NamedTuple):
    """The vectors of levels from `low` to `high`, and the classes that their passes track."""

    low: Vector
    high: Vector
    tracked: Vector = ()


class Cut(NamedTuple):
    """The outcome of one pass: every k has a loss of at least `value` - prices·k."""

    value: int
    prices: Sequence[int]
    k: Vector
    labelling: Labelling
    tracked: Vector


class LineSelector:
    """Finds the candidates for F̂ again and again as a sample grows.

    New points of class j shrink no penalised loss by more than the factor old mⱼ / new mⱼ. The
    boxes of one search are therefore kept with their bounds, as ln(bound) + Σ ln mⱼ, and a later
    search opens only those whose bound no longer rules them out.
    """

    def __init__(self, discount: int, priors: Sequence[Fraction], const: Fraction) -> None:
        self._discount, self._priors, self._const = discount, priors, const
        self._closed: list[tuple[float, Box]] = []
        self._most_runs = [0] * len(priors)
        self._most_boxes = 0
        self.runs = Runs(len(priors))

    def candidates(self) -> dict[Vector, tuple[Fraction, Labelling]]:
        """Some k, all of F̂ among them, each with its least loss and a labelling that has it."""
        m = self.runs.m
        scale = Scale(m, self._priors, self._const)
        search = _Search(
            Line(self.runs.entries(scale.weights), len(m), self._discount, scale.one), scale
        )
        offset = sum(map(math.log, m)) - math.log(scale.one)
        afresh = self._restart_if_stale()
        while self._closed and self._closed[0][0] <= math.log(search.least) + offset + _LOG_ERROR:
            search.exhaust(heappop(self._closed)[1])
        for bound, box in search.closed:
            heappush(self._closed, (math.log(bound) + offset, box))
        if afresh:
            self._most_boxes = 3 * len(self._closed) + 50
        return search.candidates()

    def _restart_if_stale(self) -> bool:
        """Goes back to one box if the boxes are too many, or too small for the runs there are."""
        runs = [self.runs.classes.count(i) for i in range(len(self._priors))]
        fits = all(now <= most for now, most in zip(runs, self._most_runs, strict=True))
        if fits and len(self._closed) <= self._most_boxes:
            return False
        self._most_runs = [count + count // 4 for count in runs] if self._closed else runs
        low = (2 - self._discount,) * len(runs)
        self._closed = [(-math.inf, Box(low, tuple(2 * count for count in self._most_runs)))]
        return True


class _Search:
    """One search of one sample. `least` is at least the least penalised loss."""

    def __init__(self, line: Line, scale: Scale) -> None:
        self._line, self._scale = line, scale
        self._stride = 2 - line.discount  # The gap between levels, and the least level.
        self._classes = range(line.classes)
        self._found: list[tuple[int, int, Cut]] = []
        self._leader = (self._stride,) * line.classes
        self.least = scale.one + sum([scale.over(i, self._stride) for i in self._classes])
        self.closed: list[tuple[int, Box]] = []

    def exhaust(self, box: Box) -> None:
        """Splits the box, lowest bound first, until each part is ruled out or is a single k."""
        parts = [(0, box)]
        while parts and parts[0][0] <= self.least:
            bound, box = heappop(parts)
            if box.low == box.high:
                self._settle(bound, box)
            else:
                for part in self._divide(bound, box):
                    heappush(parts, part)
        self.closed += parts

    def candidates(self) -> dict[Vector, tuple[Fraction, Labelling]]:
        return {
            cut.k: (Fraction(loss, self._scale.one), cut.labelling)
            for bound, loss, cut in self._found
            if bound <= self.least
        }

    def _settle(self, bound: int, box: Box) -> None:
        # The passes depend on the sample and k alone, so the classifier does not depend on how
        # the search came here.
        k = box.low
        prices = [self._scale.slope(i, k_i, k_i) for i, k_i in enumerate(k)]
        penalty = sum([self._scale.under(i, k_i) - prices[i] * k_i for i, k_i in enumerate(k)])
        cut = self._pass(prices, ())
        while cut.value + penalty <= self.least and (idle := self._idle(cut)):
            cut = self._pass(prices, cut.tracked + idle)
        if cut.k == k:
            self._found.append((cut.value + penalty, self._loss(cut), cut))
        self.closed.append((max(bound, cut.value + penalty), box))

    def _divide(self, bound: int, box: Box) -> Iterator[tuple[int, Box]]:
        """Parts that cover the box, each with a lower bound."""
        cut = self._pass(self._chords(box), box.tracked)
        if self._bound(cut, box) <= self.least and (idle := self._idle(cut)):
            cut = self._pass(cut.prices, cut.tracked + idle)
        box = box._replace(tracked=cut.tracked)
        bound = max(bound, self._bound(cut, box))
        raised = cut
        for _ in range(_RAISES):
            excess = [max(0, k_i - high) for k_i, high in zip(raised.k, box.high, strict=True)]
            if bound > self.least or not any(excess):
                break
            # The labelling lies above the box: dearer prices raise the bound until it changes.
            rise = 2 * (self.least - self._bound(raised, box)) // sum(e * e for e in excess) + 1
            prices = [price + rise * e for price, e in zip(raised.prices, excess, strict=True)]
            raised = self._pass(prices, box.tracked)
            bound = max(bound, self._bound(raised, box))
        if bound > self.least:
            yield bound, box
            return
        rest = box
        for part_bound, part, rest in self._trim(cut, box):  # noqa: B007
            yield part_bound, part
        for part in self._split(cut, rest):
            yield max(bound, self._bound(cut, part)), part

    def _chords(self, box: Box) -> list[int]:
        """Chord prices, tilted so that the end of the box far from the best k so far is dearer."""
        return [
            self._scale.slope(i, low - 0.5 * (k_i >= high > low), high + (k_i <= low < high))
            for i, (low, high, k_i) in enumerate(zip(box.low, box.high, self._leader, strict=True))
        ]

    def _trim(self, cut: Cut, box: Box) -> Iterator[tuple[int, Box, Box]]:
        """Slices that the cut rules out, each with its bound and with what is left of the box."""
        whole = self._bound(cut, box)
        for i in self._classes:
            levels = range(box.low[i], box.high[i] + 1, self._stride)
            ends = [self._bracket(cut, i, levels[0]), self._bracket(cut, i, levels[-1])]
            allowed = self.least - whole + min(ends)
            if max(ends) <= allowed:
                continue
            levels = levels if ends[0] <= allowed else levels[::-1]
            kept, dropped = 0, len(levels) - 1
            while dropped - kept > 1:
                middle = (kept + dropped) // 2
                if self._bracket(cut, i, levels[middle]) <= allowed:
                    kept = middle
                else:
                    dropped = middle
            least = min(self._bracket(cut, i, levels[dropped]), max(ends))
            part, box = _narrow(box, i, levels[dropped:]), _narrow(box, i, levels[:dropped])
            yield whole - min(ends) + least, part, box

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
        return [_narrow(box, i, levels[:at]), _narrow(box, i, levels[at:])]

    def _pass(self, prices: Sequence[int], tracked: Vector) -> Cut:
        labelling = self._line.best(prices, tracked)
        k = tuple([spent or self._stride for spent in labelling.spent])
        cut = Cut(self._scale.one - labelling.value, prices, k, labelling, tracked)
        value = self._loss(cut) + sum([self._scale.over(i, k_i) for i, k_i in enumerate(k)])
        if value < self.least:
            self.least, self._leader = value, k
        return cut

    def _loss(self, cut: Cut) -> int:
        spent = cut.labelling.spent
        paid = [cut.prices[i] * cut.k[i] for i in self._classes if spent[i] or i in cut.tracked]
        return cut.value - sum(paid)

    def _idle(self, cut: Cut) -> Vector:
        """The classes that have no run and were charged nothing, though their level is not 0."""
        spent = cut.labelling.spent
        return tuple([i for i in self._classes if not spent[i] and i not in cut.tracked])

    def _bound(self, cut: Cut, box: Box) -> int:
        return cut.value + sum([self._least_bracket(cut, i, box) for i in self._classes])

    def _least_bracket(self, cut: Cut, i: int, box: Box) -> int:
        return min(self._bracket(cut, i, box.low[i]), self._bracket(cut, i, box.high[i]))

    def _bracket(self, cut: Cut, i: int, k_i: int) -> int:
        return self._scale.under(i, k_i) - cut.prices[i] * k_i


def _narrow(box: Box, i: int, levels: range) -> Box:
    low, high = sorted((levels[0], levels[-1]))
    return Box(
        (*box.low[:i], low, *box.low[i + 1 :]),
        (*box.high[:i], high, *box.high[i + 1 :]),
        box.tracked,
    )
