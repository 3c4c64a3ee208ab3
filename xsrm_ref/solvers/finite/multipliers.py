"""A lower bound on the cost of a partition, by Lagrange's multipliers.

Charge each hypothesis a multiplier for each of its points. Every partition pays the same, their
sum. So it costs at least as much as if each class took its cheapest hypothesis, overlap or not,
and that sum were paid back. Any multipliers are sound. Good ones shorten the search.
"""

from collections.abc import Sequence
from operator import add
from typing import NamedTuple

from xsrm_ref.solvers.finite.masks import Subsets, bits

_PATIENCE = 6  # Steps without progress, after which the steps are halved.
_HALVINGS = 7  # After this many, the bound hardly moves.


class Menu(NamedTuple):
    """One class's hypotheses, with the least level and the cost of each."""

    subsets: Subsets
    levels: Sequence[int]
    costs: Sequence[int]


class Multipliers:
    """A partition costs `bound` plus the `excess` of each of its hypotheses. None is negative."""

    def __init__(self, menus: Sequence[Menu], start: Sequence[int]) -> None:
        self._menus, self._values = menus, start
        self._distinct = {menu.subsets for menu in menus}
        self.work = sum(own.work for own in self._distinct)
        self.work += sum(2 * len(menu.costs) + len(start) for menu in menus)
        self._halvings = self._stalled = 0
        self._evaluate()
        self.bound, self._best = self._present, self._charged

    def excess(self) -> list[list[int]]:
        """For each class, how much dearer each hypothesis is than its cheapest."""
        cheapest = map(min, self._best)
        return [[cost - least for cost in own] for own, least in zip(self._best, cheapest)]

    def improve(self, target: int) -> bool:
        """Takes Polyak's subgradient step towards a bound of `target`, unless that is futile."""
        norm = sum([g * g for g in self._surplus])
        if not norm or self._halvings > _HALVINGS or self.bound >= target:
            return False
        step = (target - self._present) // norm >> self._halvings
        self._values = [value + step * g for value, g in zip(self._values, self._surplus)]
        self._evaluate()
        self._stalled += 1
        if self._present > self.bound:
            self.bound, self._best, self._stalled = self._present, self._charged, 0
        elif self._stalled == _PATIENCE:
            self._halvings, self._stalled = self._halvings + 1, 0
        return True

    def _evaluate(self) -> None:
        """The present bound, and how many owners too many each point has under it."""
        charges = {own: own.sums(self._values) for own in self._distinct}
        self._charged = [list(map(add, menu.costs, charges[menu.subsets])) for menu in self._menus]
        self._present, self._surplus = -sum(self._values), [-1] * len(self._values)
        for menu, costs in zip(self._menus, self._charged):
            self._present += (least := min(costs))
            mask = menu.subsets.masks[costs.index(least)]
            self._surplus = list(map(add, self._surplus, bits(mask, len(self._values))))
