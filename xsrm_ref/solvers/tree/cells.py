"""A tree, as the classwise bound needs it."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import cast

from xsrm_ref.solvers.classwise.bound import Classwise, reduced
from xsrm_ref.solvers.classwise.cells import Answer, cheapest, doubles
from xsrm_ref.solvers.select.frontier import Frontier
from xsrm_ref.solvers.select.model import States
from xsrm_ref.solvers.select.relaxation import Box, Relaxation
from xsrm_ref.solvers.tree.classwise import Edge, Place, hulls, places, slopes
from xsrm_ref.solvers.tree.model import TreeModel

_ONE = 1 << 50  # The search for multipliers counts in short integers, with this for `one`.
_STEPS_PER_GAIN = 25


class TreeCells:
    """The settled nodes, from left to right."""

    least = -math.inf

    def __init__(self, relaxation: Relaxation) -> None:
        self._relaxation, self._model = relaxation, cast(TreeModel, relaxation.model)
        self._places, self._short, self._steps, one = [], [], 0, relaxation.scale.one
        for place in places(self._model.nodes):
            relaxation.work.spend(100 + 30 * len(place.gains))
            self._steps += _STEPS_PER_GAIN * (1 + len(place.gains))
            self._places.append(place)
            self._short.append(
                place._replace(gains=tuple([(i, g * _ONE // one) for i, g in place.gains]))
            )
        point = 1 / sum(map(len, self._model.nodes.leaves))
        cells = [gains for start, stop, gains in self._short if stop - start == 1]
        self.sizes = [max([gain / _ONE for _, gain in gains], default=point) for gains in cells]

    @staticmethod
    def patience(relaxation: Relaxation) -> int:
        """A pass stays near the root, but this bound visits every node that holds two classes."""
        return 200 * sum(cast(TreeModel, relaxation.model).occupied)

    def bound(self, box: Box, totals: list[int]) -> Classwise:
        found = zip(self._costs(box), self._hulls(self._places, totals, box))
        reduced_costs = [reduced(costs, slopes(edges)) for costs, edges in found]
        return Classwise(self._relaxation, box, totals, reduced_costs)

    def sweep(self, classwise: Classwise, frontier: Frontier) -> States:
        return self._model.sweep(frontier)

    def sweep_steps(self, box: Box) -> float:
        return 0

    def first_multipliers(self, prices: Sequence[int]) -> list[float]:
        """Each cell has its best value as a leaf, and a share of what any node above it adds."""
        costs, ends = doubles(self._relaxation, prices), [0.0, *accumulate(self.sizes)]
        values: list[float] = []
        rates = [0.0] * len(ends)
        for start, stop, gains in self._short:
            split = values.pop() + values.pop() if stop - start > 1 else None
            leaf = max([-min(costs), *[gain / _ONE - costs[i] for i, gain in gains]])
            values.append(leaf if split is None else max(leaf, split))
            rate = (values[-1] - (split or 0)) / (ends[stop] - ends[start] + 1 / _ONE)
            rates[start], rates[stop] = rates[start] + rate, rates[stop] - rate
        return [rate * size for rate, size in zip(accumulate(rates), self.sizes)]

    def answerer(self, box: Box) -> Callable[[list[float]], Iterator[Answer]]:
        all_costs = [doubles(self._relaxation, costs, costs[0]) for costs in self._costs(box)]

        def answer(totals: list[float]) -> Iterator[Answer]:
            found = self._hulls(self._short, [int(total * _ONE) for total in totals], box)
            for costs, edges, (low, _) in zip(all_costs, found, box):
                floor, count = cheapest(reduced(costs, (x / _ONE for x in slopes(edges))), low)
                yield floor, count, _taken(edges, count)

        return answer

    def _costs(self, box: Box) -> list[list[int]]:
        spans = zip(self._relaxation.costs, box)
        return [[cost[2 * count] for count in range(high + 1)] for cost, (_, high) in spans]

    def _hulls(self, all_places: list[Place], totals: list[int], box: Box) -> list[list[Edge]]:
        most = [high for _, high in box]
        self._relaxation.work.spend(self._steps + 3 * sum(most))
        return hulls(all_places, totals, most)


def _taken(edges: list[Edge], count: int) -> Iterator[tuple[int, int]]:
    """The cells of the first corner with this many leaves or more."""
    firsts = accumulate([edge[1] for edge in edges], initial=0)
    along = [edge for edge, first in zip(edges, firsts) if first < count]
    for _, _, start, stop, more in along:
        yield start, stop
        along += more
