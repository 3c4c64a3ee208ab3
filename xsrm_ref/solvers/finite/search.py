"""The cheapest partitions of a finite domain into one hypothesis for each class.

A sweep gives away the first free point, in every way, until each class has its hypothesis. After
each move it keeps only the cheapest partial answers. If it drops none that had a chance, it is
exact. Otherwise the next sweep is wider, and starts from the best partition so far.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from xsrm_ref import limits
from xsrm_ref.paper.loss import Vector
from xsrm_ref.solvers.finite.multipliers import Menu, Multipliers

_WIDENING = 4
_PARTIAL = 60  # Making and sorting a partial answer takes about as long as this many steps.
_TRIAL = 3  # Trying a hypothesis takes this many.


class Partial(NamedTuple):
    """Hypotheses for some classes. Any partition that extends them costs at least `cost`."""

    cost: int
    free: int
    k: Vector  # A class without a hypothesis has the level 0.
    masks: Vector


Option = tuple[int, int, int]
"""The excess, mask and level of a hypothesis."""


class PartitionSearch:
    """Finds, for each k, a cheapest partition of just those levels, if it costs at most `slack`
    more than the cheapest of all. With a negative slack it finds one within that of the cheapest.

    `best` holds those found so far, cheapest first. No partition costs less than `floor`.
    """

    def __init__(self, menus: Sequence[Menu], multipliers: Multipliers, slack: int) -> None:
        self._menus, self._multipliers, self._slack = menus, multipliers, slack
        cause = "the search of G_k needs more steps"
        self._budget = limits.Budget("STEPS", cause, "use smaller classes")
        self._ceiling = sum(max(menu.costs) for menu in menus) + max(slack, 0)
        self.best: list[Partial] = []
        self.floor = multipliers.bound

    def run(self) -> None:
        """Sweeps until one sweep is exact. Between two, it spends as long on the multipliers."""
        width = 1
        while True:
            self._work = 0
            if (cutoff := self._sweep(width)) > self._ceiling:
                return
            self.floor = max(self.floor, cutoff)
            width *= _WIDENING
            for _ in range(self._work // self._multipliers.work):
                if not self._multipliers.improve(self._ceiling):
                    break
                self._spend(2 * self._multipliers.work)

    def _sweep(self, width: int) -> int:
        """Finds the partitions that cost less than the result. That is above the ceiling, unless
        the width made it drop a partial answer."""
        self._options = self._sorted_options()
        nothing = (0,) * len(self._menus)
        everything = (1 << self._menus[0].subsets.size) - 1
        layer = [Partial(self._multipliers.bound, everything, nothing, nothing)]
        cutoffs = []
        for _ in self._menus:
            self._cutoff = self._ceiling + 1  # The layer holds all that cost less.
            layer = self._next_layer(layer, width)
            cutoffs.append(self._cutoff)
        if layer:
            self.best = self._undominated(self.best + layer)
            self._ceiling = self.best[0].cost + self._slack
        return min(cutoffs)

    def _next_layer(self, layer: list[Partial], width: int) -> list[Partial]:
        extended: list[Partial] = []
        for partial in layer:
            extended += self._extensions(partial)
            if len(extended) > 2 * width:
                extended = self._narrowed(extended, width)
        return self._narrowed(extended, width)

    def _narrowed(self, partials: list[Partial], width: int) -> list[Partial]:
        partials = self._undominated(partials)
        if len(partials) > width:
            self._cutoff = partials[width].cost
        return partials[:width]

    def _extensions(self, partial: Partial) -> Iterator[Partial]:
        """Some class takes the first free point. When none is left, the rest take nothing."""
        cost, free, k, masks = partial
        waiting = [i for i, k_i in enumerate(k) if not k_i]
        room, work = self._cutoff - cost, len(k)
        for i in waiting if free else waiting[:1]:
            for excess, mask, level in self._options[i].get(free & -free, ()):
                work += _TRIAL
                if excess >= room:
                    break
                if mask == free if len(waiting) == 1 else mask & free == mask:
                    work += _PARTIAL + 2 * len(k)
                    new_k, new_masks = _with(k, i, level), _with(masks, i, mask)
                    yield Partial(cost + excess, free ^ mask, new_k, new_masks)
        self._spend(work)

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

    def _sorted_options(self) -> list[dict[int, list[Option]]]:
        """Each class's affordable hypotheses by their first point, cheapest first."""
        room, options = self._ceiling - self._multipliers.bound, []
        for menu, excess in zip(self._menus, self._multipliers.excess()):
            own = [
                option
                for option in zip(excess, menu.subsets.masks, menu.levels)
                if option[0] <= room
            ]
            self._spend(_TRIAL * len(excess) + _PARTIAL * len(own) // 3)
            by_first: dict[int, list[Option]] = {}
            for option in sorted(own):
                by_first.setdefault(option[1] & -option[1], []).append(option)
            options.append(by_first)
        return options

    def _spend(self, steps: int) -> None:
        self._work += steps
        self._budget.spend(steps)


def _with(vector: Vector, i: int, value: int) -> Vector:
    return (*vector[:i], value, *vector[i + 1 :])
