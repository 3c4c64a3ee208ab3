"""ERM as the classifier of greatest gain that keeps within some budgets of pieces."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from operator import le, sub
from typing import Any, Generic, NamedTuple, TypeVar

from xsrm_ref.paper.loss import Priors, Vector
from xsrm_ref.solvers.scale import point_weights
from xsrm_ref.solvers.select.model import Model, dot
from xsrm_ref.solvers.select.work import FREE_PASSES, Work

GRAIN = 1 << 40
"""Every gain is a multiple of this, so that whole numbers are fine enough for prices."""

Arc = tuple[int, int, int, tuple[int, ...], Any]
"""(tail, head, gain, the budgets of which it uses one, the piece that it starts or None).

A classifier is a path of arcs from node 0 to the greatest node. A head is greater than its tail.
"""

_BITS_PER_STEP = 5000  # Integers this long double the time of a step.

M = TypeVar("M", bound=Model)


class Fit(NamedTuple):
    """A classifier, with its use of each budget."""

    gain: int
    use: Sequence[int]
    pieces: Sequence[Any]


class Budgeted(ABC, Generic[M]):
    """One problem, and what is known of it: no classifier within the budgets gains over `bound`."""

    free_passes = FREE_PASSES
    """A long sample is allowed the steps of this many passes, if that is over `limits.STEPS`."""

    def __init__(
        self, m: Sequence[int], priors: Priors, k: Vector, build: Callable[[list[int]], M]
    ) -> None:
        weights, one = point_weights(m, priors)
        self.weights, self.one, self.k = [w * GRAIN for w in weights], one * GRAIN, k
        self.point = sorted(self.weights)[len(k) // 2]  # What a typical point gains.
        self.model = build(self.weights)
        self.budgets = [min(k_i // 2, most) for k_i, most in zip(k, self.model.most)]
        self.incumbent, self.bound = Fit(-GRAIN, [], []), self.one
        self.prices: Sequence[int] = []
        """The best prices so far, whose dual bound is `dual`."""
        self.dual = 2 * self.one
        self.work = Work(len(k), "lower k")

    @abstractmethod
    def best(self, prices: Sequence[int]) -> Fit:
        """The classifier of greatest value, which is its gain less the price of what it uses."""

    @abstractmethod
    def arcs(self, prices: Sequence[int], needed: int) -> list[Arc]:
        """By ascending tail, arcs that form every classifier with the value needed."""

    @abstractmethod
    def witness(self, pieces: Sequence[Any]) -> Any:
        """A classifier within the budgets, in the model's own form."""

    @property
    def better(self) -> int:
        """The least gain that would beat the incumbent."""
        return self.incumbent.gain + GRAIN

    @property
    def solved(self) -> bool:
        return self.bound < self.better

    def try_prices(self, prices: Sequence[int]) -> Fit:
        """One pass. It may improve the incumbent, the bound and the best prices."""
        self.offer(fit := self.best(prices))
        dual = fit.gain + dot(prices, list(map(sub, self.budgets, fit.use)))
        if dual < self.dual:
            self.dual, self.prices = dual, prices
            self.tighten(dual)
        return fit

    def tighten(self, bound: int) -> None:
        self.bound = min(self.bound, bound - bound % GRAIN)

    def offer(self, fit: Fit) -> None:
        """Makes a classifier the incumbent if it keeps within the budgets and gains more."""
        if fit.gain > self.incumbent.gain and all(map(le, fit.use, self.budgets)):
            self.incumbent = fit

    def count_pass(self, steps: int) -> None:
        self.work.allow(self.free_passes * steps)
        self.spend(5 * steps // 4 + 15 * len(self.budgets))

    def spend(self, steps: int, bits: int = 0) -> None:
        """Counts steps on gains, and on integers of so many more bits. Long ones take longer."""
        self.work.spend(steps + steps * (self.one.bit_length() + bits) // _BITS_PER_STEP)
