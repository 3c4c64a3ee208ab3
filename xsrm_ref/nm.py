"""§5, equation (4): Procedure NM, which chooses the class to sample next."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Literal

from xsrm_ref import checks
from xsrm_ref.checks import Priors, Vector
from xsrm_ref.exact import Exact, argmax
from xsrm_ref.penalty import root
from xsrm_ref.solvers import cutoff

Rule = Literal["paper", "exact"]


@lru_cache(maxsize=2048)  # One step changes the score of one class.
def score(m_j: int, k_j: int, p_j: Fraction, step: int, rule: Rule) -> Exact:
    """The score of one class at const = 1: the paper's, or the true fall of ε over one step."""
    if rule == "paper":
        return root(m_j, k_j) * (p_j / m_j)
    return (root(m_j, k_j) - root(m_j + step, k_j)) * p_j


def j_max(m: Vector, k: Vector, priors: Sequence[Fraction], step: int, rule: Rule) -> Vector:
    """The classes of greatest score, for arguments already checked."""
    return argmax({j: score(m[j], k[j], p_j, step, rule) for j, p_j in enumerate(priors)})


def advance(m: Vector, j: int, step: int) -> Vector:
    """Equation (4): m + Δ·eⱼ."""
    return (*m[:j], m[j] + step, *m[j + 1 :])


def nm_choices(
    m: Iterable[int], k: Iterable[int], priors: Priors, *, step: int = 1, rule: Rule = "paper"
) -> Vector:
    """Every class that ties for j_max in Procedure NM (§5), ascending.

    >>> nm_choices((3, 3), (4, 9), (0.6, 0.4))
    (0, 1)
    """
    return argmax(dict(enumerate(scores(m, k, priors, step=step, rule=rule))))


def scores(
    m: Iterable[int], k: Iterable[int], priors: Priors, *, step: int = 1, rule: Rule = "paper"
) -> tuple[Exact, ...]:
    """The score of each class: pⱼ ε(mⱼ,kⱼ)/mⱼ, or by the exact rule pⱼ [ε(mⱼ,kⱼ) - ε(mⱼ+Δ,kⱼ)]."""
    p = checks.priors(priors)
    m, k = checks.vector(m, "m", len(p)), checks.vector(k, "k", len(p))
    step, rule = checks.whole(step, "step"), check_rule(rule)
    return tuple([score(m[j], k[j], p_j, step, rule) for j, p_j in enumerate(p)])


def check_rule(rule: Rule) -> Rule:
    """The rule, if it is one."""
    if rule not in ("paper", "exact"):
        raise ValueError(f"rule must be 'paper' or 'exact', not {rule!r}")
    return rule


def priorities(k: Vector, priors: Sequence[Fraction], step: int, rule: Rule) -> cutoff.Priorities:
    """The scores for a fixed k, in the form that the solvers take."""
    return cutoff.Priorities(
        weights=[float(p_j) * math.sqrt(k_j) for p_j, k_j in zip(priors, k)],
        shape=cutoff.score if rule == "paper" else cutoff.gain,
        exact=lambda j, m_j: score(m_j, k[j], priors[j], step, rule),
        step=step,
    )
