"""Lemma 3: XSRM generates increasing sequences, with the linear witness of Proposition 5."""

from fractions import Fraction
from itertools import cycle, islice
from math import floor

import pytest
from hypothesis import given
from hypothesis import strategies as st

import xsrm_ref as xr
from tests.paper.formulas import ratio_bound
from tests.paper.problems import (
    DYADIC,
    HALF,
    PLANE,
    TWO_CELLS,
    first_steps,
    odds,
    priors_for,
    unit_cells,
)


def verdict(sizes, R, step):
    """Definitions 1 and 2 with the witness that follows from max m ≤ R min m + Δ."""
    M = len(sizes[0])
    Q = max(Fraction(step), 1 + (M - 1) * R)
    return xr.check_generating(sizes, lambda N: floor((N - M + 2) * step / Q), 2 * Q / step)


def assert_keeps_the_witness(source, problem, structure, count, *, initial, step, const):
    options = {"initial": initial, "step": step, "const": const}
    steps = first_steps(source, problem.priors, count, structure, **options)
    sizes, k_star = [now.m for now in steps], problem.k_star(structure)
    R = ratio_bound(k_star, problem.priors, initial)
    assert len(sizes) == count
    for now in steps[::20]:  # The one thing that the proof needs of step (3).
        assert now.penalty <= xr.epsilon(now.m, k_star, problem.priors, const=const)
    assert all(max(m) <= R * min(m) + step for m in sizes)
    assert verdict(sizes, R, step)


@pytest.mark.parametrize("structure", [xr.Thresholds(), xr.Intervals()], ids=repr)
@pytest.mark.parametrize(("initial", "step", "const"), [(3, 1, 1), (2, 2, 0.1), (10, 7, 5)])
@pytest.mark.parametrize(
    ("labels", "priors"),
    [([0, 1], HALF), ([0, 1, 0, 1, 0], odds(1, 20)), ([0, 1, 2, 1, 3, 1], odds(1, 6, 2, 1))],
)
def test_real_runs_keep_the_linear_witness_at_every_step(
    labels, priors, initial, step, const, structure
):
    """The bound holds on every sample that k* fits, so there are no false alarms."""
    problem = unit_cells(labels, priors)
    assert_keeps_the_witness(
        problem.source(), problem, structure, 250, initial=initial, step=step, const=const
    )


@pytest.mark.parametrize(("initial", "step", "const"), [(3, 1, 1), (2, 2, 0.1), (10, 7, 5)])
def test_in_the_plane_real_runs_keep_the_linear_witness(initial, step, const):
    assert_keeps_the_witness(
        PLANE.source(), PLANE, DYADIC, 150, initial=initial, step=step, const=const
    )


@given(
    st.tuples(*[st.lists(st.sampled_from([i, i + 3, i + 6]), min_size=1) for i in range(3)]),
    priors_for(3),
    st.integers(2, 6),
    st.integers(1, 5),
    st.sampled_from([0.01, 0.3, 1]),
)
def test_the_witness_holds_in_whatever_order_the_examples_come(
    orders, priors, initial, step, const
):
    problem = xr.Problem([xr.Discrete(sorted(set(order))) for order in orders], priors)
    streams = [cycle(order) for order in orders]

    def source(i, count):
        return list(islice(streams[i], count))

    assert_keeps_the_witness(
        source, problem, xr.Thresholds(), 60, initial=initial, step=step, const=const
    )


def test_a_witness_that_assumes_equal_growth_is_rejected():
    sizes = [now.m for now in first_steps(TWO_CELLS.source(), HALF, 200)]
    assert verdict(sizes, Fraction(1), 1).clause == "1(b)"


def test_a_rule_that_lets_a_class_grow_only_like_a_square_root_is_rejected():
    def unfair(now):
        return int(now.m[1] ** 2 < now.m[0])

    sizes = [now.m for now in first_steps(TWO_CELLS.source(), HALF, 200, rule=unfair)]
    assert verdict(sizes, ratio_bound((2, 1), HALF, 3), 1).clause == "1(b)"


@pytest.mark.parametrize("k", [(1, 1), (1, 1000)])
def test_from_one_example_in_each_class_a_class_starves(k):
    sizes = list(islice(xr.nm_trajectory((1, 1), k, HALF), 1001))
    assert sizes == [(1 + t, 1) for t in range(1001)]
    assert verdict(sizes, ratio_bound(k, HALF, 1), 1).clause == "1(b)"
    assert xr.nm_state((1, 1), k, HALF, 10**9) == (10**9 + 1, 1)


def test_xsrm_refuses_the_start_at_which_the_lemma_fails():
    with pytest.raises(ValueError, match="initial"):
        xr.xsrm(TWO_CELLS.source(), xr.Thresholds(), HALF, initial=1)
