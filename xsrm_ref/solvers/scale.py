"""Losses and penalties as integers in one common unit."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from xsrm_ref.paper.penalty import PENALTIES, Penalty

_RESOLUTION = 58  # Every penalty is at least 2⁵⁶ units.
_MARGIN = 40  # A penalty is within 2⁻⁴⁰ of its estimate, which takes six roundings of 2⁻⁵².


def point_weights(m: Sequence[int], priors: Sequence[Fraction]) -> tuple[list[int], int]:
    """Integers wᵢ and `one` with wᵢ / one = pᵢ / mᵢ, the loss of one point of class i."""
    denominators = [p.denominator * m_i for p, m_i in zip(priors, m)]
    one = math.lcm(*denominators)
    return [p.numerator * (one // d) for p, d in zip(priors, denominators)], one


class Scale:
    """A unit in which every loss is an exact integer and every penalty lies between two integers.

    A search discards only what these bounds rule out, and `Exact` settles what is left.
    """

    def __init__(
        self,
        m: Sequence[int],
        priors: Sequence[Fraction],
        const: Fraction,
        penalty: Penalty = PENALTIES["paper"],
    ) -> None:
        weights, one = point_weights(m, priors)
        top, self._bottom = const.as_integer_ratio()
        shift = max(0, _RESOLUTION + self._bottom.bit_length() - (top * min(weights)).bit_length())
        self.one = one << shift
        self.weights = [w << shift for w in weights]
        self._m, self._penalty = m, penalty
        self._factors = [top * w * m_i for w, m_i in zip(self.weights, m)]

    def term(self, i: int, k_i: int) -> int:
        """At most pᵢ ε(mᵢ,kᵢ)."""
        value = self._estimate(i, k_i)
        return value - (value >> _MARGIN)

    def under(self, k: Sequence[int]) -> int:
        """At most ε(m,k)."""
        return sum([self.term(i, k_i) for i, k_i in enumerate(k)])

    def over(self, k: Sequence[int]) -> int:
        """At least ε(m,k)."""
        value = sum([self._estimate(i, k_i) for i, k_i in enumerate(k)])
        return value + (value >> _MARGIN) + 2 * len(k)

    def slope(self, i: int, low: float, high: float) -> int:
        """The slope of class i's penalty along the chord from low to high, or near its tangent."""
        low, high = (low, high) if low < high else (low - 1 / 64, high + 1 / 64)
        return (self._estimate(i, high) - self._estimate(i, low)) * 64 // int(64 * (high - low))

    def _estimate(self, i: int, k_i: Any) -> int:
        if self._penalty.any_arithmetic:
            value = self._penalty.formula(self._m[i], k_i, math)
        else:
            value = self._penalty(self._m[i], k_i).digits(17)
        top, bottom = value.as_integer_ratio()
        return int(self._factors[i] * top // (self._bottom * bottom))
