"""How the classwise bound closes a box. Only speed depends on this module, never an answer."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property, partial

from xsrm_ref.solvers.classwise.bound import Classwise
from xsrm_ref.solvers.classwise.cells import Cells
from xsrm_ref.solvers.classwise.fits import ERM, Fits
from xsrm_ref.solvers.classwise.multipliers import Ascent
from xsrm_ref.solvers.select.cover import Cover
from xsrm_ref.solvers.select.frontier import TooLong, TooWide
from xsrm_ref.solvers.select.pricing import Pricing
from xsrm_ref.solvers.select.relaxation import Dual, Relaxation
from xsrm_ref.solvers.select.strategy import split, undecided

_WIDTH = 4  # The states that a first sweep keeps. Each failure allows four times as many.
_RECALLED = 32  # The width of a sweep at the multipliers of a smaller sample.
_PATIENCE = 2400  # Steps for each cell, over the classes, that a long sample first gives to passes.
_TIES = 64  # Up to this width, the choice among ties is left to the sweep's fixed order.


class ByClass:
    """The fallback for when the gaps of many classes add up and a sweep is too wide."""

    def __init__(
        self,
        make_cells: Callable[[Relaxation], Cells],
        erm: ERM,
        relaxation: Relaxation,
        cover: Cover,
        pricing: Pricing,
        recalls: bool,
    ) -> None:
        self._relaxation, self._cover, self._pricing = relaxation, cover, pricing
        self._cells, self._fits = make_cells(relaxation), Fits(erm, relaxation, cover)
        self._recalled = self._cells.recall() if recalls else None
        self._width, self._swept, self._next_try = _WIDTH, 0, 0
        self._too_long = False  # Whether the last sweep was.
        if self._cannot_sweep():  # Then a round is dear, and splitting may be enough.
            self._next_try = _PATIENCE * len(self._cells.sizes) // len(cover.box)

    @cached_property
    def _ascent(self) -> Ascent:
        counts = enumerate(self._relaxation.counts())
        prices = [self._pricing.tangent(i, count) // 2 for i, count in counts]
        return Ascent(self._relaxation, self._cells, prices)

    def __call__(self, dual: Dual) -> bool:
        """Raises the bound while that is quick, then sweeps, and splits when both have stalled.

        If it does little better than a pass, it declines for as long again as it has taken.
        """
        relaxation, cover, work = self._relaxation, self._cover, self._relaxation.work
        if work.steps < self._next_try:
            return False
        if self._by_recall(dual.prices):
            return True
        if not self._ascent.picked:
            if (hull := cover.hull()) != cover.box:  # One box is less work than its parts.
                cover.merge(self._pricing.fresh(hull))
                return True
            # This bound is weak, but an early refusal has a gap to name.
            cover.bound = max(cover.bound, self._ascent.bound(cover.box).bound)
        self._ascent.restart()
        start, gap = work.steps, relaxation.ceiling
        while True:
            classwise = self._ascent.improve(cover.box, partial(self._pricing.descend, cover.box))
            if self._rules_out(classwise, dual.prices):
                return True
            prices = self._prices(classwise)
            if self._cannot_sweep() and self._hands_back(classwise, prices):
                self._next_try = 2 * work.steps - start
                return True
            before, gap = gap, relaxation.ceiling - classwise.bound
            is_small = gap < self._ascent.unit
            if 3 * gap < before and not is_small and undecided(cover.box):
                continue
            branch = self._branch()
            if self._by_erm() or self._sweep(classwise, prices, can_split=bool(branch)):
                return True
            if 5 * (gap := relaxation.ceiling - classwise.bound) < 4 * before:
                continue
            if classwise.bound <= dual.bound:
                self._next_try = 2 * work.steps - start
                return False
            if branch:
                split(cover, self._pricing, *branch, classwise.within, prices)
                return True
            if self._too_long or self._cells.sweep_steps(cover.box) > work.steps:
                return False

    def _cannot_sweep(self) -> bool:
        return self._too_long or self._cells.sweep_steps(self._cover.box) == math.inf

    def _hands_back(self, classwise: Classwise, prices: Sequence[int]) -> bool:
        """Puts the box back if passes have become nearly as good in it."""
        relaxation, box = self._relaxation, self._cover.box
        dual = self._pricing.for_a_sweep(box, relaxation.solve(box, prices))
        gap = relaxation.ceiling - classwise.bound
        if relaxation.ceiling - dual.bound > 4 * gap + self._ascent.unit:
            return False
        self._cover.put_back(dual.bound, dual.prices)
        return True

    def _by_recall(self, prices: Sequence[int]) -> bool:
        """Whether the multipliers of a smaller sample close the box. They are tried once."""
        totals, self._recalled = self._recalled, None
        if not totals:
            return False
        if self._rules_out(classwise := self._cells.bound(self._cover.box, totals), prices):
            return True
        return self._closes(classwise, self._prices(classwise), _RECALLED)

    def _prices(self, classwise: Classwise) -> list[int]:
        """Those at which a pass comes nearest to this bound."""
        prices = []
        for i, (low, high) in enumerate(self._cover.box):
            toll = max(1, classwise.toll(i, (low, high)))
            is_free = high <= max(1, low)
            prices.append(toll if is_free else min(toll, self._pricing.chord(i, (low, high))))
        return prices

    def _rules_out(self, classwise: Classwise, prices: Sequence[int]) -> bool:
        """Whether the bound rules out the whole box. If not, it trims the ends of each span."""
        cover, ceiling, within = self._cover, self._relaxation.ceiling, classwise.within
        cover.bound = max(cover.bound, classwise.bound)
        if cover.bound > ceiling:
            cover.put_back(cover.bound, prices)
            return True
        for i, (low, high) in enumerate(cover.box):
            if within(i, (high, high)) > ceiling:
                high = cover.trim(within, i, range(high, low - 1, -1), prices)
            if within(i, (low, low)) > ceiling:
                cover.trim(within, i, range(low, high + 1), prices)
        return False

    def _by_erm(self) -> bool:
        """Once narrow sweeps have failed, ERM gives incumbents. Whether it closes the box too."""
        if self._width < _TIES:
            return False
        k, fitted = self._fits.near(self._ascent.picked)
        return fitted is not None and self._width > _TIES and self._cover.settle(k, *fitted)

    def _sweep(self, classwise: Classwise, prices: Sequence[int], can_split: bool) -> bool:
        """Whether a sweep closes the box. Those that fail get half of the time, or all of it."""
        work, start = self._relaxation.work, self._relaxation.work.steps
        if 2 * self._swept * can_split + self._cells.sweep_steps(self._cover.box) > start:
            return False
        if self._closes(classwise, prices, self._width):
            return True
        self._width *= 1 if self._too_long else 4
        self._swept += work.steps - start
        return False

    def _closes(self, classwise: Classwise, prices: Sequence[int], width: int) -> bool:
        dual = self._relaxation.solve(box := self._cover.box, prices)
        try:
            self._cover.sweep(box, dual, width, partial(self._cells.sweep, classwise))
        except TooWide as failure:
            self._too_long = isinstance(failure, TooLong)
            return False
        return True

    def _branch(self) -> tuple[int, int] | None:
        """The class whose cost has wavered most in its answers, and a count just above its mean."""
        choices = []
        for i, (low, high) in enumerate(self._cover.box):
            if (low := max(low, self._relaxation.stride - 1)) < high:  # No use parting one k.
                counts = [min(max(answer[i], low), high) for answer in self._ascent.picked]
                cost, mean = self._relaxation.costs[i], min(sum(counts) // len(counts), high - 1)
                spread = sum([abs(cost[2 * count] - cost[2 * mean]) for count in counts])
                choices.append((spread, high - low, i, mean + 1))
        return max(choices)[2:] if choices else None
