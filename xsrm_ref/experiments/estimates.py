"""Means over seeds, with Student's 95% confidence intervals."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any, SupportsFloat

from xsrm_ref import inputs
from xsrm_ref.inputs import Number

CONFIDENCE = 0.95
_LARGEST = 1e200  # No sum or margin of such values overflows.


@dataclass(frozen=True)
class Estimate:
    """A mean and the half-width of its confidence interval."""

    mean: float
    margin: float

    @property
    def low(self) -> float:
        """The lower end of the interval."""
        return self.mean - self.margin

    @property
    def high(self) -> float:
        """The upper end of the interval."""
        return self.mean + self.margin


def constant_for_doubles(value: Number) -> Fraction:
    """The paper's const, if a penalty that it scales can be reported as a double."""
    if not Fraction(1, 10**100) <= (const := inputs.constant(value)) <= 10**100:
        raise ValueError(
            "const must lie between 1e-100 and 1e100, since penalties are reported as doubles"
        )
    return const


def estimate(values: Sequence[SupportsFloat]) -> Estimate:
    """The mean of two or more independent values."""
    doubles = [float(value) for value in values]
    if max(map(abs, doubles)) > _LARGEST:
        raise ValueError(
            f"a criterion is past {_LARGEST:g}, and means are reported as doubles: "
            "scale the penalty down, or read the exact values in .trials"
        )
    error = statistics.stdev(doubles) / math.sqrt(len(doubles))
    return Estimate(statistics.fmean(doubles), critical_value(len(doubles) - 1) * error)


@lru_cache
def critical_value(freedom: int) -> float:
    """The t for which Student's distribution gives (-t, t) the probability `CONFIDENCE`."""
    import mpmath  # Only an interval needs it, and `import xsrm_ref` stays quick.

    mp = mpmath.MPContext()  # Private, so that the precision is ours and the user's stays theirs.
    mp.dps = 30

    def excess(t: Any) -> Any:
        """P(|T| < t) less the confidence."""
        x = t**2 / (freedom + t**2)
        return mp.betainc(0.5, freedom / 2, 0, x, regularized=True) - CONFIDENCE

    # It is concave, so secants from below the normal quantile 1.96 climb to the root.
    return float(mp.findroot(excess, (1.8, 1.9)))
