"""Theorem 1: its loss bound holds, and its trajectory claim needs the exact-gain rule."""

import pytest

import xsrm_ref as xr
from tests.paper import formulas
from tests.paper.problems import HALF, MINOR_RUN, MINOR_RUN_K, TWO_CELLS, first_steps, settled_steps

RUNS = [(0, 1, "paper"), (1, 1, "paper"), (0, 1, "exact")]


def optima(now):
    return xr.optimal_allocations(sum(now.m), MINOR_RUN_K, HALF)


@pytest.mark.parametrize("run", RUNS, ids=str)
def test_the_true_loss_stays_below_the_bound_and_a_far_smaller_constant_is_rejected(run):
    """Proposition 1(b), summed over sizes from 800 on, puts the false-alarm rate below 0.003.

    The smaller bound survives only if both cuts are within 2e-6 of their boundaries: below 1e-4.
    """
    steps = settled_steps(*run)
    losses = [MINOR_RUN.true_loss(now.classifier) for now in steps]

    def holds(const):
        bounds = [xr.epsilon(now.m, MINOR_RUN_K, HALF, const=const) for now in steps]
        assert max(bounds) < 1
        return all(loss <= bound for loss, bound in zip(losses, bounds, strict=True))

    assert holds(5.55)
    assert not holds(1e-6)


@pytest.mark.parametrize("run", RUNS, ids=str)
def test_k_hat_settles_on_k_star(run):
    """For the false-alarm rate see SETTLED."""
    assert {now.k for now in settled_steps(*run)} == {MINOR_RUN_K}


def test_the_trajectory_claim_fails_ever_more_widely():
    """On TWO_CELLS this has probability 1. The figures are certified in the tests of Lemma 4."""
    steps = first_steps(TWO_CELLS.source(), HALF, 10**4 - 5)
    for total, apart in [(100, 2), (10**4, 14)]:
        assert xr.optimal_allocations(total, (2, 1), HALF).distance(steps[total - 6].m) == apart


def test_the_bound_reached_without_knowing_k_star_is_almost_the_least():
    """Equal sizes, the simplest alternative, are more than a hundred times further off."""
    for now in settled_steps(*RUNS[0])[::2]:
        least = formulas.penalty(optima(now).first, MINOR_RUN_K, HALF)
        equal = formulas.penalty([sum(now.m) // 2] * 2, MINOR_RUN_K, HALF)
        assert 0 <= formulas.penalty(now.m, MINOR_RUN_K, HALF) - least < (equal - least) / 100


def test_with_the_exact_rule_the_trajectory_claim_holds_as_printed():
    assert all(now.m in optima(now) for now in settled_steps(*RUNS[2]))
    assert not all(now.m in optima(now) for now in settled_steps(*RUNS[0]))


@pytest.mark.parametrize(("initial", "step"), [(3, 1), (5, 4)])
def test_the_total_is_not_n_but_counts_the_initial_sample_too(initial, step):
    steps = first_steps(MINOR_RUN.source(), HALF, 50, initial=initial, step=step)
    assert [(now.n, sum(now.m)) for now in steps] == [
        (n, 2 * initial + n * step) for n in range(50)
    ]
