"""The inputs that depend on no seed: the named vectors of each operation, and assorted ones.

A named vector also runs with its classes, and its rows, in reverse order. One that names no
structure runs for both. Its table in the TOML file may have two flags:

exact   It runs only under --exact, because doubles cannot decide it.
kept    Under these penalties it has a tie that doubles keep in each natural arrangement of the
        formula, because terms only swap. Its const is so small that adding the terms to any loss
        or offset rounds each by itself, in any order. So it is judged without tolerance.
"""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

from xsrm_ref.conformance.checks.relations import renamed
from xsrm_ref.conformance.operations.shared.base import Case, Operation
from xsrm_ref.conformance.operations.shared.builder import Builder, seeded
from xsrm_ref.conformance.operations.shared.terms import Terms
from xsrm_ref.conformance.requests import make_case
from xsrm_ref.conformance.transport.data import Args

ASSORTED = 130
OWN_SMOKE = 4


@dataclass(frozen=True)
class Hunt:
    """Inputs, and the mistake that they are named for."""

    name: str
    hunts: str
    cases: tuple[Case, ...]


@lru_cache(maxsize=64)
def named(op: Operation, terms: Terms) -> tuple[Hunt, ...]:
    """The named vectors of an operation. The first, `smoke`, is the plainest call."""
    if op.is_custom(terms):
        plainest = sorted(assorted(op, terms, 20).cases, key=lambda case: case.size)[:OWN_SMOKE]
        return (Hunt(f"{op.name}/smoke", table(op)["smoke"]["hunts"], tuple(plainest)),)
    hunts = []
    for name, entry in table(op).items():
        if entry.get("exact") and not terms.exact:
            continue
        made = (make_case(op, args, terms) for args in _in_each_structure(op, terms, entry))
        is_kept = terms.penalty in entry.get("kept", ())
        cases = [_kept(case) if is_kept else case for case in made if case]
        if cases:
            hunts.append(Hunt(f"{op.name}/{name}", entry["hunts"], _in_both_orders(cases)))
    return tuple(hunts)


def assorted(op: Operation, terms: Terms, count: int = ASSORTED) -> Hunt:
    """A fixed sequence of evenly drawn inputs, without repeats."""
    builder = Builder(seeded(op.name), terms=terms)
    made = (make_case(op, op.named(op.build(builder)), terms) for _ in range(count))
    hunts = "Any mistake that shows on ordinary inputs."
    return Hunt(f"{op.name}/assorted", hunts, _distinct(filter(None, made)))


@cache
def table(op: Operation) -> dict[str, Args]:
    text = files("xsrm_ref.conformance.operations").joinpath(f"{op.name}.toml").read_bytes()
    return tomllib.loads(text.decode())


def _in_each_structure(op: Operation, terms: Terms, entry: Args) -> list[Args]:
    every = []
    for args in entry["cases"]:
        for structure in [args["structure"]] if "structure" in args else op.structures(terms):
            given = {**args, "structure": structure}
            every.append({name: given[name] for name in op.arguments})
    return every


def _kept(case: Case) -> Case:
    """In single precision, the order of a longer sum can outweigh the small const."""
    return case if case.terms.single and case.classes > 2 else case.on_terms(tolerance=0)


def _in_both_orders(cases: list[Case]) -> tuple[Case, ...]:
    """Classes and rows are also reversed, so that no habit of breaking ties passes by luck."""
    cases = cases + [renamed(case, range(case.classes)[::-1]) for case in cases]
    cases += [
        case.changed(losses=case.args["losses"][::-1]) for case in cases if "losses" in case.args
    ]
    return _distinct(cases)


def _distinct(cases: Iterable[Case]) -> tuple[Case, ...]:
    return tuple({repr(case.args): case for case in cases}.values())
