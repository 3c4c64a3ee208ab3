"""Ceilings on the work of each search, counted in calls or steps, so that no clock is involved.

These guard speed alone. Each ceiling is a little above a measured count; the answers are checked
elsewhere.
"""

from fractions import Fraction as F
from itertools import combinations, islice

import pytest

import xsrm_ref as xr
from tests.benchmarks import problems
from tests.core.test_structures import cells
from xsrm_ref import limits
from xsrm_ref.solvers import allocation, cutoff, divisor
from xsrm_ref.solvers.run_table import RunTable
from xsrm_ref.solvers.viterbi import Line

THRESHOLDS, INTERVALS = LINES = xr.Thresholds(), xr.Intervals()


@pytest.fixture
def count(monkeypatch):
    """`count(owner, name, size)` gives a list that gains `size(*arguments)` at each call."""

    def watch(owner, name, size=lambda *_: 1):
        sizes, original = [], getattr(owner, name)

        def counted(*arguments):
            sizes.append(size(*arguments))
            return original(*arguments)

        monkeypatch.setattr(owner, name, counted)
        return sizes

    return watch


@pytest.mark.parametrize(
    ("n", "options", "consts", "ceiling"),
    [
        (200, {"noise": 0.1}, (0.05, 0.2, 1), 155),
        (1000, {"noise": 0.1, "classes": 8, "count": 16}, (0.3, 1), 251),
        (1500, {"noise": 0.1, "classes": 16, "count": 36}, (1,), 264),
        (600, {"noise": 0.1, "classes": 10}, (1,), 78),
        (240, {"noise": 5 / 6, "classes": 6}, (1, 4), 828),
        (300, {"noise": 2 / 3}, (0.3, 0.5, 2), 435),
    ],
)
def test_sweeps_of_select(n, options, consts, ceiling, count):
    sweeps = count(Line, "_sweep")
    for seed, structure in enumerate(LINES * 2):
        for const in consts:
            xr.select(structure, *problems.labelled(n, seed=seed, **options), const=const)
    assert sum(sweeps) <= ceiling


@pytest.mark.parametrize(
    ("noise", "const", "initial", "steps", "ceiling"),
    [
        (0, 1, 3, 150, 2_510),
        (0, 1, 300, 400, 646),
        (0.1, 1, 800, 300, 461),
        (0.1, 0.05, 100, 40, 167),
    ],
)
def test_sweeps_of_a_run(noise, const, initial, steps, ceiling, count):
    sweeps = count(Line, "_sweep")
    source, priors = problems.stream(noise=noise)
    list(islice(xr.xsrm(source, THRESHOLDS, priors, const=const, initial=initial), steps))
    assert sum(sweeps) <= ceiling


@pytest.mark.parametrize(
    ("n", "k", "most_sweeps", "most_states"),
    [
        (40, (2, 3, 2), 3, 446),
        (1000, (4, 3, 4), 22, 0),
        (1000, (50, 51, 60), 61, 64_800),
        (1000, (2, 999, 30), 40, 3_770),
        (600, (12, 14, 11, 12, 16), 85, 4_130),
    ],
)
def test_sweeps_and_states_of_erm(n, k, most_sweeps, most_states, count):
    sweeps, states = count(Line, "_sweep"), count(RunTable, "_afford", lambda _, states: states)
    for seed in range(3):
        xr.erm(THRESHOLDS, *problems.labelled(n, noise=0.1, classes=len(k), seed=seed), k)
    assert sum(sweeps) <= most_sweeps
    assert sum(states) <= most_states


def test_fits_of_two_category_srm(count):
    fits = count(xr.Thresholds, "fit_component")
    xr.select_two_category(THRESHOLDS, problems.labelled(1000, noise=0.1, classes=2)[0], const=0.5)
    assert sum(fits) <= 13


@pytest.mark.parametrize(
    ("t", "step", "most_rounds", "most_newton_steps", "most_offers"),
    [
        (10**9, 1, 24, 0, 89),
        (10**18, 1, 42, 4, 94),
        (10**40, 1, 59, 24, 98),
        (10**9, 10**9, 24, 0, 86),
        (10**18, 10**9, 38, 4, 85),
    ],
)
def test_rounds_of_nm_state(t, step, most_rounds, most_newton_steps, most_offers, count):
    rounds, newton_steps = count(cutoff, "_fill"), count(cutoff, "_newton_step")
    offers = count(divisor, "Offer")
    for seed in range(4):
        xr.nm_state([4] * 10, *problems.weights(10, seed), t, step=step)
    assert sum(rounds) <= most_rounds
    assert sum(newton_steps) <= most_newton_steps
    assert sum(offers) <= most_offers


def test_convex_problems_and_exact_values_of_optimal_allocations(count):
    solved, valued = count(allocation, "apportion"), count(allocation, "argmin", len)
    for total in (61, 62, 70, 90, 130, 200, 10**6):
        xr.optimal_allocations(total, *problems.weights(20))
    assert sum(solved) <= 13
    assert sum(valued) <= 11


def test_steps_of_the_finite_searches(count):
    structure = cells(8)
    steps = count(limits.Budget, "spend", lambda _, amount: amount)
    sample = [[0, 1, 1, 5, 7], [1, 2, 3, 3], [4, 5, 6, 6, 7]]
    xr.select(structure, sample, [F(1, 3)] * 3, const=0.3)
    assert sum(steps) <= 7_830
    steps.clear()
    runs = [range(a, b) for a, b in combinations(range(13), 2)]
    assert xr.vc_dimension([{*a, *b} for a in runs for b in runs], range(12)) == 4
    assert sum(steps) <= 24_100


def test_b_k_is_refused_only_past_its_size(monkeypatch):
    monkeypatch.setattr(limits, "ENUMERATION", (1 + 10 + 45) * 3)  # Each 4 cells count once more.
    assert len(xr.Thresholds(range(9)).hypotheses(0, 2)) == 56
    with pytest.raises(xr.LimitError):
        xr.Thresholds(range(10)).hypotheses(0, 2)


def test_a_long_sample_is_not_refused_for_its_length(monkeypatch):
    monkeypatch.setattr(limits, "STEPS", 1)
    assert xr.select(INTERVALS, *problems.labelled(2000, noise=0.1)).loss < 0.2
