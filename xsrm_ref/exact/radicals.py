"""The normal form that proves ties between sums of r·√(Σ s·ln b)."""

from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction
from math import gcd, isqrt

Radicand = tuple[tuple[Fraction, int | Fraction], ...]
"""Σ s·ln b as pairs (s, b), with s > 0 and b > 1."""

Term = tuple[Fraction, Radicand]
"""r·√radicand, with r ≠ 0."""


def simplify(terms: Iterable[Term]) -> tuple[Term, ...]:
    """The same sum with every two terms merged whose ratio is rational.

    Logarithms of pairwise coprime integers are linearly independent over the rationals. Written
    over such a basis, two radicands therefore have a rational ratio exactly when their
    coefficients are proportional, and their roots have one when that ratio is a square.
    """
    weights: dict[Radicand, Fraction] = defaultdict(Fraction)
    for r, radicand in terms:
        weights[radicand] += r
    radicands = [radicand for radicand, r in weights.items() if r]
    basis = _coprime_basis(n for each in radicands for _, b in each for n in b.as_integer_ratio())
    kept: dict[tuple[Fraction, ...], list[tuple[Fraction, Radicand]]] = defaultdict(list)
    for radicand in radicands:
        coefficients = [_coefficient(radicand, base) for base in basis]
        size = abs(next(filter(None, coefficients)))
        parallel = kept[tuple(c / size for c in coefficients)]
        for other_size, other in parallel:
            if ratio := _rational_root(size / other_size):
                weights[other] += ratio * weights.pop(radicand)
                break
        else:
            parallel.append((size, radicand))
    return tuple((r, radicand) for radicand, r in weights.items() if r)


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


def _coefficient(radicand: Radicand, base: int) -> Fraction:
    """The multiple of ln(base) in the radicand."""
    parts = (s * (_power(b.numerator, base) - _power(b.denominator, base)) for s, b in radicand)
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
