"""The paper's formulas at 80 digits, sharing no code with the package."""

from fractions import Fraction
from functools import cache

import mpmath

mp = mpmath.MPContext()
mp.dps = 80

TIE = mp.mpf(10) ** -60
"""Values closer than this count as equal. Unequal ones in these tests are much further apart."""


def real(x):
    x = Fraction(x)
    return mp.mpf(x.numerator) / x.denominator


@cache
def f(x):
    return mp.sqrt(mp.ln(x) / x)


def gain(x):
    return f(x) - f(x + 1)


def weights(k, priors):
    return [real(p) * mp.sqrt(k_i) for p, k_i in zip(priors, k, strict=True)]


def penalty(m, k, priors):
    return sum(a * f(m_i) for a, m_i in zip(weights(k, priors), m, strict=True))


def scores(m, k, priors):
    return [a * f(m_i) / m_i for a, m_i in zip(weights(k, priors), m, strict=True)]


def shares(k, priors):
    """The limit of m/n, both for the rule and for the optimum."""
    powers = [mp.cbrt(a * a) for a in weights(k, priors)]
    return [x / sum(powers) for x in powers]


def argmin(values):
    least = min(values.values())
    return tuple(sorted(key for key, value in values.items() if value < least + TIE))


def distance(u, v):
    return sum(abs(x - y) for x, y in zip(u, v, strict=True))
