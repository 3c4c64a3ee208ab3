"""`xsrm-ref compare`: XSRM against uniform and proportional querying, over many seeds."""

import argparse
import json
from typing import Any, cast

from xsrm_ref import display, inputs
from xsrm_ref.cli import learning
from xsrm_ref.cli.outputs import check_outputs
from xsrm_ref.cli.progress import show_progress
from xsrm_ref.experiments.comparison import Comparison, compare
from xsrm_ref.experiments.problem import Problem
from xsrm_ref.paper.loss import Vector


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--steps",
        type=int,
        nargs="+",
        default=[100, 300, 1000],
        metavar="N",
        help="when to measure (default: 100 300 1000)",
    )
    add("--seeds", type=int, default=30, metavar="N", help="how many seeds (default: 30)")
    add("--first-seed", type=int, default=0, metavar="SEED", help="default: 0")
    add("--json", action="store_true", help="print JSON")
    learning.configure(parser)


def execute(options: argparse.Namespace) -> int:
    problem, structure = learning.problem(options), learning.structure(options)
    check_outputs(options.problem, plot=options.plot)
    figure = options.plot and learning.new_figure(options.plot, 9, 6.4)
    first = inputs.whole(options.first_seed, "--first-seed", least=0)
    comparison = compare(
        cast(Problem, problem),  # It refuses recorded pools.
        structure,
        options.steps,
        seeds=range(first, first + inputs.whole(options.seeds, "--seeds", least=2)),
        initial=options.initial,
        step=options.step,
        const=options.const,
        progress=show_progress,
    )
    k_star = learning.k_star(problem, structure)
    outcomes = _outcomes(comparison, k_star)
    if options.json:
        report = {
            "classes": problem.classes,
            "priors": [str(p) for p in problem.priors],
            "k_star": k_star,
            "seeds": options.seeds,
            "first_seed": first,
            "outcomes": outcomes,
        }
        print(json.dumps(report))
    else:
        known = f" and k* = {display.vector(k_star)}" if k_star else ""
        print(display.classes_and_priors(problem.classes, problem.priors) + known)
        print(f"Seeds {first} to {comparison.seeds[-1]} with {learning.settings(options)}")
        print("Means, with 95% confidence intervals; the last column is paired by seed")
        for n in comparison.steps:
            print(_text([outcome for outcome in outcomes if outcome["n"] == n], options.seeds))
    if figure:
        from xsrm_ref import plot

        for paired, (left, right) in zip((False, True), figure.subplots(2, 2), strict=True):
            plot.comparison(comparison, "bound", paired=paired, ax=left)
            plot.comparison(comparison, "loss", paired=paired, ax=right)
        learning.save_figure(figure, options.plot)
    return 0


def _outcomes(comparison: Comparison, k_star: Vector | None) -> list[dict[str, Any]]:
    return [
        {
            "policy": outcome.policy,
            "n": outcome.n,
            "total": outcome.total,
            "m": outcome.m,
            "found_k_star": k_star and sum(trial.k == k_star for trial in outcome.trials),
            "bound": vars(outcome.bound),
            "loss": vars(outcome.loss),
            "loss_minus_xsrm": vars(outcome.minus(xsrm)),
            "bound_minus_xsrm": vars(outcome.minus(xsrm, "bound")),
        }
        for own in comparison.outcomes.values()
        for outcome, xsrm in zip(own, comparison.outcomes["xsrm"], strict=True)
    ]


def _text(outcomes: list[dict[str, Any]], seeds: int) -> str:
    known = outcomes[0]["found_k_star"] is not None
    rows = [["policy", "m", *["k^ = k*"] * known, "bound", "true loss", "loss - xsrm's"]]
    places = 2 + len(str(outcomes[0]["total"]))  # A true loss is of the order of 1 / total.

    def interval(estimate: dict[str, float], sign: str = "") -> str:
        return f"{estimate['mean']:{sign}.{places}f} +- {estimate['margin']:.{places}f}"

    for outcome in outcomes:
        rows.append(
            [
                outcome["policy"],
                display.vector(round(m_i) for m_i in outcome["m"]),
                *[f"{outcome['found_k_star']}/{seeds}"] * known,
                interval(outcome["bound"]),
                interval(outcome["loss"]),
                "" if outcome["policy"] == "xsrm" else interval(outcome["loss_minus_xsrm"], "+"),
            ]
        )
    return f"\nn = {outcomes[0]['n']}: {outcomes[0]['total']} examples\n{display.table(rows)}"
