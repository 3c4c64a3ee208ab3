"""The checks that a set of options selects."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import partial
from typing import Protocol

from xsrm_ref import inputs
from xsrm_ref.conformance import frozen
from xsrm_ref.conformance.cases import Builder
from xsrm_ref.conformance.protocol import OPERATIONS, Case, brief
from xsrm_ref.conformance.relations import RELATIONS, Change, Relation
from xsrm_ref.conformance.search import search
from xsrm_ref.inputs import rule_name

ASSORTED, RANDOM, RELATED = 40, 100, 30
"""Inputs of one check by default."""

THOROUGH = 10


@dataclass(frozen=True)
class Options:
    """The settings of `verify` and `parametrize_with_checks`."""

    only: str | Iterable[str] = ()
    exact: bool = False
    rule: str = "paper"
    thorough: bool = False
    seed: int = 0
    timeout: float = 10
    known: Mapping[str, str] = field(default_factory=dict)
    shrink: bool = True

    def __post_init__(self) -> None:
        rule_name(self.rule)
        inputs.whole(self.seed, "seed", 0)
        if not (isinstance(self.timeout, int | float) and 0 < self.timeout <= 86_400):
            raise ValueError(f"timeout must be above 0 and at most 86400 s, not {self.timeout!r}")
        if not isinstance(self.known, Mapping):
            raise TypeError(f"known must map names to reasons, not be {brief(self.known)}")
        for name, reason in self.known.items():
            if not (isinstance(reason, str) and reason.strip()):
                raise ValueError(f"the known failure {brief(name)} needs a reason")


class Examiner(Protocol):
    """Both methods raise `Failure` on a bad answer."""

    def examine(self, case: Case) -> None: ...
    def compare(self, case: Case, change: Change) -> None: ...


@dataclass(frozen=True)
class Check:
    name: str
    op: str = field(repr=False)
    hunts: str = field(repr=False)
    run: Callable[[Examiner], None] = field(repr=False)


def choose_checks(options: Options) -> list[Check]:
    """The checks in a fixed order: every named vector, then the generated ones."""
    every = [*_named(options.rule, options.exact), *_generated(options)]
    only = [options.only] if isinstance(options.only, str) else list(options.only)
    _refuse_unknown(only, every, "only")
    _refuse_unknown(options.known, [*every, *_named(options.rule, True)], "known")
    chosen = [check for check in every if not only or check.name in only or check.op in only]
    # A declared operation is one check: that it has come to pass then shows in a single test.
    for op in OPERATIONS:
        parts = [check for check in chosen if check.op == op]
        if op in options.known and (not only or op in only):
            whole = Check(op, op, "Any mistake in this operation.", partial(_run_all, parts))
            chosen = [*(check for check in chosen if check.op != op), whole]
    return chosen


def given_check(case: Case) -> Check:
    """The check of one case that the user gives."""
    return Check(f"{case.op}/case", case.op, "", partial(_examine_all, [case]))


def _named(rule: str, exact: bool) -> Iterator[Check]:
    for op in OPERATIONS:
        for hunt in frozen.named(op, rule, exact):
            yield Check(hunt.name, op, hunt.hunts, partial(_examine_all, hunt.cases))


def _generated(options: Options) -> Iterator[Check]:
    for op in OPERATIONS:
        hunt = frozen.assorted(op, options.rule, options.exact, 0)
        yield Check(hunt.name, op, hunt.hunts, partial(_assorted, options, op))
        hunts = "Any mistake that a Hypothesis search can reach."
        yield Check(f"{op}/random", op, hunts, partial(_random, options, op))
        for relation in RELATIONS:
            if op in relation.operations:
                run = partial(_related, options, op, relation)
                yield Check(f"{op}/{relation.name}", op, relation.hunts, run)


def _examine_all(cases: Iterable[Case], examiner: Examiner) -> None:
    for case in cases:
        examiner.examine(case)


def _run_all(parts: list[Check], examiner: Examiner) -> None:
    for check in parts:
        check.run(examiner)


def _assorted(options: Options, op: str, examiner: Examiner) -> None:
    count = frozen.ASSORTED if options.thorough else ASSORTED
    cases = frozen.assorted(op, options.rule, options.exact, count).cases
    _examine_all(sorted(cases, key=lambda case: case.size), examiner)


def _random(options: Options, op: str, examiner: Examiner) -> None:
    _search(options, RANDOM)(partial(_build, options, op), examiner.examine)


def _related(options: Options, op: str, relation: Relation, examiner: Examiner) -> None:
    def build(builder: Builder) -> tuple[Case, Change]:
        case = _build(options, op, builder)
        return case, relation.change(case, builder)

    _search(options, RELATED)(build, lambda pair: examiner.compare(*pair))


def _build(options: Options, op: str, builder: Builder) -> Case:
    return frozen.make_case(op, builder.arguments(op), options.rule, options.exact)


def _search(options: Options, examples: int) -> Callable[..., None]:
    return partial(
        search,
        examples=examples * (THOROUGH if options.thorough else 1),
        seed=options.seed,
        thorough=options.thorough,
        shrink=options.shrink,
    )


def _refuse_unknown(names: Iterable[str], every: list[Check], option: str) -> None:
    valid = [*OPERATIONS, *(check.name for check in every)]
    for name in names:
        if name not in valid:
            near = get_close_matches(str(name), valid, 1)
            hint = f"did you mean {near[0]}?" if near else f"operations: {', '.join(OPERATIONS)}"
            raise ValueError(f"{option}: {brief(name)} is no operation or check; {hint}")
