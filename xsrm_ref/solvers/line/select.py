"""F̂ on the line, again and again as a sample grows."""

import math
from collections.abc import Sequence
from fractions import Fraction
from heapq import heappop, heappush

from xsrm_ref.paper.loss import Vector
from xsrm_ref.solvers.line.runs import Runs
from xsrm_ref.solvers.line.viterbi import Labelling, Line
from xsrm_ref.solvers.scale import Scale
from xsrm_ref.solvers.select.boxes import BoxSearch
from xsrm_ref.solvers.select.cuts import Box

_LOG_ERROR = 1e-7  # Far above the rounding of a sum of a thousand logarithms.


class LineSelector:
    """Add points to `runs`, then ask for `candidates`.

    New points of class j shrink no penalised loss by more than the factor old mⱼ / new mⱼ. The
    boxes of one search are therefore kept with their bounds, as ln(bound) + Σ ln mⱼ, and a later
    search opens only those whose bound no longer rules them out.
    """

    def __init__(self, discount: int, priors: Sequence[Fraction], const: Fraction) -> None:
        self._discounts, self._priors, self._const = [discount] * len(priors), priors, const
        self._closed: list[tuple[float, Box]] = []
        self._most_boxes = 0
        self._most_runs: list[int] = []
        self._headroom = 0.0  # How far above the best value a bound can be expected to lie.
        self.runs = Runs(len(priors))

    def candidates(self) -> dict[Vector, tuple[Fraction, Labelling]]:
        """Some k, all of F̂ among them, each with its least loss and a labelling that has it."""
        m = self.runs.m
        scale = Scale(m, self._priors, self._const)
        line = Line(self.runs.entries(scale.weights), 2, self._discounts, scale.one)
        runs = list(map(self.runs.classes.count, range(len(m))))
        lasting = self._headroom * min(m) > 1  # Otherwise one new point undoes the bounds.
        crowded = len(self._closed) > self._most_boxes
        afresh = not lasting or crowded or any(map(int.__gt__, runs, self._most_runs))
        if afresh:
            self._most_runs = [count + lasting * count // 4 for count in runs]
            low = tuple([2 - discount for discount in self._discounts])
            self._closed = [(-math.inf, Box(low, tuple([2 * r for r in self._most_runs])))]
        search = BoxSearch(line, scale, self._headroom if lasting else 0)
        offset = sum(map(math.log, m)) - math.log(scale.one)
        while (
            self._closed
            and self._closed[0][0] <= math.log(search.bounds.least) + offset + _LOG_ERROR
        ):
            search.exhaust(heappop(self._closed)[1])
        for bound, box in search.closed:
            heappush(self._closed, (math.log(bound) + offset, box))
        if afresh:
            self._most_boxes = 3 * len(self._closed) + 50
            slopes = [scale.slope(i, k_i, k_i) for i, k_i in enumerate(search.bounds.leader)]
            self._headroom = min(slopes) / search.bounds.least / 2
        return search.candidates()
