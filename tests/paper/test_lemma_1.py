"""Lemma 1: the uniform deviation over G_k, with the constants of Proposition 1."""

from collections import Counter
from fractions import Fraction
from math import comb, lcm

import numpy as np
import pytest

import xsrm_ref as xr
from tests.core.reference import mp
from tests.paper.problems import HALF, TWO_CELLS, odds, unit_cells

FIRST_HALF, SECOND_HALF, TOO_TIGHT = Fraction("4.61"), Fraction("5.55"), Fraction("0.01")

# Each class lives on two cells, so a sample comes down to two binomial counts.
M, K = (350, 400), (2, 1)
COMMON_AND_RARE = [(0, 2), (3, 1)]
SMALL = xr.Problem([xr.Discrete(cells, odds(7, 1)) for cells in COMMON_AND_RARE], HALF)


def supremum(problem, classifiers, sample):
    return max(
        abs(xr.empirical_loss(c, sample, problem.priors) - problem.true_loss(c))
        for c in classifiers
    )


@pytest.fixture(scope="module")
def tail():
    """The exact probability that the supremum on SMALL exceeds a bound, over all samples."""
    members = list(xr.Thresholds([1, 2, 3]).classifiers(K))
    scale = 16 * lcm(*M)

    def deviations(i, rare):
        sample = [[0], [0]]
        sample[i] = np.repeat(COMMON_AND_RARE[i], [M[i] - rare, rare]).tolist()
        sample = xr.Sample(sample)
        gaps = [xr.class_losses(c, sample)[i] - SMALL.class_losses(c)[i] for c in members]
        return [int(HALF[i] * gap * scale) for gap in gaps]

    first, second = (np.array([deviations(i, j) for j in range(M[i] + 1)]) for i in (0, 1))
    ways = [[comb(m, j) * 7 ** (m - j) for j in range(m + 1)] for m in M]
    law = Counter()
    for row, a in zip(first, ways[0], strict=True):
        for value, b in zip(abs(row + second).max(axis=1).tolist(), ways[1], strict=True):
            law[value] += a * b
    assert law.total() == 8 ** sum(M)
    return lambda bound: Fraction(
        sum(count for value, count in law.items() if bound * scale < value), law.total()
    )


@pytest.mark.parametrize("delta", [Fraction(1, 10), Fraction(1, 2)])
def test_the_exact_probability_of_exceeding_the_bound_is_at_most_delta(tail, delta):
    assert 0 < tail(xr.epsilon(M, K, HALF, const=FIRST_HALF, delta=delta)) <= delta
    assert tail(xr.epsilon(M, K, HALF, const=TOO_TIGHT, delta=delta)) > delta


def test_without_delta_the_exact_probability_is_below_a_summable_term(tail):
    summable = sum(Fraction(1, m * m - 1) for m in M)
    assert 0 < tail(xr.epsilon(M, K, HALF, const=SECOND_HALF)) <= summable
    assert tail(xr.epsilon(M, K, HALF, const=Fraction(1, 4))) > summable


def test_the_bound_holds_for_three_classes_with_sizes_unlike_their_priors():
    """Ten excesses in 20 draws reject a bound. At δ = 0.1 the false-alarm rate is below 1e-5."""
    m, k, priors = (500, 900, 700), (2, 2, 2), odds(4, 1, 2)
    problem = unit_cells([0, 1, 2, 0, 1, 2], priors)
    members = list(xr.Intervals([1.5, 2.5, 4.5]).classifiers(k))
    suprema = [supremum(problem, members, problem.sample(m, seed)) for seed in range(20)]

    def rejected(const):
        bound = xr.epsilon(m, k, priors, const=const, delta=0.1)
        assert bound < 1
        return sum(bound < value for value in suprema) >= 10

    assert not rejected(FIRST_HALF)
    assert rejected(TOO_TIGHT)


def test_the_constants_are_those_that_the_proof_gives():
    squared = max(8 * mp.ln(2 * m + 2) / mp.ln(m) for m in range(2, 1000))
    assert FIRST_HALF - Fraction(1, 100) < float(mp.sqrt(squared + 0.5)) < FIRST_HALF
    assert SECOND_HALF - Fraction(1, 100) < float(mp.sqrt(squared) + 1) < SECOND_HALF


@pytest.mark.parametrize("const", [FIRST_HALF, 100, 10**6])
def test_with_one_example_in_each_class_no_constant_suffices(const):
    members = list(xr.Thresholds([0.5, 1]).classifiers(K))
    bound = xr.epsilon((1, 1), K, HALF, const=const, delta=1 - Fraction(1, 20) / const**2)
    # The grid tells only these two samples apart, so the bound fails with probability 1.
    for sample in ([[0.25], [1.5]], [[0.75], [1.5]]):
        assert supremum(TWO_CELLS, members, sample) == Fraction(1, 4) > bound
