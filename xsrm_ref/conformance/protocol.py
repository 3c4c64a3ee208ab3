"""The eight operations, and the plain JSON data that goes to and from an implementation."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from numbers import Integral, Real
from typing import Any, NamedTuple, TypeAlias

from xsrm_ref.display import printable

Json: TypeAlias = Any
Args: TypeAlias = dict[str, Json]

LONGEST_ANSWER = 100_000


class Operation(NamedTuple):
    section: str
    arguments: tuple[str, ...]


OPERATIONS = {
    "epsilon": Operation("§3, the penalty ε(m,k)", ("m", "k", "priors", "const")),
    "empirical_loss": Operation("§1, the empirical loss", ("classifier", "sample", "priors")),
    "erm": Operation("§3, the empirical minimiser", ("structure", "sample", "priors", "k")),
    "select_from_losses": Operation("§5, step (3)", ("losses", "m", "priors", "const")),
    "select": Operation("§4-5, step (3)", ("structure", "sample", "priors", "const")),
    "nm": Operation("§5, Procedure NM", ("m", "k", "priors")),
    "optimal_allocation": Operation("§6, Definition 3", ("total", "k", "priors", "floor")),
    "xsrm": Operation(
        "§5, Algorithm XSRM", ("structure", "pools", "priors", "const", "initial", "step")
    ),
}


class Unsupported(Exception):
    """The implementation does not offer this operation, or this input to it."""


class Crash(Exception):
    """The implementation gave no usable answer. The message goes on from "the subject"."""


class Lost(Crash):
    """A crash that cost the subject's process, so that another call is expensive."""


class Hang(Lost):
    """The subject ran out of time."""

    def __init__(self, timeout: float) -> None:
        super().__init__(f"gave no answer within {timeout:g} s (is it stuck, or not flushing?)")


@dataclass(frozen=True)
class Case:
    """One request, with the query rule that judges it and whether rounding is forgiven."""

    op: str
    args: Args
    rule: str = "paper"
    exact: bool = False

    def changed(self, **args: Json) -> "Case":
        """The same case with some arguments replaced."""
        return replace(self, args={**self.args, **args})

    @property
    def size(self) -> int:
        return len(json.dumps(self.args))


def read_request(request: Json) -> tuple[str, Args]:
    """The operation and arguments of `{"op": NAME, "args": {...}}`."""
    match request:
        case {"op": str(op), "args": dict(args)}:
            if op in OPERATIONS and set(args) != set(OPERATIONS[op].arguments):
                wanted = ", ".join(OPERATIONS[op].arguments)
                raise ValueError(f"{op} takes the arguments {wanted}, but got {brief(list(args))}")
            return op, args
    raise ValueError(f'a request is {{"op": NAME, "args": {{...}}}}, not {brief(request)}')


def in_doubles(args: Args) -> Args:
    """The arguments with every prior, loss and constant rounded to a double."""
    rounded = dict(args, priors=[float(Fraction(p)) for p in args["priors"]])
    if "const" in args:
        rounded["const"] = float(Fraction(args["const"]))
    if "losses" in args:
        rounded["losses"] = [[k, float(Fraction(loss))] for k, loss in args["losses"]]
    return rounded


def plain(value: object) -> Json:
    """A Python answer as JSON data. Fractions and decimals become strings, and so stay exact."""
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Fraction | Decimal):
        return str(value)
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
        return float(value)
    raise Crash(f"returned a {type(value).__name__}, which is not plain JSON data")


def brief(value: Json, limit: int = 300) -> str:
    """JSON text on one line, cut short if it is long. Control characters come out escaped."""
    text = printable(json.dumps(value, ensure_ascii=False, default=str))
    return text if len(text) <= limit else f"{text[:limit]}…"
