"""`Exact`, the real numbers q + Σ s·ln b + Σ r·√(c + Σ s·ln b), with rational q, r, c, s and b."""

import operator
from collections.abc import Callable, Iterable
from decimal import ROUND_HALF_EVEN, Decimal
from fractions import Fraction
from numbers import Rational, Real
from typing import Any, TypeVar, cast

from xsrm_ref import limits
from xsrm_ref.exact.enclosure import context, in_decimals, in_doubles
from xsrm_ref.exact.radicals import Logs, Term, simplify

T = TypeVar("T")

_ZERO, _ONE, _MINUS_ONE = Fraction(0), Fraction(1), Fraction(-1)
_FIRST_PRECISION = 40


@Real.register  # So that `pytest.approx` treats it as a number.
class Exact:
    """A penalty or penalised loss. No tolerance decides any comparison.

    It adds to its kind and to rationals, scales by rationals, and compares with any real number.
    As with `Fraction`, a float in a comparison is its exact binary value, and arithmetic with a
    float gives a float.

    >>> a = Exact.root_of_logs((Fraction(1, 2), 2))  # √(ln 2 / 2)
    >>> b = Exact.root_of_logs((Fraction(1, 4), 4))  # √(ln 4 / 4)
    >>> a == b, a < b + Fraction(1, 10**60)
    (True, True)
    >>> a.digits(30)
    Decimal('0.588705011257737345505784663230')
    """

    __slots__ = ("_doubles", "_logs", "_q", "_terms")

    def __init__(self, q: Fraction = _ZERO, terms: tuple[Term, ...] = (), logs: Logs = ()) -> None:
        self._q = q
        self._logs = logs
        self._terms = terms
        self._doubles: tuple[float, float] | None = None

    @property
    def real(self) -> "Exact":
        return self

    @property
    def imag(self) -> int:
        return 0

    @classmethod
    def root_of_logs(cls, *logs: tuple[Fraction, int | Fraction]) -> "Exact":
        """√(Σ s·ln b) over the pairs (s, b), each with s > 0 and b ≥ 1."""
        return cls.sum(cls.log(b) * s for s, b in logs).sqrt()

    @classmethod
    def log(cls, b: int | Fraction) -> "Exact":
        """The natural logarithm of a positive rational."""
        if b > 1:
            return cls(_ZERO, (), ((_ONE, b),))
        if b <= 0:
            raise ValueError(f"{b} has no logarithm")
        return cls() if b == 1 else -cls.log(1 / Fraction(b))

    def sqrt(self) -> "Exact":
        """The square root of c + Σ s·ln b, where no part is negative."""
        if self._terms or self._q.numerator < 0 or any(s.numerator < 0 for s, _ in self._logs):
            raise ValueError("an exact root takes only a sum of positive rationals and logarithms")
        return Exact(_ZERO, ((_ONE, (self._q, self._logs)),)) if self._logs or self._q else self

    @classmethod
    def sum(cls, values: Iterable["Exact"]) -> "Exact":
        """The sum, in time linear in the number of values."""
        values = list(values)
        q = sum((value._q for value in values if value._q), _ZERO)
        terms = [term for value in values for term in value._terms]
        return cls(q, tuple(terms), tuple([log for value in values for log in value._logs]))

    def __add__(self, other: "Exact | int | Fraction") -> "Exact":
        if isinstance(other, Exact):
            return Exact(self._q + other._q, self._terms + other._terms, self._logs + other._logs)
        if isinstance(other, Rational):
            return Exact(self._q + _fraction(other), self._terms, self._logs)
        return self._with_float(other, operator.add)

    __radd__ = __add__

    def __mul__(self, factor: int | Fraction) -> "Exact":
        if type(factor) not in (int, Fraction) and not isinstance(factor, Rational):
            return self._with_float(factor, operator.mul)
        if not factor:
            return Exact()
        factor = _fraction(factor)
        terms = [(factor if r is _ONE else r * factor, radicand) for r, radicand in self._terms]
        logs = [(factor if s is _ONE else s * factor, b) for s, b in self._logs]
        return Exact(self._q and self._q * factor, tuple(terms), tuple(logs))

    __rmul__ = __mul__

    def __truediv__(self, divisor: int | Fraction) -> "Exact":
        if type(divisor) is int:
            return self * Fraction(1, divisor)
        if not isinstance(divisor, Rational):
            return self._with_float(divisor, operator.truediv)
        return self * (1 / _fraction(divisor))

    def __neg__(self) -> "Exact":
        return self * _MINUS_ONE

    def __sub__(self, other: "Exact | int | Fraction") -> "Exact":
        return self + -other

    def __rsub__(self, other: int | Fraction) -> "Exact":
        return -self + other

    def __abs__(self) -> "Exact":
        return -self if self < 0 else self

    def __eq__(self, other: object) -> bool:
        return self._compare(other, operator.eq)

    def __lt__(self, other: "Exact | float | Fraction | Decimal") -> bool:
        return self._compare(other, operator.lt)

    def __le__(self, other: "Exact | float | Fraction | Decimal") -> bool:
        return self._compare(other, operator.le)

    def __gt__(self, other: "Exact | float | Fraction | Decimal") -> bool:
        return self._compare(other, operator.gt)

    def __ge__(self, other: "Exact | float | Fraction | Decimal") -> bool:
        return self._compare(other, operator.ge)

    def __bool__(self) -> bool:
        return self != 0

    def __hash__(self) -> int:
        q, terms, logs = simplify(self._q, self._terms, self._logs)
        return hash(float(self) if terms or logs else q)

    def __float__(self) -> float:
        """The nearest double."""
        return self._settle(float)

    def __round__(self, places: int | None = None) -> int | float:
        """The correctly rounded value: an int, or the double nearest to that many decimals."""
        rounded = self._settle(lambda bound: round(Fraction(bound), places))
        return int(rounded) if places is None else float(rounded)

    def digits(self, count: int) -> Decimal:
        """The value, correctly rounded to `count` significant digits."""
        if count < 1:
            raise ValueError(f"count must be at least 1, not {count}")
        if count > limits.DIGITS:
            raise limits.refusal("DIGITS", f"count is {count:,}", "ask for fewer digits")
        return self._settle(context(count, ROUND_HALF_EVEN).plus, count + _FIRST_PRECISION)

    def __format__(self, spec: str) -> str:
        if "." not in spec:
            return format(float(self), spec)
        return self._settle(lambda bound: format(bound, spec))

    def __str__(self) -> str:
        return str(float(self))

    def __repr__(self) -> str:
        return f"Exact({self})"

    def _mpmath_(self, bits: int, rounding: str) -> Any:
        """Lets `mpmath.mpf(x)` take the value at mpmath's working precision."""
        import mpmath

        return mpmath.mpf(str(self.digits(bits // 3 + 10)), prec=bits, rounding=rounding)

    def _with_float(self, other: object, operation: Callable[[float, float], float]) -> "Exact":
        """A float or NotImplemented. Typed code is kept to the operations that stay exact."""
        result = operation(float(self), other) if isinstance(other, float) else NotImplemented
        return cast(Exact, result)

    def _compare(self, other: object, relation: Callable[[Any, Any], bool]) -> bool:
        if not isinstance(other, Exact):
            if isinstance(other, Rational):
                other = Exact(_fraction(other))
            elif hasattr(other, "as_integer_ratio"):
                try:
                    other = Exact(Fraction(*other.as_integer_ratio()))
                except (OverflowError, ValueError):  # Infinity or NaN.
                    return bool(relation(0, other))
            else:
                return NotImplemented  # type: ignore[no-any-return]
        (low, high), (other_low, other_high) = self._in_doubles(), other._in_doubles()
        if high < other_low or other_high < low:
            return relation(low, other_low)
        if self._terms == other._terms and self._logs == other._logs:
            return relation(self._q, other._q)
        return relation((self - other)._settle(lambda bound: (bound > 0) - (bound < 0)), 0)

    def _in_doubles(self) -> tuple[float, float]:
        if self._doubles is None:
            self._doubles = in_doubles(self._q, self._terms, self._logs)
        return self._doubles

    def _settle(self, judge: Callable[[Decimal], T], digits: int = _FIRST_PRECISION) -> T:
        """The value of a monotone step function here: refine until both bounds give the same."""
        parts = as_written = self._q, self._terms, self._logs
        while True:
            low, high = map(judge, in_decimals(*parts, digits))
            if low == high:
                return high
            if digits >= limits.DIGITS + _FIRST_PRECISION:
                raise limits.refusal(
                    "DIGITS",
                    f"a comparison or rounding is still undecided at {digits:,} digits",
                    "use inputs with fewer digits",
                )
            # No precision separates a tie. Its terms cancel in the normal form.
            parts = simplify(*parts) if parts is as_written else parts
            digits = min(2 * digits, limits.DIGITS + _FIRST_PRECISION)


def _fraction(x: Any) -> Fraction:
    """A rational as a fraction of Python ints, which cannot overflow as NumPy's do."""
    if type(x) is int:
        return Fraction(x)
    return x if type(x) is Fraction else Fraction(int(x.numerator), int(x.denominator))
