"""Proposition 5: XSRM keeps max m ≤ R min m + Δ, which gives Definitions 1 and 2 a linear witness.

test_lemma_3.py checks the hypotheses and the invariant on real runs.
"""

import z3
from z3 import And

from tests.paper.machine.prover import prove

R, Q, M, step, least = z3.Reals("R Q M step least")


def test_a_class_is_queried_only_while_it_is_within_r_times_the_smallest():
    """A term is pᵢ ε(mᵢ, k̂ᵢ). `f` is f(min m), and `slack` is 1.03 at min m = 2 and 1 above."""
    p, A, f, slack, size = z3.Reals("least_prior A f slack queried_size")
    queried, smallest, chosen, bayes = z3.Reals("queried_term smallest_term ε(m,k̂) ε(m,k*)")
    prove(
        size <= R * least,
        given=[
            *(x > 0 for x in (p, f, least, size)),
            R * p == slack * A,
            smallest >= p * f,  # Every k̂ᵢ is at least 1.
            queried * least >= smallest * size,  # Procedure NM.
            queried <= chosen,
            chosen <= bayes,  # Step (3), since k* makes no error.
            bayes <= slack * A * f,  # F1.
        ],
        but_not=size < R * least,
    )


def test_so_every_class_stays_within_r_times_the_smallest_and_a_step():
    size, later_size, later_least = z3.Reals("size later_size later_least")
    given = [R >= 1, step >= 1, least >= 1]
    prove(least <= R * least + step, given=given, but_not=least < R * least)
    prove(
        later_size <= R * later_least + step,
        given=[
            *given,
            size <= R * least + step,
            later_least >= least,
            (later_size == size) | ((size <= R * least) & (later_size == size + step)),
        ],
        but_not=later_size < R * later_least + step,
    )


N, T, later_N, later_T = z3.Reals("N T later_N later_T")
CONSTANTS = [M >= 2, R >= 1, step >= 1, step <= Q, Q >= 1 + (M - 1) * R]


def is_witness(T, N):
    """T = ⌊(N − M + 2) Δ / Q⌋, without using that it is an integer."""
    return And((N - M + 2) * step >= T * Q, (N - M + 2) * step < (T + 1) * Q)


def test_definition_1b_every_class_stays_above_the_witness():
    n, total = z3.Reals("n total")
    prove(
        least > T,
        given=[
            *CONSTANTS,
            is_witness(T, N),
            n >= N + 1,
            least >= 1,
            n * step < total,
            total <= least + (M - 1) * (R * least + step),
        ],
        but_not=least > T + 0.01,
    )


def test_definition_2_the_witness_rises_by_1_within_2q_over_delta_steps():
    prove(
        z3.Abs(later_N - N) * step < 2 * Q,
        given=[*CONSTANTS, is_witness(T, N), is_witness(later_T, later_N), later_T == T + 1],
        but_not=z3.Abs(later_N - N) * step < 1.99 * Q,
    )


def test_the_witness_never_falls_and_skips_no_integer():
    prove(
        And(later_T > T - 1, later_T < T + 2),
        given=[*CONSTANTS, is_witness(T, N), is_witness(later_T, N + 1)],
        but_not=later_T < T + 1,
    )
