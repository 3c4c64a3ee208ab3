"""The plain JSON data that goes to and from an implementation, and the ways to give no answer."""

import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from numbers import Integral, Real
from typing import Any, TypeAlias

from xsrm_ref.display import printable
from xsrm_ref.inputs import written

Json: TypeAlias = Any
Args: TypeAlias = dict[str, Json]

LONGEST_ANSWER = 100_000
_LONGEST_INTEGER = 14_280  # Bits. Python writes no more than 4,300 digits.

_NO_ROOM = re.compile(
    r"memory|bad_alloc|(not|unable to|failed to) allocate|allocation (of .* )?failed"
    r"|recursion|stack ?(overflow|size|level)|invalid (typed )?array length"
    r"|maximum (\w+ )?(size|dimension)|too (large|big)(?! to convert)|limit of",
    re.IGNORECASE,
)


class Unsupported(Exception):
    """The implementation does not offer this operation, or this input to it."""


class Crash(Exception):
    """The implementation gave no usable answer. The message goes on from "the subject".

    `exhausted` says that it ran out of time, memory or stack.
    """

    def __init__(self, message: str, *, exhausted: bool = False) -> None:
        super().__init__(message)
        self.exhausted = exhausted


class Lost(Crash):
    """A crash that cost the subject's process, so that another call is expensive."""


class Hang(Lost):
    """The subject ran out of time."""

    def __init__(self, timeout: float) -> None:
        message = f"gave no answer within {timeout:g} s (is it stuck, or not flushing?)"
        super().__init__(message, exhausted=True)


def means_no_room(error: str) -> bool:
    """Whether an error reads as the common languages word a lack of memory or stack."""
    return bool(_NO_ROOM.search(error))


def plain(value: object) -> Json:
    """A Python answer as valid JSON data. Fractions and decimals become strings, and stay exact.

    >>> plain((Fraction(1, 3), range(2), -math.inf))
    ['1/3', [0, 1], '-Infinity']
    """
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else json.dumps(value)
    if isinstance(value, int | Integral):
        if (bits := int(value).bit_length()) > _LONGEST_INTEGER:
            raise Crash(f"returned an integer of {bits:,} bits")
        return int(value)
    if isinstance(value, Fraction | Decimal):
        return written(value) if isinstance(value, Fraction) else str(value)
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, Sequence | Iterator):
        items = [plain(item) for item in islice(value, LONGEST_ANSWER + 1)]
        if len(items) > LONGEST_ANSWER:
            raise Crash(f"returned more than {LONGEST_ANSWER:,} items")
        return items
    if hasattr(value, "tolist") and not isinstance(value, Real):
        return plain(value.tolist())
    if hasattr(value, "__float__"):
        return plain(float(value))
    raise Crash(f"returned a {type(value).__name__}, which is not plain JSON data")


def brief(value: Json, limit: int = 300) -> str:
    """JSON text on one line, cut short if it is long. Control characters come out escaped."""
    text = printable(json.dumps(value, ensure_ascii=False, default=str)[: limit + 1])
    return text if len(text) <= limit else f"{text[:limit]}…"
