"""Divided differences: a formula's change between two sizes, without subtracting its two values.

At m = 10⁹ two neighbouring values of ε share nine digits, and their difference would keep seven.
"""

import math
from typing import Any


class Change:
    """A positive quantity at two sizes, with `change` = after - before by a rule of its own.

    Only a quotient's rule subtracts. `scale` is the same sum with every sign positive, so the
    rounding error of `change` is a small multiple of 2⁻⁵³ × `scale`.

    >>> m = Change(1e20, 1e20 + 1, 1.0, 1.0)
    >>> Change.sqrt(m).change
    5e-11
    """

    __slots__ = ("after", "before", "change", "scale")

    def __init__(self, before: float, after: float, change: float, scale: float) -> None:
        self.before, self.after, self.change, self.scale = before, after, change, scale

    def __add__(self, other: Any) -> "Change":
        a, b = self, _lifted(other)
        return Change(
            a.before + b.before, a.after + b.after, a.change + b.change, a.scale + b.scale
        )

    def __mul__(self, other: Any) -> "Change":
        a, b = self, _lifted(other)
        return Change(
            a.before * b.before,
            a.after * b.after,
            a.change * b.after + a.before * b.change,
            a.scale * b.after + a.before * b.scale,
        )

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self, other: Any) -> "Change":
        a, b = self, _lifted(other)
        quotient = a.before / b.before
        return Change(
            quotient,
            a.after / b.after,
            (a.change - quotient * b.change) / b.after,
            (a.scale + quotient * b.scale) / b.after,
        )

    def __rtruediv__(self, other: Any) -> "Change":
        return _lifted(other) / self

    def __pow__(self, exponent: int) -> "Change":
        return math.prod([self] * exponent, start=_lifted(1))

    # These two let the class itself be a formula's `math`.

    @staticmethod
    def sqrt(x: Any) -> "Change":
        a = _lifted(x)
        before, after = math.sqrt(a.before), math.sqrt(a.after)
        slope = 1 / (before + after) if a.scale else 0.0
        return Change(before, after, a.change * slope, a.scale * slope)

    @staticmethod
    def log(x: Any) -> "Change":
        a = _lifted(x)
        change = math.log1p(a.change / a.before)
        scale = a.scale / min(a.before, a.after)
        return Change(math.log(a.before), math.log(a.after), change, scale)


def _lifted(x: Any) -> Change:
    """A constant, as a quantity that does not change."""
    return x if type(x) is Change else Change(float(x), float(x), 0.0, 0.0)
