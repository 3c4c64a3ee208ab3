"""`xsrm-ref compare`: policies side by side, over many seeds."""

import argparse
import json
import os
import signal
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any

from xsrm_ref import inputs
from xsrm_ref.cli import learning
from xsrm_ref.cli.outputs import check_outputs
from xsrm_ref.cli.progress import Progress
from xsrm_ref.experiments.comparison import compare
from xsrm_ref.experiments.holdout import hold_out
from xsrm_ref.experiments.outcomes import Comparison
from xsrm_ref.experiments.policies import DEFAULT_RULES, Policies
from xsrm_ref.experiments.pools import RecordedProblem
from xsrm_ref.experiments.problem import Problem

STEPS = (100, 300, 1000)
_POLICY = "NAME:rule=RULE,penalty=PENALTY,const=C"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    when = "when to measure (default: 100 300 1000, or 1/10, 1/4 and 1/2 of the pools)"
    add("--steps", type=int, nargs="+", metavar="N", help=when)
    add("--seeds", type=int, default=30, metavar="N", help="how many seeds (default: 30)")
    add("--first-seed", type=int, default=0, metavar="SEED", help="default: 0")
    which = f"{_POLICY}, with any of the three; once for each policy"
    add("--policy", action="append", help=f"{which} (default: {', '.join(DEFAULT_RULES)})")
    add("--holdout", metavar="SHARE", help="the share of each pool to test on (default: 0.3)")
    add("--jobs", type=int, default=1, metavar="N", help="processes for the seeds (default: 1)")
    learning.configure(parser)


def execute(options: argparse.Namespace) -> int:
    problem, structure = learning.problem(options), learning.structure(options)
    check_outputs(options.problem, plot=options.plot)
    figure = options.plot and learning.new_figure(options.plot, 9, 6.4)
    first = inputs.whole(options.first_seed, "--first-seed", least=0)
    count = inputs.whole(options.seeds, "--seeds", least=2)
    with (
        _workers(min(inputs.whole(options.jobs, "--jobs"), count)) as executor,
        Progress("seeds") as progress,
    ):
        comparison = compare(
            problem,
            structure,
            options.steps or _default_steps(problem, options),
            seeds=range(first, first + count),
            initial=options.initial,
            step=options.step,
            const=options.const,
            penalty=options.penalty,
            policies=options.policy and _policies(options.policy),
            holdout=options.holdout,
            executor=executor,
            progress=progress,
        )
    print(json.dumps(_report(comparison)) if options.json else comparison)
    if figure:
        from xsrm_ref import plot

        for paired, (left, right) in zip((False, True), figure.subplots(2, 2), strict=True):
            plot.comparison(comparison, "criterion", paired=paired, ax=left)
            plot.comparison(comparison, "loss", paired=paired, ax=right)
        learning.save_figure(figure, options.plot)
    return 0


def _default_steps(problem: Problem | RecordedProblem, options: argparse.Namespace) -> list[int]:
    if isinstance(problem, Problem):
        return list(STEPS)
    data = hold_out(problem.pools, problem.priors, options.holdout)
    most = max(0, data.most_steps(options.initial, inputs.whole(options.step, "step")))
    return [most // 10, most // 4, most // 2]  # At the very end, every policy has the same sample.


def _policies(words: list[str]) -> Policies:
    policies = {}
    for word in words:
        name, colon, rest = word.partition(":")
        pairs = [part.partition("=") for part in rest.split(",")] if colon else []
        settings = {key.strip(): value.strip() for key, _, value in pairs}
        complete = all(settings.values()) if colon else name in DEFAULT_RULES
        if not (name and complete) or len(settings) < len(pairs):
            raise ValueError(
                f"--policy {word!r} must be one of {', '.join(DEFAULT_RULES)}, "
                f"or {_POLICY} with each setting at most once"
            )
        if name in policies:
            raise ValueError(f"--policy has the name {name!r} twice")
        policies[name] = settings
    return policies


@contextmanager
def _workers(jobs: int) -> Iterator[Executor | None]:
    if jobs == 1:
        yield None
        return
    # Ctrl-C reaches every process. The workers end at once and in silence, and this one reports.
    on_interrupt = (signal.SIGINT, signal.SIG_DFL)
    count = min(jobs, os.cpu_count() or 1)
    try:
        with ProcessPoolExecutor(count, initializer=signal.signal, initargs=on_interrupt) as pool:
            yield pool
    except BrokenExecutor:
        raise OSError("a worker was ended, perhaps for lack of memory: try fewer --jobs") from None


def _report(comparison: Comparison) -> dict[str, Any]:
    k_star = comparison.k_star
    return {
        "classes": comparison.classes,
        "priors": [inputs.written(p) for p in comparison.priors],
        "k_star": k_star,
        "seeds": len(comparison.seeds),
        "first_seed": comparison.seeds[0],
        "policies": {
            name: vars(policy) | {"const": inputs.written(policy.const)}
            for name, policy in comparison.policies.items()
        },
        "baseline": comparison.baseline,
        "test_sizes": comparison.test_sizes,
        "outcomes": [
            {
                "policy": outcome.policy,
                "n": outcome.n,
                "total": outcome.total,
                "m": outcome.m,
                "found_k_star": k_star and outcome.found(k_star),
                "ran_out": outcome.ran_out,
                "bound": vars(outcome.criterion),
                "loss": vars(outcome.loss),
                "loss_minus_xsrm": vars(outcome.minus(base)),
                "bound_minus_xsrm": vars(outcome.minus(base, "criterion")),
            }
            for own in comparison.outcomes.values()
            for outcome, base in zip(own, comparison.outcomes[comparison.baseline], strict=True)
        ],
    }
