"""Upper bounds on large products, in decimals. Every operation rounds up."""

import math
from decimal import ROUND_CEILING, Decimal

from xsrm_ref.exact.enclosure import context

UP = context(19, ROUND_CEILING)
"""Its exponents are wide enough that nothing here overflows or underflows."""

_BELOW_2_PI = Decimal("6.283185307179586476")
_EXACT_UP_TO = 300  # Past this an exact coefficient is slow, and Stirling's is within 10⁻⁶ of it.


def product(*factors: int | Decimal) -> Decimal:
    """At least the product of factors that are not negative."""
    result = Decimal(1)
    for factor in factors:
        result = UP.multiply(result, factor)
    return result


def power(base: int | Decimal, n: int) -> Decimal:
    """At least baseⁿ. The power of `decimal` itself does not promise a direction of rounding."""
    result = Decimal(1)
    for digit in format(n, "b"):
        result = UP.multiply(result, result)
        if digit == "1":
            result = UP.multiply(result, base)
    return result


def inverse_likelihood(n: int, j: int) -> Decimal:
    """At least nⁿ / (jʲ (n-j)ⁿ⁻ʲ), where 0⁰ = 1."""
    return product(*[power(UP.divide(n, part), part) for part in (j, n - j) if part])


def choose(n: int, j: int) -> Decimal:
    """At least the binomial coefficient C(n, j).

    By Robbins's form of Stirling's formula, n! = √(2πn) (n/e)ⁿ exp(θ), where θ lies between
    1/(12n + 1) and 1/(12n).
    """
    if min(j, n - j) <= _EXACT_UP_TO:
        return UP.create_decimal(math.comb(n, j))
    theta = UP.add(UP.divide(1, 12 * n), UP.divide(-1, 12 * j + 1))
    theta = UP.add(theta, UP.divide(-1, 12 * (n - j) + 1))
    square = UP.divide(UP.divide(n, j * (n - j)), _BELOW_2_PI)
    # `sqrt` and `exp` round to nearest in any context, so the true value is below the neighbour.
    root, correction = UP.next_plus(UP.sqrt(square)), UP.next_plus(UP.exp(theta))
    return product(root, correction, inverse_likelihood(n, j))
