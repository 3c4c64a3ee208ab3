"""In what order to bound, cut and sweep. Only speed depends on this module, never an answer."""

import math
from collections.abc import Callable, Sequence
from functools import partial

from xsrm_ref.solvers.select.cover import Cover, Node, Within
from xsrm_ref.solvers.select.frontier import TooWide
from xsrm_ref.solvers.select.plan import Plan
from xsrm_ref.solvers.select.pricing import FEW, Pricing
from xsrm_ref.solvers.select.relaxation import Box, Dual, Relaxation

Fallback = Callable[[Relaxation, Cover, Pricing, bool], Callable[[Dual], bool]]
"""Makes a structure's own way to close or put back the box in hand, which may decline.

The last argument says whether to try first what served the last search.
"""

_PROBES = 40  # The most passes to spend on them, if there is a fallback.


class Strategy:
    """Branch and bound, always on the box with the lowest bound."""

    def __init__(
        self, relaxation: Relaxation, cover: Cover, plan: Plan, fallback: Fallback | None = None
    ) -> None:
        self._relaxation, self._cover, self._plan = relaxation, cover, plan
        self._pricing = Pricing(relaxation, plan.headroom)
        classes = len(relaxation.classes)
        self._make_fallback = fallback if classes > FEW else None
        # Without stakes, a plain sweep is never done with a class, and the fallback comes first.
        self.is_direct = bool(self._make_fallback) and not relaxation.model.stakes
        self._falls_back = self.is_direct or plan.is_hard
        self._probes = _PROBES if self._make_fallback else math.inf
        self._fallback: Callable[[Dual], bool] | None = None
        self._width, self._next_sweep = _first_width(classes, bool(self._make_fallback)), 0
        self._probe_below: float = math.inf
        self._descended = False

    @property
    def fell_back(self) -> bool:
        return self._fallback is not None

    def begin(self, box: Box) -> None:
        """Closes a box of which nothing is known yet."""
        relaxation, cover, pricing = self._relaxation, self._cover, self._pricing
        cover.box = box
        if relaxation.model.stakes is None:  # The box is wide, and a pass at its chords is slow.
            dual = pricing.descend(box, self._plan.counts)
            if self.is_direct:
                return self.exhaust(Node(0, box, dual.prices))
            self._trim(relaxation.without_loss(box, dual))
        return self.exhaust(Node(0, cover.box, pricing.fresh(cover.box)))

    def exhaust(self, first: Node) -> None:
        """Adds a box to the cover, and closes all that it has."""
        self._cover.add(first)
        self._descended = False
        while node := self._cover.take():
            self._close(node.prices)

    def _close(self, prices: Sequence[int]) -> None:
        """Narrows the box in hand while that pays, and then sweeps or splits it."""
        relaxation, cover, pricing = self._relaxation, self._cover, self._pricing
        while True:
            box = cover.box
            dual = relaxation.solve(box, prices)
            if cover.attains(dual) or (self.is_direct and self._fall_back(dual)):
                return
            dual = pricing.ascend(box, dual, rounds=1, boldness=2)
            cover.bound = max(cover.bound, dual.bound)
            if dual.bound > relaxation.ceiling:
                cover.put_back(dual.bound, dual.prices)
                return
            self._trim(dual)
            self._probe(dual)
            if cover.attains(dual):
                return
            prices = pricing.chords(box, cover.box, dual.prices)
            if not (_much_narrower(cover.box, box) or self._descend()):
                self._sweep_or_split(dual)
                return

    def _trim(self, dual: Dual) -> bool:
        """Cuts off all that this pass rules out at the ends of each span, if there is any."""
        box, slack = self._cover.box, self._relaxation.ceiling - dual.bound
        within = partial(self._relaxation.bound_within, dual)
        for i, (low, high) in enumerate(box):
            if low < high and slack >= 0:
                cost, price = self._relaxation.costs[i], dual.prices[i]
                if cost[2 * high] - price * high > dual.floors[i] + slack:
                    high = self._cover.trim(within, i, range(high, low - 1, -1), dual.prices)
                if low < high and cost[2 * low] - price * low > dual.floors[i] + slack:
                    self._cover.trim(within, i, range(low, high + 1), dual.prices)
        return self._cover.box != box

    def _probe(self, dual: Dual) -> None:
        """Moves some prices on purpose, and trims by each pass."""
        box, gap = self._cover.box, self._relaxation.ceiling - dual.bound

        def trims(moved: dict[int, int]) -> bool:
            self._probes -= 1
            prices = [moved.get(i, price) for i, price in enumerate(dual.prices)]
            return self._trim(self._relaxation.solve(self._cover.box, prices)) and self._probes > 0

        is_due = self.fell_back or not self._plan.is_hard
        if is_due and gap < self._probe_below and self._probes > 0:
            raised, lowered, lowered_singly = self._pricing.probes(box, dual)
            all(map(trims, raised))  # After one failure, the others nearly always fail too.
            if lowered and not trims(lowered) and self._cover.box == box:
                all(map(trims, lowered_singly))
            if (raised or lowered) and self._cover.box == box:
                self._probe_below = gap // 16

    def _descend(self) -> bool:
        """Whether a local search betters the incumbent. It is tried once, if classes are many."""
        box, ceiling = self._cover.box, self._relaxation.ceiling
        if not self._descended and undecided(box) > FEW:
            self._descended, self._probe_below = True, math.inf
            self._pricing.descend(box, self._plan.counts if self._plan.is_hard else ())
        return self._relaxation.ceiling < ceiling

    def _fall_back(self, dual: Dual) -> bool:
        """Whether the structure's own way has dealt with the box."""
        if not (self._make_fallback and self._falls_back):
            return False
        if not self._fallback:
            recalls = self.is_direct or (self._plan.is_hard and self._plan.fell_back)
            self._fallback = self._make_fallback(
                self._relaxation, self._cover, self._pricing, recalls
            )
        return self._fallback(dual)

    def _sweep_or_split(self, dual: Dual) -> None:
        """Splitting gets as much time as the sweeps that have failed."""
        cover, pricing, work = self._cover, self._pricing, self._relaxation.work
        if self._plan.offer:  # Any sooner, and boxes are swept that would have lasted if trimmed.
            self._plan.offer(self._relaxation)
        if not self.is_direct and self._fall_back(dual):
            return
        box, start = cover.box, work.steps
        is_due = (undecided(box) > FEW or pricing.is_tight(dual)) and start >= self._next_sweep
        if is_due or not undecided(box):
            try:
                self._sweep(cover.hull() if undecided(box) else box, dual)
            except TooWide:
                self._width, self._next_sweep = 4 * self._width + 1, 2 * work.steps - start
                self._falls_back = True
                cover.put_back(dual.bound, dual.prices)
            return
        within = partial(self._relaxation.bound_within, dual)
        split(cover, pricing, *pricing.branch(box, dual), within, dual.prices)

    def _sweep(self, box: Box, dual: Dual) -> None:
        if box != self._cover.box:
            prices = self._pricing.chords(self._cover.box, box, dual.prices)
            dual = self._relaxation.solve(box, prices)
        self._cover.sweep(box, self._pricing.for_a_sweep(box, dual), self._width)


def split(
    cover: Cover,
    pricing: Pricing,
    i: int,
    count: int,
    within: Within,
    prices: Sequence[int],
) -> None:
    """Parts the box in hand just below this count of class i. Both parts wait."""
    box = cover.box
    lower = (*box[:i], (box[i][0], count - 1), *box[i + 1 :])
    cover.cut_off(within(i, lower[i]), i, lower[i], pricing.chords(box, lower, prices))
    cover.put_back(within(i, cover.box[i]), pricing.chords(box, cover.box, prices))


def undecided(box: Box) -> int:
    """How many classes have more than one count."""
    return sum(low < high for low, high in box)


def _first_width(classes: int, has_fallback: bool) -> int:
    """The states that a first sweep may hold. Each failure allows four times as many.

    The more classes, the more is lost by a sweep that fails near its end.
    """
    return min(12 + classes, 100) if has_fallback else 64 + 2 * classes


def _much_narrower(new: Box, old: Box) -> bool:
    """Whether some span has lost more than a quarter."""
    return any(4 * (b - a) < 3 * (high - low) for (a, b), (low, high) in zip(new, old))
