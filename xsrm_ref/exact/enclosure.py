"""Certified bounds on q + Σ r·√(Σ s·ln b): quick ones in doubles, and any precision in decimals."""

import math
from collections.abc import Sequence
from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from functools import lru_cache

from xsrm_ref.exact.radicals import Radicand, Term

# A term takes under a dozen roundings of 2⁻⁵³ each and one logarithm, and nothing cancels inside
# it. This bound therefore holds for any `math.log` within 200 units in the last place.
_RELATIVE_ERROR = 2.0**-45
_SMALLEST, _LARGEST = 1e-150, 1e150  # No product of two such doubles underflows or overflows.


def in_doubles(q: Fraction, terms: Sequence[Term]) -> tuple[float, float]:
    """Doubles low ≤ value ≤ high. They are infinite if some part is too large or small to trust."""
    try:
        parts = [_double(q)] if q else []
        for r, radicand in terms:
            parts.append(_double(r) * math.sqrt(sum([_double(s) * _ln(b) for s, b in radicand])))
    except OverflowError:
        return -math.inf, math.inf
    value, error = math.fsum(parts), _RELATIVE_ERROR * sum(map(abs, parts))
    return value - error, value + error


def _double(x: Fraction) -> float:
    value = x.numerator / x.denominator
    if not _SMALLEST < abs(value) < _LARGEST:
        raise OverflowError
    return value


def _ln(b: int | Fraction) -> float:
    return math.log(b) if isinstance(b, int) else math.log1p(_double(b - 1))


def in_decimals(q: Fraction, terms: Sequence[Term], digits: int) -> tuple[Decimal, Decimal]:
    """Decimals low ≤ value ≤ high, from arithmetic at `digits` digits that rounds outwards."""
    down, up = context(digits, ROUND_FLOOR), context(digits, ROUND_CEILING)
    low, high = _decimal(q, down), _decimal(q, up)
    for r, radicand in terms:
        small, large = _root(radicand, down, up)
        if r < 0:
            small, large = large, small
        low = down.fma(_decimal(r, down), small, low)
        high = up.fma(_decimal(r, up), large, high)
    return low, high


@lru_cache(maxsize=64)
def context(digits: int, rounding: str) -> Context:
    """A private context. Nothing changes its settings, so threads can share it."""
    return Context(digits, rounding, MIN_EMIN, MAX_EMAX, clamp=0, traps=[])


def _decimal(x: Fraction, direction: Context) -> Decimal:
    return direction.divide(x.numerator, x.denominator)


def _root(radicand: Radicand, down: Context, up: Context) -> tuple[Decimal, Decimal]:
    low = high = zero = Decimal()
    for s, b in radicand:
        top, bottom = _logarithm(b.numerator, up.prec), _logarithm(b.denominator, up.prec)
        low = down.fma(_decimal(s, down), max(zero, down.subtract(top[0], bottom[1])), low)
        high = up.fma(_decimal(s, up), up.subtract(top[1], bottom[0]), high)
    # `sqrt` and `ln` round to nearest in any context, so the true value lies between neighbours.
    return down.next_minus(down.sqrt(low)) if low else zero, up.next_plus(up.sqrt(high))


@lru_cache(maxsize=4096)
def _logarithm(n: int, digits: int) -> tuple[Decimal, Decimal]:
    if n == 1:
        return Decimal(), Decimal()
    any_direction = context(digits, ROUND_FLOOR)
    nearest = any_direction.ln(n)
    return any_direction.next_minus(nearest), any_direction.next_plus(nearest)
