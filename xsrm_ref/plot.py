"""Pictures. Each function draws on a matplotlib `Axes`, a new one by default, and returns it."""

from collections.abc import Hashable, Iterable, Sequence
from colorsys import hsv_to_rgb
from itertools import chain, cycle, pairwise
from typing import Any

try:
    from matplotlib.axes import Axes
    from matplotlib.colors import to_rgba
    from matplotlib.figure import Figure as Figure
    from matplotlib.lines import Line2D
    from matplotlib.patches import Rectangle
    from matplotlib.ticker import MaxNLocator
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "pictures need the plot extra: run `pip install matplotlib`, "
        "or `pip install '.[plot]'` in the xsrm-ref folder",
        name=error.name,
    ) from error

from xsrm_ref import display, inputs
from xsrm_ref.experiments.outcomes import MEASURES, Comparison, Measure
from xsrm_ref.inputs import Counts, Incomplete, PenaltyLike, Priors, Sample, SampleLike, on_the_line
from xsrm_ref.oracle.run import Run, Step
from xsrm_ref.oracle.trajectory import nm_state, optimal_allocations
from xsrm_ref.paper.loss import Classifier
from xsrm_ref.structures import LineClassifier
from xsrm_ref.structures.prunings import TreeClassifier

_MARKS = 200  # The most values of n at which a curve solves for m*.
_WIDEST = 1e300  # matplotlib's own arithmetic overflows near the largest double.
_MANY = 2000  # More points than this are stored as pixels, even in an SVG or PDF.
_GRID = 120  # Pixels along a side, where a classifier does not know its regions.
_TINT = 0.13  # The opacity of a region.
_TICKS = 8  # Two numbers on an axis stand at least this part of it apart.
_STYLES = ("o-", "x--", "s-", "^-", "d--", "v-", "+--")  # Seven, against ten colours.
_BESIDE = {"loc": "center left", "bbox_to_anchor": (1, 0.5), "frameon": False}


def sample(
    sample: SampleLike, classifier: Classifier | None = None, *, ax: Axes | None = None
) -> Axes:
    """The points of each class, on the line or in the plane, over the classifier's regions."""
    sample = Sample(sample)
    total, first = sum(sample.m), next(chain.from_iterable(sample), None)
    whole = [[x for x in own if not isinstance(x, Incomplete)] for own in sample]
    inputs.heading(list(chain(*sample)), "sample", getattr(classifier, "heading", ()))
    sample = Sample.unchecked(whole, sample.classes)
    ax = (_in_the_plane if isinstance(first, tuple) else _on_the_line)(sample, classifier, ax)
    title = "The sample" if classifier is None else "The sample and its classifier"
    left_out = total - sum(sample.m)
    ax.set_title(f"{title} (rows with a missing value left out: {left_out})" if left_out else title)
    return ax


def complexities(
    steps: Iterable[Step], k_star: Counts | None = None, *, ax: Axes | None = None
) -> Axes:
    """k̂ of each class over the steps of a run, against k* (Lemma 2)."""
    steps, target = _history(steps, k_star)
    ax = _axes(ax)
    times = [step.n for step in steps]
    for i in range(len(steps[0].m)):
        ax.plot(times, [step.k[i] for step in steps], color=_colour(i), drawstyle="steps-post")
        if target:
            ax.axhline(target[i], color=_colour(i), linestyle=":")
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
        ax.plot(times, [step.m[i] / sum(step.m) for step in steps], color=_colour(i))
    if target:
        marks = [steps[count - 1] for count in _spread(len(steps))]
        marks = [step for step in marks if sum(step.m) >= floor * len(target)]
        optima = [
            optimal_allocations(sum(s.m), target, s.priors, floor=floor, penalty=penalty).first
            for s in marks
        ]
        for i in range(len(target)):
            ax.plot([s.n for s in marks], [m[i] / sum(m) for m in optima], ":", color=_colour(i))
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
    labels, curves = dict(zip(comparison.outcomes, _literal(comparison.outcomes))), []
    for (policy, outcomes), style in zip(comparison.outcomes.items(), cycle(_STYLES)):
        values = [
            outcome.minus(base, measure) if paired else getattr(outcome, name)
            for outcome, base in zip(outcomes, baseline, strict=True)
        ]
        means, margins = [v.mean for v in values], [v.margin for v in values]
        label = labels[policy]
        curves.append(ax.errorbar(totals, means, margins, fmt=style, ms=4, capsize=3, label=label))
    ax.set_xscale("log")
    ticks = _apart(totals)
    ax.set_xticks(ticks, [str(total) for total in ticks])
    ax.set_xticks([], minor=True)
    ax.set(xlabel="examples", ylabel=f"mean of {len(comparison.seeds)} seeds")
    title = (comparison.loss_name if name == "loss" else name).capitalize()
    ax.set_title(f"{title} minus {labels[comparison.baseline]}'s" if paired else title)
    _legend(ax, curves, list(labels.values()))
    return ax


def _on_the_line(sample: Sample, classifier: Classifier | None, ax: Axes | None) -> Axes:
    """A row of points for each class."""
    rows = [_doubles(own, f"sample[{i}]") for i, own in enumerate(sample)]
    if not isinstance(classifier, LineClassifier | TreeClassifier | None):
        raise TypeError(
            "on the line, classifier must be a LineClassifier or a TreeClassifier, "
            f"not {type(classifier).__name__}"
        )
    ax = _axes(ax)
    for i, xs in enumerate(rows):
        ax.plot(xs, [i] * len(xs), "|", color=_colour(i), markersize=11, rasterized=len(xs) > _MANY)
    if isinstance(classifier, LineClassifier):
        cuts = _doubles(classifier.cuts, "cuts")
        for cut in cuts:
            ax.axvline(cut, color="0.25", linewidth=0.7)
        low, high = ax.get_xlim()
        spans = list(zip(pairwise([low, *cuts, high]), classifier.labels))
    else:
        regions = classifier.regions([ax.get_xlim()]) if classifier else []
        spans = [((float(left), float(right)), i) for ((left, right),), i in regions]
    ax.set_xlim(ax.get_xlim())  # The regions fill the view, and must not widen it.
    for (left, right), i in spans:
        ax.axvspan(left, right, color=_colour(i), alpha=_TINT, linewidth=0)
    ax.set_yticks(range(len(rows)), _literal(sample.classes))
    ax.set(ylim=(len(rows) - 0.4, -0.6), xlabel="x", ylabel="class")
    return ax


def _in_the_plane(sample: Sample, classifier: Classifier | None, ax: Axes | None) -> Axes:
    """A tree's regions are exact. Any other classifier is asked at the centres of a grid."""
    clouds = [_coordinates(own, f"sample[{i}]") for i, own in enumerate(sample)]
    ax = _axes(ax)
    dots = [
        ax.plot(xs, ys, ".", color=_colour(i), markersize=5, rasterized=len(xs) > _MANY)[0]
        for i, (xs, ys) in enumerate(clouds)
    ]
    view = [ax.get_xlim(), ax.get_ylim()]
    names = sample.heading or getattr(classifier, "heading", ()) or ("x[0]", "x[1]")
    ax.set(xlim=view[0], ylim=view[1], **dict(zip(("xlabel", "ylabel"), _literal(names))))
    if isinstance(classifier, TreeClassifier):
        for box, i in classifier.regions(view):
            (left, right), (bottom, top) = ([float(end) for end in side] for side in box)
            look = {"facecolor": to_rgba(_colour(i), _TINT), "edgecolor": "0.25", "linewidth": 0.5}
            ax.add_patch(Rectangle((left, bottom), right - left, top - bottom)).set(**look)
    elif classifier is not None:
        xs, ys = (
            [low + (high - low) * (j + 0.5) / _GRID for j in range(_GRID)] for low, high in view
        )
        answers = inputs.predictions(classifier, [(x, y) for y in ys for x in xs], sample.classes)
        tints = [to_rgba(_colour(i), _TINT) for i in range(len(sample))]
        pixels = [[tints[i] for i in answers[j : j + _GRID]] for j in range(0, _GRID**2, _GRID)]
        ax.imshow(pixels, extent=(*view[0], *view[1]), origin="lower", aspect="auto")
    _legend(ax, dots, _literal(sample.classes), **_BESIDE)
    return ax


def _colour(i: int) -> Any:
    """matplotlib's own ten, and then hues that step by the golden ratio, and so never repeat."""
    return f"C{i}" if i < 10 else hsv_to_rgb(i * 0.6180339887 % 1, 0.85, (0.9, 0.55)[i % 2])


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
    handles = [Line2D([], [], color=_colour(i)) for i in range(len(classes))]
    labels = _literal(classes)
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


def _apart(totals: Sequence[int]) -> list[int]:
    """Those of the ascending totals that a logarithmic axis has room to name."""
    ratio, kept = (totals[-1] / totals[0]) ** (1 / _TICKS), [totals[-1]]
    for total in reversed(totals[:-1]):
        if total * ratio <= kept[0]:
            kept.insert(0, total)
    return kept


def _doubles(points: tuple[Any, ...], name: str) -> list[float]:
    for place, x in enumerate(on_the_line(points, name)):
        if not -_WIDEST <= x <= _WIDEST:
            raise ValueError(f"{name}[{place}] is too large to draw: the limit is {_WIDEST:g}")
    return [float(x) for x in points]


def _coordinates(points: tuple[Any, ...], name: str) -> list[list[float]]:
    for place, x in enumerate(points):
        if not isinstance(x, tuple) or len(x) != 2:
            raise ValueError(
                f"{name}[{place}] is {inputs.brief(x)}, but a picture needs points on the line, "
                "or points with two coordinates"
            )
    return [_doubles(tuple([x[j] for x in points]), f"coordinate {j} of {name}") for j in (0, 1)]


def _literal(labels: Iterable[Hashable]) -> list[str]:
    """Labels as text that matplotlib does not read as mathematics."""
    return [text.replace("$", r"\$") for text in display.labels(labels)]
