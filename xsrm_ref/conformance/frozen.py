"""The inputs that depend on no seed: the named vectors of `frozen.toml`, and assorted ones."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from xsrm_ref.conformance.cases import Builder
from xsrm_ref.conformance.protocol import Args, Case, in_doubles
from xsrm_ref.conformance.relations import renamed

ASSORTED = 130


@dataclass(frozen=True)
class Hunt:
    """Inputs, and the mistake that they are named for."""

    name: str
    op: str
    hunts: str
    cases: tuple[Case, ...]


def make_case(op: str, args: Args, rule: str, exact: bool) -> Case:
    """The case for arguments that hold fractions."""
    return Case(op, args if exact else in_doubles(args), rule, exact)


@cache
def named(op: str, rule: str, exact: bool) -> tuple[Hunt, ...]:
    """The named vectors of an operation. The first, `smoke`, is the plainest call."""
    hunts = []
    for name, entry in _table()[op].items():
        if entry.get("exact") and not exact:
            continue
        sent = [make_case(op, args, rule, exact).args for args in entry["cases"]]
        cases = [Case(op, args, rule, exact or entry.get("kept", False)) for args in sent]
        hunts.append(Hunt(f"{op}/{name}", op, entry["hunts"], _in_both_orders(cases)))
    return tuple(hunts)


def assorted(op: str, rule: str, exact: bool, count: int = ASSORTED) -> Hunt:
    """The first `count` of a fixed sequence of distinct, evenly drawn inputs."""
    builder, drawn = Builder.seeded(op), dict[str, Case]()
    while len(drawn) < count:
        args = builder.arguments(op)
        drawn[repr(args)] = make_case(op, args, rule, exact)
    hunts = "Any mistake that shows on ordinary inputs."
    return Hunt(f"{op}/assorted", op, hunts, tuple(drawn.values()))


def _in_both_orders(cases: list[Case]) -> tuple[Case, ...]:
    """Classes and rows are also reversed, so that no habit of breaking ties passes by luck."""
    cases = cases + [renamed(case, range(len(case.args["priors"]))[::-1]) for case in cases]
    cases += [
        case.changed(losses=case.args["losses"][::-1]) for case in cases if "losses" in case.args
    ]
    return tuple({repr(case): case for case in cases}.values())


@cache
def _table() -> dict[str, dict[str, Args]]:
    return tomllib.loads(
        files("xsrm_ref.conformance").joinpath("frozen.toml").read_text(encoding="utf-8")
    )
