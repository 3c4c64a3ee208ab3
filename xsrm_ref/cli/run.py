"""`xsrm-ref run`: Algorithm XSRM on one problem, with a table as it goes."""

import argparse
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, cast

from xsrm_ref import display, inputs
from xsrm_ref.cli import learning
from xsrm_ref.cli.outputs import check_outputs, check_replaceable
from xsrm_ref.conformance import trace
from xsrm_ref.display import printable
from xsrm_ref.experiments.comparison import check_total
from xsrm_ref.experiments.problem import Problem
from xsrm_ref.formats.problem import RecordedProblem
from xsrm_ref.oracle.run import Step, xsrm
from xsrm_ref.oracle.supply import Source
from xsrm_ref.oracle.trajectory import optimal_allocations
from xsrm_ref.paper.loss import Vector
from xsrm_ref.structures import LineClassifier

if TYPE_CHECKING:
    from matplotlib.figure import Figure

STEPS = 10_000


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--steps", type=int, metavar="N", help=f"default: {STEPS}, or until a pool runs out")
    add("--rule", choices=("paper", "exact"), default="paper", help="NM's score (default: paper)")
    add("--seed", type=int, help="for the draws from known densities (default: 0)")
    add("--trace", type=Path, metavar="FILE", help="record every step, for `xsrm-ref audit`")
    learning.configure(parser)


def execute(options: argparse.Namespace) -> int:
    problem, structure = learning.problem(options), learning.structure(options)
    check_outputs(options.problem, trace=options.trace, plot=options.plot)
    figure = options.plot and learning.new_figure(options.plot, 9, 5.6)
    shared = {"step": options.step, "const": options.const, "rule": options.rule}
    source = _source(problem, options)
    run = xsrm(source, structure, problem.priors, initial=options.initial, **shared)
    steps = _length(problem, options)
    first = next(run)  # It may be refused, and then no file has been touched.
    k_star = learning.k_star(problem, structure)

    outputs: Iterable[Step] = chain([first], islice(run, steps))
    if options.trace:
        check_replaceable("trace", options.trace, "trace")
    writer = options.trace and trace.TraceWriter(options.trace, priors=problem.priors, **shared)
    with writer or nullcontext():
        drawn = f", seed {options.seed or 0}" if isinstance(problem, Problem) else ""
        print(display.classes_and_priors(problem.classes, problem.priors))
        print(f"XSRM with {learning.settings(options)}, rule {options.rule}{drawn}\n")
        table = _Table(problem, k_star, options.initial, sum(first.m) + steps * options.step)
        history = list(_thinned(table.follow(outputs, writer)))
    last = history[-1]
    print("", *_classifier(last), "", _verdict(problem, last.k, k_star), sep="\n")
    if last.n < steps:
        print(f"Class {printable(last.query_label)} ran out: XSRM would query it next.")
    if figure:
        _draw(figure, history, k_star)
        learning.save_figure(figure, options.plot)
    return 0


def _source(problem: Problem | RecordedProblem, options: argparse.Namespace) -> Source:
    if isinstance(problem, Problem):
        return problem.source(options.seed or 0)
    if options.seed is not None:
        raise ValueError("--seed has no effect here: recorded pools are used in their order")
    for label, size in zip(problem.classes, problem.pools.m, strict=True):
        if size < options.initial:
            raise ValueError(f"the pool of {label!r} has {size} points, fewer than --initial")
    return problem.source()


def _length(problem: Problem | RecordedProblem, options: argparse.Namespace) -> int:
    """The most steps to take after n = 0."""
    steps = None if options.steps is None else inputs.whole(options.steps, "--steps", least=0)
    if isinstance(problem, RecordedProblem):
        past_the_end = sum(problem.pools.m)
        return past_the_end if steps is None else min(steps, past_the_end)
    steps = STEPS if steps is None else steps
    check_total(len(problem.classes), options.initial, steps, options.step)
    return steps


class _Table:
    """Prints the steps n = 0, 10, 20, 50, 100, … and the last, with the columns that are known."""

    def __init__(
        self, problem: Problem | RecordedProblem, k_star: Vector | None, floor: int, total: int
    ) -> None:
        self._problem, self._k_star, self._floor = problem, k_star, floor
        classes, digits = len(problem.classes), len(str(total))
        self._widths = {"n": digits, "m(n)": classes * (digits + 2), "k^": classes * 3 + 1}

    def follow(self, steps: Iterable[Step], writer: trace.TraceWriter | None) -> Iterator[Step]:
        for step in steps:
            if writer:
                writer.write(step)
            due = step.n == 0 or (step.n >= 10 and str(step.n).rstrip("0") in ("1", "2", "5"))
            if due:
                self._print(step)
            yield step
        if not due:
            self._print(step)

    def _print(self, step: Step) -> None:
        cells = {
            "n": str(step.n).rjust(self._widths["n"]),
            "m(n)": display.vector(step.m),
            "k^": display.vector(step.k),
            "emp. loss": f"{float(step.loss):.6f}",
        }
        if isinstance(self._problem, Problem):
            cells["true loss"] = f"{float(self._problem.true_loss(step.classifier)):.6f}"
        cells["bound"] = f"{step.penalised_loss:.6f}"
        if self._k_star:
            optima = optimal_allocations(sum(step.m), self._k_star, step.priors, floor=self._floor)
            cells["|m - m*|"] = str(optima.distance(step.m))
        widths = [self._widths.get(name, max(len(name), 8)) for name in cells]
        if step.n == 0:
            print(display.row(["n".rjust(widths[0]), *list(cells)[1:]], widths))
        print(display.row(list(cells.values()), widths), flush=True)


def _thinned(steps: Iterable[Step]) -> Iterator[Step]:
    """Enough steps for a picture: each change of k̂, one for each 1% of growth, and the last."""
    kept = None
    for step in steps:
        if kept is None or step.k != kept.k or 100 * step.n >= 101 * kept.n:
            yield (kept := step)
    if step is not kept:
        yield step


def _classifier(step: Step) -> list[str]:
    classifier = cast(LineClassifier, step.classifier)
    ends = ["-inf", *map(str, classifier.cuts), "inf"]
    regions = [
        [f"  from {ends[j]}", f"to {ends[j + 1]}", printable(step.classes[i])]
        for j, i in enumerate(classifier.labels)
    ]
    return ["Classifier:", display.table(regions)]


def _verdict(problem: Problem | RecordedProblem, k: Vector, k_star: Vector | None) -> str:
    found = f"k^ = {display.vector(k)}"
    if isinstance(problem, RecordedProblem):
        return f"{found}. k* is unknown, because the densities are."
    if k_star is None:
        return f"{found}. There is no k*: the Bayes loss is {problem.bayes_loss}, not 0."
    return f"{found} = k*" if k == k_star else f"{found} is not yet k* = {display.vector(k_star)}"


def _draw(figure: "Figure", history: list[Step], k_star: Vector | None) -> None:
    from xsrm_ref import plot

    axes = figure.subplot_mosaic([["sample", "sample"], ["k", "m"]], height_ratios=(1, 2))
    last = history[-1]
    plot.sample(last.sample, cast(LineClassifier, last.classifier), ax=axes["sample"])
    plot.complexities(history, k_star, ax=axes["k"])
    plot.shares(history, k_star, floor=min(history[0].m), ax=axes["m"])
