"""§2-3: the complexity penalty ε."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from xsrm_ref import checks
from xsrm_ref.checks import Number, Priors, Vector
from xsrm_ref.exact import Exact


def class_epsilon(m_i: int, k_i: int, *, const: Number = 1, delta: Number | None = None) -> Exact:
    """The penalty of one class (§3): const·√(k ln m / m), or const·√((k ln m + ln(1/δ)) / m).

    >>> class_epsilon(100, 2)
    Exact(0.30348542587702926)
    >>> class_epsilon(2, 1) == class_epsilon(16, 2)
    True
    """
    m_i, k_i = checks.whole(m_i, "m_i"), checks.whole(k_i, "k_i")
    return checks.constant(const, zero_allowed=True) * root(m_i, k_i, _delta(delta))


def epsilon(
    m: Iterable[int],
    k: Iterable[int],
    priors: Priors,
    *,
    const: Number = 1,
    delta: Number | None = None,
) -> Exact:
    """The weighted penalty (§3): ε(m,k) = Σ pᵢ ε(mᵢ,kᵢ), or ε(m,k,δ) = Σ pᵢ ε(mᵢ,kᵢ,δ).

    >>> epsilon((9, 9), (1, 9), (0.5, 0.5)) == epsilon((9, 9), (4, 4), (0.5, 0.5))
    True
    """
    p = checks.priors(priors)
    m, k = checks.vector(m, "m", len(p)), checks.vector(k, "k", len(p))
    return checks.constant(const, zero_allowed=True) * weighted_root(m, k, p, _delta(delta))


def root(m_i: int, k_i: int, delta: Fraction | None = None) -> Exact:
    """ε(mᵢ,kᵢ) or ε(mᵢ,kᵢ,δ) at const = 1, for arguments already checked."""
    if delta is None:
        return Exact.root_of_logs((Fraction(k_i, m_i), m_i))
    return Exact.root_of_logs((Fraction(k_i, m_i), m_i), (Fraction(1, m_i), 1 / delta))


def weighted_root(
    m: Vector, k: Vector, priors: Sequence[Fraction], delta: Fraction | None = None
) -> Exact:
    """ε(m,k) or ε(m,k,δ) at const = 1, for arguments already checked."""
    return Exact.sum(root(m_i, k_i, delta) * p for m_i, k_i, p in zip(m, k, priors))


def _delta(value: Number | None) -> Fraction | None:
    if value is None:
        return None
    delta = checks.rational(value, "delta")
    if not 0 < delta < 1:
        raise ValueError(f"delta must lie strictly between 0 and 1, not {value!r}")
    return delta
