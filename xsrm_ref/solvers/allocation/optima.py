"""Every m with a given total that minimises Σ aᵢ f(mᵢ), where f(m) = √(ln m / m).

f is convex only from 4: f(1) = 0 < f(2) = f(4) < f(3). Among the classes whose floor is lower,
three facts leave only convex problems, which the divisor method solves.

1. Two classes never both sit where f is strictly concave, at 3 or 4, above their floor: moving one
   example between them gains in one of the two directions.
2. A class with a larger aᵢ never has a larger f(mᵢ), or swapping them would gain.
3. So some heaviest classes have 5 or more, the next may have 4, and the others stay at the floor.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import accumulate

from xsrm_ref.exact import Exact, argmin
from xsrm_ref.paper.loss import Vector
from xsrm_ref.solvers.allocation.cutoff import Priorities, gain
from xsrm_ref.solvers.allocation.divisor import Offer, apportion
from xsrm_ref.solvers.allocation.orbits import Orbit

Tied = list[Vector]
"""Allocations of equal value, one from each orbit."""

_CONVEX, _LARGE = 4, 5
_ERROR = 1e-10  # Far above the relative error of a sum of a thousand positive doubles.


class Allocator:
    """One problem. `squares` holds each aᵢ². The floors are all equal, or all at least 3."""

    def __init__(
        self, total: int, floors: Vector, squares: Sequence[Fraction], gains: Priorities
    ) -> None:
        self._total, self._floors, self._gains = total, floors, gains
        self._surplus = total - sum(floors)
        ranks = {square: rank for rank, square in enumerate(sorted(set(squares), reverse=True))}
        self._ranks = [ranks[square] for square in squares]
        self._convex = {i: floor for i, floor in enumerate(floors) if floor >= _CONVEX}
        others = [i for i in range(len(floors)) if i not in self._convex]
        self._others = sorted(others, key=self._ranks.__getitem__)  # The heaviest first.

    def optima(self, value: Callable[[Vector], Exact]) -> frozenset[Orbit]:
        """The argmin set of the objective `value`, as disjoint orbits."""
        rivals = {tied[0]: tied for tied in self._rivals()}
        best = argmin(rivals, key=value)
        return frozenset(self._orbit(m) for winner in best for m in rivals[winner])

    def _rivals(self) -> Iterator[Tied]:
        floor, surplus = min(self._floors), self._surplus
        if self._convex or not (floor == 1 or surplus <= 4 - floor):
            yield from self._layouts(floor)
        else:
            # One class takes the whole surplus. At floor 1 that is since f(x+y-1) < f(x) + f(y).
            # Its f rises or falls, which favours the lightest or heaviest, or stays at f(2) = f(4).
            takers = list({self._ranks[i]: i for i in self._others}.values())
            for taker in takers if (floor, surplus) == (2, 2) else (takers[0], takers[-1]):
                yield [tuple([floor + surplus * (i == taker) for i in range(len(self._floors))])]

    def _layouts(self, floor: int) -> Iterator[Tied]:
        """The optima of each layout of fact 3 that a Lagrangian bound does not rule out."""
        order, weights = self._others, self._gains.weights
        # At floor 2, a class at 3 or 4 does better to give its surplus to a larger one.
        bounds = {
            (large, fours): 0.0
            for large in range(0 if self._convex else 1, len(order) + 1)
            for fours in range(1 + (floor == 3 and large < len(order)))
            if large * (_LARGE - floor) + fours <= self._surplus
        }
        least = math.inf
        layout = min(bounds, key=lambda layout: abs(layout[0] - self._surplus // 8))
        while True:
            del bounds[layout]
            large, fours = layout
            starts = self._convex | dict.fromkeys(order[:large], _LARGE)
            small = dict.fromkeys(order[large:], floor) | dict.fromkeys(order[large:][:fours], 4)
            tied = self._solve_convex(starts, small)
            value = sum([a * _f(m_i) for a, m_i in zip(weights, tied[0])])
            least = min(least, value)
            if value <= least * (1 + _ERROR):
                yield tied
            bound = self._lagrangian(floor, {i: tied[0][i] for i in starts})
            bounds = {layout: max(known, bound(*layout)) for layout, known in bounds.items()}
            bounds = {layout: b for layout, b in bounds.items() if b <= least * (1 + _ERROR)}
            if not bounds:
                return
            layout = min(bounds, key=bounds.__getitem__)

    def _lagrangian(self, floor: int, grown: dict[int, int]) -> Callable[[int, int], float]:
        """A bound for every layout: drop the total, and charge the cut-off gain for an example."""
        weights = self._gains.weights
        price = max([weights[i] * gain(m_i, 1) for i, m_i in grown.items()])

        def charged(i: int, m_i: int) -> float:
            return weights[i] * _f(m_i) + price * m_i

        order = self._others
        base = sum([charged(i, grown[i]) for i in self._convex])
        large = [charged(i, grown.get(i) or _best_size(price / weights[i])) for i in order]
        heads = [*accumulate(large, initial=base)]
        tails = [*accumulate([charged(i, floor) for i in order[::-1]], initial=0.0)][::-1]
        return lambda j, fours: (
            (heads[j] + (fours and charged(order[j], 4)) + tails[j + fours]) * (1 - _ERROR)
            - price * self._total
        )

    def _solve_convex(self, starts: dict[int, int], fixed: dict[int, int]) -> Tied:
        """The optima in which only the classes in `starts` grow."""
        gains = self._gains
        sizes = apportion(gains, starts, self._total - sum(starts.values()) - sum(fixed.values()))
        m = tuple([sizes.get(i) or fixed[i] for i in range(len(self._floors))])
        taken = [Offer(gains, i, size - 1, 0) for i, size in sizes.items() if size > starts[i]]
        if not taken:
            return [m]
        # The steps whose gain equals the cut-off may go to any of the classes that offer one.
        cutoff = max(taken)
        have = {offer.i for offer in taken if offer is cutoff or offer.compare(cutoff) == 0}
        could = {i for i, size in sizes.items() if Offer(gains, i, size, 0).compare(cutoff) == 0}
        choices: list[list[int]] = [[]]
        for group in self._orbit(m).groups:
            if tied := [i for i in group if i in have or i in could]:
                choices = [chosen + tied[:n] for chosen in choices for n in range(len(tied) + 1)]
        return [
            tuple([m_i - (i in have) + (i in chosen) for i, m_i in enumerate(m)])
            for chosen in map(set, choices)
            if len(chosen) == len(have)
        ]

    def _orbit(self, m: Vector) -> Orbit:
        """Classes of equal aᵢ can swap sizes, unless a floor forbids it."""
        smallest = dict(sorted(zip(self._ranks, m), reverse=True))
        groups = defaultdict(list)
        for i, rank in enumerate(self._ranks):
            groups[rank, max(smallest[rank], self._floors[i])].append(i)
        sizes = [tuple(sorted([m[i] for i in group])) for group in groups.values()]
        return Orbit(tuple(map(tuple, groups.values())), tuple(sizes))


def _f(m: float) -> float:
    return math.sqrt(math.log(m) / m)


def _best_size(price: float) -> int:
    """The m ≥ 5 that minimises f(m) + price·m, to well within `_ERROR` of that minimum."""
    low, high = _LARGE - 1, _LARGE
    while gain(high, 1) > price:
        low, high = high, 2 * high
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if gain(middle, 1) > price else (low, middle)
    return high
