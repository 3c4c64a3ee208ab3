"""Remark 1's rivals to XSRM: querying in fixed shares, uniform or proportional to the priors."""

from collections.abc import Sequence
from fractions import Fraction

from xsrm_ref.paper.loss import Vector
from xsrm_ref.solvers.allocation.bisection import first


def in_shares(start: Vector, shares: Sequence[Fraction], count: int, step: int = 1) -> Vector:
    """m after `count` more steps, each by the first class of least (mᵢ + ½) / shareᵢ.

    This is Sainte-Laguë's rounding. No class ever loses an example as `count` grows.

    >>> in_shares((3, 3), (Fraction(9, 10), Fraction(1, 10)), 94)
    (90, 10)
    """
    ratios = [share.as_integer_ratio() for share in shares]

    def steps(level: int) -> list[int]:
        """How many steps of each class have (mᵢ + ½) / shareᵢ < level."""
        return [
            max(0, -(((2 * m_i + 1) * bottom - 2 * level * top) // (2 * step * bottom)))
            for m_i, (top, bottom) in zip(start, ratios, strict=True)
        ]

    # The shares sum to 1, so at this level `count` steps or more are taken.
    highest = sum(start) + count * step + len(start)
    level = highest - first(lambda lower: sum(steps(highest - lower)) <= count, 0)
    taken = steps(level)
    m = [m_i + own * step for m_i, own in zip(start, taken)]
    # The rest lie below the next level, where no class has two.
    waiting = [i for i, more in enumerate(steps(level + 1)) if more > taken[i]]
    for i in sorted(waiting, key=lambda i: (2 * m[i] + 1) / shares[i])[: count - sum(taken)]:
        m[i] += step
    return tuple(m)
