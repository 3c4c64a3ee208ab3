"""The checks that a set of options selects."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import partial

from xsrm_ref.conformance.checks import frozen
from xsrm_ref.conformance.checks.climbing import Examine, ascend
from xsrm_ref.conformance.checks.options import Options
from xsrm_ref.conformance.checks.relations import RELATIONS, Relation
from xsrm_ref.conformance.checks.results import Reach
from xsrm_ref.conformance.checks.search import search
from xsrm_ref.conformance.operations import OPERATIONS
from xsrm_ref.conformance.operations.shared.base import Case, Operation
from xsrm_ref.conformance.operations.shared.builder import LARGE, SMALL, Builder, Pick
from xsrm_ref.conformance.requests import fitted, make_case
from xsrm_ref.conformance.transport.data import Unsupported, brief

ASSORTED, RANDOM, RELATED, VARIED = 40, 100, 20, 60
"""Inputs of one check by default."""

THOROUGH = 10


@dataclass(frozen=True)
class Check:
    name: str
    op: Operation = field(repr=False)
    hunts: str = field(repr=False)
    run: Callable[[Examine], Reach | None] = field(repr=False)
    first_size: int = field(default=0, repr=False)

    @property
    def climbs(self) -> bool:
        return self.first_size > 0


def choose_checks(options: Options) -> list[Check]:
    """The checks in a fixed order: every named vector, the generated inputs, and the climbs."""
    layers = (_named, _generated, _climbs)
    every = [
        check for layer in layers for op in OPERATIONS.values() for check in layer(op, options)
    ]
    only = [options.only] if isinstance(options.only, str) else list(options.only)
    names = [check.name for check in every]
    _refuse_unknown(only, [*OPERATIONS, *names], "only")
    # One list of known failures may serve several runs, each with its own options.
    names += [f"{op.name}/{name}" for op in OPERATIONS.values() for name in frozen.table(op)]
    _refuse_unknown(options.known, [*OPERATIONS, *names], "known")
    if isinstance(options.sizes, Mapping):
        _refuse_unknown(options.sizes, [check.name for check in every if check.climbs], "sizes")
    chosen = [check for check in every if not only or check.name in only or check.op.name in only]
    chosen = [check for check in chosen if not _is_left_out(check, options)]
    # A declared operation is one check: that it has come to pass then shows in a single test.
    for op in OPERATIONS.values():
        parts = [check for check in chosen if check.op is op]
        if op.name in options.known and (not only or op.name in only):
            whole = Check(op.name, op, "Any mistake in this operation.", partial(_run_all, parts))
            chosen = [*(check for check in chosen if check.op is not op), whole]
    return chosen


def given_check(cases: Sequence[Case]) -> Check:
    """The check of the calls that the user gives."""
    op = cases[-1].op
    return Check(f"{op.name}/case", op, "", partial(_examine_all, cases))


def _named(op: Operation, options: Options) -> Iterator[Check]:
    for hunt in frozen.named(op, options.terms):
        yield Check(hunt.name, op, hunt.hunts, partial(_examine_all, hunt.cases))


def _generated(op: Operation, options: Options) -> Iterator[Check]:
    hunt = frozen.assorted(op, options.terms, 0)
    yield Check(hunt.name, op, hunt.hunts, partial(_assorted, op, options))
    hunts = "Any mistake that a seeded search can reach."
    yield Check(f"{op.name}/random", op, hunts, partial(_search, op, options, None))
    for relation in RELATIONS:
        if relation.suits(op, options.terms):
            run = partial(_search, op, options, relation)
            yield Check(f"{op.name}/{relation.name}", op, relation.hunts, run)


def _climbs(op: Operation, options: Options) -> Iterator[Check]:
    for climb in op.climbs_on(options.terms):
        hunts = f"Any mistake that shows by {climb.unit.format(climb.ladder[-1])}."
        run = partial(ascend, op, climb, options)
        yield Check(f"{op.name}/{climb.check}", op, hunts, run, first_size=climb.ladder[0])


def _is_left_out(check: Check, options: Options) -> bool:
    fixed = options.size(check.name)
    return fixed is not None and fixed < check.first_size


def _examine(examine: Examine, case: Case) -> None:
    with suppress(Unsupported):
        examine(case)


def _examine_all(cases: Iterable[Case], examine: Examine) -> None:
    for case in cases:
        _examine(examine, case)


def _run_all(parts: list[Check], examine: Examine) -> None:
    for check in parts:
        check.run(examine)


def _assorted(op: Operation, options: Options, examine: Examine) -> None:
    count = frozen.ASSORTED if options.thorough else ASSORTED
    cases = frozen.assorted(op, options.terms, count).cases
    _examine_all(sorted(cases, key=lambda case: case.size), examine)


def _search(op: Operation, options: Options, relation: Relation | None, examine: Examine) -> None:
    def build(pick: Pick) -> list[Case]:
        builder = Builder(pick, LARGE if options.thorough else SMALL, options.terms)
        case = make_case(op, op.named(op.build(builder)), options.terms)
        changed = case and relation and fitted(relation.change(case, builder))
        return [each for each in (case, changed) if each]

    name = relation.name if relation else "random"
    examples = {"random": RANDOM, "varied": VARIED}.get(name, RELATED)
    search(
        build,
        partial(_examine, examine),
        examples=examples * (THOROUGH if options.thorough else 1),
        seed=f"{options.seed} {op.name} {name}",
        shrink=options.shrink,
    )


def _refuse_unknown(names: Iterable[str], valid: list[str], option: str) -> None:
    for name in names:
        if name not in valid:
            near = get_close_matches(str(name), valid, 1)
            hint = f"did you mean {near[0]}?" if near else f"operations: {', '.join(OPERATIONS)}"
            kind = "climb" if option == "sizes" else "operation or check"
            raise ValueError(f"{option}: {brief(name)} is no {kind}; {hint}")
