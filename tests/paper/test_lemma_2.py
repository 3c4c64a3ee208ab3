"""Lemma 2: (a) fails in general and holds by Proposition 2; (b) holds by Proposition 3."""

from fractions import Fraction
from functools import cache
from itertools import product
from math import ceil, comb, log2

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

import xsrm_ref as xr
from tests.core.reference import mp
from tests.paper import formulas
from tests.paper.formulas import f
from tests.paper.problems import (
    HALF,
    MINOR_RUN,
    MINOR_RUN_K,
    odds,
    priors_for,
    unions_of_cells,
    unit_cells,
)

FOUR_CELLS = unions_of_cells(4)


def one_cell_each(m):
    """The only sample of size m, when class i lives in cell i."""
    return [[i] * m_i for i, m_i in enumerate(m)]


@cache
def outcomes(m):
    """Every outcome of step (3) on MINOR_RUN at sizes (m, m), with its exact probability."""
    structure = xr.Thresholds([1, 2])
    return [
        (
            xr.select(structure, [[0] * (m - j) + [2] * j, [1] * m], HALF),
            Fraction(comb(m, j) * 3 ** (m - j), 4**m),
        )
        for j in range(m + 1)
    ]


def test_the_exact_probability_of_missing_k_star_falls_to_zero():
    """Dropping either run of class 0 saves (√3 - 1) f(m)/2, and costs half of its share."""
    misses = []
    for m in (25, 100, 400):
        misses.append(sum(chance for chosen, chance in outcomes(m) if chosen.k != MINOR_RUN_K))
        most = int((mp.sqrt(3) - 1) * f(m) * m)
        expected = binom.cdf(most, m, 0.25) + binom.sf(m - most - 1, m, 0.25)
        assert float(misses[-1]) == pytest.approx(expected, rel=1e-9, abs=0)
    assert misses[0] > 0.5 > misses[1] > 1e-12 > misses[2]


def test_the_exact_probability_of_a_loss_above_the_bound_is_below_a_summable_term():
    """This holds even at const = 1, where the bound is low enough to be exceeded."""

    def chance_above(const):
        bound = xr.epsilon((100, 100), MINOR_RUN_K, HALF, const=const)
        return sum(
            chance
            for chosen, chance in outcomes(100)
            if MINOR_RUN.true_loss(chosen.classifier) > bound
        )

    assert 0 < chance_above(1) <= Fraction(2, 100**2 - 1) < chance_above(Fraction(1, 3))


@pytest.mark.parametrize(
    ("structure", "k_star"), [(xr.Thresholds(), (4, 2, 3)), (xr.Intervals(), (4, 2, 4))]
)
def test_k_hat_settles_on_the_least_element_along_any_balanced_sequence(structure, k_star):
    """A k outside F* errs on a whole run, and from n = 1000 on it saves less than 0.07.

    So a false alarm needs a run with under 0.21 of its class: below 1e-60, by Hoeffding.
    """
    problem = unit_cells([0, 2, 1, 0, 2], odds(1, 1, 1))
    for seed, n in product(range(3), (1000, 1500, 4000)):
        sample = problem.sample((n, 3 * n, 2 * n), seed)
        assert xr.select(structure, sample, problem.priors).minimisers == (k_star,)


@given(st.tuples(*[st.integers(2, 500)] * 2), priors_for(2))
def test_without_a_least_element_k_hat_is_never_k_star(m, priors):
    assert xr.Problem([xr.Discrete([0]), xr.Discrete([1])], priors).k_star(FOUR_CELLS) == (2, 2)
    assert set(xr.select(FOUR_CELLS, one_cell_each(m), priors).minimisers) <= {(1, 3), (3, 1)}


def test_k_hat_can_alternate_for_ever_along_a_generated_sequence():
    sizes = [(11 + n // 2 * 2, 10 + (n + 1) // 2 * 2) for n in range(200)]
    assert xr.check_generating(sizes, lambda N: N, 1)
    structure = unions_of_cells(3)
    chosen = [xr.select(structure, one_cell_each(m), HALF).minimisers for m in sizes]
    assert chosen == [((2, 1),), ((1, 2),)] * 100


def test_with_unbalanced_sizes_k_hat_misses_even_a_least_element():
    """(1, r) gives up cell r, and that cell holds no example except with probability 1/t²."""
    assert xr.check_generating([(t, t * t) for t in range(1, 50)], lambda N: N, 1)
    for t in (10**3, 10**6, 10**12):
        r = ceil(4 * log2(t))
        losses = {(2, 1): 0, (1, r): 0}
        assert xr.select_from_losses(losses, (t, t * t), HALF).k == (1, r)
        assert xr.select_from_losses(losses, (t, 5 * t), HALF).k == (2, 1)


def test_k_hat_ends_up_minimising_the_penalty_over_f_star():
    """Class 0 has two cells, and on a small sample it is cheaper to give one up."""
    priors = odds(3, 2)
    problem = xr.Problem([xr.Discrete([0, 1], odds(19, 1)), xr.Discrete([2])], priors)
    f_star = [k for k in product(range(2, 5), range(1, 5)) if sum(k) >= 4]

    def f_hat(m):
        sample = [[0] * (m[0] * 19 // 20) + [1] * (m[0] // 20), [2] * m[1]]
        return xr.select(FOUR_CELLS, sample, priors).minimisers

    assert f_hat((20, 100))[0] not in problem.f_star(FOUR_CELLS)
    limits = set()
    for m in product((4000, 8000, 20000), repeat=2):
        limits.add(f_hat(m))
        assert f_hat(m) == formulas.argmin({k: formulas.penalty(m, k, priors) for k in f_star})
    assert limits == {((2, 2),), ((3, 1),)}
