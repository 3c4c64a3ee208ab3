"""The normal form that proves ties between sums of logarithms and their roots."""

from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction
from math import gcd, isqrt

Logs = tuple[tuple[Fraction, int | Fraction], ...]
"""Σ s·ln b as pairs (s, b), with s ≠ 0 and b > 1."""

Radicand = tuple[Fraction, Logs]
"""c + Σ s·ln b, with c ≥ 0 and each s > 0. It is not 0."""

Term = tuple[Fraction, Radicand]
"""r·√radicand, with r ≠ 0."""


_UNIT: Radicand = Fraction(1), ()


def simplify(
    q: Fraction, terms: Iterable[Term], logs: Logs
) -> tuple[Fraction, tuple[Term, ...], Logs]:
    """The same sum with every two terms merged whose ratio is rational.

    1 and the logarithms of pairwise coprime integers are linearly independent over the rationals.
    Over such a basis, two radicands therefore have a rational ratio exactly when their
    coefficients are proportional, and their roots have one when that ratio is a square.
    """
    weights: dict[Radicand, Fraction] = defaultdict(Fraction, {_UNIT: q})
    for r, radicand in terms:
        weights[radicand] += r
    radicands = [radicand for radicand, r in weights.items() if r or radicand is _UNIT]
    sums = [logs, *(own for _, own in radicands)]
    basis = _coprime_basis(n for each in sums for _, b in each for n in b.as_integer_ratio())
    kept: dict[tuple[Fraction, ...], list[tuple[Fraction, Radicand]]] = defaultdict(list)
    for radicand in radicands:
        coefficients = [radicand[0], *(_coefficient(radicand[1], base) for base in basis)]
        size = abs(next(filter(None, coefficients)))
        parallel = kept[tuple(c / size for c in coefficients)]
        for other_size, other in parallel:
            if ratio := _rational_root(size / other_size):
                weights[other] += ratio * weights.pop(radicand)
                break
        else:
            parallel.append((size, radicand))
    q = weights.pop(_UNIT)
    roots = tuple((r, radicand) for radicand, r in weights.items() if r)
    return q, roots, tuple((s, base) for base in basis if (s := _coefficient(logs, base)))


def _coprime_basis(numbers: Iterable[int]) -> set[int]:
    """Pairwise coprime integers above 1 of whose powers each number is a product."""
    basis: set[int] = set()
    waiting = list(numbers)
    while waiting:
        n = waiting.pop()
        sharer = next((base for base in basis if gcd(base, n) > 1), None)
        if sharer:
            basis.remove(sharer)
            common = gcd(sharer, n)
            waiting += [common, sharer // common, n // common]
        elif n > 1:
            basis.add(n)
    return basis


def _coefficient(logs: Logs, base: int) -> Fraction:
    """The multiple of ln(base) in the sum."""
    parts = (s * (_power(b.numerator, base) - _power(b.denominator, base)) for s, b in logs)
    return sum(parts, Fraction())


def _power(n: int, base: int) -> int:
    power = 0
    while n % base == 0:
        n //= base
        power += 1
    return power


def _rational_root(square: Fraction) -> Fraction | None:
    root = Fraction(isqrt(square.numerator), isqrt(square.denominator))
    return root if root * root == square else None
