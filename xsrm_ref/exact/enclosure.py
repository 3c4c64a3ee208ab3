"""Certified bounds on an `Exact`: quick ones in doubles, and any precision in decimals."""

import math
from collections.abc import Sequence
from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from functools import lru_cache

from xsrm_ref.exact.radicals import Logs, Ratio, Term

# A term takes under a dozen roundings of 2⁻⁵³ each and one logarithm, and nothing cancels inside
# it. This bound therefore holds for any `math.log` within 200 units in the last place.
_RELATIVE_ERROR = 2.0**-45
_SMALLEST, _LARGEST = 1e-150, 1e150  # No product of two such doubles underflows or overflows.
_LONG = 10_000  # Bits.


def in_doubles(q: int | Fraction, terms: Sequence[Term], logs: Logs) -> tuple[float, float]:
    """Doubles low ≤ value ≤ high. They are infinite if some part is too large or small to trust."""
    try:
        parts = _parts(q, logs)
        for r, radicand in terms:
            parts.append(_double(*r) * math.sqrt(math.fsum(_parts(*radicand))))
    except OverflowError:
        return -math.inf, math.inf
    # `fsum` rounds once, however many the parts. The error of `sum` would grow with their number.
    value, error = math.fsum(parts), _RELATIVE_ERROR * sum(map(abs, parts))
    return value - error, value + error


def _parts(q: int | Fraction, logs: Logs) -> list[float]:
    parts = [_double(*q.as_integer_ratio())] if q else []
    for s, b in logs:
        ln = math.log(b) if type(b) is int else math.log1p(_double(*(b - 1).as_integer_ratio()))
        parts.append(_double(*s) * ln)
    return parts


def _double(top: int, bottom: int) -> float:
    if not _SMALLEST < abs(value := top / bottom) < _LARGEST:
        raise OverflowError
    return value


def in_decimals(
    q: int | Fraction, terms: Sequence[Term], logs: Logs, digits: int
) -> tuple[Decimal, Decimal]:
    """Decimals low ≤ value ≤ high, from arithmetic at `digits` digits that rounds outwards."""
    down, up = context(digits, ROUND_FLOOR), context(digits, ROUND_CEILING)
    parts = [(s, _log_of_ratio(b, down, up)) for s, b in logs]
    parts += [(r, _root(*radicand, digits)) for r, radicand in terms]
    return _weighted_sum(q, parts, down, up)


def _weighted_sum(
    q: int | Fraction,
    parts: Sequence[tuple[Ratio, tuple[Decimal, Decimal]]],
    down: Context,
    up: Context,
) -> tuple[Decimal, Decimal]:
    """Bounds on q + Σ r·x, from bounds on each x ≥ 0."""
    low, high = _decimal(q.as_integer_ratio(), down), _decimal(q.as_integer_ratio(), up)
    for r, (small, large) in parts:
        if r[0] < 0:
            small, large = large, small
        low = down.fma(_decimal(r, down), small, low)
        high = up.fma(_decimal(r, up), large, high)
    return low, high


@lru_cache(maxsize=64)
def context(digits: int, rounding: str) -> Context:
    """A private context. Nothing changes its settings, so threads can share it."""
    return Context(digits, rounding, MIN_EMIN, MAX_EMAX, clamp=0, traps=[])


def _decimal(x: Ratio, direction: Context) -> Decimal:
    top, bottom = x
    if max(top.bit_length(), bottom.bit_length()) < _LONG:
        return direction.divide(top, bottom)
    # A long integer takes quadratic time to become a decimal, so divide first.
    shift = direction.prec + 2 - int((top.bit_length() - bottom.bit_length()) * math.log10(2))
    whole, rest = divmod(top * 10 ** max(shift, 0), bottom * 10 ** max(-shift, 0))
    return direction.scaleb(whole + bool(rest and direction.rounding == ROUND_CEILING), -shift)


def _log_of_ratio(b: int | Fraction, down: Context, up: Context) -> tuple[Decimal, Decimal]:
    top, bottom = _logarithm(b.numerator, up.prec), _logarithm(b.denominator, up.prec)
    return max(Decimal(), down.subtract(top[0], bottom[1])), up.subtract(top[1], bottom[0])


@lru_cache(maxsize=4096)  # Sums that nearly tie share most of their roots.
def _root(c: int | Fraction, logs: Logs, digits: int) -> tuple[Decimal, Decimal]:
    down, up = context(digits, ROUND_FLOOR), context(digits, ROUND_CEILING)
    low, high = _weighted_sum(c, [(s, _log_of_ratio(b, down, up)) for s, b in logs], down, up)
    # `sqrt` rounds to nearest in any context, so the true value lies between neighbours.
    return down.next_minus(down.sqrt(low)) if low else Decimal(), up.next_plus(up.sqrt(high))


@lru_cache(maxsize=4096)
def _logarithm(n: int, digits: int) -> tuple[Decimal, Decimal]:
    if n == 1:
        return Decimal(), Decimal()
    # Integers in units of 2^-bits. `Context.ln` takes seconds at thousands of digits.
    bits, k = 10 * digits // 3 + 64, n.bit_length() - 1
    dropped = max(0, k - bits)  # Those low bits of n add less than one unit.
    m, power = n >> dropped, 1 << k - dropped
    # ln n = k ln 2 + ln(m / power), where ln x = 2 artanh((x - 1) / (x + 1)).
    low = 2 * (k * _artanh(1, 3, bits) + _artanh(m - power, m + power, bits))
    high = low + 2 * (k + 1) * bits + 1
    down, up = context(digits, ROUND_FLOOR), context(digits, ROUND_CEILING)
    return _decimal((low, 1 << bits), down), _decimal((high, 1 << bits), up)


@lru_cache(maxsize=64)
def _artanh(a: int, b: int, bits: int) -> int:
    """2^bits · artanh(a/b) for 0 ≤ a/b ≤ 1/3, too small by less than `bits`.

    Each power is short by under 9/8, so each of at most bits/3 terms by under 17/8. The terms
    that are left out sum to under 2.
    """
    total, power, j = 0, (a << bits) // b, 1
    a, b = a * a, b * b
    while power:
        total += power // j
        power, j = power * a // b, j + 2
    return total
