"""Points and labels as JSON, exactly. A type that JSON lacks is written `{"tag": content}`."""

import math
import re
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from reprlib import repr as brief
from typing import Any, NamedTuple

from xsrm_ref.points import hashable, plain

_SAFE_INTEGER = 2**53  # Readers in other languages round larger numbers.


def encode(value: Any) -> Any:
    """JSON data from which `decode` makes an equal value of the same type.

    A NumPy scalar counts as the Python value that equals it, and an array as a tuple.

    >>> encode((0.1, Fraction(1, 3), Decimal("2.50")))
    [0.1, {'fraction': '1/3'}, {'decimal': '2.50'}]
    """
    value = hashable(value) if getattr(value, "ndim", None) else plain(value)
    kind = type(value)
    if (
        value is None
        or kind in (str, bool)
        or (kind is float and math.isfinite(value))
        or (kind is int and abs(value) <= _SAFE_INTEGER)
    ):
        return value
    if kind is tuple:
        return _encode_each(value)
    if kind is not _FORMS.get(tag := kind.__name__.lower(), [None])[0]:
        raise TypeError(
            f"cannot save {kind.__name__} {brief(value)}: convert it to a number, string or tuple"
        )
    return {tag: _FORMS[tag].write(value)}


def decode(data: Any) -> Any:
    """The value that `encode` wrote."""
    if isinstance(data, list):
        return tuple(map(decode, data))
    if not isinstance(data, dict):
        return data
    if len(data) != 1 or (tag := next(iter(data))) not in _FORMS:
        raise ValueError(f"{brief(data)} must have just one key, out of {', '.join(_FORMS)}")
    form = _FORMS[tag]
    try:
        if isinstance(data[tag], form.content):
            return form.read(data[tag])
    except (ValueError, TypeError, ArithmeticError):
        pass
    raise ValueError(f"{brief(data[tag])} is not a valid {tag}")


def _encode_each(values: Any) -> list[Any]:
    return [encode(value) for value in values]


def _encode_set(values: Any) -> list[Any]:
    return sorted(_encode_each(values), key=repr)


def _digits(number: int) -> str:
    return str(Decimal(number))  # `str` and `int` alone refuse more than 4,300 digits.


def _integer(text: str) -> int:
    if not re.fullmatch("-?[0-9]+", text):
        raise ValueError
    return int(Decimal(text))


def _fraction(text: str) -> Fraction:
    numerator, denominator = map(_integer, text.split("/"))
    return Fraction(numerator, denominator)


class _Form(NamedTuple):
    kind: type
    content: type
    write: Callable[[Any], Any]
    read: Callable[[Any], Any]


_FORMS = {
    form.kind.__name__.lower(): form
    for form in [
        _Form(int, str, _digits, _integer),
        _Form(
            Fraction, str, lambda x: f"{_digits(x.numerator)}/{_digits(x.denominator)}", _fraction
        ),
        _Form(Decimal, str, str, Decimal),
        _Form(complex, str, repr, complex),
        _Form(bytes, str, bytes.hex, bytes.fromhex),
        _Form(date, str, date.isoformat, date.fromisoformat),
        _Form(time, str, time.isoformat, time.fromisoformat),
        _Form(datetime, str, datetime.isoformat, datetime.fromisoformat),
        _Form(
            timedelta, list, lambda x: [x.days, x.seconds, x.microseconds], lambda x: timedelta(*x)
        ),
        _Form(list, list, _encode_each, lambda x: list(decode(x))),
        _Form(set, list, _encode_set, lambda x: set(decode(x))),
        _Form(frozenset, list, _encode_set, lambda x: frozenset(decode(x))),
        _Form(dict, list, lambda x: _encode_each(x.items()), lambda x: dict(decode(x))),
    ]
}


def convert_each(convert: Callable[[Any], Any], values: Any, name: str) -> list[Any]:
    """`encode` or `decode` for each of the values. An error names the place."""
    result: list[Any] = []
    try:
        for value in values:
            result.append(convert(value))
    except (ValueError, TypeError) as error:
        raise type(error)(f"{name}[{len(result)}]: {error}") from None
    return result
