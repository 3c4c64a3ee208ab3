"""Reading the parts of an implementation's answer, or saying what is wrong with their shape."""

from contextlib import suppress
from fractions import Fraction
from typing import NoReturn

from xsrm_ref import inputs
from xsrm_ref.conformance.transport.data import Crash, Json, brief

ANSWER = "the answer"
_NOT_FINITE = ("NaN", "Infinity", "-Infinity")


def refuse(where: str, wanted: str, value: Json) -> NoReturn:
    raise Crash(f"returned the wrong shape: {where} must be {wanted}, not {brief(value, 120)}")


def number(value: Json, where: str = ANSWER) -> int | float | Fraction:
    """A NaN or an infinity is a number here: a wrong one, which the judge reports."""
    if isinstance(value, float) or value in _NOT_FINITE:
        return float(value)
    with suppress(ValueError, ArithmeticError):
        read = inputs.rational(value, where) if isinstance(value, str) else value
        if type(read) in (int, Fraction):
            float(read)
            return read
    refuse(where, "a number", value)


def as_double(x: Json) -> Json:
    """A point or a cut as the double that it stands for, if there is one.

    JavaScript writes a large double as an integer: its shortest digits, and then zeros.
    """
    if type(x) in (int, Fraction):
        with suppress(OverflowError):
            if float(x) == x or (type(x) is int and Fraction(repr(float(x))) == x):
                return float(x)
    return x


def whole(value: Json, where: str = ANSWER) -> int:
    with suppress(Crash, ValueError, OverflowError):
        if (read := number(value)) == int(read):
            return int(read)
    refuse(where, "a whole number", value)


def array(value: Json, where: str = ANSWER) -> list[Json]:
    """Go writes an empty list as null, and Lua as an empty object."""
    if not (isinstance(value, list) or value in (None, {})):
        refuse(where, "a list", value)
    return value or []


def vector(value: Json, length: int, where: str = ANSWER) -> list[int]:
    if not isinstance(value, list) or len(value) != length:
        refuse(where, f"a list of {length} whole numbers", value)
    return [whole(item, f"each entry of {where}") for item in value]


def labels(value: Json, classes: int) -> list[int]:
    read = [whole(label, "a label") for label in array(value, "labels")]
    if not all(0 <= label < classes for label in read):
        refuse("labels", f"classes from 0 to {classes - 1}", read)
    return read


def fields(value: Json, where: str, *names: str) -> list[Json]:
    if not isinstance(value, dict) or any(name not in value for name in names):
        refuse(where, f"an object with the keys {', '.join(names)}", value)
    return [value[name] for name in names]
