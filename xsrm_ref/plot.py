"""Pictures. Each function draws on a matplotlib `Axes`, a new one by default, and returns it."""

import math
from collections.abc import Hashable, Iterable, Sequence
from itertools import cycle
from typing import Any

try:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Figure
    from matplotlib.lines import Line2D
    from matplotlib.ticker import MaxNLocator
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "pictures need the plot extra: run `pip install matplotlib`, "
        "or `pip install '.[plot]'` in the xsrm-ref folder",
        name=error.name,
    ) from error

from xsrm_ref import inputs
from xsrm_ref.display import printable
from xsrm_ref.experiments.outcomes import MEASURES, Comparison, Measure
from xsrm_ref.inputs import Counts, PenaltyLike, Priors, Sample, SampleLike, on_the_line
from xsrm_ref.oracle.run import Run, Step
from xsrm_ref.oracle.trajectory import nm_state, optimal_allocations
from xsrm_ref.structures import LineClassifier

_MARKS = 200  # The most values of n at which a curve solves for m*.
_WIDEST = 1e300  # matplotlib's own arithmetic overflows near the largest double.
_TICKS = 8  # The most sample sizes that an axis names.
_STYLES = ("o-", "x--", "s-", "^-", "d--", "v-", "+--")  # Seven, against ten colours.
_BESIDE = {"loc": "center left", "bbox_to_anchor": (1, 0.5), "frameon": False}


def sample(
    sample: SampleLike, classifier: LineClassifier | None = None, *, ax: Axes | None = None
) -> Axes:
    """A row of points for each class, over the regions that the classifier gives to each."""
    sample = Sample(sample)
    rows = [_doubles(own, f"sample[{i}]") for i, own in enumerate(sample)]
    if not isinstance(classifier, LineClassifier | None):
        raise TypeError(f"classifier must be a LineClassifier, not {type(classifier).__name__}")
    ax = _axes(ax)
    for i, xs in enumerate(rows):
        ax.plot(xs, [i] * len(xs), "|", color=f"C{i}", markersize=11, rasterized=len(xs) > 2000)
    if classifier:
        cuts = _doubles(classifier.cuts, "cuts")
        for cut in cuts:
            ax.axvline(cut, color="0.25", linewidth=0.7)
        low, high = ax.get_xlim()
        ends = [low, *cuts, high]
        for j, i in enumerate(classifier.labels):
            ax.axvspan(ends[j], ends[j + 1], color=f"C{i}", alpha=0.13, linewidth=0)
        ax.set_xlim(low, high)
    ax.set_yticks(range(len(rows)), [_literal(label) for label in sample.classes])
    ax.set(ylim=(len(rows) - 0.4, -0.6), xlabel="x", ylabel="class")
    ax.set_title("The sample and its classifier" if classifier else "The sample")
    return ax


def complexities(
    steps: Iterable[Step], k_star: Counts | None = None, *, ax: Axes | None = None
) -> Axes:
    """k̂ of each class over the steps of a run, against k* (Lemma 2)."""
    steps, target = _history(steps, k_star)
    ax = _axes(ax)
    times = [step.n for step in steps]
    for i in range(len(steps[0].m)):
        ax.plot(times, [step.k[i] for step in steps], color=f"C{i}", drawstyle="steps-post")
        if target:
            ax.axhline(target[i], color=f"C{i}", linestyle=":")
    ax.yaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(ylabel=r"$\hat{k}_i$", title="Complexity")
    return _over_time(ax, steps[0].classes, "$k^*$" if target else None)


def shares(
    steps: Iterable[Step],
    k_star: Counts | None = None,
    *,
    floor: int = 3,
    penalty: PenaltyLike = "paper",
    ax: Axes | None = None,
) -> Axes:
    """Each class's share of m(n) over the steps of a run, against its share of m* (Lemma 5)."""
    steps, target = _history(steps, k_star)
    ax = _axes(ax)
    times = [step.n for step in steps]
    for i in range(len(steps[0].m)):
        ax.plot(times, [step.m[i] / sum(step.m) for step in steps], color=f"C{i}")
    if target:
        marks = [steps[count - 1] for count in _spread(len(steps))]
        marks = [step for step in marks if sum(step.m) >= floor * len(target)]
        optima = [optimal_allocations(sum(s.m), target, s.priors, floor=floor).first for s in marks]
        for i in range(len(target)):
            ax.plot([s.n for s in marks], [m[i] / sum(m) for m in optima], ":", color=f"C{i}")
    ax.set(ylabel=r"$m_i \,/\, \Vert m \Vert$", title="Share of the sample")
    return _over_time(ax, steps[0].classes, "$m^*$" if target else None)


def distance(
    k: Counts,
    priors: Priors,
    *,
    steps: int = 10**9,
    initial: int = 4,
    step: int = 1,
    ax: Axes | None = None,
) -> Axes:
    """The ℓ₁ distance from m(t) to m*(t) under both rules, which Lemma 4 says is at most Δ."""
    given = inputs.PerClass(priors=priors, k=k)
    p, k = given.priors(), given.vector("k")
    start = [inputs.whole(initial, "initial")] * len(p)
    times = _spread(inputs.whole(steps, "steps"))
    totals = [sum(start) + t * inputs.whole(step, "step") for t in times]
    optima = [optimal_allocations(total, k, p, floor=initial) for total in totals]
    ax = _axes(ax)
    rules: dict[str, str] = {"paper": "paper's rule", "exact": "exact gain"}
    for rule, name in rules.items():
        states = [nm_state(start, k, p, t, step=step, rule=rule) for t in times]
        gaps = [float(best.distance(m)) for best, m in zip(optima, states, strict=True)]
        ax.plot([float(t) for t in times], gaps, ".", markersize=4, label=name)
    ax.axhline(step, color="0.25", linestyle="--", linewidth=1, label="Lemma 4's bound, Δ")
    ax.set(xscale="log", xlabel="step t", title="Distance from the optimal trajectory")
    ax.set_yscale("symlog", linthresh=1)
    ax.set(ylabel=r"$\Vert m(t) - m^*(t) \Vert_1$")
    ax.set_ylim(-0.3, 3 * ax.dataLim.ymax)
    ax.legend()
    return ax


def comparison(
    comparison: Comparison,
    measure: Measure = "loss",
    *,
    paired: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """Each policy's mean loss or criterion against the sample size, with 95% intervals.

    With `paired`, it is the difference from the baseline policy's on the same seed.
    """
    name = inputs.named(MEASURES, measure, "measure")
    ax = _axes(ax)
    baseline = comparison.outcomes[comparison.baseline]
    totals = [outcome.total for outcome in baseline]
    curves = []
    for (policy, outcomes), style in zip(comparison.outcomes.items(), cycle(_STYLES)):
        values = [
            outcome.minus(base, measure) if paired else getattr(outcome, name)
            for outcome, base in zip(outcomes, baseline, strict=True)
        ]
        means, margins = [v.mean for v in values], [v.margin for v in values]
        label = _literal(policy)
        curves.append(ax.errorbar(totals, means, margins, fmt=style, ms=4, capsize=3, label=label))
    ax.set_xscale("log")
    ticks = totals[:: -math.ceil(len(totals) / _TICKS)]
    ax.set_xticks(ticks, [str(total) for total in ticks])
    ax.set_xticks([], minor=True)
    ax.set(xlabel="examples", ylabel=f"mean of {len(comparison.seeds)} seeds")
    title = (comparison.loss_name if name == "loss" else name).capitalize()
    ax.set_title(f"{title} minus {_literal(comparison.baseline)}'s" if paired else title)
    _legend(ax, curves, [_literal(policy) for policy in comparison.outcomes])
    return ax


def _axes(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot  # It chooses a backend, which a caller's own Axes does not need.

    return pyplot.figure(layout="constrained").add_subplot()


def _history(
    steps: Iterable[Step], k_star: Counts | None
) -> tuple[Sequence[Step], Sequence[int] | None]:
    if isinstance(steps, Run):
        raise TypeError("steps is a run, which may never end: pass itertools.islice(run, count)")
    if not (steps := inputs.items(steps, "steps")):
        raise ValueError("steps is empty")
    return steps, None if k_star is None else inputs.vector(k_star, "k_star", steps[0].classes)


def _over_time(ax: Axes, classes: Sequence[Hashable], target: str | None) -> Axes:
    ax.set_xscale("symlog", linthresh=1, linscale=0.3)
    ax.set_xlim(left=0)
    ax.set_xlabel("step n")
    handles = [Line2D([], [], color=f"C{i}") for i in range(len(classes))]
    labels = [_literal(label) for label in classes]
    if target:
        handles.append(Line2D([], [], color="0.25", linestyle=":"))
        labels.append(target)
    _legend(ax, handles, labels, **_BESIDE)
    return ax


def _legend(ax: Axes, handles: Sequence[Any], labels: Sequence[str], **place: Any) -> None:
    blank = [" "] * len(labels)  # Before 3.10, a legend drops a label that starts with "_".
    for text, label in zip(ax.legend(handles, blank, **place).get_texts(), labels, strict=True):
        text.set_text(label)


def _spread(last: int) -> list[int]:
    """Integers from 1 to `last`, evenly spaced on a logarithmic axis."""
    return sorted({last, *(round(last ** (j / _MARKS)) for j in range(_MARKS))})


def _doubles(points: tuple[Any, ...], name: str) -> list[float]:
    for place, x in enumerate(on_the_line(points, name)):
        if not -_WIDEST <= x <= _WIDEST:
            raise ValueError(f"{name}[{place}] is too large to draw: the limit is {_WIDEST:g}")
    return [float(x) for x in points]


def _literal(label: Hashable) -> str:
    """A label as text that matplotlib does not read as mathematics."""
    return printable(label).replace("$", r"\$")
