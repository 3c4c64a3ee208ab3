"""What a search on the line leaves to the next, when the sample grows.

Only speed depends on the multipliers. The classifier's gain must be true.
"""

from bisect import bisect_right
from collections.abc import Mapping
from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import Any

from xsrm_ref.paper.loss import Vector
from xsrm_ref.solvers.line.runs import Runs, Trail
from xsrm_ref.solvers.line.viterbi import starts
from xsrm_ref.solvers.select.plan import LONG_STEP
from xsrm_ref.solvers.select.pricing import FEW
from xsrm_ref.solvers.select.relaxation import Relaxation

_STEEP = 4  # A light cell may have a huge rate, which a heavy new neighbour must not take.


class Memory:
    """A classifier and the latest multipliers. They go by points, since entries are renumbered."""

    def __init__(self, runs: Runs) -> None:
        self.runs = runs
        self._classifier: tuple[Vector, list[Any], list[int]] | None = None
        self.last: tuple[list[Any], list[float], list[int], int] | None = None
        """The cells' least points and sizes, the sums of their multipliers, and the unit."""

    def keep(self, found: Mapping[Vector, tuple[Fraction, Trail]]) -> None:
        """With few classes, the first pass finds as good an incumbent."""
        if len(self.runs.m) > FEW:
            k, (_, trail) = next(iter(found.items()))
            firsts = starts(trail, classes := self.runs.classes)
            cuts = [self.runs.neighbours(entry)[1] for entry in firsts[1:]]
            self._classifier = k, cuts, [classes[entry] for entry in firsts]

    def offer(self, relaxation: Relaxation) -> None:
        """That classifier is an incumbent, though it has no trail."""
        if self._classifier:
            k, cuts, labels = self._classifier
            relaxation.offer(k, self.runs.gain(cuts, labels, relaxation.scale.weights), None)

    def multipliers(self, lows: list[Any], sizes: list[float]) -> list[float]:
        """Each cell has the rate, for its size, of the old cell in or after which it starts."""
        if not self.last or len(lows) > len(self.last[0]) + 2 * LONG_STEP:
            return []
        old_lows, old_sizes, totals, one = self.last
        rates = [
            min((b - a) / one / size, _STEEP) for (a, b), size in zip(pairwise(totals), old_sizes)
        ]
        places = map(partial(bisect_right, old_lows, lo=1), lows)
        inner = [rates[place - 1] * size for place, size in zip(places, sizes)]
        return [*inner, rates[-1] * old_sizes[-1]]
