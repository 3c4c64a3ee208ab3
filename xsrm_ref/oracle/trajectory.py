"""§6: the optimal trajectory m*(t), the deterministic m(t), and the tools of Lemma 4's proof."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from heapq import merge
from typing import Any

from xsrm_ref import inputs
from xsrm_ref.exact import Exact
from xsrm_ref.inputs import Number, Priors
from xsrm_ref.oracle import nm
from xsrm_ref.paper import trajectory
from xsrm_ref.paper.loss import Vector
from xsrm_ref.paper.nm import equation_4, j_max
from xsrm_ref.paper.penalty import PENALTIES, epsilon
from xsrm_ref.solvers.allocation import cutoff, divisor
from xsrm_ref.solvers.allocation.optima import Allocator
from xsrm_ref.solvers.allocation.orbits import Orbit

_PEAK = math.exp(1 / 3)  # The paper's score rises up to here and falls for ever after.


@dataclass(frozen=True, repr=False)
class Allocations:
    """The argmin set of Definition 3. It is expanded only if iterated, in lexicographic order."""

    k: Vector
    priors: tuple[Fraction, ...]
    _orbits: frozenset[Orbit]

    @cached_property
    def first(self) -> Vector:
        """The lexicographically least member."""
        return next(iter(self))

    @cached_property
    def count(self) -> int:
        """The number of members."""
        return sum(orbit.size() for orbit in self._orbits)

    @cached_property
    def value(self) -> Exact:
        """ε(m*,k) at const = 1."""
        return epsilon(self.first, self.k, self.priors, PENALTIES["paper"])

    def distance(self, m: Iterable[int]) -> int:
        """The ℓ₁ distance from m to the nearest member."""
        m = inputs.vector(m, "m", len(self.k), least=0)
        return min(orbit.distance(m) for orbit in self._orbits)

    def __contains__(self, m: Any) -> bool:
        sizes = inputs.items(m, "m")
        return len(sizes) == len(self.k) and any(not own.distance(sizes) for own in self._orbits)

    def __iter__(self) -> Iterator[Vector]:
        return iter(merge(*[orbit.members() for orbit in self._orbits]))

    def __repr__(self) -> str:
        return f"Allocations(first={self.first}, count={self.count})"


def optimal_allocations(
    total: int, k: Iterable[int], priors: Priors, *, floor: int | Iterable[int] = 3
) -> Allocations:
    """Principle 1 and Definition 3: every m ≥ floor with ‖m‖ = total that minimises ε(m,k).

    The paper has no floor, which is `floor=1`. There ε(1,kᵢ) = 0, so all classes but one get a
    single example. The default is the hypothesis of Lemma 4. Each class may have a floor of its
    own, from 3 up.

    >>> list(optimal_allocations(10, (1, 1, 1), (1 / 3, 1 / 3, 1 / 3)))
    [(3, 3, 4), (3, 4, 3), (4, 3, 3)]
    """
    p = inputs.priors(priors)
    levels, total = inputs.vector(k, "k", len(p)), inputs.whole(total, "total")
    if isinstance(floor, Iterable):
        floors = inputs.vector(floor, "floor", len(p))
    else:
        floors = (inputs.whole(floor, "floor"),) * len(p)
    if min(floors) < 3 and len(set(floors)) > 1:
        raise ValueError(f"floor is {floors}, but floors that differ must each be at least 3")
    if total < sum(floors):
        raise ValueError(f"total is {total}, less than the {sum(floors)} that the floor requires")
    squares = [p_i * p_i * k_i for p_i, k_i in zip(p, levels)]
    solver = Allocator(total, floors, squares, priorities(levels, p, 1, "exact"))
    return Allocations(
        levels, p, solver.optima(lambda m: epsilon(m, levels, p, PENALTIES["paper"]))
    )


def nm_trajectory(
    start: Iterable[int], k: Iterable[int], priors: Priors, *, step: int = 1, rule: str = "paper"
) -> Iterator[Vector]:
    """The deterministic m(0), m(1), … of §6: NM at a fixed k, with ties to the lowest class."""
    p = inputs.priors(priors)
    m, levels = inputs.vector(start, "start", len(p)), inputs.vector(k, "k", len(p))
    step, rule = inputs.whole(step, "step"), inputs.rule_name(rule)
    return trajectory.m_of_t(m, levels, p, nm.scorer(rule, PENALTIES["paper"], step), step)


def nm_state(
    start: Iterable[int],
    k: Iterable[int],
    priors: Priors,
    t: int,
    *,
    step: int = 1,
    rule: str = "paper",
) -> Vector:
    """m(t) of `nm_trajectory`, without taking the steps one by one.

    >>> nm_state((3, 3), (2, 1), (0.5, 0.5), 10**9 - 6)
    (558471390, 441528610)
    """
    p = inputs.priors(priors)
    m, k = inputs.vector(start, "start", len(p)), inputs.vector(k, "k", len(p))
    t, step, rule = inputs.whole(t, "t", 0), inputs.whole(step, "step"), inputs.rule_name(rule)
    score = nm.scorer(rule, PENALTIES["paper"], step)
    # Once some score is positive, one always is, and a class with no positive score never grows.
    for done in range(t):
        growing = {j: m_j for j, m_j in enumerate(m) if m_j > 2 or score(p[j], m_j, 1) > 0}
        if growing:
            sizes = divisor.apportion(priorities(k, p, step, rule), growing, t - done)
            return tuple([sizes.get(j, m_j) for j, m_j in enumerate(m)])
        m = equation_4(m, j_max(m, k, p, score)[0], step)
    return m


def balanced_allocation(
    total: int, k: Iterable[int], priors: Priors, *, start: Iterable[int] | None = None
) -> tuple[float, ...]:
    """The real point z of T′ (§6) with ‖z‖ = total: all the paper's scores are equal there.

    With `start`, z ≥ start: a class whose score at its start is already lower stays there.
    The result is in doubles, with a relative error near 1e-14.

    >>> [round(z, 3) for z in balanced_allocation(10_000, (2, 1), (0.5, 0.5))]
    [5598.292, 4401.708]
    """
    p = inputs.priors(priors)
    k, total = inputs.vector(k, "k", len(p)), inputs.whole(total, "total")
    floors = [_PEAK] * len(p) if start is None else inputs.vector(start, "start", len(p), least=2)
    spare = total - sum(floors)
    if start is not None and spare < 0:
        raise ValueError(f"total is {total}, less than the sum of start")
    weights = priorities(k, p, 1, "paper").weights
    z = cutoff.level(weights, lambda x: cutoff.score(x, 1), [*map(float, floors)], max(0, spare))
    if start is None and (spare < 0 or min(z) <= _PEAK):
        raise ValueError(f"total is {total}, too small for the scores to be equal as they fall")
    return tuple(z)


def approximate_gradient(
    m: Iterable[Number], k: Iterable[int], priors: Priors, *, const: Number = 1
) -> tuple[Exact, ...]:
    """The paper's approximation of ∇ε(m,k) (§6): -xᵢ, where xᵢ = pᵢ ε(mᵢ,kᵢ) / 2mᵢ, for real m."""
    factor = inputs.constant(const, zero_allowed=True)
    return tuple(-x * factor for x in _x_space(m, k, priors)[1])


def gradient(
    m: Iterable[Number], k: Iterable[int], priors: Priors, *, const: Number = 1
) -> tuple[float, ...]:
    """∇ε(m,k) (§6) in doubles: -xᵢ times the factor 1 - 1/ln mᵢ that the paper drops."""
    factor = inputs.constant(const, zero_allowed=True)
    sizes, x = _x_space(m, k, priors)
    return trajectory.gradient(sizes, [x_i * factor for x_i in x])


def lyapunov(m: Iterable[Number], k: Iterable[int], priors: Priors) -> float:
    """V = (x_max - x_min) / x_min of Lemma 4's proof. It is 0 exactly when m lies on T′."""
    return trajectory.V(_x_space(m, k, priors)[1])


def _x_space(
    m: Iterable[Number], k: Iterable[int], priors: Priors
) -> tuple[list[Fraction], list[Exact]]:
    """m and x."""
    p = inputs.priors(priors)
    k = inputs.vector(k, "k", len(p))
    sizes = [inputs.rational(m_i, f"m[{i}]") for i, m_i in enumerate(inputs.items(m, "m"))]
    if len(sizes) != len(p) or min(sizes) <= 1:
        raise ValueError(f"m must have {len(p)} entries, each above 1: ε has no slope at 1")
    return sizes, trajectory.x_space(sizes, k, p)


def priorities(k: Vector, priors: tuple[Fraction, ...], step: int, rule: str) -> cutoff.Priorities:
    """The scores for a fixed k, in the form that the solvers take."""
    score = nm.scorer(rule, PENALTIES["paper"], step)
    return cutoff.Priorities(
        weights=[float(p_j) * math.sqrt(k_j) for p_j, k_j in zip(priors, k)],
        shape={"paper": cutoff.score, "exact": cutoff.gain}[rule],
        exact=lambda j, m_j: score(priors[j], m_j, k[j]),
        step=step,
    )
