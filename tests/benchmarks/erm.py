"""`erm` with many classes: in a chain, with label noise, and where it is refused."""

from fractions import Fraction
from itertools import product

from sklearn.datasets import make_classification
from sklearn.tree import DecisionTreeClassifier

import xsrm_ref as xr
from tests.benchmarks import baselines, problems
from tests.benchmarks.line import STRUCTURES
from tests.benchmarks.overlap import gaussians, one_sort
from tests.benchmarks.timing import agree, alone, ratio, timed


def attempt(structure, sample, priors, k_i):
    """The least loss, or None if the search is refused."""
    try:
        return xr.erm(structure, sample, priors, [k_i] * len(priors)).loss
    except xr.LimitError:
        return None


def report(job, cases):
    """Prints the mean time and the refusals, and returns the times."""
    times, losses = zip(*[timed(attempt, *case) for case in cases])
    note = f"at most {1e3 * max(times):.0f}; {losses.count(None)} of {len(times)} refused"
    alone(job, sum(times) / len(times), note)
    return times


def erm_classes(seeds):
    few, _, many = (
        report(
            f"erm, {classes} Gaussian classes, k = 1 to 8",
            [
                (STRUCTURES[1 - k_i % 2], *gaussians(classes, 100, seed), k_i)
                for seed, k_i in product(seeds, range(1, 9))
            ],
        )
        for classes in (30, 100, 300)
    )
    ratio("erm, 300 Gaussian classes / 30", [*zip(many, few)], 25, at_most=True)


def noisy(classes, n, noise, seed):
    """Two pieces a class, and equal priors on classes of unequal size."""
    sample, _ = problems.labelled(n, noise=noise, classes=classes, count=2 * classes, seed=seed)
    return sample, [Fraction(1, classes)] * classes


def noisy_tree(seed):
    shape = {"n_informative": 8, "n_classes": 26, "n_clusters_per_class": 1, "class_sep": 2.5}
    X, y = make_classification(2600, 12, flip_y=0.1, random_state=seed, **shape)
    sample = xr.Sample.from_labelled(X, y)
    return xr.Prunings(DecisionTreeClassifier(random_state=0).fit(X, y)), sample, sample.frequencies


def erm_noise(seeds):
    for k_i in 12, 20:
        pairs = []
        for seed in seeds:
            case = xr.Intervals(), *noisy(26, 2600, 0.1, seed)
            ours, loss = timed(attempt, *case, k_i)
            theirs, value = timed(baselines.highs, *case, k=[k_i] * 26)
            agree(loss, value)
            pairs.append((ours, theirs))
        ratio(f"erm, 26 noisy classes, k = {k_i}, vs HiGHS", pairs, 2)
        report(f"erm, tree of 26 noisy classes, k = {k_i}", [(*noisy_tree(s), k_i) for s in seeds])


def erm_refusals(seeds):
    pairs = []
    for seed in seeds:
        for case in (*noisy_tree(seed), 60), (STRUCTURES[0], *noisy(100, 30_000, 0.3, seed), 30):
            seconds, loss = timed(attempt, *case)
            if loss is None:
                pairs.append((seconds, one_sort()))
    if not pairs:
        raise SystemExit("these inputs are no longer refused: make them harder")
    ratio(f"{len(pairs)} refusals of erm, in sorts", pairs, 300, at_most=True)


JOBS = [erm_classes, erm_noise, erm_refusals]
