"""`epsilon`: the penalty ε(m,k)."""

import math
from typing import Any

import xsrm_ref as xr
from xsrm_ref.conformance.operations.shared import magnitudes, mistakes, shapes
from xsrm_ref.conformance.operations.shared.base import Operation, Wrong
from xsrm_ref.conformance.operations.shared.builder import Builder
from xsrm_ref.conformance.operations.shared.climbs import Rung
from xsrm_ref.conformance.operations.shared.terms import Terms
from xsrm_ref.conformance.transport.data import Json


def solve(terms: Terms, **args: Json) -> float:
    try:
        if math.isfinite(value := float(xr.epsilon(**args, penalty=terms.penalty))):
            return value
    except OverflowError:
        pass
    raise ValueError("the penalty is beyond the range of doubles; use a smaller const")


def judge(terms: Terms, answer: Json, **args: Json) -> None:
    value = xr.epsilon(**args, penalty=terms.penalty)
    if terms.exact:  # No answer can equal an irrational number.
        if float(answer) != float(value):
            raise Wrong("the penalty differs", f"{value}, the nearest double")
    elif not value * (1 - terms.tolerance) <= answer <= value * (1 + terms.tolerance):
        raise Wrong("the penalty differs", f"{value}, up to rounding")


def allowed(terms: Terms, **args: Json) -> Json:
    value = xr.epsilon(**args, penalty=terms.penalty)
    return {"value": float(value), "digits": format(value.digits(30), "f")}


def build(b: Builder) -> tuple[Any, ...]:
    classes = b.pick(2, b.scale.classes)
    m, k = b.vector(classes, 1, (9, 100, 10**6)), b.vector(classes, 1, (4, 50))
    return m, k, b.priors(classes), b.const()


def _inputs(b: Rung, setting: magnitudes.Setting) -> list[Any]:
    return [(setting.m, setting.k, setting.priors, setting.const)]


OPERATION = Operation(
    "epsilon",
    "§3, the penalty ε(m,k)",
    ("m", "k", "priors", "const"),
    solve,
    lambda _, answer: shapes.number(answer),
    judge,
    allowed,
    build,
    climbs=(
        magnitudes.CLASSES.through(_inputs, exported=260),
        magnitudes.M.through(_inputs, exported=52),
        magnitudes.K.through(_inputs, exported=40),
        magnitudes.PRIORS.through(_inputs, exported=36),
        magnitudes.CONST.through(_inputs, exported=64),
    ),
    mistakes=(*mistakes.IN_THE_PENALTY, mistakes.UNWEIGHTED, mistakes.EQUAL_PRIORS, mistakes.NO_K),
)
