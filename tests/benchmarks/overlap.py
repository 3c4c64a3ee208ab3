"""Many overlapping classes, other penalties, two categories and refusals."""

import math
from fractions import Fraction
from functools import partial
from itertools import islice, pairwise
from random import Random

from sklearn.tree import DecisionTreeClassifier

import xsrm_ref as xr
from tests.benchmarks import problems
from tests.benchmarks.line import STRUCTURES, cases, run
from tests.benchmarks.timing import alone, ratio, timed
from tests.benchmarks.trees import overlapping


def gaussians(classes, size, seed=0, sigma=1):
    """Equally large and likely classes, whose means are 1 apart."""
    random = Random(seed)
    sample = [[random.gauss(i, sigma) for _ in range(size)] for i in range(classes)]
    return sample, [Fraction(1, classes)] * classes


def one_sort():
    random = Random(0)
    return timed(sorted, [random.random() for _ in range(200_000)])[0]


def ten_classes(structure, seed, draw=lambda random, i: random.uniform(i, i + 3), **options):
    random = Random(seed)

    def source(i, count):
        return [draw(random, i) for _ in range(count)]

    return list(islice(xr.xsrm(source, structure, [Fraction(1, 10)] * 10, **options), 2000))


def overlap(seeds):
    sort = one_sort()
    usual, *more = (
        [
            timed(xr.select, s, *gaussians(classes, 100, seed))[0]
            for seed in seeds
            for s in STRUCTURES
        ]
        for classes in (26, 50, 100, 200, 400, 800)
    )
    ratio("select, 26 Gaussian classes, in sorts", [(t, sort) for t in usual], 60, at_most=True)
    for classes, (few, many) in zip((100, 200, 400, 800), pairwise(more)):
        ratio(
            f"select, {classes} Gaussian classes / half as many", [*zip(many, few)], 3, at_most=True
        )
    for structure in STRUCTURES:
        pairs = [(timed(ten_classes, structure, seed)[0], sort) for seed in seeds]
        ratio(f"xsrm, 10 classes, {type(structure).__name__}, in sorts", pairs, 300, at_most=True)


def hard_runs(seeds):
    """Ten Gaussian classes, at settings where many further runs nearly pay."""
    steps = partial(ten_classes, draw=lambda random, i: random.gauss(i, 1))
    for options in {}, {"penalty": "talagrand"}, {"const": 0.3}:
        pairs = [(timed(steps, s, seeds[0], **options)[0], one_sort()) for s in STRUCTURES]
        ratio(f"xsrm, 10 Gaussians, {options}, in sorts", pairs, 300, at_most=True)


def on_a_grid(classes, sigma, seed):
    """A source of Gaussian classes in the plane, 1 apart, with a dyadic tree and equal priors."""
    random, side = Random(seed), math.isqrt(classes - 1) + 1

    def source(i, count):
        return [
            (random.gauss(i % side, sigma), random.gauss(i // side, sigma)) for _ in range(count)
        ]

    return source, xr.Prunings.dyadic([(-2, side + 1)] * 2), [Fraction(1, classes)] * classes


def dyadic_overlap(seeds):
    sort = one_sort()
    for classes in 26, 50:
        tree, chains, grids = xr.Prunings.dyadic([(-4, classes + 4)]), [], []
        for seed in seeds:
            chains.append((timed(xr.select, tree, *gaussians(classes, 100, seed))[0], sort))
            source, plane, priors = on_a_grid(classes, 0.7, seed)
            sample = [source(i, 100) for i in range(classes)]
            grids.append((timed(xr.select, plane, sample, priors)[0], sort))
        ratio(f"select, dyadic, {classes} Gaussians in a row, in sorts", chains, 60, at_most=True)
        ratio(f"select, dyadic, {classes} Gaussians on a grid, in sorts", grids, 60, at_most=True)

    def ten_on_a_grid(seed):
        return list(islice(xr.xsrm(*on_a_grid(10, 0.7, seed)), 2000))

    pairs = [(timed(ten_on_a_grid, seed)[0], sort) for seed in seeds]
    ratio("xsrm, dyadic, 10 Gaussians on a grid, in sorts", pairs, 300, at_most=True)


def attempt(*problem, **options):
    """Whether `select` answers."""
    try:
        return bool(xr.select(*problem, **options).minimisers)
    except xr.LimitError:
        return False


def runs_that_nearly_pay(seeds):
    sort = one_sort()
    for sigma, options in [
        *[(1, {"const": c}) for c in (0.2, 0.3, 0.5)],
        (1, {"penalty": "talagrand"}),
        (10, {}),
    ]:
        cases = [(s, *gaussians(26, 100, seed, sigma)) for seed in seeds for s in STRUCTURES]
        pairs = [(timed(xr.select, *case, **options)[0], sort) for case in cases]
        ratio(f"26 Gaussians, σ = {sigma}, {options}, in sorts", pairs, 60, at_most=True)


def mixed(random):
    """6 to 60 classes of uneven size, place and width, with heavy tails, and any settings."""
    classes, size = random.choice([6, 10, 16, 26, 40, 60]), random.choice([10, 30, 100])
    spread, digits, sample = random.choice([1, 3, 10]), random.choice([1, 2, 15, 15]), []
    for _ in range(classes):
        mean, width = random.gauss(0, spread), random.lognormvariate(0, 0.4)
        count = 2 + int(size * random.lognormvariate(0, 0.5))
        draws = [random.gauss(0, width) * random.lognormvariate(0, 0.3) for _ in range(count)]
        sample.append([round(mean + x, digits) for x in draws])
    weights = random.choice(
        [[1] * classes, [*map(len, sample)], random.choices(range(1, 50), k=classes)]
    )
    options = random.choice(
        [{}, {}, {"penalty": "talagrand"}, *[{"const": c} for c in (0.1, 0.2, 0.3, 0.5)]]
    )
    return (
        random.choice(STRUCTURES),
        sample,
        [Fraction(w, sum(weights)) for w in weights],
    ), options


def mixtures(seeds):
    cases = [mixed(random) for random in map(Random, seeds) for _ in range(100)]
    times, answered = zip(*sorted(timed(attempt, *case, **options) for case, options in cases))
    nine_in_ten, refused = 1e3 * times[9 * len(times) // 10], answered.count(False)
    note = f"9 in 10 within {nine_in_ten:.0f}; {refused} of {len(cases)} refused"
    alone("select, 6 to 60 mixed classes: the median", times[len(times) // 2], note)


def refusals(seeds):
    pairs = []
    for seed in seeds:
        sample, _ = gaussians(100, 100, seed, sigma=30)
        uneven = [Fraction(i, 5050) for i in range(1, 101)]
        X, y = overlapping(60, seed)
        tree, rows = DecisionTreeClassifier(random_state=0).fit(X, y), xr.Sample.from_labelled(X, y)
        for case, options in [
            ((xr.Intervals(), sample, uneven), {}),
            (
                (xr.Thresholds(), *problems.labelled(9000, noise=0.9, classes=50, seed=seed)),
                {"const": 0.3},
            ),
            ((xr.Prunings(tree), rows, rows.frequencies), {}),
        ]:
            seconds, answered = timed(attempt, *case, **options)
            pairs += [] if answered else [(seconds, one_sort())]
    if not pairs:
        raise SystemExit("these inputs are no longer refused: make them harder")
    ratio(f"{len(pairs)} refusals of select, in sorts", pairs, 300, at_most=True)


def penalties(seeds):
    jobs = {
        "select, n = 200": lambda **options: [
            xr.select(*case, const=const, **options) for case in small for const in (0.05, 0.2, 1)
        ],
        "select, n = 20,000": lambda **options: [
            xr.select(*case, const=const, **options) for case in large for const in (0.05, 0.2, 1)
        ],
        "xsrm, 3,000 steps": lambda **options: [
            run(s, noise, seeds[0], 3000, **options) for s in STRUCTURES for noise in (0, 0.1)
        ],
    }
    small, large = (list(cases(seeds, n, noise=0.1)) for n in (200, 20_000))
    for name, job in jobs.items():
        paper = timed(job)[0]
        for penalty in ("talagrand", "realisable"):
            pairs = [(timed(job, penalty=penalty)[0], paper)]
            ratio(f"{name}, {penalty} / paper", pairs, 2, at_most=True)


def two_categories(seeds):
    pairs = []
    for seed in seeds:
        sample, priors = gaussians(2, 10_000, seed)
        for structure in STRUCTURES:
            ours = timed(xr.select_two_category, structure, sample, const=0.1)[0]
            pairs.append((ours, timed(xr.select, structure, sample, priors, const=0.1)[0]))
    ratio("select_two_category, n = 20,000 / select", pairs, 3, at_most=True)


JOBS = [
    overlap,
    hard_runs,
    dyadic_overlap,
    runs_that_nearly_pay,
    mixtures,
    refusals,
    penalties,
    two_categories,
]
