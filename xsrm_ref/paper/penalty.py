"""§2-4: the complexity penalty ε. Each formula is written here and nowhere else.

A formula takes `sqrt` and `log` from its argument `math`. With `exact` it gives the true value.
With the standard `math`, a solver gets the same formula in doubles.
"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from xsrm_ref import exact
from xsrm_ref.exact import Exact
from xsrm_ref.paper.loss import Priors, Vector

Epsilon = Callable[[int, int], Exact]
"""The penalty of one class at const = 1, as a function of mᵢ and kᵢ."""


def vapnik(m: Any, k: Any, math: Any = exact) -> Any:
    """ε(m,k) at const = 1, as the paper takes it (§2)."""
    return math.sqrt(k * math.log(m) / m)


def talagrand(m: Any, k: Any, math: Any = exact) -> Any:
    """The improved penalty of footnote 3 (§2)."""
    return math.sqrt((k + math.log(m)) / m)


def realisable(m: Any, k: Any, math: Any = exact) -> Any:
    """The penalty that §4 would use if k* were known."""
    return k * math.log(m) / m


def with_confidence(m: int, k: int, delta: Fraction) -> Exact:
    """ε(m,k,δ) (§3), which Lemma 1 uses."""
    return exact.sqrt((k * exact.log(m) + exact.log(1 / delta)) / m)


def epsilon(m: Vector, k: Vector, priors: Priors, penalty: Epsilon) -> Exact:
    """ε(m,k) = Σ pᵢ ε(mᵢ,kᵢ) (§3), at const = 1."""
    return Exact.sum(penalty(m_i, k_i) * p_i for m_i, k_i, p_i in zip(m, k, priors))


@dataclass(frozen=True, eq=False)
class Penalty:
    """A formula that rises with k without bound, and what else a solver may assume of it."""

    formula: Callable[[Any, Any, Any], Any]
    any_arithmetic: bool = False
    """The formula obeys `math`, for any type of number. It subtracts nothing and takes under 20
    operations, so doubles lose little."""
    concave_in_k: bool = False
    falls_slowly: bool = False
    """m·ε(m,k) never falls as m grows."""
    convex_from: int | None = None
    """From this m on, ε(m,k) - ε(m+1,k) is positive and falls."""

    def __call__(self, m_i: int | Fraction, k_i: int) -> Exact:
        value: Exact = self.formula(m_i, k_i, exact)
        return value


_REGULAR = {"any_arithmetic": True, "concave_in_k": True, "falls_slowly": True}

PENALTIES = {
    "paper": Penalty(vapnik, **_REGULAR, convex_from=4),
    "talagrand": Penalty(talagrand, **_REGULAR, convex_from=2),
    "realisable": Penalty(realisable, **_REGULAR, convex_from=4),
}
