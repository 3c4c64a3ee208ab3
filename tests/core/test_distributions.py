"""Known densities: true losses worked by hand, and draws checked against their probabilities."""

import math
import sys
from collections import Counter
from decimal import Decimal
from fractions import Fraction as F
from itertools import product

import pytest
from scipy.stats import chisquare, kstest

import xsrm_ref as xr
from tests.core.test_structures import cells

Uniform = xr.PiecewiseUniform
HALVES = (0.5, 0.5)
OVERLAPPING = xr.Problem([Uniform([(0, 2)]), Uniform([(1, 2), (1, 4)], ["1/4", "3/4"])], (0.6, 0.4))
STRIPED = xr.Problem(
    {"b": Uniform([(1, 2)]), "a": Uniform([(0, 1), (3, 5)])}, {"a": 0.75, "b": 0.25}
)


def test_the_true_loss_of_a_line_classifier():
    # Class 1 has density 1/2 on [1,2) and 1/4 on [2,4).
    classifier = xr.LineClassifier([F(1, 2), Decimal("1.5"), 3.0], [1, 0, 1, 0])
    assert OVERLAPPING.class_losses(classifier) == (F(1, 2), F(1, 4) + F(1, 4))
    assert OVERLAPPING.true_loss(xr.LineClassifier([1.5], [0, 1])) == F(3, 5) / 4 + F(2, 5) / 4
    assert STRIPED.true_loss(xr.LineClassifier([4], [0, 1])) == F(3, 4) / 3 + F(1, 4)


def test_the_bayes_loss_is_the_least_true_loss():
    labellings = [xr.LineClassifier([1, 2], labels) for labels in product((0, 1), repeat=3)]
    assert OVERLAPPING.bayes_loss == min(map(OVERLAPPING.true_loss, labellings)) == F(1, 5)
    assert STRIPED.bayes_loss == 0


def test_discrete_losses():
    problem = xr.Problem(
        [xr.Discrete(["x", "y", "y"]), xr.Discrete(["y", "z"], [0.9, 0.1])], HALVES
    )
    assert problem.class_losses(lambda point: int(point == "y")) == (F(2, 3), F(1, 10))
    assert problem.bayes_loss == F(1, 3)
    assert xr.Discrete([[0, 1]]) == xr.Discrete({(0, 1): 1})


def test_a_repeated_point_adds_up_and_every_loss_is_a_fraction():
    problem = xr.Problem([xr.Discrete([0, 0, 1]), xr.Discrete([0])], (0.9, 0.1))
    assert problem.bayes_loss == F(1, 10)
    constant = xr.LineClassifier([], [0])
    for losses in (problem.class_losses(constant), STRIPED.class_losses(constant)):
        assert [(loss, type(loss)) for loss in losses] == [(0, F), (1, F)]


def test_each_class_has_levels_of_its_own_in_f_star():
    chains = [[[[], [0]]], [[[], [0], [1], [0, 1]]]]
    problem = xr.Problem([xr.Discrete([0]), xr.Discrete([1])], HALVES)
    f_star = problem.f_star(xr.FiniteStructure([0, 1], per_class=chains))
    assert (1, 2) in f_star and (2, 2) not in f_star


def test_ends_are_points_and_so_exact_as_given():
    assert Uniform([(0.1, "1/3")]).pieces == ((F(0.1), F(1, 3)),)


def test_k_star_on_the_line():
    assert (STRIPED.k_star(xr.Thresholds()), STRIPED.k_star(xr.Intervals())) == ((3, 2), (4, 2))
    f_star = STRIPED.f_star(xr.Intervals())
    assert [k for k in product(range(1, 7), repeat=2) if k in f_star] == list(
        product((4, 6), (2, 4, 6))
    )


def test_assumption_1_needs_a_bayes_loss_of_zero_and_a_grid_that_fits():
    assert STRIPED.satisfies_assumption_1(xr.Thresholds([0.5, 1, 2.5]))
    assert not STRIPED.satisfies_assumption_1(xr.Thresholds([1, 3.5]))
    assert not STRIPED.satisfies_assumption_1(xr.Thresholds([1, 1.5]))
    assert not OVERLAPPING.satisfies_assumption_1(xr.Thresholds())
    assert (9, 9) not in OVERLAPPING.f_star(xr.Thresholds())


def test_f_star_may_have_no_least_element():
    problem = xr.Problem([xr.Discrete([0]), xr.Discrete([1])], HALVES)
    assert problem.f_star(cells(4)).minimal == ((1, 3), (2, 2), (3, 1))
    assert (problem.k_star(cells(4)), problem.k_star(cells(3))) == ((2, 2), (1, 2))
    assert problem.k_star(xr.Thresholds()) == (2, 1)


def test_draws_follow_the_densities():
    # Each check would fail by chance for one seed in a thousand.
    points = OVERLAPPING.sample((0, 4000), seed=1)[1]
    assert kstest(points, lambda x: (x - 1).clip(0, 1) / 4 + (x - 1) / 4).pvalue > 0.001
    counts = Counter(
        xr.Problem([xr.Discrete({"a": 0.1, "b": 0.3, "c": 0.6})], [1]).sample([4000])[0]
    )
    assert chisquare([counts[x] for x in "abc"], [400, 1200, 2400]).pvalue > 0.001


def test_draws_depend_only_on_the_seed_and_the_class():
    source, whole = STRIPED.source(5), STRIPED.sample((6, 4), 5)
    assert (source(1, 1), source(0, 2), source(0, 0)) == (
        list(whole[1][:1]),
        list(whole[0][:2]),
        [],
    )
    assert STRIPED.source(5, used=(0, 3))(1, 1) == [whole[1][3]]
    assert whole.classes == source.classes == ("a", "b") and whole != STRIPED.sample((6, 4), 6)
    assert STRIPED.source()(0, 2) == STRIPED.source(0)(0, 2) == list(STRIPED.sample((2, 0))[0])
    twins = xr.Problem([Uniform([(0, 1)])] * 2, HALVES).sample((3, 3))
    assert twins[0] != twins[1]


@pytest.mark.parametrize(
    "piece",
    [
        (1.0, math.nextafter(1, 2)),
        (F(1, 3), F(1, 3) + F(1, 2**53)),
        (F(1, 10) - F(1, 2**55), F(1, 10)),
        (-1.7e308, sys.float_info.max),
    ],
)
def test_a_drawn_double_lies_inside_its_piece(piece):
    assert all(
        piece[0] <= x < piece[1] for x in xr.Problem([Uniform([piece])], [1]).sample([200])[0]
    )


def test_the_last_double_of_a_piece_can_be_drawn():
    density = Uniform([(1, 1 + F(5, 4) / 2**52)])
    assert set(xr.Problem([density], [1]).sample([50])[0]) == {1, 1 + 2**-52}
