"""`select`, `erm` and `xsrm` on the line."""

import subprocess
import sys
import timeit
from fractions import Fraction
from itertools import chain, combinations, islice

import xsrm_ref as xr
from tests.benchmarks import baselines, problems
from tests.benchmarks.timing import agree, alone, peak_megabytes, ratio, timed

STRUCTURES = [xr.Thresholds(), xr.Intervals()]
CONSTS = [0.05, 0.1, 0.2, 0.5, 1]


def cases(seeds, n, **options):
    for seed in seeds:
        sample, priors = problems.labelled(n, seed=seed, **options)
        for structure in STRUCTURES:
            yield structure, sample, priors


def against_highs(case, const):
    ours, chosen = timed(xr.select, *case, const=const)
    theirs, value = timed(baselines.highs, *case, const=const)
    agree(chosen.penalised_loss, value)
    return ours, theirs


def select(seeds):
    for n, goal in [(200, 25), (2000, 300)]:
        everything = []
        for const in CONSTS:
            pairs = [against_highs(case, const) for case in cases(seeds, n, noise=0.1)]
            ratio(f"select, n = {n}, const {const}, vs HiGHS", pairs, goal)
            everything += pairs
        ratio(f"select, n = {n}, all const, vs HiGHS", everything, goal)


def large(seeds):
    for noise, const, goal in [(0, 1, 4), (0.1, 1, 15), (0.1, 0.05, 15)]:
        pairs = [
            (timed(xr.select, *case, const=const)[0], timed(sorted, list(chain(*case[1])))[0])
            for case in cases(seeds, 200_000, noise=noise)
        ]
        ratio(
            f"select, n = 200,000, noise {noise}, const {const}, / sorted",
            pairs,
            goal,
            at_most=True,
        )
    for const in (1, 0.1):
        ten, three = (
            [
                timed(xr.select, *case, const=const)[0]
                for case in cases(seeds, 20_000, noise=0.1, classes=classes)
            ]
            for classes in (10, 3)
        )
        ratio(
            f"select, n = 20,000, const {const}, M = 10 / M = 3",
            [*zip(ten, three, strict=True)],
            200,
            at_most=True,
        )
    for n, classes in [(10**6, 3), (20_000, 10)]:
        case = next(cases(seeds, n, noise=0.1, classes=classes))
        peak = peak_megabytes(xr.select, *case)
        alone(
            f"select, n = {n:,}, M = {classes}, noise 0.1",
            timed(xr.select, *case)[0],
            f"peak {peak:.0f} MB",
        )


def many_classes(seeds):
    jobs = {
        "M = 20, 40 pieces, n = 1000": (1000, 1, {"noise": 0.1, "classes": 20, "count": 40}),
        "M = 12, 20 pieces, n = 400, const 3": (400, 3, {"classes": 12, "count": 20}),
    }
    for name, (n, const, options) in jobs.items():
        pairs = [against_highs(case, const) for case in cases(seeds, n, **options)]
        ratio(f"select, {name}, vs HiGHS", pairs, 2)


def erm(seeds):
    for ks, name, goal in [
        ([(2, 2, 2), (4, 4, 4)], "k below the true one", 10),
        ([(60, 60, 60)], "k = (60,60,60)", 2),
    ]:
        pairs = []
        for case in cases(seeds, 2000, noise=0.1):
            for k in ks:
                ours, fit = timed(xr.erm, *case, k)
                theirs, value = timed(baselines.highs, *case, k=k)
                agree(fit.loss, value)
                pairs.append((ours, theirs))
        ratio(f"erm, n = 2000, {name}, vs HiGHS", pairs, goal)


def run(structure, noise, seed, steps, **options):
    source, priors = problems.stream(noise=noise, seed=seed)
    for step in islice(xr.xsrm(source, structure, priors, **options), steps):
        step.classifier(0.5)
    return step


def xsrm(seeds):
    clean, longer, noisy = [], [], []
    for seed in seeds:
        for structure in STRUCTURES:
            for noise, baseline, pairs in [(0, baselines.highs, clean), (0.1, xr.select, noisy)]:
                ours, last = timed(run, structure, noise, seed, 10**4)
                sample = [list(own) for own in last.sample]
                theirs, value = timed(baseline, structure, sample, last.priors, const=1)
                agree(last.penalised_loss, getattr(value, "penalised_loss", value))
                pairs.append((ours / 10**4, theirs))
            if seed == seeds[0]:
                longer.append((timed(run, structure, 0, seed, 10**5)[0], clean[-1][0] * 10**4))
    ratio("xsrm step, no noise, vs one HiGHS solve", clean, 100)
    ratio("xsrm, no noise, 1e5 steps / 1e4 steps", longer, 13, at_most=True)
    ratio("xsrm step, noise 0.1, vs a fresh select", noisy, 5)
    peaks = [peak_megabytes(run, STRUCTURES[0], 0, seeds[0], steps) for steps in (10**4, 4 * 10**4)]
    print(f"xsrm, peak memory at 10,000 and 40,000 steps: {peaks[0]:.1f} and {peaks[1]:.1f} MB")


def others(seeds):
    line, halves, sample = STRUCTURES[0], (0.5, 0.5), [[1, 2, 5], [3, 4, 6]]
    tiny = {
        "epsilon, as a float": lambda: float(xr.epsilon((30, 40), (2, 1), halves)),
        "nm_choices": lambda: xr.nm_choices((30, 40), (2, 1), halves),
        "optimal_allocations": lambda: xr.optimal_allocations(30, (2, 1), halves).first,
        "erm, 6 points": lambda: xr.erm(line, sample, halves, (2, 1)),
        "select, 6 points": lambda: xr.select(line, sample, halves),
    }
    for name, call in tiny.items():
        alone(f"tiny: {name}", min(timeit.repeat(call, number=100, repeat=3)) / 100)
    code = "import time; t = time.process_time(); import xsrm_ref; print(time.process_time() - t)"
    alone(
        "import xsrm_ref",
        min(float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(5)),
    )
    chain_of_cells = [
        [c for r in range(k + 1) for c in combinations(range(12), r)] for k in range(1, 13)
    ]
    seconds, cells = timed(xr.FiniteStructure, range(12), chain_of_cells)
    alone("FiniteStructure: all subsets of 12 points", seconds)
    points, priors = problems.labelled(2000, noise=0.1, seed=seeds[0], values=12)
    points = [[round(12 * x) for x in own] for own in points]
    alone("select on it, n = 2000", timed(xr.select, cells, points, priors)[0])
    hard = {
        "100 distinct values, n = 200,000": (200_000, 1, {"noise": 0.1, "values": 100}),
        "pure noise, n = 20,000": (20_000, 1, {"noise": 2 / 3}),
        "pure noise, n = 20,000, const 0.2": (20_000, 0.2, {"noise": 2 / 3}),
        "const 1e-30, n = 20,000": (20_000, Fraction(1, 10**30), {"noise": 0.1}),
        "pure noise, n = 2000, M = 10": (2000, 1, {"noise": 0.9, "classes": 10}),
    }
    for name, (n, const, options) in hard.items():
        times = [timed(xr.select, *case, const=const)[0] for case in cases(seeds, n, **options)]
        alone(f"select, {name}", sum(times) / len(times))


JOBS = [select, large, many_classes, erm, xsrm, others]
