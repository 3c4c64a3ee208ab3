"""Python's format specifications, laid out as for a float but with every digit right."""

import re
from collections.abc import Callable
from decimal import Decimal

_SPEC = re.compile(
    r"(?:(?P<fill>.)?(?P<align>[<>=^]))?(?P<sign>[-+ ])?(?P<z>z)?(?P<keep>#)?(?P<zero>0)?"
    r"(?P<width>\d+)?(?P<group>[,_])?(?:\.(?P<precision>\d+))?(?P<type>[eEfFgG%])?",
    re.DOTALL,
)

Rounding = Callable[[int], Decimal]


def formatted(spec: str, to_digits: Rounding, to_places: Rounding) -> str | None:
    """The text of the number that has these roundings. None if the spec asks for no rounding."""
    found = _SPEC.fullmatch(spec)
    if not found or not (found["precision"] or found["type"]):
        return None
    kind, precision = found["type"] or "", int(found["precision"] or 6)
    if kind in ("f", "F", "%"):
        shift = 2 * (kind == "%")
        value = to_places(precision + shift)
        whole, decimals = _split(value, shift, precision)
        suffix = "%" * (kind == "%")
    else:
        general = kind not in ("e", "E")
        count = max(precision, 1) if general else precision + 1
        value = to_digits(count)
        exponent = value.adjusted() if value else 0
        if general and -4 <= exponent < count - (not kind):
            whole, decimals, suffix = *_split(value, 0, count - 1 - exponent), ""
        else:
            whole, decimals = _split(value, -exponent, count - 1)
            suffix = f"{'E' if kind.isupper() else 'e'}{exponent:+03}"
        if general and not found["keep"]:
            decimals = decimals.rstrip("0") or ("" if kind or suffix else "0")
    negative = value.is_signed() and bool(value or not found["z"])
    sign = "-" if negative else (found["sign"] or "").strip("-")
    point = "." if decimals or found["keep"] else ""
    return _padded(found, sign, whole, point + decimals + suffix)


def _split(value: Decimal, shift: int, places: int) -> tuple[str, str]:
    """The digits of |value|·10^shift before and after the point. None is lost, so none rounds."""
    _, digits, exponent = value.as_tuple()
    text = format(Decimal((0, digits, int(exponent) + shift)), f".{places}f")
    whole, _, decimals = text.partition(".")
    return whole, decimals


def _padded(spec: re.Match[str], sign: str, whole: str, tail: str) -> str:
    fill = spec["fill"] or ("0" if spec["zero"] else " ")
    align, width = spec["align"] or ("=" if spec["zero"] else ">"), int(spec["width"] or 0)
    zeros = f"0{max(1, width - len(sign + tail))}" if (fill, align) == ("0", "=") else ""
    whole = format(Decimal(whole), f"{zeros}{',' if spec['group'] else ''}f")
    number = whole.replace(",", spec["group"] or "") + tail
    if align == "=":
        return sign + number.rjust(width - len(sign), fill)
    return format(sign + number, f"{fill}{align}{width}")
