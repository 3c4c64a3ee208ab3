"""The classifier of greatest gain in which each class keeps within its budget of pieces.

Prices on the budgets give a dual bound. The best prices come from the best mixture of classifiers.
A sweep then closes the gap between that bound and the incumbent.
"""

from collections.abc import Callable, Iterator, Sequence
from decimal import ROUND_CEILING
from fractions import Fraction
from typing import Any, NamedTuple

from xsrm_ref import limits
from xsrm_ref.exact.enclosure import context
from xsrm_ref.paper.loss import Priors, Vector
from xsrm_ref.solvers.erm.mixture import Mixture
from xsrm_ref.solvers.scale import Scale, point_weights
from xsrm_ref.solvers.select.frontier import Frontier
from xsrm_ref.solvers.select.model import Model, dot
from xsrm_ref.solvers.select.relaxation import Relaxation, Span
from xsrm_ref.solvers.select.work import Work

GRAIN = 1 << 40
"""Every gain is a multiple of this, so that whole numbers are fine enough for prices."""

_ROUNDS = 40  # For each budget. The mixture nearly always settles much sooner.
_FIRST_TARGET = 1024  # The first target lies this fraction of the gap below the bound.


class Fit(NamedTuple):
    """A classifier, with its use of each class's budget."""

    gain: int
    use: Sequence[int]
    witness: Any


Shares = list[tuple[Fraction, Fit]]


class BudgetSearch:
    """Class i has kᵢ // 2 pieces to use. If kᵢ is odd, the last piece of all is free to it."""

    def __init__(
        self, m: Sequence[int], priors: Priors, k: Vector, build: Callable[[list[int]], Model]
    ) -> None:
        weights, one = point_weights(m, priors)
        self.model, self.one = build([w * GRAIN for w in weights]), one * GRAIN
        self._k, self.odd = k, [k_i % 2 for k_i in k]
        self.budgets = {i: k_i // 2 for i, k_i in enumerate(k) if k_i // 2 < self.model.most[i]}
        self.incumbent, self.bound = Fit(-1, [], None), self.one
        self.work = Work(len(k), "lower k")

    def solve(self) -> tuple[Fraction, Any]:
        """The least empirical loss over G_k, and a witness of it."""
        try:
            # Prices too low to outweigh any error find the simplest of those that err least.
            freest = self._best([1] * len(self.odd))
            if self.incumbent is not freest:
                self.bound = freest.gain
                self.search(freest)
        except limits.LimitError as error:
            gain = max(0, self.incumbent.gain)
            raise limits.LimitError(
                f"{error}. The best so far has a loss of at most {_at_most(1 - gain / self.one)}, "
                f"and a gap of {_at_most((self.bound - gain) / self.one)} to the least"
            ) from None
        return 1 - Fraction(self.incumbent.gain, self.one), self.incumbent.witness

    def search(self, freest: Fit) -> None:
        """Makes the incumbent the best there is."""
        prices, _ = self.mix(freest)
        for target in self.targets(self.bound):
            self.sweep(prices, target, limits.STATES)

    def sweep(self, prices: Sequence[int], target: int, width: int) -> None:
        """Finds the best classifier if that gains `target`, by the sweep of the search over k."""
        relaxation = _Budgeted(self.model, _Allowance(self.one, self._k), self._k, prices)
        box = tuple([(0, min(most, (k_i + 1) // 2)) for most, k_i in zip(self.model.most, self._k)])
        relaxation.work = self.work
        dual = relaxation.solve(box, prices)
        relaxation.ceiling = self.one - target + GRAIN // 2  # The allowance is not quite 0.
        frontier = Frontier(relaxation, box, dual, width)
        for state, (gain, witness) in self.model.sweep(frontier).items():
            spent = frontier.packing.unpack(state)
            self.offer(
                Fit(gain, [(own + 1 - odd) // 2 for own, odd in zip(spent, self.odd)], witness)
            )

    def mix(self, freest: Fit) -> tuple[list[int], Shares]:
        """The prices that give the lowest bound, and the mixture that attains it."""
        budgets, classes = self.budgets, range(len(self.odd))
        one_piece = self._best([self.one + 1 for _ in classes])
        mixture = Mixture(
            list(budgets.values()), one_piece, self._use(one_piece), one_piece.gain, self.work.spend
        )
        mixture.add(freest, self._use(freest), freest.gain)
        centre, improved = [0 for _ in classes], True
        for _ in range(_ROUNDS * len(budgets)):
            wanted = dict(zip(budgets, mixture.prices()))
            prices = [wanted.get(i, 0) for i in classes]
            if (
                cautious := improved
            ):  # The mixture's own prices swing widely: go a third of the way.
                prices = [(new + 2 * old) // 3 for new, old in zip(prices, centre)]
            fit = self._best(prices)
            bound = fit.gain + sum([prices[i] * (most - fit.use[i]) for i, most in budgets.items()])
            self.bound, centre = min((self.bound, centre), (bound, prices))
            if self.bound < self.incumbent.gain + GRAIN:
                break
            improved = mixture.add(fit, self._use(fit), fit.gain)
            if not (improved or cautious):
                break
        return centre, mixture.shares()

    def targets(self, bound: int) -> Iterator[int]:
        """Gains to aim at, from near the bound down to just above the incumbent.

        Few states can reach a high target, and a sweep that reaches one finds the best there is.
        """
        target, gap = bound + 1, (bound - self.incumbent.gain) // _FIRST_TARGET
        while target > (better := self.incumbent.gain + GRAIN):
            target, gap = max(bound - gap, better), 4 * gap + 1
            yield target

    def offer(self, fit: Fit) -> None:
        """Makes a classifier the incumbent if it keeps within the budgets and gains more."""
        within = all(fit.use[i] <= budget for i, budget in self.budgets.items())
        if within and fit.gain > self.incumbent.gain:
            self.incumbent = fit

    def _best(self, prices: Sequence[int]) -> Fit:
        best = self.model.best(prices, [price * odd for price, odd in zip(prices, self.odd)])
        use = list(best.counts)
        if best.last is not None:
            use[best.last] -= self.odd[best.last]
        self.offer(fit := Fit(best.value + dot(prices, use), use, best.witness))
        self.work.count_pass(best.steps)
        return fit

    def _use(self, fit: Fit) -> list[int]:
        return [fit.use[i] for i in self.budgets]


class _Allowance(Scale):
    """In place of a penalty: next to nothing up to k, and more than any gain beyond it."""

    def __init__(self, one: int, k: Vector) -> None:
        self.one, self._k = one, k

    def term(self, i: int, k_i: int) -> int:
        return k_i if k_i <= self._k[i] else 2 * self.one

    def error(self, terms: int) -> int:
        return 0


class _Budgeted(Relaxation):
    """The relaxation in which a class is paid the price of all its budget, and has no penalty."""

    def __init__(self, model: Model, scale: Scale, k: Vector, prices: Sequence[int]) -> None:
        super().__init__(model, scale, 1 if any(k_i % 2 for k_i in k) else 2, concave=True)
        self._k, self._prices = k, prices

    def floor(self, i: int, span: Span, price: int) -> int:
        return -price * min(span[1], self._k[i] // 2)

    def rebate(self, i: int, span: Span) -> int:
        return self._prices[i] * (self._k[i] % 2)


def _at_most(x: float) -> str:
    """A figure for a refusal, rounded up."""
    return f"{context(3, ROUND_CEILING).create_decimal_from_float(x):g}"
