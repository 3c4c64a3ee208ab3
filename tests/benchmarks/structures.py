"""Finite structures, a user's own structure, and the bounds on the true loss."""

import math
import time
from fractions import Fraction
from functools import partial
from itertools import combinations, islice
from random import Random

import numpy as np
from scipy.optimize import LinearConstraint, milp
from scipy.sparse import csr_array

import xsrm_ref as xr
from tests.benchmarks.timing import agree, alone, ratio, timed


def sort_time():
    random = Random(0)
    return timed(sorted, [random.random() for _ in range(200_000)])[0]


def chain(points, most):
    """Rays, then intervals, then unions of two intervals, by their VC dimensions."""
    levels = {1: [range(a, points) for a in range(points + 1)]}
    levels[2] = levels[1] + [range(*ends) for ends in combinations(range(points), 2)]
    if most > 2:
        ends = combinations(range(points + 1), 4)
        levels[4] = levels[2] + [[*range(a, b), *range(c, d)] for a, b, c, d in ends]
    return levels


def overlapping(seed, points, classes):
    random, width = Random(seed), points / classes
    draws = [[random.gauss((i + 0.5) * width, width) for _ in range(50)] for i in range(classes)]
    return [[min(max(int(x), 0), points - 1) for x in own] for own in draws]


def set_partitioning(levels, points, sample, const):
    """The least criterion by HiGHS, with one variable for each class and hypothesis."""
    least = {tuple(b): k for k in sorted(levels, reverse=True) for b in levels[k]}
    costs, cells = [], []
    for i, own in enumerate(sample):
        m, counts = len(own), np.bincount(own, minlength=points).tolist()
        for b, k in least.items():
            cells += [(row, len(costs)) for row in (*b, points + i)]
            costs.append(1 - sum(counts[x] for x in b) / m + const * math.sqrt(k * math.log(m) / m))
    once = LinearConstraint(csr_array((np.ones(len(cells)), tuple(zip(*cells)))), 1, 1)
    options = {"mip_rel_gap": 0}
    return milp(costs, constraints=once, integrality=1, options=options).fun / len(sample)


def finite(seeds):
    for points, classes, most in (30, 6, 2), (30, 20, 2), (60, 10, 2), (20, 6, 4):
        levels, priors = chain(points, most), [Fraction(1, classes)] * classes
        structure, pairs = xr.FiniteStructure(range(points), levels.values()), []
        for seed in seeds:
            sample = overlapping(seed, points, classes)
            ours, chosen = timed(xr.select, structure, sample, priors, const=0.3)
            theirs, least = timed(set_partitioning, levels, points, sample, 0.3)
            agree(chosen.penalised_loss, least)
            pairs.append((ours, theirs))
        job = f"finite select, {points} points, {classes} classes, k <= {most}"
        ratio(f"{job}: HiGHS", pairs, 2)
        ratio(f"{job}: sorts", [(ours, sort_time()) for ours, _ in pairs], 30, at_most=True)


class OneCut(xr.Structure):
    """Its ERM takes no time, so that all the time of a run is the package's own."""

    def __init__(self, levels):
        self.own_levels = levels

    def levels(self, i):
        return self.own_levels

    def erm(self, sample, priors, k):
        return lambda x: int(x > 0.5)


def own_structure(seeds):
    halves, random = (0.5, 0.5), Random(seeds[0])

    def source(i, count):
        return [random.gauss(i, 1) for _ in range(count)]

    for m in 5_000, 50_000:
        run = xr.xsrm(source, OneCut([1]), halves, initial=m)
        step = next(run)
        ours, _ = timed(lambda run=run: list(islice(run, 5)))
        one_pass, _ = timed(xr.empirical_loss, step.classifier, step.sample, halves)
        job = f"own structure, a step at {2 * m:,}: one scoring"
        ratio(job, [(ours / 5, one_pass)], 1.2, at_most=True)


def other_refusals(seeds):
    random, levels = Random(seeds[0]), range(1, 10**9)

    def refused(function, *args):
        try:
            function(*args)
        except xr.LimitError:
            return
        raise SystemExit("the search was not refused")

    def selection(structure, classes, m, points=200, const=1e-4):
        sample = [random.choices(range(points), k=m) for _ in range(classes)]
        return partial(xr.select, const=const), structure, sample, [Fraction(1, classes)] * classes

    def coins(points):
        return [x for x in range(points) if random.random() < 0.5]

    sizes = (2, 100), (2, 5_000), (100, 5), (1000, 2)
    family = xr.Family(lambda sample, priors, k: lambda x: 0, levels)
    listed = xr.FiniteStructure(range(200), chain(200, 2).values())
    searches = {
        "own structure": [selection(OneCut(levels), *size) for size in sizes],
        "Family": [selection(family, *size) for size in sizes],
        "FiniteStructure": [selection(listed, 100, 50, const=0.3)],
        "vc_dimension": [(xr.vc_dimension, [coins(100) for _ in range(1000)], range(100))],
    }
    for name, calls in searches.items():
        pairs = [(timed(refused, *call)[0], sort_time()) for call in calls]
        ratio(f"{name}, a refusal: sorts", pairs, 300, at_most=True)


def long_refusals(seeds):
    random, spent = Random(seeds[0]), []
    sample = [[random.random() for _ in range(500_000)] for _ in range(2)]

    class Timed:
        def __call__(self, x):
            return x > 0.5

        def classify_all(self, points):
            start = time.process_time()
            answers = [x > 0.5 for x in points]
            spent.append(time.process_time() - start)
            return answers

    family, start = xr.Family(lambda *_: Timed(), range(1, 10**9)), time.process_time()
    try:
        xr.select(family, sample, (0.5, 0.5), const=1e-3)
    except xr.LimitError:
        pairs = [(time.process_time() - start - sum(spent), sort_time())]
        ratio(
            "Family, 10^6 points, a refusal less its classifiers: sorts", pairs, 300, at_most=True
        )
    else:
        raise SystemExit("the search was not refused")


def bounds(seeds):
    random, halves = Random(seeds[0]), (0.5, 0.5)
    sample = xr.Sample([[random.gauss(i, 1) for _ in range(500_000)] for i in range(2)])
    c = xr.LineClassifier([0.5], [0, 1])
    alone("empirical_loss, 10^6 noisy points", timed(xr.empirical_loss, c, sample, halves)[0])
    alone("loss_bound, the same", timed(xr.loss_bound, xr.Thresholds(), c, sample, halves)[0])
    alone("holdout_bound, the same", timed(xr.holdout_bound, c, sample, halves)[0])


JOBS = [finite, own_structure, other_refusals, long_refusals, bounds]
