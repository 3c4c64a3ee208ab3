"""Good multipliers for the classwise bound. Only speed depends on this module, never an answer.

They climb by deflected subgradient steps, in doubles. Every factor was chosen by measurement.
"""

import math
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from operator import mul
from typing import cast

from xsrm_ref.paper.loss import Vector
from xsrm_ref.solvers.line.classwise import Claim, Classwise, by_class, claims
from xsrm_ref.solvers.line.outlooks import both_ways
from xsrm_ref.solvers.line.viterbi import Line
from xsrm_ref.solvers.select.relaxation import Box, Relaxation

_ROUNDS = 8  # The steps between two searches for an incumbent. A call makes two such searches.
_DEFLECTION = 0.5  # The share of the newest subgradient in the direction.
_FINE = 60  # The bits of a multiplier that are kept when it is made an integer.
_ALLOWANCE = 1500  # The steps for each entry that an easy sample needs, however long it is.


class Ascent:
    """The multipliers of one sample. `answers` has the counts that the classes lately picked."""

    def __init__(self, relaxation: Relaxation, prices: Sequence[int]) -> None:
        self._relaxation, line = relaxation, cast(Line, relaxation.model)
        self._one, self._entry = relaxation.scale.one, 1 / len(line.entries)  # A mean gain.
        self._owns, cells = by_class(line.entries, len(prices))
        self._doubles = [[(cell, gain / self._one) for cell, gain in own] for own in self._owns]
        self._sizes = [0.0] * cells + [30 * self._entry]  # Each multiplier moves in proportion.
        for own in self._doubles:
            for cell, gain in own:
                self._sizes[cell] = max(self._sizes[cell], gain)
        self._best = _potentials(line, prices, self._one)
        self.answers: list[Vector] = []
        relaxation.work.allow(_ALLOWANCE * len(line.entries))
        self.restart()

    def restart(self) -> None:
        """Prepares for another box, from the best multipliers of the last."""
        self._multipliers, self._top = self._best, -math.inf
        self._direction: Sequence[float] = ()
        self._boldness, self._failures = 0.5, 0

    def improve(self, box: Box, descend: Callable[[Vector], object]) -> Classwise:
        """The best bound after more steps. `descend` looks for an incumbent near some counts."""
        relaxation = self._relaxation
        in_doubles = [self._claims(i, high) for i, (_, high) in enumerate(box)]
        rebates = [self._double(relaxation.rebate(i, span)) for i, span in enumerate(box)]
        least = sum([cost[0] for cost in relaxation.costs])
        self.answers = []
        for done in range(1, 2 * _ROUNDS + 1):
            bound, excess = self._evaluate(box, in_doubles, rebates)
            if done % _ROUNDS == 0:
                descend(self.answers[-1])
            if not self._step(bound, self._double(relaxation.ceiling - least) - bound, excess):
                break
        multipliers = [int(math.ldexp(x, _FINE)) * self._one >> _FINE for x in self._best]
        relaxation.work.spend(40 * len(multipliers) + 25 * sum([high + 20 for _, high in box]))
        return Classwise(relaxation, box, self._owns, multipliers)

    def _double(self, amount: int) -> float:
        """No gain repays more than a few times `one`."""
        return min(amount, 16 * self._one) / self._one

    def _claims(self, i: int, high: int) -> list[Claim[float]]:
        """The class's least cost is left out, since it could swamp the rest."""
        doubles = self._doubles[i]
        return [
            Claim(
                doubles + [(cell, self._double(gain)) for cell, gain in own[len(doubles) :]],
                [self._double(cost - costs[0]) for cost in costs],
            )
            for own, costs in claims(self._relaxation, i, self._owns[i], len(self._sizes) - 1, high)
        ]

    def _evaluate(
        self, box: Box, in_doubles: list[list[Claim[float]]], rebates: list[float]
    ) -> tuple[float, list[int]]:
        """The bound, and for each cell how many classes too many take it."""
        totals = [0.0, *accumulate(self._multipliers)]
        bound, changes, counts = 1 - totals[-1], [-1] + [0] * len(self._sizes), []
        steps = 7 * len(totals)
        for each, (low, _), rebate in zip(in_doubles, box, rebates):
            is_far_from_the_end = totals[-1] - totals[each[0].own[-1][0] + 1] >= rebate
            answers = []
            for claim in each[:1] if is_far_from_the_end else each:
                reduced, found = claim.answer(totals)
                floor = min(reduced[low:])
                answers.append((floor, reduced.index(floor, low), found))
                steps += 5 * len(claim.own) + 7 * len(found) + 2 * len(reduced) + 80
            floor, count, found = min(answers)
            bound += floor
            counts.append(count)
            for _, start, stop in found[:count]:
                changes[start] += 1
                changes[stop] -= 1
        self._relaxation.work.spend(steps)
        self.answers.append(tuple(counts))
        return bound, list(accumulate(changes[:-1]))

    def _step(self, bound: float, gap: float, excess: list[int]) -> bool:
        """Moves the multipliers by a share of Polyak's length, unless no gap is left."""
        now = self._multipliers
        if bound > self._top:
            self._top, self._best, self._failures = bound, now, 0
            self._boldness = min(1, 1.2 * self._boldness)
        else:
            self._failures += 1
            self._boldness *= 1 if self._failures % 2 else 0.7
        if gap < self._entry / 10**6:
            return False
        pairs = zip(self._direction or excess, excess)
        self._direction = direction = [old + _DEFLECTION * (new - old) for old, new in pairs]
        moves = [d * size if x or d > 0 else 0.0 for d, size, x in zip(direction, self._sizes, now)]
        norm = sum(map(mul, moves, direction)) + self._entry
        length = self._boldness * (gap + self._entry / 20) / norm
        self._multipliers = [y if (y := x + length * d) > 0 else 0.0 for x, d in zip(now, moves)]
        return True


def _potentials(line: Line, prices: Sequence[int], one: int) -> list[float]:
    """What each cell adds to the value of a pass: the mean of that from the left and the right."""
    left, right = both_ways(line.entries, prices, [0] * len(prices), 2 * one)
    best = max(0, *[value for _, value in left])
    firsts = [entry for entry, opens, _, _ in line.entries if opens]
    inner = [left[entry][0] - max(0, right[entry - 1][0]) for entry in firsts[1:]]
    return [(b - a) / (2 * one) for a, b in pairwise([-best, *inner, best, best])]
