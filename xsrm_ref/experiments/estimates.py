"""Means over seeds, with Student's 95% confidence intervals."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import SupportsFloat

from xsrm_ref import inputs
from xsrm_ref.inputs import Number

CONFIDENCE = 0.95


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
    """The paper's const, if a bound that it scales can be reported as a double."""
    if not Fraction(1, 10**100) <= (const := inputs.constant(value)) <= 10**100:
        raise ValueError(
            "const must lie between 1e-100 and 1e100, since bounds are reported as doubles"
        )
    return const


def estimate(values: Sequence[SupportsFloat]) -> Estimate:
    """The mean of two or more independent values."""
    doubles = [float(value) for value in values]
    error = statistics.stdev(doubles) / math.sqrt(len(doubles))
    return Estimate(statistics.fmean(doubles), critical_value(len(doubles) - 1) * error)


@lru_cache
def critical_value(freedom: int) -> float:
    """The t for which Student's distribution gives (-t, t) the probability `CONFIDENCE`."""
    low, high = 0.0, math.pi / 2
    while low < (angle := (low + high) / 2) < high:
        low, high = (angle, high) if _coverage(angle, freedom) < CONFIDENCE else (low, angle)
    return math.sqrt(freedom) * math.tan(angle)


def _coverage(angle: float, freedom: int) -> float:
    """P(|T| < √freedom·tan(angle)).

    In the angle, T has a density proportional to a power of the cosine. Integration by parts
    lowers that power by 2 at a time.
    """
    odd, cosine = freedom % 2, math.cos(angle)
    series, term = 0.0, math.sin(angle) * cosine**odd
    for power in range(odd, freedom - 1, 2):
        series += term
        term *= cosine**2 * (power + 1) / (power + 2)
    return (angle + series) * 2 / math.pi if odd else series
