"""One search for F̂ on the line: branch and bound over boxes of complexity vectors.

A box that holds one k takes the tangent at k for its prices. The tangent lies strictly above the
penalty elsewhere, by far more than the rounding of the prices. So if k is in F̂, the pass returns
a labelling of complexity k, and no member of F̂ is lost.
"""

from bisect import bisect_left
from collections.abc import Iterator
from fractions import Fraction
from heapq import heappop, heappush

from xsrm_ref.paper.loss import Vector
from xsrm_ref.solvers.line.viterbi import Labelling, Line
from xsrm_ref.solvers.scale import Scale
from xsrm_ref.solvers.select.cuts import Bounds, Box, Cut


class BoxSearch:
    """`closed` holds the boxes that are done, each with a lower bound."""

    def __init__(self, line: Line, scale: Scale, headroom: float) -> None:
        self._one = scale.one
        self._found: list[tuple[int, Cut]] = []
        self.bounds = Bounds(line, scale, headroom)
        self.closed: list[tuple[int, Box]] = []

    def exhaust(self, box: Box) -> None:
        """Splits the box, lowest bound first, until each part is ruled out or is a single k."""
        bounds = self.bounds
        parts = [(0, box)]
        while parts and parts[0][0] <= bounds.least:
            bound, box = heappop(parts)
            if box.low == box.high:
                self.closed.append((max(bound, self._settle(box)), box))
            else:
                for part_bound, part in self._divide(box):
                    heappush(parts, (max(bound, part_bound), part))
        self.closed += parts

    def candidates(self) -> dict[Vector, tuple[Fraction, Labelling]]:
        """Some k, each with its least loss and a labelling. They include F̂'s part of each box."""
        bounds = self.bounds
        return {
            cut.k: (Fraction(cut.loss, self._one), cut.labelling)
            for bound, cut in self._found
            if bound <= bounds.least
        }

    def _settle(self, box: Box) -> int:
        """The bound of a single k. The passes that find its labelling depend on the sample and k
        alone, so the classifier does not depend on how the search came here."""
        bounds = self.bounds
        k = box.low
        cut = bounds.probe(Box(k, k))
        while (bound := bounds.bound(cut, box)) <= bounds.least and (idle := bounds.idle(cut)):
            cut = bounds.probe(Box(k, k, cut.tracked + idle))
        if cut.k == k:
            self._found.append((bound, cut))
        return bound

    def _divide(self, box: Box) -> Iterator[tuple[int, Box]]:
        """Parts that cover the box, each with a lower bound."""
        bounds = self.bounds
        cut = bounds.probe(box)
        if bounds.bound(cut, box) <= bounds.least and (idle := bounds.idle(cut)):
            box = box._replace(tracked=box.tracked + idle)
            cut = bounds.probe(box)
        bound, adjusted = bounds.adjust(cut, box)
        if bound <= bounds.least:
            bound = max(bound, bounds.bend(adjusted, box))
        if bound > bounds.least:
            yield bound, box
            return
        whole = bounds.bound(cut, box)  # Trimming leaves this as it is.
        for i in range(len(box.low)):
            if i not in cut.flat and (trimmed := self._trim(cut, box, i, bounds.least - whole)):
                part, box = trimmed
                rise = bounds.least_bracket(cut, i, part) - bounds.least_bracket(cut, i, box)
                yield whole + rise, part
        for part in self._split(cut, box):
            yield max(bound, bounds.bound(cut, part)), part

    def _trim(self, cut: Cut, box: Box, i: int, slack: int) -> tuple[Box, Box] | None:
        """A slice at one end of class i's levels that the cut rules out, and the rest."""
        bounds = self.bounds
        levels = range(box.low[i], box.high[i] + 1, bounds.stride)
        first, last = bounds.bracket(cut, i, levels[0]), bounds.bracket(cut, i, levels[-1])
        allowed = min(first, last) + slack
        if max(first, last) <= allowed:
            return None
        levels = levels if first <= allowed else levels[::-1]
        at = bisect_left(
            levels, True, 1, len(levels) - 1, key=lambda k_i: bounds.bracket(cut, i, k_i) > allowed
        )
        return _narrow(box, i, levels[at:]), _narrow(box, i, levels[:at])

    def _split(self, cut: Cut, box: Box) -> list[Box]:
        """Halves of the box, parted where the cut's own labelling is bounded worst."""
        bounds = self.bounds
        if box.low == box.high:
            return [box]

        def looseness(i: int) -> tuple[int, int]:
            inside = box.low[i] < cut.k[i] < box.high[i]
            gap = bounds.bracket(cut, i, cut.k[i]) - bounds.least_bracket(cut, i, box)
            return max(0, gap) * inside, box.high[i] - box.low[i]

        i = max(range(len(box.low)), key=looseness)
        levels = range(box.low[i], box.high[i] + 1, bounds.stride)
        at = levels.index(cut.k[i]) if looseness(i)[0] else len(levels) // 2
        at = 1 if i in cut.flat else at
        return [_narrow(box, i, levels[:at]), _narrow(box, i, levels[at:])]


def _narrow(box: Box, i: int, levels: range) -> Box:
    low, high = sorted((levels[0], levels[-1]))
    return Box(
        (*box.low[:i], low, *box.low[i + 1 :]),
        (*box.high[:i], high, *box.high[i + 1 :]),
        box.tracked,
    )
