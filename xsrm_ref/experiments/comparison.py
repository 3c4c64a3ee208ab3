"""The paper's opening question, by experiment: does it help to choose the class to sample?"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import islice
from typing import Literal

from xsrm_ref import inputs, limits
from xsrm_ref.exact import Exact
from xsrm_ref.experiments.estimates import Estimate, constant_for_doubles, estimate
from xsrm_ref.experiments.problem import Problem
from xsrm_ref.inputs import Number
from xsrm_ref.oracle import srm
from xsrm_ref.oracle.results import Selection
from xsrm_ref.oracle.run import xsrm
from xsrm_ref.paper.loss import Vector
from xsrm_ref.solvers.allocation.shares import fixed_shares, in_shares
from xsrm_ref.structures import Structure

Measure = Literal["loss", "bound"]

_RULES: dict[str, str] = {"xsrm": "paper", "xsrm-exact": "exact"}


@dataclass(frozen=True)
class Trial:
    """One policy on one seed. `bound` is its penalised empirical loss, and `loss` its true loss."""

    m: Vector
    k: Vector
    bound: Exact
    loss: Fraction


@dataclass(frozen=True)
class Outcome:
    """One policy after `n` steps, with a trial for each seed."""

    policy: str
    n: int
    trials: tuple[Trial, ...] = field(repr=False)

    @property
    def total(self) -> int:
        """The number of examples, which is the same for every policy and seed."""
        return sum(self.trials[0].m)

    @property
    def m(self) -> tuple[float, ...]:
        """The mean sample-size vector."""
        sizes = zip(*(trial.m for trial in self.trials), strict=True)
        return tuple(sum(own) / len(own) for own in sizes)

    @property
    def bound(self) -> Estimate:
        """The mean bound."""
        return estimate([trial.bound for trial in self.trials])

    @property
    def loss(self) -> Estimate:
        """The mean true loss."""
        return estimate([trial.loss for trial in self.trials])

    def minus(self, other: "Outcome", measure: Measure = "loss") -> Estimate:
        """The mean of this true loss or bound less the other's, paired by seed."""
        pairs = zip(self.trials, other.trials, strict=True)
        return estimate([getattr(a, measure) - getattr(b, measure) for a, b in pairs])


@dataclass(frozen=True)
class Comparison:
    """`outcomes[policy]` holds an outcome for each number of steps, ascending.

    The policies are "xsrm", "xsrm-exact", "uniform" and "proportional". `comparison[policy]` is
    the policy's last outcome.
    """

    outcomes: dict[str, tuple[Outcome, ...]] = field(repr=False)
    steps: tuple[int, ...]
    seeds: range
    classes: tuple[Hashable, ...]

    def __getitem__(self, policy: str) -> Outcome:
        return self.outcomes[policy][-1]


def compare(
    problem: Problem,
    structure: Structure,
    steps: int | Iterable[int],
    *,
    seeds: int | range = 30,
    initial: int = 3,
    step: int = 1,
    const: Number = 1,
    progress: Callable[[int, int], object] | None = None,
) -> Comparison:
    """XSRM under both rules against uniform and proportional querying (Remark 1).

    Each policy is measured after each of `steps`. For one seed, all draw from the same stream of
    each class and choose their classifier by step (3), so they differ only in m.
    `progress(done, all)` is called before the first seed and after each.

    >>> from xsrm_ref import Thresholds, example_problem
    >>> result = compare(example_problem(), Thresholds(), 21, seeds=2)
    >>> result["uniform"].m, result["proportional"].m
    ((10.0, 10.0, 10.0), (15.0, 9.0, 6.0))
    """
    if not isinstance(problem, Problem):
        raise TypeError(
            f"problem is a {type(problem).__name__}, but the true loss needs known densities; "
            "to draw from recorded points, make them discrete densities"
        )
    times = inputs.items(steps, "steps") if isinstance(steps, Iterable) else [steps]
    times = sorted({inputs.whole(n, "steps", least=0) for n in times})
    if not times:
        raise ValueError("steps is empty")
    seeds, const = _seeds(seeds), constant_for_doubles(const)
    initial, step = inputs.whole(initial, "initial", least=2), inputs.whole(step, "step")
    start = (initial,) * len(problem.classes)
    total = check_total(len(start), initial, times[-1], step)
    if seeds[limits.STEPS // total :]:
        raise limits.refusal("STEPS", "the seeds draw more examples in all", "use fewer seeds")
    fixed = {
        policy: [in_shares(start, shares, n * step) for n in times]
        for policy, shares in fixed_shares(problem.priors).items()
    }

    def selections(policy: str, seed: int) -> Iterator[Selection]:
        p = problem.priors
        if policy in fixed:
            samples = (problem.sample(m, seed) for m in fixed[policy])
            return (srm.select(structure, sample, p, const=const) for sample in samples)
        source, rule = problem.source(seed), _RULES[policy]
        run = xsrm(source, structure, p, initial=initial, step=step, const=const, rule=rule)
        return (chosen for chosen in islice(run, times[-1] + 1) if chosen.n in trials[policy])

    trials: dict[str, dict[int, list[Trial]]] = {
        policy: {n: [] for n in times} for policy in (*_RULES, *fixed)
    }
    report = progress or (lambda done, count: None)
    report(0, len(seeds))
    for done, seed in enumerate(seeds, 1):
        for policy, own in trials.items():
            for n, chosen in zip(times, selections(policy, seed), strict=True):
                loss = problem.true_loss(chosen.classifier)
                own[n].append(Trial(chosen.m, chosen.k, chosen.penalised_loss, loss))
        report(done, len(seeds))
    outcomes = {
        policy: tuple(Outcome(policy, n, tuple(own[n])) for n in times)
        for policy, own in trials.items()
    }
    return Comparison(outcomes, tuple(times), seeds, problem.classes)


def check_total(classes: int, initial: int, steps: int, step: int) -> int:
    """The examples that a run of this length draws, unless they are too many to hold."""
    if (total := classes * initial + steps * step) > limits.POINTS:
        raise limits.refusal("POINTS", f"the run draws {total:,} examples", "take fewer steps")
    return total


def _seeds(seeds: int | range) -> range:
    if not isinstance(seeds, range):
        return range(inputs.whole(seeds, "seeds", least=2))
    if not seeds[1:]:
        raise ValueError(f"seeds is {seeds}, but a confidence interval needs at least 2")
    return seeds
