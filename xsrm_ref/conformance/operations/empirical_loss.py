"""`empirical_loss`: L_m(c) of a given classifier on the line."""

import math
from fractions import Fraction
from typing import Any

import xsrm_ref as xr
from xsrm_ref import inputs
from xsrm_ref.conformance.operations.shared import mistakes, samples, shapes
from xsrm_ref.conformance.operations.shared.base import Case, Operation, Wrong
from xsrm_ref.conformance.operations.shared.builder import Builder
from xsrm_ref.conformance.operations.shared.climbs import GRADUAL, Climb, Rung
from xsrm_ref.conformance.operations.shared.labellings import distinct_points
from xsrm_ref.conformance.operations.shared.mistakes import Mistake
from xsrm_ref.conformance.operations.shared.spaces import Line
from xsrm_ref.conformance.operations.shared.terms import Terms, slack
from xsrm_ref.conformance.transport.data import Json


def _loss(classifier: Json, sample: Json, priors: Json) -> Fraction:
    return xr.empirical_loss(Line.classifier(classifier), sample, priors)


def solve(terms: Terms, **args: Json) -> Fraction | float:
    loss = _loss(**args)
    return loss if any(isinstance(p, str) for p in args["priors"]) else float(loss)


def judge(terms: Terms, answer: Json, **args: Json) -> None:
    loss = _loss(**args)
    forgiven = slack(terms.tolerance, loss, sum(map(len, args["sample"])))
    if not math.isfinite(answer) or abs(inputs.rational(answer, "loss") - loss) > forgiven:
        rounded = "" if terms.exact else f" = {float(loss)}, up to rounding"
        raise Wrong("the loss differs", f"{loss}{rounded}")


def allowed(terms: Terms, **args: Json) -> Json:
    loss = _loss(**args)
    return {"value": float(loss), "fraction": str(loss)}


def build(b: Builder) -> tuple[Any, ...]:
    classes = b.pick(2, len(b.scale.sites) + 1)
    sample = b.sample(classes, 1)
    points = [x for group in sample for x in group]
    return b.classifier(classes, points), sample, b.priors(classes)


def _with_cuts(b: Rung, problem: samples.Problem, cuts: list[float]) -> list[Any]:
    """Neighbouring pieces differ, and the labels that come first are those of the last classes."""
    classes = len(problem.sample)
    labels = [classes - 1 - b.pick(0, 1)]
    for _ in cuts:
        labels.append((labels[-1] - b.pick(1, classes - 1)) % classes)
    return [({"cuts": cuts, "labels": labels}, problem.sample, problem.priors)]


def _few_cuts(b: Rung, problem: samples.Problem) -> list[Any]:
    points = distinct_points(problem.sample)
    return _with_cuts(b, problem, sorted({b.choice(points) for _ in range(3)}))


def _all_cuts(b: Rung, problem: samples.Problem) -> list[Any]:
    return _with_cuts(b, problem, distinct_points(problem.sample)[b.pick(0, 1) :])


def _all_right_or_wrong(b: Rung, problem: samples.Problem) -> list[Any]:
    return [({"cuts": [], "labels": [i]}, problem.sample, problem.priors) for i in (0, 1)]


def _many_cuts(b: Rung) -> list[Any]:
    """Few points, so that an implementation may well try every cut on every point."""
    places = [b.size - 1, b.size - 2, *(b.pick(0, b.size - 1) for _ in range(15))]
    sample = [[float(j) for j in places[i::3]] for i in range(3)]
    problem = samples.Problem(sample, b.priors(3), [])
    return _with_cuts(b, problem, [float(j) for j in range(b.size)])


def _cuts_moved_right(case: Case) -> Json:
    classifier = case.args["classifier"]
    return {**classifier, "cuts": [math.nextafter(cut, math.inf) for cut in classifier["cuts"]]}


OPERATION = Operation(
    "empirical_loss",
    "§1, the empirical loss",
    ("classifier", "sample", "priors"),
    solve,
    lambda _, answer: shapes.number(answer),
    judge,
    allowed,
    build,
    climbs=(
        samples.REPEATS.through(_all_right_or_wrong, exported=65_600),
        samples.POINTS.through(_few_cuts, draws=2, exported=66_000),
        Climb("cuts", "{:,} cuts", GRADUAL, _many_cuts, draws=2, exported=260),
        samples.OWNERS.through(
            _all_cuts, 730, draws=2, name="classes", unit="{:,} classes", exported=130
        ),
        samples.RANGE.through(_all_cuts, exported=1023),
        samples.CLOSENESS.through(_all_cuts, exported=52),
        samples.PRIORS.through(_all_cuts, draws=3, exported=34),
    ),
    mistakes=(
        mistakes.POOLED,
        mistakes.EQUAL_PRIORS,
        mistakes.NO_REPEATS,
        mistakes.CLOSE_POINTS,
        Mistake(
            "a point on a cut gets the label to its left",
            mistakes.right_for(classifier=_cuts_moved_right),
        ),
        Mistake("the accuracy in place of the loss", lambda case, answer: case.accepts(1 - answer)),
    ),
)
