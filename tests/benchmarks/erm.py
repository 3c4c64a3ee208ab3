"""`erm` with many classes: in a chain, with label noise, and where it is refused."""

from fractions import Fraction
from itertools import product
from random import Random

import numpy as np
from scipy.optimize import LinearConstraint, milp
from sklearn.datasets import make_classification
from sklearn.tree import DecisionTreeClassifier

import xsrm_ref as xr
from tests.benchmarks import baselines, problems
from tests.benchmarks.line import STRUCTURES
from tests.benchmarks.overlap import gaussians, one_sort
from tests.benchmarks.timing import agree, alone, ratio, timed


def attempt(structure, sample, priors, k):
    """The least loss, or None if the search is refused."""
    try:
        return xr.erm(structure, sample, priors, k).loss
    except xr.LimitError:
        return None


def report(job, cases):
    """Prints the mean time and the refusals, and returns the times."""
    times, losses = zip(*[timed(attempt, *case) for case in cases])
    note = f"at most {1e3 * max(times):.0f}; {losses.count(None)} of {len(times)} refused"
    alone(job, sum(times) / len(times), note)
    return times


def chain(shape, classes, seed, k_i):
    """Gaussian classes in a row, on the line or in a tree. A k_i of 0 stands for mixed ones."""
    (sample, priors), random = gaussians(classes, 100, seed), Random(seed + 1000)
    k = [k_i or random.randint(1, 8) for _ in priors]
    if shape == "line":
        return STRUCTURES[bool(k_i) and 1 - k_i % 2], sample, priors, k
    kind, dimensions = shape
    sample = [[(x, random.gauss(0, 1))[:dimensions] for x in own] for own in sample]
    if kind == "dyadic":
        structure = xr.Prunings.dyadic([(-4, classes + 3), (-4, 4)][:dimensions])
    else:
        X, y = np.concatenate(sample), np.repeat(range(classes), 100)
        structure = xr.Prunings(DecisionTreeClassifier(random_state=0).fit(X, y))
    return structure, sample, priors, [level + level % 2 for level in k]


def erm_classes(seeds):
    few, many, _ = (
        report(
            f"erm, {classes} Gaussian classes, k = 1 to 8 or mixed",
            [chain("line", classes, seed, k_i) for seed, k_i in product(seeds, range(9))],
        )
        for classes in (30, 300, 1000)
    )
    ratio("erm, 300 Gaussian classes / 30", [*zip(many, few)], 25, at_most=True)


def erm_tree_classes(seeds):
    for kind, dimensions in product(["fitted", "dyadic"], [1, 2]):
        for classes in 30, 300:
            cases = [chain((kind, dimensions), classes, *c) for c in product(seeds, [2, 4, 0])]
            report(f"erm, {classes} Gaussian classes, {kind} tree in R^{dimensions}", cases)


def noisy(classes, n, noise, seed):
    """Two pieces a class, and equal priors on classes of unequal size."""
    sample, _ = problems.labelled(n, noise=noise, classes=classes, count=2 * classes, seed=seed)
    return sample, [Fraction(1, classes)] * classes


def noisy_tree(seed, classes=26):
    """Points, labels of which a tenth are random, and the full tree for them."""
    shape = {"n_informative": 8, "n_classes": classes, "n_clusters_per_class": 1, "class_sep": 2.5}
    X, y = make_classification(100 * classes, 12, flip_y=0.1, random_state=seed, **shape)
    return X, y, DecisionTreeClassifier(random_state=0).fit(X, y)


def highs_on_a_tree(tree, X, y, k):
    """The fewest errors. x[node, i] says that the node is a leaf of class i, or else a filler."""
    paths, classes = tree.decision_path(X), len(k)
    gains = np.c_[paths.T @ np.eye(classes)[y], np.zeros(paths.shape[1])]
    nodes, labels = np.nonzero(gains + (np.arange(classes + 1) == classes))
    one_each = np.unique(tree.apply(X), return_index=True)[1]
    budgets = np.vstack([labels == np.arange(classes)[:, None], np.ones(len(labels))])
    result = milp(
        -gains[nodes, labels],
        integrality=1,
        constraints=[
            LinearConstraint(paths[one_each][:, nodes], 1, 1),
            LinearConstraint(budgets, ub=np.r_[k, sum(k)] // 2),
        ],
        options={"mip_rel_gap": 0},
    )
    return len(y) + round(result.fun)


def erm_noise(seeds):
    for k_i in 12, 20:
        pairs = []
        for seed in seeds:
            case = xr.Intervals(), *noisy(26, 2600, 0.1, seed)
            ours, loss = timed(attempt, *case, [k_i] * 26)
            theirs, value = timed(baselines.highs, *case, k=[k_i] * 26)
            agree(loss, value)
            pairs.append((ours, theirs))
        ratio(f"erm, 26 noisy classes, k = {k_i}, vs HiGHS", pairs, 2)


def erm_noisy_trees(seeds):
    pairs, refused = [], 0
    for seed, k_i in product(seeds, range(8, 56, 8)):
        X, y, tree = noisy_tree(seed)
        sample, k = xr.Sample.from_labelled(X, y), [k_i] * 26
        ours, loss = timed(attempt, xr.Prunings(tree), sample, sample.frequencies, k)
        theirs, errors = timed(highs_on_a_tree, tree, X, y, k)
        refused += loss is None
        if loss is not None:
            agree(loss, Fraction(errors, len(y)))
        pairs.append((ours, theirs))
    ratio(f"erm, noisy trees, {refused} of {len(pairs)} refused, vs HiGHS", pairs, 2)


def erm_refusals(seeds):
    pairs = []
    for seed in seeds:
        for case in (
            chain(("dyadic", 1), 300, seed, 4),
            (STRUCTURES[0], *noisy(100, 30_000, 0.3, seed), [30] * 100),
            (STRUCTURES[0], *noisy(100, 1_000_000, 0.3, seed), [300] * 100),
        ):
            seconds, loss = timed(attempt, *case)
            if loss is None:
                pairs.append((seconds, one_sort()))
    if not pairs:
        raise SystemExit("these inputs are no longer refused: make them harder")
    ratio(f"{len(pairs)} refusals of erm, in sorts", pairs, 300, at_most=True)


JOBS = [erm_classes, erm_tree_classes, erm_noise, erm_noisy_trees, erm_refusals]
