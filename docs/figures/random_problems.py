"""Learning curves on random problems: XSRM's penalties and rules against cross-validated CART."""

from fractions import Fraction
from itertools import accumulate, pairwise
from random import Random
from statistics import NormalDist, fmean

import numpy as np
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.tree import DecisionTreeClassifier

import xsrm_ref as xr
from xsrm_ref import display
from xsrm_ref.experiments.estimates import estimate

SIZES = (30, 60, 200, 1000)
RECOMMENDED = "talagrand, realisable"
POLICIES = {
    "default": {},
    "paper, uniform": {"rule": "uniform"},
    RECOMMENDED: {"penalty": "talagrand", "rule": "realisable"},
    "talagrand, paper": {"penalty": "talagrand"},
    "talagrand, uniform": {"penalty": "talagrand", "rule": "uniform"},
    "talagrand, proportional": {"penalty": "talagrand", "rule": "proportional"},
}
ALPHAS = (0, *np.geomspace(0.001, 0.1, 9))


def disjoint(random, classes):
    """Cells of random widths. Each class is uniform on its own, and neighbours differ."""
    count = random.randint(classes + 1, 3 * classes)
    owners = []
    while len(set(owners)) < classes or any(a == b for a, b in pairwise(owners)):
        owners = [random.randrange(classes) for _ in range(count)]
    cells = list(pairwise(accumulate((random.randint(1, 5) for _ in owners), initial=0)))
    return [
        xr.PiecewiseUniform([cell for cell, owner in zip(cells, owners) if owner == i])
        for i in range(classes)
    ]


def noisy(random, classes):
    """As `disjoint`, but a tenth of each class is spread over all the cells."""
    clean = disjoint(random, classes)
    cells = sorted(piece for f in clean for piece in f.pieces)
    noise = xr.PiecewiseUniform(cells)
    return [
        xr.PiecewiseUniform(
            cells, [(9 * f.probability(*cell) + noise.probability(*cell)) / 10 for cell in cells]
        )
        for f in clean
    ]


def overlapping(random, classes):
    """Gaussians, as histograms of 32 bins, so that the true loss is exact."""
    densities = []
    for mean in accumulate(random.randint(10, 30) for _ in range(classes)):
        sigma = random.randint(5, 15)
        bins = list(pairwise(mean + Fraction(j * sigma, 4) for j in range(-16, 17)))
        cdf = NormalDist(mean, sigma).cdf
        weights = [round(10**6 * (cdf(high) - cdf(low))) for low, high in bins]
        densities.append(xr.PiecewiseUniform(bins, shares(weights)))
    return densities


def shares(weights):
    return [Fraction(weight, sum(weights)) for weight in weights]


def random_problem(kind, number):
    random = Random(f"{kind.__name__} {number}")
    classes = random.randint(2, 5)
    priors = shares([1 + int(20 * random.expovariate(1)) for _ in range(classes)])
    return xr.Problem(kind(random, classes), priors)


def cart(sample, priors):
    """A tree with the priors as class weights, pruned by cross-validation of the weighted loss."""
    x, y = np.concatenate(sample.points)[:, None], np.repeat(range(len(sample)), sample.m)
    weight = np.array([float(p) / m_i for p, m_i in zip(priors, sample.m)])
    folds = StratifiedKFold(min(5, *sample.m))

    def tree(alpha):
        return DecisionTreeClassifier(ccp_alpha=alpha, class_weight=dict(enumerate(weight)))

    def validation_loss(alpha):
        return weight[y] @ (cross_val_predict(tree(alpha), x, y, cv=folds) != y)

    best = tree(min(ALPHAS, key=validation_loss)).fit(x, y)
    cuts = np.unique(best.tree_.threshold[best.tree_.feature == 0])
    ends = np.array([x.min() - 1, *cuts, x.max() + 1])
    return xr.LineClassifier(cuts, best.predict((ends[:-1] + ends[1:])[:, None] / 2))


def excess_losses(problem, sizes, seeds):
    """Each learner's true loss less the Bayes loss, at each size, as a mean over the seeds."""
    steps = [size - 3 * len(problem.classes) for size in sizes]
    outcomes = xr.compare(problem, xr.Thresholds(), steps, seeds=seeds, policies=POLICIES).outcomes
    losses = {name: [outcome.loss.mean for outcome in own] for name, own in outcomes.items()}
    for rule in ("uniform", "proportional"):
        losses[f"CART, {rule}"] = [
            fmean(
                problem.true_loss(cart(problem.sample(trial.m, seed), problem.priors))
                for seed, trial in zip(seeds, outcome.trials)
            )
            for outcome in outcomes[f"talagrand, {rule}"]
        ]
    bayes_loss = float(problem.bayes_loss)
    return {name: np.array(own) - bayes_loss for name, own in losses.items()}


def experiment(count=16, sizes=SIZES):
    """For each kind, the excess losses on `count` problems. No two problems share a seed."""
    return {
        kind.__name__: [
            excess_losses(random_problem(kind, number), sizes, range(2 * number, 2 * number + 2))
            for number in range(place * count, (place + 1) * count)
        ]
        for place, kind in enumerate((disjoint, noisy, overlapping))
    }


def table(problems, sizes):
    """Mean excess losses in percent, and their gap to the recommended learner's from 60 up."""
    rows = [["learner", *map(str, sizes), "mean 60+", "less recommended"]]
    for name in problems[0]:
        curve = 100 * np.mean([own[name] for own in problems], axis=0)
        gap = estimate([100 * np.mean((own[name] - own[RECOMMENDED])[1:]) for own in problems])
        paired = "" if name == RECOMMENDED else f"{gap.mean:+.2f} +- {gap.margin:.2f}"
        rows.append([name, *(f"{value:.2f}" for value in [*curve, curve[1:].mean()]), paired])
    return display.table(rows)


def draw(results, sizes, figure):
    axes = figure.subplots(1, len(results), sharey=True)
    for ax, (kind, problems) in zip(axes, results.items()):
        for name in problems[0]:
            style = "s:" if name.startswith("CART") else "o-" if "talagrand" in name else "x--"
            curve = np.mean([own[name] for own in problems], axis=0)
            width = 2.6 if name == RECOMMENDED else 1.2
            ax.loglog(sizes, curve, style, markersize=4, linewidth=width, label=name)
        ax.set_xticks(sizes, map(str, sizes))
        ax.set_xticks([], minor=True)
        ax.set(title=f"{len(problems)} {kind} problems", xlabel="examples")
    axes[0].set_ylabel("mean excess loss")
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=4)
