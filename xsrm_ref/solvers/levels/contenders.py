"""The vectors k that have been tried on one sample, and may still be in F̂."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from typing import Generic, TypeVar

from xsrm_ref import limits
from xsrm_ref.paper.loss import Vector
from xsrm_ref.solvers.refusal import unfinished
from xsrm_ref.solvers.scale import Scale

C = TypeVar("C")

WAY_OUT = "raise const, or use fewer levels"


class Contenders(Generic[C]):
    """`ceiling` is at least the least criterion, in the scale's unit. It is None at first."""

    def __init__(self, scale: Scale) -> None:
        self._scale, self._term = scale, cache(scale.term)
        self._found: dict[Vector, tuple[Fraction, C]] = {}
        self._leader: Vector = ()
        self.ceiling: int | None = None

    def penalty(self, k: Vector) -> int:
        """At most ε(m,k)."""
        return sum([self._term(i, k_i) for i, k_i in enumerate(k)])

    def criterion(self, k: Vector, loss: Fraction) -> int:
        """At most the loss plus ε(m,k)."""
        return loss.numerator * self._scale.one // loss.denominator + self.penalty(k)

    def allow(self, bound: int) -> bool:
        """Whether a k whose criterion has this lower bound could be in F̂."""
        return self.ceiling is None or bound <= self.ceiling

    def attempt(
        self,
        fit: Callable[[Vector], tuple[Fraction, C] | None],
        k: Vector,
        bound: int,
        examined: int,
    ) -> tuple[Fraction, C] | None:
        """The fit at k. `bound` holds for every k not yet tried, and gives a refusal its gap."""
        try:
            if examined > limits.ERM_CALLS:
                raise limits.refusal("ERM_CALLS", "the search over k needs more vectors", WAY_OUT)
            fitted = fit(k)
        except limits.LimitError as error:
            if self.ceiling is None:
                raise
            raise unfinished(error, self._leader, 1 - bound / self.ceiling) from None
        if fitted and self.allow(criterion := self.criterion(k, fitted[0])):
            self._found[k] = fitted
            above = criterion - self.penalty(k) + self._scale.over(k)
            if self.ceiling is None or above < self.ceiling:
                self.ceiling, self._leader = above, k
        return fitted

    def left(self) -> dict[Vector, tuple[Fraction, C]]:
        """Those that the ceiling does not rule out."""
        return {k: fit for k, fit in self._found.items() if self.allow(self.criterion(k, fit[0]))}
