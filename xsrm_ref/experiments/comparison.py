"""The paper's opening question, by experiment: does it help to choose the class to sample?"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from xsrm_ref import display, inputs, limits
from xsrm_ref.experiments.holdout import HeldOut, hold_out
from xsrm_ref.experiments.outcomes import Comparison as Comparison
from xsrm_ref.experiments.outcomes import Outcome
from xsrm_ref.experiments.policies import Policies, read_policies
from xsrm_ref.experiments.pools import RecordedProblem
from xsrm_ref.experiments.problem import Problem
from xsrm_ref.experiments.trials import Experiment
from xsrm_ref.experiments.workers import Progress, run_seeds
from xsrm_ref.inputs import Number, PenaltyLike, Priors, SampleLike
from xsrm_ref.oracle.run import StructureLike
from xsrm_ref.paper.loss import Vector
from xsrm_ref.structures import STRUCTURES

if TYPE_CHECKING:
    from concurrent.futures import Executor


def compare(
    problem: Problem | RecordedProblem | SampleLike,
    structure: StructureLike,
    steps: int | Iterable[int],
    *,
    seeds: int | range = 30,
    initial: int = 3,
    step: int = 1,
    const: Number = 1,
    penalty: PenaltyLike = "paper",
    policies: Policies | None = None,
    priors: Priors | None = None,
    holdout: Number | None = None,
    executor: "Executor | None" = None,
    progress: Progress | None = None,
) -> Comparison:
    """Policies side by side: by default, XSRM against uniform and proportional querying (Remark 1).

    Each policy is measured after each of `steps`. For one seed, all draw from the same stream of
    each class. `policies` maps names to any of "rule", "penalty" and "const". The rules "uniform"
    and "proportional" share out a step's examples one at a time.

    `problem` may be recorded: a `RecordedProblem`, or a sample with `priors`. Each seed then holds
    out the share `holdout` of each class, 0.3 by default, and scores on that. A query that its pool
    cannot fill goes to the next best class, so every policy has the same number of examples.

    `executor` runs the seeds. `progress(done, all)` is called before the first and after each.

    >>> from xsrm_ref import Thresholds, example_problem
    >>> result = compare(example_problem(), Thresholds(), 21, seeds=2)
    >>> result["uniform"].m, result["proportional"].m
    ((10.0, 10.0, 10.0), (15.0, 9.0, 6.0))
    """
    data = _data(problem, priors, holdout)
    times, seeds = _times(steps), _seeds(seeds)
    learners = read_policies(policies, penalty, const)
    initial, step = inputs.whole(initial, "initial", least=2), inputs.whole(step, "step")
    if isinstance(data, HeldOut):
        data.check_length(initial, times[-1], step)
        handled, test_sizes = sum(data.recorded.m), data.test_sizes
    else:
        handled, test_sizes = check_total(len(data.classes), initial, times[-1], step), None
    if seeds[limits.STEPS // handled :]:
        raise limits.refusal("STEPS", "the seeds draw more examples in all", "use fewer seeds")

    experiment = Experiment(data, structure, learners, times, initial, step)
    by_seed = run_seeds(experiment, seeds, executor, progress)
    outcomes = {
        name: tuple(
            Outcome(name, n, tuple([trials[name][place] for trials in by_seed]))
            for place, n in enumerate(times)
        )
        for name in learners
    }
    settings = f"{_name(structure)}, initial {initial}, step {step}"
    k_star = known_k_star(data, structure)
    return Comparison(
        outcomes, times, seeds, data.classes, data.priors, learners, k_star, test_sizes, settings
    )


def check_total(classes: int, initial: int, steps: int, step: int) -> int:
    """The examples that a run of this length draws, unless they are too many to hold."""
    if (total := classes * initial + steps * step) > limits.POINTS:
        raise limits.refusal("POINTS", f"the run draws {total:,} examples", "take fewer steps")
    return total


def known_k_star(problem: object, structure: Any) -> Vector | None:
    """k*, if it exists. It is sought only in the named structures, where that is always quick."""
    named = structure in STRUCTURES.values()
    if named and isinstance(problem, Problem) and problem.satisfies_assumption_1(structure):
        return problem.k_star(structure)
    return None


def _data(problem: Any, priors: Priors | None, holdout: Number | None) -> Problem | HeldOut:
    if isinstance(problem, Problem | RecordedProblem) and priors is not None:
        raise ValueError(f"priors is for a sample: a {type(problem).__name__} has its own")
    if isinstance(problem, Problem):
        if holdout is not None:
            raise ValueError("holdout is for recorded data: known densities give the true loss")
        return problem
    if isinstance(problem, RecordedProblem):
        return hold_out(problem.pools, problem.priors, holdout)
    if not isinstance(problem, Iterable) or isinstance(problem, str):
        raise TypeError(
            "problem must be a Problem, a RecordedProblem or a sample, "
            f"not a {type(problem).__name__}"
        )
    if priors is None:
        raise TypeError(
            "problem is a sample, which does not know its priors: "
            "give priors=, such as sample.frequencies if the classes were not chosen"
        )
    return hold_out(problem, priors, holdout)


def _times(steps: int | Iterable[int]) -> tuple[int, ...]:
    times = inputs.items(steps, "steps") if isinstance(steps, Iterable) else [steps]
    if not times:
        raise ValueError("steps is empty")
    return tuple(sorted({inputs.whole(n, "steps", least=0) for n in times}))


def _seeds(seeds: int | range) -> range:
    if not isinstance(seeds, range):
        return range(inputs.whole(seeds, "seeds", least=2))
    if not seeds[1:]:
        raise ValueError(f"seeds is {seeds}, but a confidence interval needs at least 2")
    inputs.whole(min(seeds[0], seeds[-1]), "seed", least=0)
    return seeds


def _name(structure: StructureLike) -> str:
    names = [name for name, own in STRUCTURES.items() if own == structure]
    return display.name(names[0] if names else structure)
