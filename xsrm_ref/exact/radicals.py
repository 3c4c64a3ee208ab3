"""The normal form that proves ties between sums of logarithms and their roots."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from fractions import Fraction
from math import gcd, isqrt

Ratio = tuple[int, int]
"""A numerator and a positive denominator, in lowest terms. It is far quicker than a `Fraction`."""

Logs = tuple[tuple[Ratio, int | Fraction], ...]
"""Σ s·ln b as pairs (s, b), with s ≠ 0 and b > 1."""

Radicand = tuple[int | Fraction, Logs]
"""c + Σ s·ln b, with c ≥ 0 and each s > 0. It is not 0."""

Term = tuple[Ratio, Radicand]
"""r·√radicand, with r ≠ 0."""

Parts = tuple[int | Fraction, tuple[Term, ...], Logs]
"""The rational, the roots and the logarithms whose sum is a number."""

_UNIT: Radicand = 1, ()


def simplify(q: int | Fraction, terms: Iterable[Term], logs: Logs) -> Parts:
    """The same sum with every two terms merged whose ratio is rational.

    1 and the logarithms of pairwise coprime integers are linearly independent over the rationals.
    Over such a basis, two radicands therefore have a rational ratio exactly when their
    coefficients are proportional, and their roots have one when that ratio is a square.
    """
    weights: dict[Radicand, Fraction] = defaultdict(Fraction, {_UNIT: Fraction(q)})
    for r, radicand in terms:
        weights[radicand] += Fraction(*r)
    radicands = [radicand for radicand, r in weights.items() if r or radicand is _UNIT]
    sums = [logs, *(own for _, own in radicands)]
    factors = _factorised({n for each in sums for _, b in each for n in b.as_integer_ratio()})
    kept: dict[object, list[tuple[Ratio, Radicand]]] = defaultdict(list)
    for radicand in radicands:
        coefficients = _coefficients(*radicand, factors)
        size = abs(coefficients[0][1])
        parallel = kept[tuple((base, c / size) for base, c in coefficients)]
        top, bottom = size.as_integer_ratio()
        for (other_top, other_bottom), other in parallel:
            square = top * bottom * other_top * other_bottom
            if (root := isqrt(square)) ** 2 == square:
                weights[other] += Fraction(root, bottom * other_top) * weights.pop(radicand)
                break
        else:
            parallel.append(((top, bottom), radicand))
    q = weights.pop(_UNIT)
    roots = tuple((r.as_integer_ratio(), radicand) for radicand, r in weights.items() if r)
    return q, roots, tuple((s.as_integer_ratio(), b) for b, s in _coefficients(0, logs, factors))


def _coefficients(
    c: int | Fraction, logs: Logs, factors: Mapping[int, Counter[int]]
) -> list[tuple[int, Fraction]]:
    """Each base, ascending, with its logarithm's multiple unless that is 0. The base 1 holds c."""
    multiples: dict[int, Fraction] = defaultdict(Fraction, {1: Fraction(c)})
    for (top, bottom), b in logs:
        for sign, n in ((1, b.numerator), (-1, b.denominator)):
            for base, power in factors[n].items():
                multiples[base] += Fraction(sign * power * top, bottom)
    return sorted((base, s) for base, s in multiples.items() if s)


def _factorised(numbers: set[int]) -> dict[int, Counter[int]]:
    """Each number as a product of powers, over one basis for all."""
    basis = _coprime_basis(numbers)
    factors: dict[int, Counter[int]] = {n: Counter() for n in numbers}
    for rest, powers in factors.items():
        for base in [base for base in basis if rest % base == 0]:
            while rest % base == 0:
                rest //= base
                powers[base] += 1
    return factors


def _coprime_basis(numbers: Iterable[int]) -> set[int]:
    """Pairwise coprime integers above 1 of whose powers each number is a product."""
    basis: set[int] = set()
    waiting = [n for n in numbers if n > 1]
    while waiting:
        if (n := waiting.pop()) in basis:
            continue
        if sharer := next((base for base in basis if gcd(base, n) > 1), None):
            basis.remove(sharer)
            common = gcd(sharer, n)
            waiting += [part for part in (common, sharer // common, n // common) if part > 1]
        else:
            basis.add(n)
    return basis
