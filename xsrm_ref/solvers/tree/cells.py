"""A tree, as the classwise bound needs it (Lemma 8). Any layout and any multipliers are sound."""

import math
from itertools import islice

from xsrm_ref.solvers.classwise.bound import Classwise, reduced
from xsrm_ref.solvers.select.frontier import Frontier
from xsrm_ref.solvers.select.model import States
from xsrm_ref.solvers.select.relaxation import Box, Relaxation
from xsrm_ref.solvers.tree.classwise import slopes
from xsrm_ref.solvers.tree.estimates import Estimates
from xsrm_ref.solvers.tree.layout import surplus_within
from xsrm_ref.solvers.tree.memory import Memory
from xsrm_ref.solvers.tree.options import options
from xsrm_ref.solvers.tree.prospects import sweep

_TRIES = 5


class TreeCells(Estimates):
    """A pruning has all of each cell exactly once, so a multiplier may be negative."""

    least = -math.inf

    def __init__(self, memory: Memory, relaxation: Relaxation) -> None:
        super().__init__(relaxation)
        self._memory = memory

    def recall(self) -> list[int] | None:
        if not (recalled := self._memory.recall(self._relaxation, self._model.nodes)):
            return None
        self.lay_out(recalled[0])
        return recalled[1]

    def bound(self, box: Box, totals: list[int]) -> Classwise:
        self._memory.last = self._relaxation, self.layout.cells, totals
        fillers, reduced_costs = self.layout.fillers(totals), []
        for own, cost, (_, high) in zip(self.layout.owns, self._relaxation.costs, box):
            self._relaxation.work.spend(15 * len(own))
            leaves = [(surplus_within(g, w, totals[b] - totals[a]), a, b) for a, b, g, w in own]
            found = list(islice(slopes(self._hull(leaves, 0, fillers, high)), high))
            reduced_costs.append(reduced([cost[2 * r] for r in range(len(found) + 1)], found))
        return Classwise(self._relaxation, box, totals, reduced_costs)

    def sweep(self, classwise: Classwise, frontier: Frontier) -> States:
        """If the options are too many for its width, it takes the best, to find an incumbent."""
        totals, slack = classwise.totals, self._relaxation.ceiling - classwise.bound
        tolls = [classwise.toll(i, span) for i, span in enumerate(frontier.box)]
        room = _room(len(totals), frontier.width)
        for _ in range(_TRIES):
            found = options(self._model, self.layout, totals, tolls, slack, frontier)
            if len(listed := list(islice(found, room))) < room:
                return sweep(listed, self._model.nodes.root.span[1], totals[-1], frontier)
            frontier.is_complete = False
            slack = min(slack, sorted(tolls)[len(tolls) // 2]) // 3
        return {}

    def sweep_steps(self, box: Box) -> float:
        return 0


def _room(cells: int, width: int) -> int:
    """The options that a sweep may have."""
    return (cells + 100) * math.isqrt(width)
