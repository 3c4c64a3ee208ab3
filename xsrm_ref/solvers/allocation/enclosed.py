"""Numbers that stay in doubles until a comparison needs their exact value."""

import math
from collections.abc import Callable
from decimal import Decimal

from xsrm_ref.exact import Exact

RELATIVE_ERROR = 2.0**-44
"""512 roundings of 2⁻⁵³. A logarithm counts 20, and each named penalty's gain takes under 100."""

UNDERFLOW = 2.0**-1000  # Near the least double, a rounding error is absolute and not relative.
_DIGITS = 30  # Enough to part the gains of priors that differ in the last place of a double.


class Enclosed:
    """A real number within `error` of the double `rough`.

    It was computed by adding and subtracting parts whose absolute values sum to `scale`.
    """

    __slots__ = ("_compute", "_digits", "_exact", "error", "rough")

    def __init__(self, rough: float, scale: float, compute: Callable[[], Exact]) -> None:
        self.rough = rough
        self.error = RELATIVE_ERROR * scale + UNDERFLOW
        self._compute = compute
        self._exact: Exact | None = None
        self._digits: Decimal | None = None

    @property
    def scale(self) -> float:
        return self.error / RELATIVE_ERROR

    def exact(self) -> Exact:
        if self._exact is None:
            self._exact = self._compute()
        return self._exact

    def compare(self, other: "Enclosed") -> int:
        """-1, 0 or 1 as this number is below, equal to or above the other."""
        if abs(self.rough - other.rough) > self.error + other.error:
            return 1 if self.rough > other.rough else -1
        if self is other:
            return 0
        # Rounding keeps order, and a number is rounded once however many others it nearly ties.
        if self._rounded() != other._rounded():
            return 1 if self._rounded() > other._rounded() else -1
        mine, theirs = self.exact(), other.exact()
        return 1 if mine > theirs else -1 if mine < theirs else 0

    def _rounded(self) -> Decimal:
        if self._digits is None:
            self._digits = self.exact().digits(_DIGITS)
        return self._digits

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Enclosed) and self.compare(other) == 0

    def __lt__(self, other: "Enclosed") -> bool:
        return self.compare(other) < 0

    def __le__(self, other: "Enclosed") -> bool:
        return self.compare(other) <= 0


ZERO = Enclosed(0.0, 0.0, Exact)


def total(parts: list[Enclosed]) -> Enclosed:
    """The sum, which adds one rounding however many parts it has."""
    return Enclosed(
        math.fsum([part.rough for part in parts]),
        sum([part.scale for part in parts]),
        lambda: Exact.sum([part.exact() for part in parts]),
    )


def multiple(a: Enclosed, factor: int, minus: Enclosed = ZERO) -> Enclosed:
    """(a - minus) × factor."""
    return Enclosed(
        (a.rough - minus.rough) * factor,
        (a.scale + minus.scale) * abs(factor),
        lambda: (a.exact() - minus.exact()) * factor,
    )
