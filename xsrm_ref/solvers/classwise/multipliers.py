"""Good multipliers for the classwise bound. Only speed depends on this module, never an answer.

They climb by deflected subgradient steps, in doubles. Every factor was chosen by measurement.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from operator import mul

from xsrm_ref.paper.loss import Vector
from xsrm_ref.solvers.classwise.bound import Classwise
from xsrm_ref.solvers.classwise.cells import Answer, Cells, doubles, sums
from xsrm_ref.solvers.select.relaxation import Box, Relaxation

_ROUNDS = 8  # The steps between two searches for an incumbent. A call makes two such searches.
_DEFLECTION = 0.5  # The share of the newest subgradient in the direction.


class Ascent:
    """The multipliers of one sample. `picked` has the counts that the classes lately answered."""

    def __init__(self, relaxation: Relaxation, cells: Cells, prices: Sequence[int]) -> None:
        self._relaxation, self._cells = relaxation, cells
        self._price = max(1, 8 * min(prices))
        self._best = cells.first_multipliers(prices)
        self.picked: list[Vector] = []
        self.restart()

    @property
    def unit(self) -> int:
        """The least amount that matters: the weight of a cell, or less if some piece is cheap."""
        return min(self._relaxation.scale.one // len(self._best), self._price)

    def restart(self) -> None:
        """Prepares for another box, from the best multipliers of the last."""
        self._multipliers, self._top = self._best, -math.inf
        self._direction: Sequence[float] = ()
        self._boldness, self._failures = 0.5, 0

    def improve(self, box: Box, descend: Callable[[Vector], object]) -> Classwise:
        """The best bound after more steps. `descend` looks for an incumbent near some counts."""
        if not self.picked:
            self._refine(box)
        relaxation, answer = self._relaxation, self._cells.answerer(box)
        base = sum([cost[0] for cost in relaxation.costs])
        relaxation.work.spend(20 * len(self._best) + 500 * len(box))
        self.picked = []
        for done in range(1, 2 * _ROUNDS + 1):
            bound, excess = self._evaluate(answer)
            if done % _ROUNDS == 0:
                descend(self.picked[-1])
            (ceiling,) = doubles(relaxation, [relaxation.ceiling], base)
            if not self._step(bound, ceiling - bound, excess):
                break
        self._refine(box)
        return self.bound(box)

    def bound(self, box: Box) -> Classwise:
        """That of the best multipliers so far."""
        return self._cells.bound(box, sums(self._relaxation, self._best))

    def _refine(self, box: Box) -> None:
        finer = self._cells.refined(box, self._best)
        if finer is not self._best:
            self._best = self._multipliers = finer
            self._top, self._direction = -math.inf, ()

    def _evaluate(
        self, answer: Callable[[list[float]], Iterator[Answer]]
    ) -> tuple[float, list[int]]:
        """The bound, and for each cell how many classes too many take it."""
        totals = [0.0, *accumulate(self._multipliers)]
        bound, changes, counts = 1 - totals[-1], [-1] + [0] * len(self._multipliers), []
        for floor, count, taken in answer(totals):
            bound += floor
            counts.append(count)
            for start, stop in taken:
                changes[start] += 1
                changes[stop] -= 1
        self._relaxation.work.spend(5 * len(totals))
        self.picked.append(tuple(counts))
        return bound, list(accumulate(changes[:-1]))

    def _step(self, bound: float, gap: float, excess: list[int]) -> bool:
        """Moves the multipliers by a share of Polyak's length, unless no gap is left."""
        now, sizes, least = self._multipliers, self._cells.sizes, self._cells.least
        unit = max(self.unit / self._relaxation.scale.one, 1e-15)
        if bound > self._top:
            self._top, self._best, self._failures = bound, now, 0
            self._boldness = min(1, 1.2 * self._boldness)
        else:
            self._failures += 1
            self._boldness *= 1 if self._failures % 2 else 0.7
        if gap < unit / 10**6:
            return False
        pairs = zip(self._direction or excess, excess)
        self._direction = direction = [old + _DEFLECTION * (new - old) for old, new in pairs]
        moves = [
            d * size if d > 0 or x > least else 0.0 for d, size, x in zip(direction, sizes, now)
        ]
        norm = sum(map(mul, moves, direction)) + unit
        length = self._boldness * (gap + unit / 20) / norm
        self._multipliers = [
            y if (y := x + length * d) > least else least for x, d in zip(now, moves)
        ]
        return True
