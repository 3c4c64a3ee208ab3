"""Many overlapping classes, other penalties, two categories and refusals, on the line."""

from fractions import Fraction
from itertools import islice
from random import Random

import xsrm_ref as xr
from tests.benchmarks import problems
from tests.benchmarks.line import STRUCTURES, cases, run
from tests.benchmarks.timing import ratio, timed


def gaussians(classes, size, seed=0, sigma=1):
    """Equally large and likely classes, whose means are 1 apart."""
    random = Random(seed)
    sample = [[random.gauss(i, sigma) for _ in range(size)] for i in range(classes)]
    return sample, [Fraction(1, classes)] * classes


def one_sort():
    random = Random(0)
    return timed(sorted, [random.random() for _ in range(200_000)])[0]


def ten_classes(structure, seed):
    random = Random(seed)

    def source(i, count):
        return [random.uniform(i, i + 3) for _ in range(count)]

    return list(islice(xr.xsrm(source, structure, [Fraction(1, 10)] * 10), 2000))


def overlap(seeds):
    sort = one_sort()
    usual, few, many = (
        [
            timed(xr.select, s, *gaussians(classes, 100, seed))[0]
            for seed in seeds
            for s in STRUCTURES
        ]
        for classes in (26, 100, 200)
    )
    ratio("select, 26 Gaussian classes, in sorts", [(t, sort) for t in usual], 60, at_most=True)
    ratio("select, 200 Gaussian classes / 100", [*zip(many, few)], 3, at_most=True)
    for structure in STRUCTURES:
        pairs = [(timed(ten_classes, structure, seed)[0], sort) for seed in seeds]
        ratio(f"xsrm, 10 classes, {type(structure).__name__}, in sorts", pairs, 300, at_most=True)


def refusals(seeds):
    def refused(function, *args, **options):
        try:
            function(*args, **options)
        except xr.LimitError:
            return
        raise SystemExit("this input is no longer refused: make it harder")

    sort, problem = one_sort(), problems.labelled(4000, noise=0.9, classes=23, seed=seeds[0])
    pairs = [(timed(refused, xr.select, s, *problem, const=0.3)[0], sort) for s in STRUCTURES]
    pairs += [(timed(refused, xr.erm, s, *problem, [20] * 23)[0], sort) for s in STRUCTURES]
    ratio("a refusal of select or erm, in sorts", pairs, 300, at_most=True)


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


JOBS = [overlap, refusals, penalties, two_categories]
