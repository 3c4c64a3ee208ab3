"""The cheapest partitions of a finite domain into one hypothesis for each class.

A sweep gives away the first free point, in every way, until each class has its hypothesis. After
each move it keeps only the cheapest partial answers. If it drops none that had a chance, it is
exact. Otherwise the next sweep is wider, and need only beat the best partition so far.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from xsrm_ref import limits
from xsrm_ref.paper.loss import Vector
from xsrm_ref.solvers.finite.multipliers import Menu, Multipliers
from xsrm_ref.solvers.vectors import replaced

_WIDENING = 4
# The steps that it takes to try a hypothesis, to sort one, to ask a class for its options, and to
# make and sort a partial answer.
_TRY, _SORT, _CALL, _PARTIAL = 3, 2, 12, 70


class Partial(NamedTuple):
    """Hypotheses for some classes. Any partition that extends them costs at least `cost`."""

    cost: int
    free: int
    k: Vector  # A class without a hypothesis has the level 0.
    masks: Vector


class Options:
    """One class's hypotheses, each known by its place in the menu."""

    def __init__(self, menu: Menu, excess: Sequence[int], spend: Callable[[int], None]) -> None:
        self._subsets, self._spend = menu.subsets, spend
        self.excess, self.masks, self.levels = excess, menu.subsets.masks, menu.levels
        self._sorted: dict[int, list[int]] = {}

    def starting(self, free: int, is_last: bool, room: int) -> Sequence[int]:
        """Those that start at the first free point, cheapest first. The last class takes all.

        Any whose excess is above `room` may be left out, so it must not rise between calls.
        """
        if is_last:
            return [self._subsets.places[free]] if free in self._subsets.places else []
        if (first := free & -free) not in self._sorted:
            places, excess = self._subsets.by_first_point.get(first, ()), self.excess
            within = [j for j in places if excess[j] <= room]
            self._sorted[first] = sorted(within, key=excess.__getitem__)
            self._spend(_CALL + len(places) + _SORT * len(within))
        return self._sorted[first]


class PartitionSearch:
    """For each k, a cheapest partition of just those levels, if it is within `slack` of the least.

    With a negative slack there are no ties: a partition must beat the best by that much.
    `best` holds those found so far, cheapest first. None that is missing costs less than `floor`.
    """

    def __init__(self, menus: Sequence[Menu], multipliers: Multipliers, slack: int) -> None:
        self._menus, self._multipliers, self._slack = menus, multipliers, slack
        cause = "the search of G_k needs more steps"
        self._budget = limits.Budget("STEPS", cause, "use smaller classes")
        self._ceiling = sum(max(menu.costs) for menu in menus)
        self._work = 0
        self.best: list[Partial] = []
        self.floor = multipliers.bound

    def run(self) -> None:
        """Sweeps until one sweep is exact. Between two, it spends as long on the multipliers."""
        width = 1
        while (cutoff := self._sweep(width)) <= self._ceiling:
            self.floor, width = max(self.floor, cutoff), width * _WIDENING
            for _ in range(self._work // self._multipliers.work):
                if not self._multipliers.improve(self._ceiling):
                    break
                self._spend(self._multipliers.work)
            self._work = 0

    def _sweep(self, width: int) -> int:
        """Finds the partitions that cost less than the result. That is above the ceiling, unless
        the width made it drop a partial answer."""
        bound, options = self._multipliers.bound, []
        for menu, excess in zip(self._menus, self._multipliers.excess()):
            options.append(Options(menu, excess, self._spend))
            self._spend(_TRY * len(excess))
        nothing, everything = (0,) * len(options), (1 << self._menus[0].subsets.size) - 1
        layer, cutoffs = [Partial(bound, everything, nothing, nothing)], []
        for _ in options:
            layer, cutoff = self._next_layer(layer, options, width)
            cutoffs.append(cutoff)
        if layer:
            self.best = self._undominated(self.best + layer)
            self._ceiling = self.best[0].cost + self._slack
        return min(cutoffs)

    def _next_layer(
        self, layer: list[Partial], options: list[Options], width: int
    ) -> tuple[list[Partial], int]:
        """The cheapest extensions, and a cost below which none is missing."""
        extended: list[Partial] = []
        cutoff, room = self._ceiling + 1, self._ceiling - self._multipliers.bound
        for cost, free, k, masks in layer:
            waiting, work = [i for i, k_i in enumerate(k) if not k_i], len(k)
            # Some class takes the first free point. When none is left, the rest take nothing.
            for i in waiting if free else waiting[:1]:
                own, work = options[i], work + _CALL
                for j in own.starting(free, len(waiting) == 1, room):
                    work += _TRY
                    if (dearer := cost + own.excess[j]) >= cutoff:
                        break
                    if (mask := own.masks[j]) & free == mask:
                        work += _PARTIAL + len(k)
                        new_k, new_masks = replaced(k, i, own.levels[j]), replaced(masks, i, mask)
                        extended.append(Partial(dearer, free ^ mask, new_k, new_masks))
                if len(extended) > 2 * width:
                    extended, cutoff = self._cheapest(extended, width, cutoff)
            self._spend(work)
        return self._cheapest(extended, width, cutoff)

    def _cheapest(
        self, partials: list[Partial], width: int, cutoff: int
    ) -> tuple[list[Partial], int]:
        """At most `width` of them, and the cutoff, lowered to the cost of any that had to go."""
        kept = self._undominated(partials)
        return kept[:width], kept[width].cost if len(kept) > width else cutoff

    def _undominated(self, partials: list[Partial]) -> list[Partial]:
        """Cheapest first. Two that leave the same points to the same classes have the same
        extensions, so the dearer matters only if it is within the slack and has another k."""
        least: dict[tuple[int, tuple[bool, ...]], int] = {}
        kept: dict[tuple[int, Vector], Partial] = {}
        for partial in sorted(partials):
            cost, free, k, _ = partial
            if cost <= least.setdefault((free, tuple(map(bool, k))), cost) + max(self._slack, 0):
                kept.setdefault((free, k), partial)
        return list(kept.values())

    def _spend(self, steps: int) -> None:
        self._work += steps
        self._budget.spend(steps)
