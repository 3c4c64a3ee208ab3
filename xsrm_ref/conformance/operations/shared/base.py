"""What an operation consists of, and one request to it."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import islice
from typing import TYPE_CHECKING, Any

from xsrm_ref.conformance.operations.shared.terms import Terms
from xsrm_ref.conformance.transport.data import Args, Json, brief
from xsrm_ref.exact import Exact

if TYPE_CHECKING:
    from xsrm_ref.conformance.operations.shared.builder import Builder
    from xsrm_ref.conformance.operations.shared.climbs import Climb
    from xsrm_ref.conformance.operations.shared.mistakes import Mistake

LISTED = 12
POINTS = ("sample", "pools")
"""The arguments that hold the points of each class."""


class Wrong(Exception):
    """The paper does not allow the answer."""

    def __init__(self, reason: str, allowed: str) -> None:
        super().__init__(reason, allowed)
        self.reason, self.allowed = reason, allowed


@dataclass(frozen=True, eq=False)
class Operation:
    """One operation of the protocol. Its named vectors are in the TOML file of its name."""

    name: str
    section: str = field(repr=False)
    arguments: tuple[str, ...] = field(repr=False)
    solve: Callable[..., Json] = field(repr=False)
    """`(terms, **args)`: the oracle's answer."""
    read: Callable[["Case", Json], Json] = field(repr=False)
    """An implementation's answer in one form. A wrong shape is a `Crash`."""
    judge: Callable[..., None] = field(repr=False)
    """`(terms, answer, **args)`: raises `Wrong` unless it is allowed. Ties are open."""
    allowed: Callable[..., Json] = field(repr=False)
    """`(terms, **args)`: every allowed answer, in a form that any language can check."""
    build: Callable[["Builder"], Iterable[Any]] = field(repr=False)
    """The arguments of an ordinary input, in order."""
    climbs: tuple["Climb[Any]", ...] = field(repr=False)
    mistakes: tuple["Mistake", ...] = field(repr=False)

    def structures(self, terms: Terms) -> tuple[str, ...]:
        """Those for which it is checked. An operation that takes none is checked once."""
        return terms.structures if "structure" in self.arguments else ("",)

    def is_custom(self, terms: Terms) -> bool:
        """Whether it gets the user's own structure."""
        return bool(terms.custom) and "structure" in self.arguments

    def climbs_on(self, terms: Terms) -> list["Climb[Any]"]:
        return [climb for climb in self.climbs if climb.custom == self.is_custom(terms)]

    def named(self, values: Iterable[Any]) -> Args:
        """The arguments by name."""
        return dict(zip(self.arguments, values, strict=True))


@dataclass(frozen=True)
class Case:
    """One request, with the terms that judge it."""

    op: Operation
    args: Args
    terms: Terms = field(default_factory=Terms)

    @property
    def classes(self) -> int:
        return len(self.args["priors"])

    @property
    def size(self) -> int:
        return len(json.dumps(self.args))

    def changed(self, **args: Json) -> "Case":
        """The same case with some arguments replaced."""
        return replace(self, args={**self.args, **args})

    def moved(self, move: Callable[[float], float]) -> "Case":
        """The same case with every point and cut on the line at another place."""
        args: Args = {
            key: [list(map(move, group)) for group in value] if key in POINTS else value
            for key, value in self.args.items()
        }
        if classifier := args.get("classifier"):
            args["classifier"] = {**classifier, "cuts": list(map(move, classifier["cuts"]))}
        return replace(self, args=args)

    def on_terms(self, **terms: Any) -> "Case":
        """The same request, judged on other terms."""
        return replace(self, terms=replace(self.terms, **terms))

    def solve(self) -> Json:
        return self.op.solve(self.terms, **self.args)

    def allowed(self) -> Json:
        return self.op.allowed(self.terms, **self.args)

    def judge(self, answer: Json) -> None:
        self.op.judge(self.terms, answer, **self.args)

    def accepts(self, answer: Json) -> bool:
        try:
            self.judge(answer)
        except Wrong:
            return False
        return True


def either(answers: Iterable[Json]) -> str:
    """Allowed answers, in words."""
    shown = [brief(answer) for answer in islice(answers, LISTED + 1)]
    return " or ".join(shown[:LISTED]) + (" or others" if shown[LISTED:] else "")


def excess(value: Exact | Fraction, least: Exact | Fraction) -> str:
    return f"{float(value):.6g}, which is {float(value - least):.3g} above the least"
