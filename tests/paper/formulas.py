"""The notation of docs/errata.md, on top of the reference that shares no code with the package."""

from tests.core import reference
from tests.core.reference import mp, real

f = reference.eps
penalty = reference.penalty


def gain(x):
    return f(x) - f(x + 1)


def weights(k, priors):
    return [real(p) * mp.sqrt(k_i) for p, k_i in zip(priors, k, strict=True)]


def scores(m, k, priors):
    return [a * f(m_i) / m_i for a, m_i in zip(weights(k, priors), m, strict=True)]


def shares(k, priors):
    """The limit of m/n, both for the rule and for the optimum."""
    powers = [mp.cbrt(a * a) for a in weights(k, priors)]
    return [x / sum(powers) for x in powers]


def argmin(values):
    """As a tuple, which is how the package gives a set."""
    return tuple(reference.argmin(values))


def distance(u, v):
    return sum(abs(x - y) for x, y in zip(u, v, strict=True))
