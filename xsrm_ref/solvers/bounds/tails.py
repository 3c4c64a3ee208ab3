"""The least chance u of an error at which so few errors as were seen become unlikely.

Each answer has six digits. Bisection returns 1 or a number that it has tested, and a test passes
only if an upper bound on the probability does. So rounding can only raise the answer.
"""

from bisect import bisect_left
from collections.abc import Callable
from decimal import Decimal, localcontext
from fractions import Fraction

from xsrm_ref.solvers.bounds.upward import UP, choose, inverse_likelihood, power, product

_DECADE = range(100_000, 1_000_000)
_DECADES = 13  # An answer is at least 10⁻¹³, so 1 - u is exact in the 19 digits of UP.


def binomial_limit(trials: int, errors: int, ways: Decimal, delta: Fraction) -> Fraction:
    """A u with ways · P[Bin(trials, u) ≤ errors] ≤ δ, or 1. It is Clopper and Pearson's limit."""
    if errors >= trials:
        return Fraction(1)
    factor = product(ways, choose(trials, errors), _inverse(delta))
    return _least(Fraction(errors, trials), lambda u: _tail_is_small(trials, errors, u, factor))


def chernoff_limit(trials: int, errors: int, delta: Fraction) -> Fraction:
    """A u at which Chernoff's bound on that tail is at most δ, or 1."""
    if errors >= trials:
        return Fraction(1)
    factor = product(inverse_likelihood(trials, errors), _inverse(delta))
    return _least(
        Fraction(errors, trials), lambda u: product(factor, _likelihood(trials, errors, u)) <= 1
    )


def _tail_is_small(trials: int, errors: int, u: Decimal, factor: Decimal) -> bool:
    """Whether P[Bin(trials, u) ≤ errors] · factor / C(trials, errors) ≤ 1.

    The sum runs down from j = errors. As u ≥ errors / trials, the ratio of each term to the last is
    below 1. It falls with j, so a geometric series bounds all that is left.
    """
    with localcontext(UP):
        odds = (1 - u) / u
        total, term = Decimal(0), factor * _likelihood(trials, errors, u)
        j = errors
        while total <= 1:
            ratio = odds * j / (trials - j + 1)
            # ratio - 1 rounds up, so its negative is at most 1 - ratio.
            if total + term / -(ratio - 1) <= 1:
                return True
            total, term, j = total + term, term * ratio, j - 1
    return False


def _likelihood(trials: int, errors: int, u: Decimal) -> Decimal:
    return product(power(u, errors), power(UP.subtract(1, u), trials - errors))


def _inverse(delta: Fraction) -> Decimal:
    return UP.divide(delta.denominator, delta.numerator)


def _least(seen: Fraction, is_enough: Callable[[Decimal], bool]) -> Fraction:
    """The least number of six digits, from the share `seen` up, that is enough, or else 1."""

    def number(rank: int) -> Decimal:
        decade, place = divmod(rank, len(_DECADE))
        return UP.scaleb(_DECADE[place], decade - _DECADES - 5)

    def passes(rank: int) -> bool:
        return number(rank) >= seen and is_enough(number(rank))

    below_one = range(_DECADES * len(_DECADE))
    return Fraction(number(bisect_left(below_one, True, key=passes)))
