"""Checking a recorded run of any learner, from its trace alone."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import NamedTuple

import xsrm_ref as xr
from xsrm_ref.conformance import tolerance
from xsrm_ref.conformance.judges import either
from xsrm_ref.conformance.trace import Record, Settings, read_trace
from xsrm_ref.inputs import Number
from xsrm_ref.oracle.sequences import Witness
from xsrm_ref.paper.loss import Vector
from xsrm_ref.paper.nm import equation_4
from xsrm_ref.paper.sequences import Bound


class Fault(NamedTuple):
    """What is wrong with a step, and the line of the trace that holds the step."""

    step: int
    line: int
    check: str
    reason: str


@dataclass(frozen=True)
class Audit:
    """True if the run conforms. `fault` is at its first bad step.

    `tables` counts the steps with a table of losses. `tightest` is the tightest witness for
    Definitions 1 and 2 that a conforming run allows, and `witnessed` names what a stated one met.
    """

    steps: int
    tables: int
    fault: Fault | None
    witnessed: str = ""
    tightest: Witness | None = None

    def __bool__(self) -> bool:
        return self.fault is None

    def __str__(self) -> str:
        if self.fault:
            step, line, check, reason = self.fault
            return f"step {step} (line {line}) breaks {check}: {reason}\ndoes not conform"
        lines = [
            f"equation (4), Procedure NM and Definition 1(a) hold at all {self.steps} steps",
            f"step (3) holds at the {self.tables} steps with a table of losses"
            if self.tables
            else "step (3) is not checked: no step has a table of losses",
            f"the stated witness satisfies {self.witnessed}"
            if self.witnessed
            else "Definitions 1(b) and 2 need a stated witness to be checked",
        ]
        if self.tightest and (bounds := self.tightest.bounds):
            lines.append(
                f"tightest witness: T({len(bounds)}) = {bounds[-1]}, "
                f"const = {self.tightest.const}, "
                f"and T stalls for at most {self.tightest.stall} steps"
            )
        return "\n".join([*lines, "conforms"])


def audit(
    trace: str | os.PathLike[str] | Iterable[str],
    *,
    exact: bool = False,
    witness: Bound | None = None,
    witness_const: Number | None = None,
) -> Audit:
    """The audit of a trace, given by its path or its lines. A malformed one is a `ValueError`.

    No finite run can refute Definitions 1(b) and 2 as such, so they are checked against a stated
    function T, `witness`, and for Definition 2 its constant. `exact` forgives no rounding.
    """
    if witness is None and witness_const is not None:
        raise ValueError("the constant of Definition 2 needs a witness T to go with it")
    with ExitStack() as stack:
        if isinstance(trace, str | os.PathLike):
            trace = stack.enter_context(open(trace, encoding="utf-8-sig"))
        try:
            return _audit(*read_trace(trace), exact, witness, witness_const)
        except UnicodeDecodeError:
            raise ValueError("the trace is not UTF-8 text") from None


def _audit(
    settings: Settings,
    records: Iterator[Record],
    exact: bool,
    witness: Bound | None,
    const: Number | None,
) -> Audit:
    prefix: list[Vector] = []
    lines: list[int] = []
    tables, fault, previous = 0, None, None
    for record in records:
        prefix.append(record.m)
        lines.append(record.line)
        tables += record.losses is not None
        fault = fault or next(_faults(settings, previous, record, exact), None)
        previous = record
    if not prefix:
        raise ValueError("the trace has no steps, so there is nothing to check")
    bound = witness or (lambda N: 0)
    if const is None:
        verdict, met = xr.check_increasing(prefix, bound), "Definition 1(b)"
    else:
        verdict, met = xr.check_generating(prefix, bound, const), "Definitions 1(b) and 2"
    if (n := verdict.step) is not None and (fault is None or n <= fault.step):
        fault = Fault(n, lines[n], f"Definition {verdict.clause}", str(verdict.reason))
    if fault:
        return Audit(len(prefix), tables, fault)
    return Audit(len(prefix), tables, None, met if witness else "", xr.tightest_witness(prefix))


def _faults(run: Settings, before: Record | None, now: Record, exact: bool) -> Iterator[Fault]:
    """In the order in which the algorithm acts."""
    if before:
        asked = range(len(now.m)) if before.query is None else [before.query]
        moves = {equation_4(before.m, j, run.step): j for j in asked}
        if now.m not in moves:
            reason = f"m is {list(now.m)}, but m + Δ·eⱼ from {list(before.m)} is {either(moves)}"
            yield Fault(now.n, now.line, "equation (4)", reason)
        elif before.query is None:
            yield from _query_faults(run, before, moves[now.m], exact)
    if now.losses is not None:
        rows = tolerance.allowed_rows(now.losses, now.m, run.priors, const=run.const, exact=exact)
        if now.k not in rows:
            reason = tolerance.table_fault(now.k, now.losses, now.m, run.priors, run.const)
            yield Fault(now.n, now.line, "step (3)", f"{reason}; allowed: {either(rows)}")
    if now.query is not None:
        yield from _query_faults(run, now, now.query, exact)


def _query_faults(run: Settings, at: Record, query: int, exact: bool) -> Iterator[Fault]:
    allowed = tolerance.allowed_queries(
        at.m, at.k, run.priors, step=run.step, rule=run.rule, exact=exact
    )
    if query not in allowed:
        reason = (
            f"it queries class {query}, but at m = {list(at.m)} and k = {list(at.k)} "
            f"the {run.rule} rule allows {either(allowed)}"
        )
        yield Fault(at.n, at.line, "Procedure NM", reason)
