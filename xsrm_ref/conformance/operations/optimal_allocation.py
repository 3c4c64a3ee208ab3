"""`optimal_allocation`: the m of least penalty at a given total."""

import math
from fractions import Fraction
from typing import Any

import xsrm_ref as xr
from xsrm_ref.conformance.operations.shared import magnitudes, mistakes, shapes
from xsrm_ref.conformance.operations.shared.base import Case, Operation, Wrong, either, excess
from xsrm_ref.conformance.operations.shared.builder import Builder, normalised
from xsrm_ref.conformance.operations.shared.climbs import (
    EVERY_BIT,
    GAP_BITS,
    GRADUAL,
    Climb,
    Rung,
    up_to,
)
from xsrm_ref.conformance.operations.shared.mistakes import Mistake
from xsrm_ref.conformance.operations.shared.terms import Terms
from xsrm_ref.conformance.transport.data import Json, plain
from xsrm_ref.exact import Exact

CANCELS_FROM = 10**8
"""Above this total, the gain of one example has lost so many digits that more is forgiven."""


def _optima(terms: Terms, total: Json, k: Json, priors: Json, floor: Json) -> xr.Allocations:
    return xr.optimal_allocations(total, k, priors, floor=floor, penalty=terms.penalty)


def _value(terms: Terms, m: Json, k: Json, priors: Json) -> Exact:
    return xr.epsilon(m, k, priors, penalty=terms.penalty)


def solve(terms: Terms, **args: Json) -> Json:
    return _optima(terms, **args).first


def judge(terms: Terms, answer: Json, total: Json, k: Json, priors: Json, floor: Json) -> None:
    best = _optima(terms, total, k, priors, floor)
    if sum(answer) != total:
        raise Wrong(f"m sums to {sum(answer)}, not to {total}", either(best))
    if min(answer) < floor:
        raise Wrong(f"m goes below the floor of {floor}", either(best))
    forgiven = terms.tolerance * Fraction(max(total, CANCELS_FROM), CANCELS_FROM)
    if tuple(answer) not in best:
        value = _value(terms, answer, k, priors)
        if value > best.value * (1 + forgiven):
            raise Wrong(f"m has the penalty {excess(value, best.value)}", either(best))


def allowed(terms: Terms, **args: Json) -> Json:
    return {"answers": plain(iter(_optima(terms, **args)))}


def build(b: Builder) -> tuple[Any, ...]:
    classes, floor = b.pick(2, len(b.scale.spare) + 1), b.choice((3, 1, 2, 4, 7))
    spare = b.pick(0, b.choice((9, b.scale.spare[classes - 2])))
    k = b.vector(classes, 1, (1, 4, 16))
    return classes * floor + spare, k, b.priors(classes), floor


def _spread(b: Rung, classes: int, spare: int, floor: int) -> list[Any]:
    """The last class is the neediest, so that an implementation must look at all of them."""
    weights = [b.pick(10, 60) for _ in range(classes - 1)] + [b.pick(61, 90)]
    k = [*b.vector(classes - 1, 1, (3, 9)), 9]
    if b.pick(0, 4) == 0:  # Or all classes tie.
        weights, k = [1] * classes, k[:1] * classes
    order = b.choice((1, 1, -1))
    return [(classes * floor + spare, k[::order], normalised(weights[::order]), floor)]


def _two_classes(b: Rung) -> list[Any]:
    return _spread(b, 2, magnitudes.near(b, b.size), b.variant(3, 4, 2, 1))


def _three_classes(b: Rung) -> list[Any]:
    return _spread(b, 3, magnitudes.near(b, b.size), b.variant(4, 3, 2))


def _many_classes(b: Rung) -> list[Any]:
    return _spread(b, b.size, 3, b.variant(4, 3, 2, 1))


def _crowd(b: Rung) -> list[Any]:
    """The classes stay at seven until an exhaustive search has long been left behind."""
    return _spread(b, max(min(b.size + 1, 7), b.size // 8), b.size, b.variant(3, 2, 5))


def _high_floor(b: Rung) -> list[Any]:
    return _spread(b, b.variant(2, 3), b.pick(1, 20), magnitudes.near(b, b.size))


def _large_k(b: Rung) -> list[Any]:
    """A small prior makes up for the large k, so that both classes have a claim."""
    k = [magnitudes.near(b, b.size), b.pick(1, 4)]
    weights = [Fraction(1), Fraction(math.ceil(b.epsilon(50, k[0]) / b.epsilon(50, k[1])))]
    order = b.choice((1, -1))
    return [(b.pick(60, 200), k[::order], normalised(weights[::order]), 3)]


def _rare(b: Rung) -> list[Any]:
    """The total is so large that the rare class is near the point of leaving the floor."""
    priors = normalised(b.shuffled([b.pick(4, 8), 2 ** (b.size + 3)]))
    total = 8 + magnitudes.near(b, 2 * b.size // 3 + 3)
    return [(total, b.vector(2, 1, (4,)), priors, b.variant(3, 2, 4))]


def _narrow(b: Rung) -> list[Any]:
    """Priors just either side of those at which one example changes class."""
    m, k = b.vector(2, 8, (30,)), b.vector(2, 1, (9,))
    gains = [b.epsilon(m_i, k_i) - b.epsilon(m_i + 1, k_i) for m_i, k_i in zip(m, k)]
    tilts = b.either_side(gains[1] / gains[0], Fraction(64, 2**b.size))
    return [(sum(m) + 1, k, normalised([Fraction(float(t)), 1]), 4) for t in tilts]


def _greedy(case: Case, answer: Json) -> bool:
    total, k, priors, floor = (case.args[name] for name in case.op.arguments)
    steps = total - floor * len(k)
    state = xr.nm_state([floor] * len(k), k, priors, steps, penalty=case.terms.penalty)
    return _value(case.terms, answer, k, priors) == _value(case.terms, state, k, priors)


OPERATION = Operation(
    "optimal_allocation",
    "§6, Definition 3",
    ("total", "k", "priors", "floor"),
    solve,
    lambda case, answer: shapes.vector(answer, case.classes),
    judge,
    allowed,
    build,
    climbs=(
        Climb("total", "a total of 2^{}", EVERY_BIT[:32], _two_classes, draws=4, exported=13),
        Climb("total-of-3", "2^{} in 3 classes", EVERY_BIT[:32], _three_classes, 3, exported=9),
        Climb("classes", "{:,} classes", up_to(GRADUAL, 260), _many_classes, draws=4, exported=12),
        Climb(
            "crowd",
            "{:,} spare among many classes",
            (1, *up_to(GRADUAL, 1030)),
            _crowd,
            3,
            exported=20,
        ),
        Climb("floor", "a floor of 2^{}", EVERY_BIT[:32], _high_floor, draws=2, exported=9),
        Climb("k", "k = 2^{}", EVERY_BIT[:40], _large_k, draws=2, exported=33),
        Climb("priors", "priors of 2^-{}", EVERY_BIT[:36], _rare, draws=3, exported=12),
        Climb("gap", "gaps of 2^-{}", GAP_BITS[1:], _narrow, draws=2, exported=32),
    ),
    mistakes=(
        mistakes.EQUAL_PRIORS,
        mistakes.NO_K,
        Mistake(
            "trust in Lemma 4, which is false as printed: Procedure NM does not reach the optimum",
            _greedy,
        ),
        Mistake("the floor is ignored", mistakes.right_for(floor=lambda _: 1)),
        *mistakes.OTHER_PENALTIES,
    ),
)
