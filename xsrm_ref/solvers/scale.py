"""Losses and penalties as integers in one common unit."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from operator import mul

_DOUBLE = 52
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

    def __init__(self, m: Sequence[int], priors: Sequence[Fraction], const: Fraction) -> None:
        weights, one = point_weights(m, priors)
        top, bottom = const.as_integer_ratio()
        shift = max(0, _RESOLUTION + bottom.bit_length() - (top * min(weights)).bit_length())
        self.one = one << shift
        self.weights = [w << shift for w in weights]
        # pᵢ ε(mᵢ,kᵢ) = const · (pᵢ / mᵢ) · √(mᵢ ln mᵢ) · √kᵢ
        factors = [
            top * w * _root(m_i * math.log(m_i)) // bottom >> _DOUBLE
            for w, m_i in zip(self.weights, m)
        ]
        self._low = [factor - (factor >> _MARGIN) for factor in factors]
        self._high = [factor + (factor >> _MARGIN) for factor in factors]

    def term(self, i: int, k_i: int) -> int:
        """At most pᵢ ε(mᵢ,kᵢ)."""
        return self._low[i] * _root(k_i) >> _DOUBLE

    def under(self, k: Sequence[int]) -> int:
        """At most ε(m,k)."""
        return sum(map(mul, self._low, map(_root, k))) >> _DOUBLE

    def over(self, k: Sequence[int]) -> int:
        """At least ε(m,k)."""
        return sum(map(mul, self._high, map(_root, k))) >> _DOUBLE

    def slope(self, i: int, low: float, high: float) -> int:
        """The slope of class i's penalty along the chord from low to high, or of its tangent."""
        return (self._low[i] << _DOUBLE) // (_root(low) + _root(high))


@lru_cache(maxsize=4096)
def _root(x: float) -> int:
    return int(math.sqrt(x) * 2.0**_DOUBLE)
