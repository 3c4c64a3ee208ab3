"""`xsrm`: a whole run of the algorithm on recorded pools."""

from dataclasses import replace
from fractions import Fraction
from itertools import cycle, islice
from typing import Any

import xsrm_ref as xr
from xsrm_ref.conformance.operations import nm, select
from xsrm_ref.conformance.operations.shared import mistakes, samples, shapes
from xsrm_ref.conformance.operations.shared.base import Case, Operation, Wrong
from xsrm_ref.conformance.operations.shared.builder import Builder, normalised
from xsrm_ref.conformance.operations.shared.climbs import DOUBLING, GRADUAL, Climb, Rung, up_to
from xsrm_ref.conformance.operations.shared.mistakes import Mistake
from xsrm_ref.conformance.operations.shared.terms import Terms
from xsrm_ref.conformance.transport.data import Args, Json, brief
from xsrm_ref.paper.nm import equation_4


def solve(terms: Terms, structure: Json, pools: Json, priors: Json, **settings: Json) -> Json:
    space = terms.space(structure)
    settings |= {"rule": terms.rule, "penalty": terms.penalty}
    run = xr.xsrm(xr.Pools(space.points(pools)), space.structure, priors, **settings)
    return [{"m": s.m, "k": s.k, "classifier": space.write(s.classifier)} for s in run]


def read(case: Case, answer: Json) -> Json:
    steps = []
    for n, step in enumerate(shapes.array(answer)):
        m, _, _ = shapes.fields(step, f"step {n}", "m", "k", "classifier")
        m = shapes.vector(m, case.classes, f"m of step {n}")
        steps.append({"m": m, **select.read(case, step, f"step {n}")})
    return steps


def selection_at(terms: Terms, args: Args, m: list[int]) -> Case:
    """The `select` case that a run meets when its sample has the sizes m."""
    sample = [pool[:m_i] for pool, m_i in zip(args["pools"], m, strict=True)]
    values = args["structure"], sample, args["priors"], args["const"]
    return Case(select.OPERATION, select.OPERATION.named(values), terms)


def _successors(terms: Terms, args: Args, m: list[int], k: list[int]) -> list[list[int] | None]:
    """Each m that may follow in a run, by equation (4). None stands for the end of the run."""
    queries = nm.queries(terms, m, k, args["priors"], args["step"])
    filled = [j for j in queries if m[j] + args["step"] <= len(args["pools"][j])]
    following: list[list[int] | None] = [list(equation_4((*m,), j, args["step"])) for j in filled]
    return following if filled == queries else [*following, None]


def judge(terms: Terms, answer: Json, **args: Json) -> None:
    """Follows the implementation's own choices, so that each legal one opens its own future."""
    options: list[list[int] | None] = [[args["initial"]] * len(args["pools"])]
    for n, step in enumerate([*answer, None]):
        if (step and step["m"]) not in options:
            found = (
                f"step {n} has m = {brief(step['m'])}" if step else f"the run ends before step {n}"
            )
            if n:
                found += (
                    f", after m = {brief(answer[n - 1]['m'])} and k = {brief(answer[n - 1]['k'])}"
                )
            wanted = [
                f"m = {brief(m)} at step {n}" if m else f"the end before step {n}" for m in options
            ]
            raise Wrong(found, " or ".join(wanted))
        if step:
            try:
                selection_at(terms, args, step["m"]).judge(step)
            except Wrong as wrong:
                where = f"at step {n}, with m = {brief(step['m'])}"
                raise Wrong(f"{where}: {wrong.reason}", f"{where}: {wrong.allowed}") from None
            options = _successors(terms, args, step["m"], step["k"])


def allowed(terms: Terms, **args: Json) -> Json:
    """Each m that some legal run reaches. The sample, and so all that may follow, depends on m."""
    reached = [[args["initial"]] * len(args["pools"])]
    states = []
    for m in reached:
        states.append({"m": m, **selection_at(terms, args, m).allowed()})
        for choice in states[-1]["choices"]:
            choice["next"] = _successors(terms, args, m, choice["k"])
            reached += [after for after in choice["next"] if after and after not in reached]
    return {"states": states}


def build(b: Builder) -> tuple[Any, ...]:
    initial, step = b.choice((2, 3, 4)), b.choice((1, 1, 2, 3))
    return *b.problem(initial + b.pick(0, 2), b.scale.searched), b.const(), initial, step


def _filled(problem: samples.Problem, size: int) -> list[list[Json]]:
    return [list(islice(cycle(own), size)) for own in problem.sample]


def _from_an_edge(b: Rung, problem: samples.Problem) -> list[Any]:
    """A short run whose first step is a telling `select`."""
    initial = max(map(len, problem.sample))
    start, pools = _filled(problem, initial), _filled(problem, initial + 1)
    if b.tidy:
        pools = [sorted(own) + pool[-1:] for own, pool in zip(start, pools)]
    inputs = select.at_an_edge(b, replace(problem, sample=start))
    return [(b.structure, pools, problem.priors, const, initial, 1) for *_, const in inputs]


def _well_fitted(b: Rung, problem: samples.Problem) -> list[Any]:
    """The points come in one at a time."""
    pools = [own[:1] + own for own in problem.sample]
    return [(b.structure, pools, problem.priors, Fraction(1, 8), 2, 1)]


def _long(b: Rung) -> list[Any]:
    """Nothing changes for half the run. Then new sites appear, and two classes vie for one."""
    calm, rest = 2 + b.size // 2, b.size - b.size // 2
    sites = (
        [b.choice(b.terms.custom.domain) for _ in range(4)]
        if b.terms.custom
        else [0.0, 1.0, 2.0, 3.0]
    )
    classes = b.terms.custom.class_counts[0] if b.terms.custom else 2
    pools = []
    for i in range(classes):
        late = [b.choice((sites[2 + i % 2], sites[2 + i % 2], sites[1])) for _ in range(rest)]
        pools.append([sites[i % 2]] * calm + late)
    priors = normalised(b.shuffled(range(9, 9 + 2 * classes, 2)))
    return [(b.structure, pools, priors, Fraction(1, b.choice((2, 4, 8))), 2, 1)]


def _wandering(b: Rung) -> list[Any]:
    """Four classes on four sites, so that k and the class to query change all the time."""
    homes = [[b.choice((0.0, 1.0, 2.0, 3.0)) for _ in range(3)] for _ in range(4)]
    pools = [[b.choice(home) for _ in range(2 + b.size)] for home in homes]
    priors = normalised([b.choice((1, 3, 8, 20)) for _ in pools])
    return [(b.structure, pools, priors, Fraction(1, b.choice((2, 4, 16))), 2, 1)]


def _arrivals(b: Rung, problem: samples.Problem) -> list[Any]:
    """Each step brings points at new places, which split the runs of the step before."""
    pools = [b.shuffled(own) for own in problem.sample]
    priors = normalised([len(pool) for pool in pools])
    return [(b.structure, pools, priors, problem.const, 2, 1 + b.size // 32)]


def _jump(b: Rung) -> list[Any]:
    """k leaps up when enough alternating points have come, and down when a flood drowns them.

    A search that starts from the last step's k, or trusts it as a bound, is left behind.
    """
    initial, step = b.size // 2, max(1, b.size // 4)
    peak = [[float(i)] * initial + [float(j) for j in range(2 + i, b.size, 2)] for i in (0, 1)]
    const = select.const_edge(b, samples.Problem(peak, samples.HALVES, []))
    assert const  # Under a large enough const, no further run pays.
    pools = [own + [float(i)] * b.size for i, own in enumerate(peak)]
    return [(b.structure, pools, samples.HALVES, const * Fraction(7, 8), initial, step)]


def _large_step(b: Rung) -> list[Any]:
    """Each batch favours another site, and the last is one point short."""
    pools = []
    for i in range(2):
        batches = [
            [float(i + j) % 3] * (b.size - 1) + [b.choice((0.0, 1.0, 2.0))] for j in (1, 2, 0)
        ]
        pools.append([float(i)] * 3 + [x for batch in batches for x in batch][:-1])
    return [(b.structure, pools, normalised(b.shuffled((2, 3))), Fraction(1, 4), 3, b.size)]


def _is_pooled(case: Case, answer: Json) -> bool:
    options: Json = [[case.args["initial"]] * case.classes]
    for step in answer:
        if step["m"] not in options:
            return False
        if not select.is_pooled(selection_at(case.terms, case.args, step["m"]), step):
            return False
        options = _successors(case.terms, case.args, step["m"], step["k"])
    return None in options


_STEPS = Climb("steps", "{:,} steps", (4, 8, 16, 33, 65, 130, 300, 650, 1300), _long, patience=8)

OPERATION = Operation(
    "xsrm",
    "§5, Algorithm XSRM",
    ("structure", "pools", "priors", "const", "initial", "step"),
    solve,
    read,
    judge,
    allowed,
    build,
    climbs=(
        replace(_STEPS, exported=65),
        Climb(
            "steps-of-4",
            "{:,} steps of 4 classes",
            up_to(DOUBLING, 64),
            _wandering,
            draws=2,
            patience=4,
        ),
        samples.NOISE.through(_arrivals, 180, patience=2, exported=30),
        Climb("jump", "a leap to {:,} runs", up_to(GRADUAL[2:], 52), _jump, exported=24),
        Climb(
            "step",
            "{:,} points a step",
            up_to(DOUBLING, 4100),
            _large_step,
            patience=2,
            exported=1025,
        ),
        samples.REPEATS.through(_from_an_edge, 4100, exported=1025),
        samples.POINTS.through(_from_an_edge, 1030, exported=80),
        samples.RUNS.through(_from_an_edge, 130, exported=45),
        samples.MIXED_3.through(_from_an_edge, 24, draws=1, exported=12),
        samples.CLASSES.through(_from_an_edge, 80, exported=12),
        samples.RANGE.through(_well_fitted, exported=1023),
        samples.CLOSENESS.through(_well_fitted, exported=52),
        samples.PRIORS.through(_from_an_edge, exported=30),
        samples.CONST.through(_from_an_edge, exported=8),
        samples.GAP.through(_from_an_edge, exported=32),
        replace(_STEPS, ladder=_STEPS.ladder[:-1], custom=True),
        samples.OWN_POINTS.through(_from_an_edge, 512, draws=2),
        samples.OWN_GAP.through(_from_an_edge),
    ),
    mistakes=(
        *mistakes.IN_THE_PENALTY,
        Mistake(mistakes.POOLED.description, _is_pooled),
        mistakes.EQUAL_PRIORS,
        mistakes.OTHER_STRUCTURE,
        mistakes.CLOSE_POINTS,
        *mistakes.OTHER_RULES,
        Mistake("the step Δ is taken to be 1", mistakes.right_for(step=lambda _: 1)),
    ),
)
