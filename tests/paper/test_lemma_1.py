"""Lemma 1: the uniform deviation over G_k, with the constants of Proposition 1.

No sample can show that those constants are needed, since the proof is not tight. The tests here
show that they suffice and that a quarter of them does not. machine/test_constants.py derives them.
"""

from bisect import bisect_left
from fractions import Fraction
from math import comb

import pytest

import xsrm_ref as xr
from tests.paper.formulas import FOR_ALL_K, WITH_DELTA
from tests.paper.problems import HALF, TWO_CELLS, odds, unit_cells

# Class 1 is a fair coin between two cells, and has nearly all of the prior.
SIZE, K = 2000, (2, 1)
M = (SIZE, SIZE)
COIN = xr.Problem([xr.Discrete([0]), xr.Discrete([1, 2])], odds(1, 99))


def supremum(problem, classifiers, sample, priors=None):
    return max(
        abs(xr.empirical_loss(c, sample, priors or problem.priors) - problem.true_loss(c))
        for c in classifiers
    )


def chance_above(bound):
    """The exact probability that the supremum on COIN exceeds the bound.

    The supremum grows with the distance of the count of heads from its mean, on either side.
    """
    members = list(xr.Thresholds([1, 2]).classifiers(K))

    def exceeds(heads):
        sample = xr.Sample([[0] * SIZE, [1] * heads + [2] * (SIZE - heads)])
        return supremum(COIN, members, sample) > bound

    first = bisect_left(range(SIZE + 1), True, lo=SIZE // 2 + 1, key=exceeds)
    return Fraction(2 * sum(comb(SIZE, heads) for heads in range(first, SIZE + 1)), 2**SIZE)


def test_the_exact_chance_of_exceeding_the_bound_is_within_delta_but_not_at_const_0_6():
    delta = Fraction(1, 10**20)
    proven, too_small = (
        chance_above(xr.epsilon(M, K, COIN.priors, const=const, delta=delta))
        for const in (WITH_DELTA, "0.6")
    )
    assert 0 < proven <= delta < too_small


def test_without_delta_the_exact_chance_is_within_a_summable_term_but_not_at_const_0_85():
    proven, too_small = (
        chance_above(xr.epsilon(M, K, COIN.priors, const=const)) for const in (FOR_ALL_K, "0.85")
    )
    assert 0 < proven <= Fraction(2, SIZE**2 - 1) < too_small


def test_with_sizes_unlike_the_priors_the_bound_holds_but_not_for_the_pooled_error_rate():
    """A false alarm has probability below δ."""
    m, k, priors = (1500, 3500, 2000), (2, 2, 2), odds(4, 1, 2)
    problem = unit_cells([0, 1, 2, 0, 1, 2], priors)
    members = list(xr.Intervals([1.5, 2.5, 4.5]).classifiers(k))
    sample, bound = problem.sample(m), xr.epsilon(m, k, priors, const=WITH_DELTA, delta=1e-4)
    assert supremum(problem, members, sample) < bound < supremum(problem, members, sample, odds(*m))


@pytest.mark.parametrize("const", [WITH_DELTA, 100, 10**6])
def test_with_one_example_in_each_class_no_constant_serves_every_delta(const):
    members = list(xr.Thresholds([0.5, 1]).classifiers(K))
    bound = xr.epsilon((1, 1), K, HALF, const=const, delta=1 - Fraction(1, 20) / const**2)
    # The grid tells only these two samples apart, so the bound fails with probability 1.
    for sample in ([[0.25], [1.5]], [[0.75], [1.5]]):
        assert supremum(TWO_CELLS, members, sample) == Fraction(1, 4) > bound


def test_with_one_example_in_each_class_the_bound_is_above_every_deviation_up_to_delta_0_83():
    at_83, at_84 = (xr.epsilon((1, 1), K, HALF, const=WITH_DELTA, delta=d) for d in (0.83, 0.84))
    assert at_83 > 1 > at_84
