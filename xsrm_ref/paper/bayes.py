"""§4: Assumption 1, F* and the Bayes complexity k*."""

from collections.abc import Collection, Iterable, Mapping
from fractions import Fraction

from xsrm_ref.exact import argmin
from xsrm_ref.paper.loss import Vector


def sup_norm(k: Vector) -> int:
    """‖k‖∞ (§4)."""
    return max(k)


def F_star(least_losses: Mapping[Vector, Fraction]) -> list[Vector]:
    """F* = {k : L(c*_k) = 0} (§4), from the least true loss L(c*_k) in each G_k."""
    return [k for k, loss in least_losses.items() if loss == 0]


def assumption_1(F_star: Collection[Vector]) -> bool:
    """Assumption 1 (§4): some classifier in the structure has no loss, and so L* = 0."""
    return len(F_star) > 0


def k_star(F_star: Iterable[Vector]) -> tuple[Vector, ...]:
    """Every k* (§4): the members of F* of least ‖k‖∞."""
    return argmin(F_star, key=sup_norm)
