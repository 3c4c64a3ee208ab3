"""Definitions 1 and 2, which a finite prefix can meet or break only for a stated witness."""

from fractions import Fraction
from itertools import accumulate, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import xsrm_ref as xr

ROUND_ROBIN = [(3 + (n + 1) // 2, 3 + n // 2) for n in range(40)]
STARVED = [(n + 1, 1) for n in range(200)]
# Class 1 grows like the square root of n: without bound, but ever more slowly.
SLOWING = [(n + 1, int(n**0.5) + 1) for n in range(200)]


def half(N):
    return N // 2


def by_the_definitions(m, T, const):
    """The clauses that the prefix breaks, with every quantifier written out."""
    times, Ns = range(len(m)), range(1, len(m) - 1)
    changes = [[b - a for a, b in zip(m[n - 1], m[n], strict=True)] for n in times[1:]]
    clauses = {
        "1(a)": all(max(change) > 0 and min(change) >= 0 for change in changes),
        "1(b)": all(m_i > T(N) for N in Ns for n in times if n > N for m_i in m[n]),
        "2": all(abs(N2 - N) <= const for N in Ns for N2 in Ns if T(N2) == T(N) + 1),
    }
    return {clause for clause, holds in clauses.items() if not holds}


def test_round_robin_satisfies_both_definitions():
    assert xr.check_increasing(ROUND_ROBIN, half)
    assert xr.check_generating(ROUND_ROBIN, half, 3)


def test_several_classes_may_grow_at_once_and_by_any_amount():
    assert xr.check_generating([(n + 1, n * n + 1) for n in range(30)], lambda N: N, 1)


@pytest.mark.parametrize(
    ("prefix", "T", "const", "clause", "step"),
    [
        ([*ROUND_ROBIN[:9], *ROUND_ROBIN[8:]], half, 3, "1(a)", 9),
        ([*ROUND_ROBIN[:9], (20, 6)], half, 3, "1(a)", 9),
        (STARVED, half, 3, "1(b)", 3),
        # T is 1 from N = 1 to 3, 2 from 4 to 8, 3 from 9 to 15: N = 15 is the first 11 past a 4.
        (SLOWING, lambda N: int(N**0.5), 10, "2", 16),
    ],
    ids=["no class grows", "a class shrinks", "a class starves", "T slows down"],
)
def test_each_clause_can_be_broken_alone(prefix, T, const, clause, step):
    assert by_the_definitions(prefix, T, const) == {clause}
    verdict = xr.check_generating(prefix, T, const)
    assert (verdict.holds, verdict.clause, verdict.step) == (False, clause, step)
    assert xr.check_increasing(prefix, T).holds == (clause == "2")


def test_a_falling_t_is_no_witness():
    assert xr.check_increasing(ROUND_ROBIN, lambda N: -N).clause == "1(b)"


def test_the_check_is_the_definitions_on_every_short_sequence():
    moves = [(0, 0), (1, 0), (0, 1), (1, 1), (2, -1)]
    witnesses = [(half, 1), (half, 2), (lambda N: N + 3, 0), (lambda N: N + 3, 1)]
    for path, (T, const) in product(product(moves, repeat=4), witnesses):
        m = list(accumulate(path, lambda a, b: (a[0] + b[0], a[1] + b[1]), initial=(4, 4)))
        broken, verdict = by_the_definitions(m, T, const), xr.check_generating(m, T, const)
        assert verdict.clause in (broken or {None})


@given(st.lists(st.integers(0, 2), min_size=2, max_size=25), st.integers(1, 3))
def test_every_finite_run_of_queries_has_a_witness_that_cannot_be_tightened(queries, step):
    m = [[3 + step * queries[:n].count(i) for i in range(3)] for n in range(len(queries) + 1)]
    witness = xr.tightest_witness(m)
    assert not by_the_definitions(m, witness.T, witness.const)
    for raised in range(1, len(m) - 1):
        higher = {raised: witness.T(raised) + 1}
        assert "1(b)" in by_the_definitions(m, lambda N, T=higher: T.get(N, -9), len(m))
    if witness.const:
        assert by_the_definitions(m, witness.T, witness.const - 1) == {"2"}


def test_as_printed_the_definitions_admit_a_starved_class():
    assert xr.check_generating(STARVED, lambda N: 1 - Fraction(1, N), 0)


def test_as_printed_definition_2_sets_no_rate_for_an_even_valued_t():
    assert xr.check_generating(SLOWING, lambda N: int(N**0.5) // 2 * 2, 0)


def test_no_strictly_increasing_integer_t_serves_single_queries():
    """Such a T is at least T(1) + N - 1, and two classes cannot both keep up with that."""
    for first in range(-10, 4):
        assert xr.check_increasing(ROUND_ROBIN, lambda N, a=first: a + N - 1).clause == "1(b)"
