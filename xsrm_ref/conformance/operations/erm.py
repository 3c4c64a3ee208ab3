"""`erm`: a classifier of least empirical loss in G_k."""

from fractions import Fraction
from typing import Any

import xsrm_ref as xr
from xsrm_ref.conformance.operations.shared import labellings, mistakes, samples
from xsrm_ref.conformance.operations.shared.base import Case, Operation, Wrong
from xsrm_ref.conformance.operations.shared.builder import Builder, normalised
from xsrm_ref.conformance.operations.shared.climbs import EVERY_BIT, Climb, Cost, Rung, edge
from xsrm_ref.conformance.operations.shared.mistakes import Mistake
from xsrm_ref.conformance.operations.shared.spaces import Custom, Space
from xsrm_ref.conformance.operations.shared.terms import Terms, slack
from xsrm_ref.conformance.transport.data import Json, brief

BY_DEFINITION = 2000
"""Up to this many steps, an answer is judged by trying all of G_k, and not by a solver."""


def least_loss(space: Space, sample: Json, priors: Json, k: Json, small: int = 0) -> xr.Fit:
    find = xr.erm_by_enumeration if space.is_small(sample, small) else xr.erm
    fit = find(space.structure, space.points(sample), priors, k)
    if fit is None:
        raise ValueError(f"G_k is empty at k = {brief(k)}")
    return fit


def solve(terms: Terms, structure: Json, **args: Json) -> Json:
    space = terms.space(structure)
    return space.write(least_loss(space, **args).classifier)


def read(case: Case, answer: Json) -> Json:
    return case.terms.space(case.args["structure"]).read(answer, case.classes)


def judge(terms: Terms, answer: Json, structure: Json, sample: Json, priors: Json, k: Json) -> None:
    space = terms.space(structure)
    fit = least_loss(space, sample, priors, k, BY_DEFINITION)
    reason, loss = space.outside(answer, k), space.loss(answer, sample, priors)
    if not reason and loss > fit.loss + slack(terms.tolerance, loss, sum(map(len, sample))):
        reason = not_least(loss, fit.loss)
    if reason:
        example = brief(space.write(fit.classifier))
        raise Wrong(reason, f"any classifier in G_k with the loss {fit.loss}, such as {example}")


def not_least(loss: Fraction, least: Fraction) -> str:
    return f"the classifier has the loss {loss}, and the least in G_k is {least}"


def allowed(terms: Terms, structure: Json, sample: Json, priors: Json, k: Json) -> Json:
    return choices(terms, structure, sample, priors, [k])


def choices(terms: Terms, structure: Json, sample: Json, priors: Json, ks: Json) -> Json:
    """The least loss at each k. On a small sample, also every labelling that has it."""
    space = terms.space(structure)
    losses = {tuple(k): least_loss(space, sample, priors, k).loss for k in ks}
    listed: list[Json] = [{"k": list(k), "loss": str(loss)} for k, loss in losses.items()]
    if not labellings.can_list(structure, sample):
        return {"choices": listed}
    for choice, (k, loss) in zip(listed, losses.items()):
        choice["labellings"] = labellings.best_labellings(structure, sample, priors, k, loss)
    return {"points": labellings.distinct_points(sample), "choices": listed}


def build(b: Builder) -> tuple[Any, ...]:
    structure, sample, priors = b.problem(1, b.scale.sites)
    if b.terms.custom:
        return structure, sample, priors, _own_levels(b, b.terms.custom, len(sample))
    sites = b.scale.sites[len(sample) - 2]
    if structure == "thresholds":
        return structure, sample, priors, b.vector(len(sample), 1, (2, 3, sites))
    runs = b.vector(len(sample), 1, (1, 2, sites // 2))
    return structure, sample, priors, [2 * r for r in runs]


def _own_levels(b: Builder, custom: Custom, classes: int) -> list[int]:
    """Levels of the user's structure at which G_k is not empty."""
    k = [b.choice(tuple(custom.structure.levels(i))) for i in range(classes)]
    for i in b.shuffled(range(classes)):
        if custom.is_empty(k):
            k[i] = custom.top(classes)[i]
    return k


def _levels(b: Rung, problem: samples.Problem) -> list[int]:
    if b.terms.custom:
        return _own_levels(b, b.terms.custom, len(problem.sample))
    odd = b.structure == "thresholds"
    return [2 * r - b.pick(0, odd and r > 2) for r in problem.runs]


def _as_it_is(b: Rung, problem: samples.Problem) -> list[Any]:
    return [(b.structure, problem.sample, problem.priors, _levels(b, problem))]


def _at_an_edge(b: Rung, problem: samples.Problem) -> list[Any]:
    """The prior of class 0 is on either side of one at which the best classifier changes."""
    space, sample, priors = b.terms.space(b.structure), problem.sample, problem.priors
    k = _levels(b, problem)

    def tilted(t: Fraction) -> list[Fraction]:
        return normalised([t * priors[0], *priors[1:]])

    def cost(t: Fraction) -> Cost:
        best = least_loss(space, sample, tilted(t), k).classifier
        parts = [p * loss for p, loss in zip(priors, xr.class_losses(best, space.points(sample)))]
        return Cost(sum(parts[1:], Fraction(0)), parts[0])

    t = edge(cost, Fraction(1, 2), Fraction(8))
    tilts = b.either_side(t, problem.gap) if t else [Fraction(1)]
    return [(b.structure, sample, tilted(t), k) for t in tilts]


def _large_k(b: Rung) -> list[Any]:
    k = b.shuffled([2**b.size, b.variant(4, 2**b.size)])
    return [(b.structure, samples.labelled(b, [0, 1, 0, 1, 0]), samples.HALVES, k)]


OPERATION = Operation(
    "erm",
    "§3, the empirical minimiser",
    ("structure", "sample", "priors", "k"),
    solve,
    read,
    judge,
    allowed,
    build,
    climbs=(
        samples.REPEATS.through(_at_an_edge, exported=65_600),
        samples.POINTS.through(_as_it_is, exported=4100),
        samples.NOISE.through(_at_an_edge, 4100, exported=130),
        samples.RUNS.through(_as_it_is, 730, exported=260),
        samples.LOPSIDED.through(_as_it_is, 130, exported=80),
        samples.DECOYS.through(_as_it_is, 520, exported=80),
        samples.DECOYS_OF_3.through(_as_it_is, 101, exported=40),
        samples.MIXED_2.through(_at_an_edge, 260, exported=80),
        samples.MIXED_3.through(_at_an_edge, 64, exported=24),
        samples.MIXED_5.through(_at_an_edge, 20, exported=12),
        samples.RIVALS.through(_at_an_edge, 45, exported=12),
        samples.CLASSES.through(_as_it_is, 260, exported=12),
        samples.OWNERS.through(_as_it_is, 80, exported=9),
        Climb("k", "k = 2^{}", EVERY_BIT[:17], _large_k, draws=2, exported=8),
        samples.RANGE.through(_as_it_is, exported=1023),
        samples.CLOSENESS.through(_as_it_is, exported=52),
        samples.PRIORS.through(_as_it_is, draws=2, exported=34),
        samples.GAP.through(_at_an_edge, exported=34),
        samples.OWN_POINTS.through(_at_an_edge, 2048),
        samples.OWN_GAP.through(_at_an_edge),
    ),
    mistakes=(
        mistakes.POOLED,
        mistakes.EQUAL_PRIORS,
        mistakes.NO_REPEATS,
        mistakes.OTHER_STRUCTURE,
        mistakes.CLOSE_POINTS,
        Mistake(
            mistakes.COUNTS_INTERVALS,
            mistakes.right_for(
                k=lambda case: [
                    k_i * (1 + (case.args["structure"] == "intervals")) for k_i in case.args["k"]
                ]
            ),
        ),
    ),
)
