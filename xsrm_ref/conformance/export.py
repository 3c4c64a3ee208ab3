"""Test vectors as JSON, each with every answer that the paper allows."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from importlib.resources import files

from xsrm_ref import inputs
from xsrm_ref.conformance.checks import frozen
from xsrm_ref.conformance.operations import OPERATIONS
from xsrm_ref.conformance.operations.shared.base import Case, Operation
from xsrm_ref.conformance.operations.shared.terms import Terms, read_tolerance
from xsrm_ref.conformance.requests import make_case, packed
from xsrm_ref.conformance.transport.data import Json, plain

VERSION = 1


def vectors(
    *,
    only: str | Iterable[str] = (),
    exact: bool = False,
    rule: str = "paper",
    penalty: str = "paper",
) -> Json:
    """The document that `xsrm-ref vectors` writes, for all operations or `only` some."""
    names = [only] if isinstance(only, str) else list(only)
    chosen = [inputs.named(OPERATIONS, name, "only") for name in names]
    ops = [op for op in OPERATIONS.values() if op in chosen or not chosen]
    terms = Terms(rule, penalty, read_tolerance(None, exact))
    return {
        "format": "xsrm-vectors",
        "version": VERSION,
        "rule": rule,
        "penalty": penalty,
        "exact": exact,
        "tolerance": float(terms.tolerance),
        "schema": schema(),
        "vectors": [vector for op in ops for vector in _small(op, terms)],
        "large": [vector for op in ops for vector in _large(op, terms)],
    }


def schema() -> Json:
    """The JSON Schema of that document."""
    return json.loads(files("xsrm_ref.conformance").joinpath("vectors.schema.json").read_bytes())


def _small(op: Operation, terms: Terms) -> Iterator[Json]:
    for hunt in (*frozen.named(op, terms), frozen.assorted(op, terms)):
        for number, case in enumerate(hunt.cases, 1):
            args = json.loads(json.dumps(case.args))  # A copy: the cases are shared.
            vector = _vector(f"{hunt.name}/{number}", hunt.hunts, case, args)
            yield {**vector, "answer": plain(case.solve()), "allowed": case.allowed()}


def _large(op: Operation, terms: Terms) -> Iterator[Json]:
    """One size of each climb."""
    for climb in filter(lambda climb: climb.exported, op.climbs):
        rungs = climb.rungs(climb.exported, op.structures(terms), terms, op.name)
        built = [values for rung in rungs for values in climb.build(replace(rung, tidy=True))]
        hunts = f"Any mistake that shows at {climb.unit.format(climb.exported)}."
        for number, values in enumerate(built, 1):
            case = make_case(op, op.named(values), terms)
            assert case  # Only single precision rules a case out.
            name = f"{op.name}/{climb.check}/{number}"
            yield {**_vector(name, hunts, case, packed(case.args)), "allowed": case.allowed()}


def _vector(name: str, hunts: str, case: Case, args: Json) -> Json:
    return {"id": name, "hunts": hunts, "paper": case.op.section, "op": case.op.name, "args": args}
