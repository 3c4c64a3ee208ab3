"""Better prices and wider sweeps in turn, until the incumbent meets the bound."""

from collections import Counter, defaultdict
from fractions import Fraction
from itertools import count
from typing import Any

from xsrm_ref import limits
from xsrm_ref.solvers.erm.budgets import GRAIN, Arc, Budgeted, Fit, M
from xsrm_ref.solvers.erm.graph import Graph
from xsrm_ref.solvers.erm.prices import Shares, descents, mix
from xsrm_ref.solvers.erm.sweep import Sweep
from xsrm_ref.solvers.refusal import at_most

FEW = 5  # With no more budgets than this, the mixture is the quicker way to prices from the start.
STEPS_PER_CUBE = 200  # The mixture waits until about its cost has been spent: this times M³.
FIRST_WIDTH = 16
_FIRST_GAP = 64  # The first target lies this fraction of a point below the bound.


class BudgetSearch(Budgeted[M]):
    """The search. A structure supplies its passes and its arcs."""

    def solve(self) -> tuple[Fraction, Any]:
        """The least empirical loss over G_k, and a witness of it."""
        try:
            self.search()
        except limits.LimitError as error:
            gain = max(0, self.incumbent.gain)
            raise limits.LimitError(
                f"{error}. The best so far has a loss of at most {at_most(1 - gain / self.one)}, "
                f"and a gap of {at_most((self.bound - gain) / self.one)} to the least"
            ) from None
        return self.fitted()

    def fitted(self) -> tuple[Fraction, Any]:
        """The incumbent's loss and witness."""
        return 1 - Fraction(self.incumbent.gain, self.one), self.witness(self.incumbent.pieces)

    def search(self) -> None:
        """Makes the incumbent the best there is."""
        size, self._counted = len(self.budgets), set[int]()
        # Prices too low to outweigh any error find the simplest of those that err least.
        known = [self.try_prices([1] * size)]
        if self.solved:
            return
        self.try_prices([self.one + 1] * size)  # One piece is within any budgets.
        # A point that a piece inside another gains is worth half a point to each of two budgets.
        halves = [w // 2 if budget else self.one for w, budget in zip(self.weights, self.budgets)]
        known.append(self.try_prices(halves))
        for turn, shares in enumerate(descents(self) if size > FEW else ()):
            self._close(shares, turn)
            known = [fit for _, fit in shares[-4 * size :]]
            if self.work.steps > STEPS_PER_CUBE * size**3:
                break
        # Only exact prices prove an optimum that a great many classifiers tie with.
        shares, turns = [] if self.solved else mix(self, known), count()
        while not self.solved:
            self._close(shares, next(turns))

    def _close(self, shares: Shares, turn: int) -> None:
        """Sweeps for lower and lower targets, as long as this turn's width gets anywhere.

        Few states can reach a high target. Turn 0 looks for an incumbent: it takes any better path
        in its graphs, and does not give up early. A budget with no price is not counted until a
        sweep overdraws it, since it would only multiply the states that tie.
        """
        flow: defaultdict[Any, float] = defaultdict(float)
        for share, fit in shares:
            for piece in fit.pieces:
                flow[piece] += share
        self._counted |= {i for i, price in enumerate(self.prices) if price > 1}
        gap, before = max(self.point, self.dual - self.bound) // _FIRST_GAP, self.better
        while not self.solved:
            target = max(self.better, self.bound - gap + gap % GRAIN)
            graph = Graph(self, target, self._counted)
            self.tighten(max(target - GRAIN, graph.bound))
            if graph.bound < target:
                gap = self.bound - graph.bound + GRAIN
                continue
            sweep = Sweep(self, graph, target if turn else self.better, FIRST_WIDTH * 4**turn)
            self.offer(fit := self._fit(path := sweep.best_path(flow)))
            if sweep.complete:
                self.tighten(max(target - GRAIN, fit.gain))
            if overdrawn := {i for i, budget in enumerate(self.budgets) if fit.use[i] > budget}:
                self._counted |= overdrawn
                continue
            early = self.better < target and (self.better == before or gap < self.point)
            if not (sweep.complete or path or (early and not turn)):
                return
            gap = max(GRAIN, 4 * gap)

    def _fit(self, path: list[Arc]) -> Fit:
        use = Counter([i for _, _, _, uses, _ in path for i in uses])
        return Fit(
            sum([gain for _, _, gain, _, _ in path]) if path else -GRAIN,
            [use[i] for i in range(len(self.budgets))],
            [piece for *_, piece in path if piece is not None],
        )
