"""Propositions 7 to 10 for every number of classes, every Δ and every way to break ties.

Where a proof concerns two classes, test_sums.py supplies them and carries it to the ℓ₁ distance.
"""

import pytest
import z3
from z3 import And, Implies, Not

from tests.paper.machine.prover import prove
from tests.paper.machine.rule import (
    ABSTRACT,
    TWO_CLASSES,
    curves,
    every,
    every_pair,
    falls,
    i,
    invariant,
    is_line,
    j,
    score,
    start,
    step,
    vector,
    x,
    y,
)

m, u, z, rank = map(vector, ("m", "u", "z", "rank"))
RULE = [step > 0, falls(score)]
EXAMPLE = [TWO_CLASSES, is_line(score)]
RANKS_DIFFER = every_pair(lambda a, b: (a == b) | (rank(a) != rank(b)))


def ties_allowed(a, x, b, y):
    return score(a, x) >= score(b, y)


def ties_to_the_lowest(a, x, b, y):
    return (score(a, x) > score(b, y)) | ((score(a, x) == score(b, y)) & (rank(a) <= rank(b)))


def strictly(a, x, b, y):
    return score(a, x) > score(b, y)


@pytest.mark.parametrize("beats", [ties_allowed, ties_to_the_lowest])
def test_the_last_query_of_each_class_beats_every_present_score(beats):
    def after(c):
        return z3.If(c == j, m(c) + step, m(c))

    prove(
        invariant(ABSTRACT, start, beats),
        given=RULE,
        but_not=score(i, start(i)) == score(j, start(j)),
        example=EXAMPLE,
    )
    prove(
        invariant(ABSTRACT, after, beats),
        given=[*RULE, invariant(ABSTRACT, m, beats), every(lambda c: beats(j, m(j), c, m(c)))],
        but_not=invariant(ABSTRACT, after, strictly),
        example=EXAMPLE,
    )


def test_proposition_7_no_class_is_a_whole_step_ahead_of_t_prime():
    level = z3.Real("level")
    on_t_prime = every(
        lambda c: (
            ((z(c) == start(c)) & (score(c, z(c)) <= level))
            | ((z(c) > start(c)) & (score(c, z(c)) == level))
        )
    )
    same_total = Implies(m(i) > z(i), m(j) < z(j))
    prove(
        m(i) - z(i) < step,
        given=[*RULE, invariant(ABSTRACT, m), on_t_prime, same_total],
        but_not=m(i) - z(i) < 0.99 * step,
        example=EXAMPLE,
    )


# The exact-gain rule. Its score is the fall of the class's penalty over Δ examples, divided by Δ.


def test_if_the_gain_of_one_example_falls_so_does_that_of_delta_examples():
    f = z3.Function("f", z3.RealSort(), z3.RealSort())

    def gain(x, count):
        return f(x) - f(x + count)

    prove(
        gain(x, step) > gain(x + 1, step),
        given=[gain(x, 1) > gain(x + step, 1)],
        but_not=gain(x, step) > gain(x + 1, step) + 1,
    )


def test_a_mean_of_falling_gains_lies_between_the_first_and_the_last():
    """By induction on Δ ≥ 2."""
    first, last, following, total, count = z3.Reals("first last following total count")

    def between(last, total, count):
        return And(count >= 2, last < first, count * last < total, total < count * first)

    prove(between(last, first + last, 2), given=[last < first], but_not=last > 0)
    prove(
        between(following, total + following, count + 1),
        given=[between(last, total, count), following < last],
        but_not=total + following > (count + 1) * last,
    )


def test_proposition_8a_no_point_of_the_lattice_has_a_lower_penalty():
    """Moving Δ examples of u towards m never raises ε, so u reaches m without ε rising."""
    lost, gained = score(i, u(i) - step), score(j, u(j))
    prove(
        lost <= gained,
        given=[
            *RULE,
            invariant(ABSTRACT, m),
            u(i) >= m(i) + step,
            start(j) <= u(j),
            u(j) <= m(j) - step,
        ],
        but_not=lost < gained,
        example=EXAMPLE,
    )


def test_proposition_8b_no_optimum_is_a_step_ahead_in_one_class_and_a_step_behind_in_another():
    """The gain g is that of one example. Only the instances of F3 that matter are given."""
    gain = curves("gain")

    def no_greater(c, x, y):
        return Implies(And(start(c) <= y, y <= x), gain(c, x) <= gain(c, y))

    def is_mean(c, x):
        return Implies(
            x >= start(c), And(gain(c, x + step - 1) < score(c, x), score(c, x) < gain(c, x))
        )

    def apart(by):
        return And(u(i) >= m(i) + by, u(j) <= m(j) - by)

    prove(
        Not(apart(step)),
        given=[
            step >= 2,
            invariant(ABSTRACT, m),
            is_mean(i, m(i)),
            is_mean(j, m(j) - step),
            no_greater(i, u(i) - 1, m(i) + step - 1),
            no_greater(j, m(j) - step, u(j)),
            u(j) >= start(j),
            Implies(u(i) > start(i), gain(i, u(i) - 1) >= gain(j, u(j))),  # u is an optimum.
        ],
        but_not=Not(apart(step - 1)),
        example=[TWO_CLASSES, step == 2, is_line(gain), is_line(score, shift=0.5)],
    )


# Equal weights. All classes then have one score and one gain, above a common floor.


def all_alike(curve):
    return every_pair(
        lambda a, b: (start(a) == start(b)) & z3.ForAll(x, curve(a, x) == curve(b, x))
    )


def test_proposition_9_with_equal_weights_both_rules_query_the_smallest_classes():
    """So they are one rule, and for Δ = 1 Proposition 8 puts it at distance 0."""
    prove(
        (score(i, x) >= score(j, y)) == (x <= y),
        given=[falls(score), all_alike(score), x >= start(i), y >= start(j)],
        but_not=(score(i, x) >= score(j, y)) == (x < y),
        example=EXAMPLE,
    )


def test_proposition_9_two_equal_weights_stay_within_a_step_of_an_even_split():
    m0, m1, delta = z3.Ints("m0 m1 delta")
    prove(
        z3.Abs(m0 + delta - m1) <= delta,
        given=[z3.Abs(m0 - m1) <= delta, m0 <= m1],
        but_not=z3.Abs(m0 + delta - m1) < delta,
    )
    low = (m0 + m1) / 2  # Rounded down.
    distance = z3.Abs(m0 - low) + z3.Abs(m1 - (m0 + m1 - low))
    prove(distance <= delta, given=[m1 - m0 <= delta, m0 <= m1], but_not=distance < delta)


def test_proposition_10b_two_runs_with_the_same_total_agree_whatever_their_past():
    """m and u both keep the invariant. It is the tie-break that rules out a difference."""
    differ = And(m(i) >= u(i) + step, u(j) >= m(j) + step)
    kept = [invariant(ABSTRACT, run, ties_to_the_lowest) for run in (m, u)]
    any_ties = [invariant(ABSTRACT, run) for run in (m, u)]
    prove(
        Implies(And(*kept), Not(differ)),
        given=[*RULE, RANKS_DIFFER],
        but_not=Implies(And(*any_ties), Not(differ)),
        example=EXAMPLE,
    )
