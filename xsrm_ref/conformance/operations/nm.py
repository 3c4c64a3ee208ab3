"""`nm`: the class that Procedure NM queries."""

import math
from fractions import Fraction
from typing import Any

import xsrm_ref as xr
from xsrm_ref.conformance.operations.shared import magnitudes, mistakes, shapes
from xsrm_ref.conformance.operations.shared.base import Operation, Wrong, either
from xsrm_ref.conformance.operations.shared.builder import Builder, normalised
from xsrm_ref.conformance.operations.shared.climbs import Rung
from xsrm_ref.conformance.operations.shared.mistakes import Mistake
from xsrm_ref.conformance.operations.shared.terms import Terms
from xsrm_ref.conformance.transport.data import Json
from xsrm_ref.inputs import PenaltyLike
from xsrm_ref.oracle.nm import scores

SHORT_WEIGHTS = 2**24
"""Priors of a smaller denominator come back from doubles as the same fractions."""


def allowed_queries(
    m: Json, k: Json, priors: Json, step: int, rule: str, penalty: PenaltyLike, tolerance: Fraction
) -> list[int]:
    """The classes that Procedure NM may choose, if rounding is forgiven."""
    values = scores(m, k, priors, step=step, rule=rule, penalty=penalty)
    top = max(values)
    size = abs(top)
    if rule == "exact":  # A gain is a difference, so it has the rounding error of its two terms.
        before, after = m, [m_i + step for m_i in m]
        size = xr.epsilon(before, k, priors, penalty=penalty)
        size += xr.epsilon(after, k, priors, penalty=penalty)
    lowest = top - size * tolerance
    return [j for j, value in enumerate(values) if value >= lowest]


def queries(terms: Terms, m: Json, k: Json, priors: Json, step: int = 1) -> list[int]:
    return allowed_queries(m, k, priors, step, terms.rule, terms.penalty, terms.tolerance)


def solve(terms: Terms, **args: Json) -> int:
    return xr.nm_choices(**args, rule=terms.rule, penalty=terms.penalty)[0]


def judge(terms: Terms, answer: Json, m: Json, k: Json, priors: Json) -> None:
    if answer not in (classes := queries(terms, m, k, priors)):
        reason = f"class {answer} does not have the greatest score under the {terms.rule} rule"
        raise Wrong(reason if 0 <= answer < len(m) else f"{answer} is no class", either(classes))


def allowed(terms: Terms, **args: Json) -> Json:
    return {"answers": queries(terms, **args)}


def build(b: Builder) -> tuple[Any, ...]:
    """Mostly near equal scores, where a run spends its time and small mistakes show."""
    classes = b.pick(2, b.scale.classes)
    m, k = b.vector(classes, 1, (9, 100, 10**4)), b.vector(classes, 1, (1, 4, 16))
    priors = b.priors(classes)
    if b.pick(0, 3):
        m = _on_the_path(b, m[0] + 1, k, priors)
    return m, k, priors


def _on_the_path(b: Builder, least: int, k: Json, priors: Json) -> list[int]:
    """Within one example of where the rule leads, when the smallest class has about `least`."""
    rule, penalty = b.terms.rule, b.terms.penalty
    steps = math.ceil((least - 2) / min(priors))
    m = xr.nm_state([2] * len(k), k, priors, steps, rule=rule, penalty=penalty)
    return [m_i + b.pick(0, 1) for m_i in m]


def _contest(b: Rung, setting: magnitudes.Setting) -> list[Any]:
    """Priors at which all classes nearly tie, so that an error in any score lets another win."""
    m, k, classes = setting.m, setting.k, len(setting.m)
    equal = normalised([1] * classes)
    values = [
        Fraction(float(x)) for x in scores(m, k, equal, rule=b.terms.rule, penalty=b.terms.penalty)
    ]
    winner = b.choice((classes - 1, b.pick(0, classes - 1), b.pick(0, classes - 1)))
    weights = [1 / x if x > 0 else -x for x in values]  # A score below 0 is divided by its prior.
    weights[winner] *= 1 + setting.gap
    weights = normalised([Fraction(float(weight)) for weight in weights])
    if classes > b.scale.classes:
        weights = normalised([math.ceil(weight * SHORT_WEIGHTS) for weight in weights])
    # The scores of neighbouring sizes tie too, under every rule.
    neighbours = [max(m) + (j != winner) for j in range(classes)]
    return [(m, k, weights), (neighbours, [max(k)] * classes, equal)]


OPERATION = Operation(
    "nm",
    "§5, Procedure NM",
    ("m", "k", "priors"),
    solve,
    lambda _, answer: shapes.whole(answer),
    judge,
    allowed,
    build,
    climbs=(
        magnitudes.CLASSES.through(_contest, exported=130),
        magnitudes.M.through(_contest, exported=33),
        magnitudes.K.through(_contest, exported=33),
        magnitudes.PRIORS.through(_contest, 44, exported=33),
        magnitudes.GAP.through(_contest, exported=36),
    ),
    mistakes=(
        mistakes.EQUAL_PRIORS,
        mistakes.NO_K,
        Mistake("classes are numbered from 1", lambda case, answer: case.accepts(answer - 1)),
        *mistakes.OTHER_RULES,
        *mistakes.OTHER_PENALTIES,
    ),
)
