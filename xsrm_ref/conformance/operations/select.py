"""`select`: step (3) on a sample, over all k."""

import math
from fractions import Fraction
from typing import Any

import xsrm_ref as xr
from xsrm_ref.conformance.operations import erm
from xsrm_ref.conformance.operations.select_from_losses import choice_fault
from xsrm_ref.conformance.operations.shared import labellings, mistakes, samples, shapes
from xsrm_ref.conformance.operations.shared.base import Case, Operation, Wrong, either
from xsrm_ref.conformance.operations.shared.builder import Builder
from xsrm_ref.conformance.operations.shared.climbs import Cost, Rung, edge
from xsrm_ref.conformance.operations.shared.mistakes import Mistake
from xsrm_ref.conformance.operations.shared.terms import Terms
from xsrm_ref.conformance.transport.data import Json, brief
from xsrm_ref.paper.loss import Vector

BY_DEFINITION = 130
"""Up to this many steps, an answer is judged by trying all of every G_k."""

HIGHEST_CONST = Fraction(2**20)


def _best(
    terms: Terms, structure: Json, sample: Json, priors: Json, const: Json, small: int = 0
) -> xr.Selection:
    space = terms.space(structure)
    find = xr.select_by_enumeration if space.is_small(sample, small) else xr.select
    return find(space.structure, space.points(sample), priors, const=const, penalty=terms.penalty)


def solve(terms: Terms, **args: Json) -> Json:
    chosen = _best(terms, **args)
    return {"k": chosen.k, "classifier": terms.space(args["structure"]).write(chosen.classifier)}


def read(case: Case, answer: Json, where: str = shapes.ANSWER) -> Json:
    k, classifier = shapes.fields(answer, where, "k", "classifier")
    space = case.terms.space(case.args["structure"])
    return {
        "k": shapes.vector(k, case.classes, f"k of {where}"),
        "classifier": space.read(classifier, case.classes, f"the classifier of {where}"),
    }


def judge(
    terms: Terms, answer: Json, structure: Json, sample: Json, priors: Json, const: Json
) -> None:
    space, k = terms.space(structure), tuple(answer["k"])
    chosen = _best(terms, structure, sample, priors, const, BY_DEFINITION)
    reason = space.outside(answer["classifier"], answer["k"])
    if not reason:
        if k == chosen.k and space.agrees(answer["classifier"], chosen.classifier, sample):
            return
        loss = space.loss(answer["classifier"], sample, priors)
        value = xr.epsilon(chosen.m, k, priors, const=const, penalty=terms.penalty) + loss
        if k in chosen.admissible and value == chosen.penalised_loss:
            return
        reason = choice_fault(k, value, chosen.penalised_loss, terms.tolerance, sum(chosen.m))
        if not reason:
            return
        if loss > (least := erm.least_loss(space, sample, priors, k).loss):
            reason = erm.not_least(loss, least)
    ks = either(_open(terms, chosen))
    example = brief({"k": chosen.k, "classifier": space.write(chosen.classifier)})
    raise Wrong(reason, f"k = {ks}, with any classifier of least loss in G_k, such as {example}")


def _open(terms: Terms, chosen: xr.Selection) -> tuple[Vector, ...]:
    return chosen.admissible if terms.exact else chosen.minimisers


def allowed(terms: Terms, structure: Json, sample: Json, priors: Json, const: Json) -> Json:
    chosen = _best(terms, structure, sample, priors, const)
    return erm.choices(terms, structure, sample, priors, _open(terms, chosen))


def build(b: Builder) -> tuple[Any, ...]:
    return *b.problem(2, b.scale.searched), b.const()


def const_edge(b: Rung, problem: samples.Problem) -> Fraction | None:
    """The least const of interest at which the selection changes."""

    def cost(const: Fraction) -> Cost:
        chosen = _best(b.terms, b.structure, problem.sample, problem.priors, const)
        return Cost(chosen.loss, Fraction(float(chosen.penalty * (1 / const))))

    found = edge(cost, problem.const, max(problem.const, HIGHEST_CONST))
    return found and Fraction(float(found))


def at_an_edge(b: Rung, problem: samples.Problem) -> list[Any]:
    found = const_edge(b, problem)
    consts = b.either_side(found, problem.gap) if found else [problem.const]
    return [(b.structure, problem.sample, problem.priors, const) for const in consts]


def _well_fitted(b: Rung, problem: samples.Problem) -> list[Any]:
    """Under a const so small that every run pays."""
    return [(b.structure, problem.sample, problem.priors, Fraction(1, 16))]


def is_pooled(case: Case, answer: Json) -> bool:
    """The priors still weight the penalty, so the pooled losses need a table of their own."""
    structure, sample, shares = case.args["structure"], case.args["sample"], mistakes.shares(case)
    if not labellings.can_list(structure, sample):
        return False
    table: dict[Vector, Fraction] = {}
    for labels, lost, unit in sorted(labellings.labellings(sample, shares), key=lambda row: row[1]):
        table.setdefault(labellings.least_k(structure, labels, case.classes), Fraction(lost, unit))
    m, const = [len(group) for group in sample], case.args["const"]
    chosen = xr.select_from_losses(
        table, m, case.args["priors"], const=const, penalty=case.terms.penalty
    )
    args = erm.OPERATION.named((structure, sample, shares, answer["k"]))
    return tuple(answer["k"]) in chosen.minimisers and Case(erm.OPERATION, args).accepts(
        answer["classifier"]
    )


def _counts_intervals(case: Case, answer: Json) -> bool:
    if case.args["structure"] != "intervals":
        return case.accepts(answer)
    doubled = {**answer, "k": [2 * k_i for k_i in answer["k"]]}
    return case.changed(const=mistakes.const_times(case, math.sqrt(0.5))).accepts(doubled)


OPERATION = Operation(
    "select",
    "§4-5, step (3)",
    ("structure", "sample", "priors", "const"),
    solve,
    read,
    judge,
    allowed,
    build,
    climbs=(
        samples.REPEATS.through(at_an_edge, exported=65_600),
        samples.POINTS.through(at_an_edge, 33_000, exported=1030),
        samples.NOISE.through(at_an_edge, 2060, exported=130),
        samples.RUNS.through(at_an_edge, 730, exported=260),
        samples.CYCLES.through(at_an_edge, 80, exported=30),
        samples.LOPSIDED.through(_well_fitted, 130, exported=24),
        samples.MIXED_2.through(at_an_edge, 260, exported=80),
        samples.MIXED_3.through(at_an_edge, 64, exported=24),
        samples.MIXED_5.through(at_an_edge, 20, exported=12),
        samples.RIVALS.through(at_an_edge, 36, draws=1, exported=7),
        samples.CLASSES.through(at_an_edge, 260, exported=12),
        samples.OWNERS.through(at_an_edge, 40, exported=6),
        samples.RANGE.through(_well_fitted, exported=1023),
        samples.CLOSENESS.through(_well_fitted, exported=52),
        samples.PRIORS.through(at_an_edge, exported=30),
        samples.CONST.through(at_an_edge, exported=8),
        samples.GAP.through(at_an_edge, exported=32),
        samples.OWN_POINTS.through(at_an_edge, 2048),
        samples.OWN_GAP.through(at_an_edge),
    ),
    mistakes=(
        *mistakes.IN_THE_PENALTY,
        Mistake(mistakes.POOLED.description, is_pooled),
        mistakes.EQUAL_PRIORS,
        mistakes.NO_REPEATS,
        mistakes.OTHER_STRUCTURE,
        mistakes.CLOSE_POINTS,
        Mistake(mistakes.COUNTS_INTERVALS, _counts_intervals),
    ),
)
