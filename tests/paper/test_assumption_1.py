"""Assumption 1, and the F* and k* of Section 4 that rest on it."""

from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import xsrm_ref as xr
from tests.paper.problems import HALF, TWO_CELLS, odds, unions_of_cells, unit_cells
from xsrm_ref.paper import bayes


def f_star_by_definition(problem, structure, vectors):
    losses = {k: min(map(problem.true_loss, structure.classifiers(k)), default=1) for k in vectors}
    return bayes.F_star(losses)


@pytest.mark.parametrize(
    ("structure", "levels"),
    [(xr.Thresholds([1, 2, 3]), (1, 2, 3, 4)), (xr.Intervals([1, 2, 3]), (2, 4, 6))],
    ids=["thresholds", "intervals"],
)
def test_on_the_line_f_star_is_everything_above_one_least_element(structure, levels):
    """Over every layout of two classes on four cells. A cell labelled None is empty."""
    vectors = list(product(levels, repeat=2))
    for labels in product((0, 1, None), repeat=4):
        if 0 in labels and 1 in labels:
            problem = unit_cells(labels, odds(1, 2))
            f_star = set(f_star_by_definition(problem, structure, vectors))
            least = tuple(map(min, zip(*f_star, strict=True)))
            assert f_star == {k for k in vectors if k[0] >= least[0] and k[1] >= least[1]}
            ours = problem.f_star(structure)
            assert f_star == {k for k in vectors if k in ours}
            assert problem.k_star(structure) == problem.k_star(type(structure)()) == least


def test_in_general_f_star_has_no_least_element_and_k_star_has_the_least_sup_norm():
    structure = unions_of_cells(4)
    problem = xr.Problem([xr.Discrete([0]), xr.Discrete([1])], HALF)
    vectors = list(product(range(1, 5), repeat=2))
    assert f_star_by_definition(problem, structure, vectors) == [k for k in vectors if sum(k) >= 4]
    assert problem.f_star(structure).minimal == ((1, 3), (2, 2), (3, 1))
    assert problem.k_star(structure) == (2, 2)
    assert bayes.k_star(f_star_by_definition(problem, structure, vectors)) == ((2, 2),)


def test_k_star_need_not_be_unique_even_where_f_star_has_a_least_element():
    f_star = f_star_by_definition(TWO_CELLS, xr.Thresholds([1, 2]), product((1, 2, 3), repeat=2))
    assert bayes.assumption_1(f_star)
    assert bayes.k_star(f_star) == ((2, 1), (2, 2))


@given(
    st.lists(st.integers(0, 2), max_size=6).flatmap(lambda more: st.permutations([0, 1, 2, *more])),
    st.sampled_from([xr.Thresholds(), xr.Intervals()]),
    st.tuples(*[st.integers(1, 20)] * 3),
    st.integers(0, 99),
)
def test_under_assumption_1_k_star_fits_every_sample(labels, structure, m, seed):
    problem = unit_cells(labels, odds(1, 2, 3))
    assert problem.bayes_loss == 0
    assert problem.satisfies_assumption_1(structure)
    k_star = problem.k_star(structure)
    assert xr.erm(structure, problem.sample(m, seed), problem.priors, k_star).loss == 0


def test_overlapping_densities_break_assumption_1():
    problem = xr.Problem([xr.PiecewiseUniform([(0, 2)]), xr.PiecewiseUniform([(1, 3)])], odds(1, 2))
    structure = xr.Thresholds([1, 2])
    # Class 0 gives up the shared cell, which is half of its prior of 1/3.
    assert problem.bayes_loss == Fraction(1, 6)
    assert min(map(problem.true_loss, structure.classifiers((3, 3)))) == Fraction(1, 6)
    assert not problem.satisfies_assumption_1(structure)


def test_a_structure_that_misses_the_boundary_breaks_assumption_1_although_the_bayes_loss_is_0():
    structure = xr.Thresholds([0.5, 1.5])
    assert TWO_CELLS.bayes_loss == 0
    assert min(map(TWO_CELLS.true_loss, structure.classifiers((3, 3)))) == Fraction(1, 4)
    assert not bayes.assumption_1(f_star_by_definition(TWO_CELLS, structure, [(3, 3)]))
    with pytest.raises(ValueError, match="Assumption 1"):
        TWO_CELLS.k_star(structure)
