"""Known mistakes, and which of them would have given a subject's answers."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import xsrm_ref as xr
from xsrm_ref import inputs
from xsrm_ref.conformance.judges import accepts, selection_at
from xsrm_ref.conformance.labellings import distinct_points, labellings, least_k
from xsrm_ref.conformance.protocol import Case, Json
from xsrm_ref.paper.loss import Vector

Explains = Callable[[Case, Json], bool]
MOST_LABELLINGS = 20_000
LIKELY = 3 / 4


@dataclass(frozen=True)
class Mistake:
    description: str
    operations: tuple[str, ...]
    test: Explains

    def explains(self, case: Case, answer: Json) -> bool:
        try:
            return case.op in self.operations and self.test(replace(case, exact=False), answer)
        except ValueError:  # Under this mistake the input, or the answer, has no meaning.
            return False


Evidence = dict[Mistake, float]
"""The share of a subject's answers that each likely mistake explains."""


def weigh(seen: Sequence[tuple[Case, Json]]) -> Evidence:
    """A mistake is likely if it explains most answers, and more of them than are right."""
    right = sum(accepts(replace(case, exact=False), answer) for case, answer in seen)
    counts = {mistake: sum(mistake.explains(*pair) for pair in seen) for mistake in MISTAKES}
    return {
        mistake: count / len(seen)
        for mistake, count in counts.items()
        if count > right and count >= LIKELY * len(seen)
    }


def diagnose(case: Case, answer: Json, evidence: Evidence) -> str:
    """The known mistake behind a wrong answer, if any. One answer alone can match by chance."""
    matches = [mistake for mistake in evidence if mistake.explains(case, answer)]
    if not matches or accepts(replace(case, exact=False), answer):
        return ""
    best = max(matches, key=evidence.__getitem__)
    if evidence[best] == 1:
        return best.description
    return f"perhaps {best.description} (most answers match it, but not all)"


def _right_for(**changes: Callable[[Case], Json]) -> Explains:
    """The test that the answer is right once these arguments are changed."""
    return lambda case, answer: accepts(
        case.changed(**{name: change(case) for name, change in changes.items()}), answer
    )


def _const_times(factor: Callable[[Case], float]) -> Callable[[Case], Json]:
    return lambda case: inputs.constant(case.args["const"]) * Fraction(factor(case))


def _logarithm(base: int) -> Explains:
    return _right_for(const=_const_times(lambda _: math.log(base) ** -0.5))


def _classes(case: Case) -> int:
    return len(case.args["priors"])


def _equal_priors(case: Case) -> Json:
    return [Fraction(1, _classes(case))] * _classes(case)


def _shares(case: Case) -> Json:
    sizes = [len(group) for group in case.args["sample"]]
    return [Fraction(size, sum(sizes)) for size in sizes]


def _pooled(case: Case, answer: Json) -> bool:
    """In a selection the priors still weight the penalty, so the pooled losses need a table."""
    if case.op == "xsrm":
        return bool(answer) and all(_pooled(selection_at(case, s["m"]), s) for s in answer)
    if case.op != "select":
        return _right_for(priors=_shares)(case, answer)
    structure, sample = case.args["structure"], case.args["sample"]
    if len(sample) ** len(distinct_points(sample)) > MOST_LABELLINGS:
        return False
    table: dict[Vector, Fraction] = {}
    for labels, lost, unit in sorted(labellings(sample, _shares(case)), key=lambda row: row[1]):
        table.setdefault(least_k(structure, labels, len(sample)), Fraction(lost, unit))
    m = [len(group) for group in sample]
    chosen = xr.select_from_losses(table, m, case.args["priors"], const=case.args["const"])
    fit = {"structure": structure, "sample": sample, "priors": _shares(case), "k": answer["k"]}
    return tuple(answer["k"]) in chosen.minimisers and accepts(
        Case("erm", fit), answer["classifier"]
    )


def _greedy(case: Case, answer: Json) -> bool:
    total, k, priors, floor = (case.args[name] for name in ("total", "k", "priors", "floor"))
    state = xr.nm_state([floor] * len(k), k, priors, total - floor * len(k))
    return xr.epsilon(answer, k, priors) == xr.epsilon(state, k, priors)


def _cuts_moved_right(case: Case) -> Json:
    classifier = case.args["classifier"]
    return {**classifier, "cuts": [math.nextafter(cut, math.inf) for cut in classifier["cuts"]]}


def _other_rule(case: Case, answer: Json) -> bool:
    return accepts(replace(case, rule="exact" if case.rule == "paper" else "paper"), answer)


def _other_structure(case: Case) -> str:
    return "intervals" if case.args["structure"] == "thresholds" else "thresholds"


_PENALISED = ("epsilon", "select_from_losses", "select", "xsrm")
MISTAKES = (
    Mistake("log₂ in place of ln in the penalty", _PENALISED, _logarithm(2)),
    Mistake("log₁₀ in place of ln in the penalty", _PENALISED, _logarithm(10)),
    Mistake("const is ignored", _PENALISED, _right_for(const=lambda _: 1)),
    Mistake(
        "the penalties of the classes are added without their priors",
        ("epsilon", "select_from_losses"),
        _right_for(priors=_equal_priors, const=_const_times(_classes)),
    ),
    Mistake(
        "a pooled loss, errors / ‖m‖, in place of Σ pᵢ·errorsᵢ / mᵢ",
        ("empirical_loss", "erm", "select", "xsrm"),
        _pooled,
    ),
    Mistake(
        "the priors are taken to be equal",
        ("empirical_loss", "erm", "nm", "optimal_allocation", *_PENALISED),
        _right_for(priors=_equal_priors),
    ),
    Mistake(
        "a repeated point counts only once",
        ("empirical_loss", "erm", "select"),
        _right_for(sample=lambda case: [sorted(set(group)) for group in case.args["sample"]]),
    ),
    Mistake(
        "a point on a cut gets the label to its left",
        ("empirical_loss",),
        _right_for(classifier=_cuts_moved_right),
    ),
    Mistake(
        "the accuracy in place of the loss",
        ("empirical_loss",),
        lambda case, answer: accepts(case, 1 - answer),
    ),
    Mistake(
        "thresholds and intervals are confused",
        ("erm", "select", "xsrm"),
        _right_for(structure=_other_structure),
    ),
    Mistake(
        "k is ignored",
        ("epsilon", "nm", "optimal_allocation"),
        _right_for(k=lambda case: [1] * _classes(case)),
    ),
    Mistake("classes are numbered from 1", ("nm",), lambda case, answer: accepts(case, answer - 1)),
    Mistake("the other query rule (see --rule)", ("nm", "xsrm"), _other_rule),
    Mistake(
        "trust in Lemma 4, which is false as printed: Procedure NM does not reach the optimum",
        ("optimal_allocation",),
        _greedy,
    ),
    Mistake("the floor is ignored", ("optimal_allocation",), _right_for(floor=lambda _: 1)),
    Mistake("the step Δ is taken to be 1", ("xsrm",), _right_for(step=lambda _: 1)),
)
