"""Remark 1's rivals to XSRM: querying in fixed shares, uniform or proportional to the priors."""

from collections.abc import Sequence
from fractions import Fraction
from heapq import heapify, heapreplace

from xsrm_ref.paper.loss import Vector


def fixed_shares(priors: Sequence[Fraction]) -> dict[str, Sequence[Fraction]]:
    """The shares that each policy aims at."""
    return {"uniform": [Fraction(1, len(priors))] * len(priors), "proportional": priors}


def in_shares(start: Vector, shares: Sequence[Fraction], count: int) -> Vector:
    """m after `count` more examples, each given to the first class of least (mᵢ + ½) / shareᵢ.

    This is Sainte-Laguë's rounding. No class ever loses an example as `count` grows.

    >>> in_shares((3, 3), (Fraction(9, 10), Fraction(1, 10)), 94)
    (90, 10)
    """
    total = sum(start) + count

    def below(level: int) -> list[int]:
        """m once every example with (mᵢ + ½) / shareᵢ < level has been given."""
        return [
            max(m_i, (2 * level * s.numerator + s.denominator - 1) // (2 * s.denominator))
            for m_i, s in zip(start, shares, strict=True)
        ]

    low, high = 0, total + len(start)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if sum(below(middle)) <= total else (low, middle)
    m = below(low)
    queue = [((2 * m[i] + 1) / share, i) for i, share in enumerate(shares)]
    heapify(queue)
    for _ in range(total - sum(m)):  # At most one for each class.
        i = queue[0][1]
        m[i] += 1
        heapreplace(queue, ((2 * m[i] + 1) / shares[i], i))
    return tuple(m)
