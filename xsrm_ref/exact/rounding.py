"""An exact number as a float, an integer, a decimal or text. Each is correctly rounded."""

import math
import sys
from collections.abc import Callable
from contextlib import suppress
from decimal import MAX_PREC, ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Decimal
from fractions import Fraction
from typing import Any, TypeVar

from xsrm_ref import limits
from xsrm_ref.exact.enclosure import context, in_decimals
from xsrm_ref.exact.radicals import Logs, Term, simplify
from xsrm_ref.exact.text import formatted

T = TypeVar("T")

_FIRST_PRECISION = 40
_PLACES_OF_A_DOUBLE = 1_100  # None has more, on either side of the point.


class Rounded:
    """What follows from enclosures of any precision. The user's decimal context plays no part."""

    __slots__ = ("_logs", "_q", "_terms")

    _q: int | Fraction
    _terms: tuple[Term, ...]
    _logs: Logs

    def __float__(self) -> float:
        """The nearest double."""
        if not self._terms and not self._logs:
            with suppress(OverflowError):
                return float(self._q)
        return self._settle(float)

    def __floor__(self) -> int:
        return int(self._places(0, ROUND_FLOOR))

    def __ceil__(self) -> int:
        return int(self._places(0, ROUND_CEILING))

    def __trunc__(self) -> int:
        return math.ceil(self) if self._side_of(Decimal()) < 0 else math.floor(self)

    __int__ = __trunc__

    def __round__(self, places: int | None = None) -> int | float:
        """An int, or the double nearest to the value at that many decimals."""
        if places is None:
            return int(self._places(0))
        return float(self._places(max(-_PLACES_OF_A_DOUBLE, min(int(places), _PLACES_OF_A_DOUBLE))))

    def digits(self, count: int) -> Decimal:
        """The value, correctly rounded to `count` significant digits."""
        if count < 1:
            raise ValueError(f"count must be at least 1, not {count}")
        _check_digits(count, "count is")
        return self._settle(
            context(int(count), ROUND_HALF_EVEN).plus, int(count) + _FIRST_PRECISION
        )

    def __format__(self, spec: str) -> str:
        if not spec:
            return str(self)
        return formatted(spec, self.digits, self._places) or format(float(self), spec)

    def __str__(self) -> str:
        nearest = float(self)
        in_range = sys.float_info.min <= abs(nearest) < math.inf or not self._side_of(Decimal())
        return str(nearest) if in_range else f"{self:.17g}"

    def _mpmath_(self, bits: int, rounding: str) -> Any:
        """Lets `mpmath.mpf(x)` take the value at mpmath's working precision."""
        import mpmath

        return mpmath.mpf(str(self.digits(bits // 3 + 10)), prec=bits, rounding=rounding)

    def _places(self, places: int, rounding: str = ROUND_HALF_EVEN) -> Decimal:
        """The value at that many decimals. A zero has the value's sign."""
        leading = self.digits(1)
        count = places + (max(leading.adjusted(), 0) if leading else 0)
        _check_digits(count, "the number of digits is")
        unit, wide = Decimal((0, (1,), -places)), context(MAX_PREC, rounding)
        value = self._settle(lambda x: wide.quantize(x, unit), max(count, 0) + _FIRST_PRECISION)
        return value.copy_sign(leading)

    def _ratio(self, divisor: "Rounded") -> float:
        """It is taken in decimals, since either number may lie outside the range of doubles."""
        if not (bottom := divisor.digits(_FIRST_PRECISION)):
            raise ZeroDivisionError("division by zero")
        divide = context(_FIRST_PRECISION, ROUND_HALF_EVEN).divide
        return float(divide(self.digits(_FIRST_PRECISION), bottom))

    def _side_of(self, mark: Decimal) -> int:
        """The sign of the value less the mark."""
        return self._settle(lambda bound: (bound > mark) - (bound < mark))

    def _settle(self, judge: Callable[[Decimal], T], digits: int = _FIRST_PRECISION) -> T:
        """The value of a monotone step function here: refine until both bounds give the same."""
        parts = as_written = self._q, self._terms, self._logs
        while True:
            low, high = map(judge, in_decimals(*parts, digits))
            if low == high:
                return high
            if parts is as_written:  # No precision separates a tie. Its terms cancel here.
                parts = simplify(*parts)
            elif digits < (most := limits.DIGITS + _FIRST_PRECISION):
                digits = min(2 * digits, most)
            else:
                raise limits.refusal(
                    "DIGITS",
                    f"a comparison or rounding is still undecided at {digits:,} digits",
                    "use inputs with fewer digits",
                )


def _check_digits(count: int, name: str) -> None:
    if count > limits.DIGITS:
        raise limits.refusal("DIGITS", f"{name} {Decimal(int(count)):,}", "ask for fewer digits")
