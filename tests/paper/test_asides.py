"""What the paper claims in passing: in footnote 3, in Sections 4 and 5, and in Appendix A."""

from fractions import Fraction

import xsrm_ref as xr
from tests.paper.problems import HALF, MINOR_RUN, MINOR_RUN_K, first_steps


def test_under_footnote_3s_penalty_the_optimal_shares_forget_k_star():
    def best_share(total, penalty):
        def epsilon(share):
            m_0 = total * share // 1000
            return xr.epsilon((m_0, total - m_0), (8, 1), HALF, penalty=penalty)

        return min(range(480, 720), key=epsilon) / 1000

    def shares(penalty):
        return [best_share(total, penalty) for total in (10**3, 10**9, 10**40)]

    assert shares("talagrand") == [0.572, 0.526, 0.506]
    assert min(shares("paper")) > 2 / 3


def test_without_knowing_k_star_a_linear_penalty_reaches_the_rate_without_the_square_root():
    """A cut that is 1% of a cell off stays far inside the paper's bound, and is rejected here."""
    m = (20_000, 20_000)
    rate = xr.epsilon(m, MINOR_RUN_K, HALF, penalty="realisable")
    for seed in range(3):
        chosen = xr.select(xr.Thresholds(), MINOR_RUN.sample(m, seed), HALF, penalty="realisable")
        assert chosen.k == MINOR_RUN_K
        assert MINOR_RUN.true_loss(chosen.classifier) < rate
    slightly_off = MINOR_RUN.true_loss(xr.LineClassifier([1.01, 2], [0, 1, 0]))
    assert rate < slightly_off < xr.epsilon(m, MINOR_RUN_K, HALF, const=Fraction(1, 5))


def test_whatever_the_queries_a_runs_sample_is_the_start_of_each_classs_stream():
    """So a statement about the streams covers sizes that were chosen by looking at the data."""
    last = [first_steps(MINOR_RUN.source(3), HALF, 60, const=const)[-1] for const in (0.1, 10)]
    assert last[0].m != last[1].m
    for now in last:
        assert now.sample == MINOR_RUN.sample(now.m, seed=3) != MINOR_RUN.sample(now.m, seed=4)


def test_with_appendix_as_delta_the_bound_need_not_tend_to_0():
    sizes = [(n, 2**n) for n in range(2, 150)]
    assert xr.check_generating(sizes, lambda N: N, 1)
    for m in sizes[::49]:
        bound = xr.epsilon(m, (1, 1), HALF, delta=Fraction(1, max(m) ** 2))
        assert bound > 0.58  # Half of √(ln 4) is 0.589.
    assert xr.epsilon(sizes[-1], (1, 1), HALF) < 0.1
