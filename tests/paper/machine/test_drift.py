"""Proposition 6(a): with unequal weights, Lemma 4 fails at every large t, for every M and Δ.

Sizes and scores are in logarithms. The heavier of two classes has e^d times the other's weight.
test_lemma_4.py checks the resulting bound on real runs.
"""

import sympy
import z3
from z3 import And, Implies

from tests.paper.machine import penalties
from tests.paper.machine.calculus import identical, m, positive, refuted
from tests.paper.machine.prover import prove

d, spread, L, apart, factors = z3.Reals("d spread ln_total apart factors")


def slope(expression):
    """Of its logarithm against ln m."""
    return m * expression.diff(m) / expression


def test_the_slopes_that_the_proof_uses():
    score, omitted = penalties.score("paper", "paper"), 1 - 1 / sympy.log(m)
    assert identical(-2 * penalties.EPSILON["paper"].diff(m), score * omitted)
    assert positive(slope(score) + sympy.Rational(3, 2), 2)
    assert positive(-1 - slope(score), 3)
    assert refuted(-1 - slope(score), 2)
    assert positive(slope(omitted) - 1 / sympy.log(m) ** 2, 3)
    assert refuted(slope(omitted) - 2 / sympy.log(m) ** 2, 8)
    assert identical(slope(score), 1 / (2 * sympy.log(m)) - sympy.Rational(3, 2))


def test_an_optimum_near_the_rule_has_unequal_sizes_but_nearly_equal_omitted_factors():
    """`factors` is ln(1 − 1/ln x) at the optimum's heavy class, less that at its light class."""
    score = z3.Function("ln_s", z3.RealSort(), z3.RealSort())
    heavy = heavy_last, heavy_now, heavy_best = z3.Reals("ln(m0-Δ) ln(m0) ln(u0+1)")
    light = light_last, light_now, light_best = z3.Reals("ln(m1-Δ) ln(m1) ln(u1-1)")
    falls_gently = [
        Implies(x <= y, And(score(x) - score(y) >= 0, score(x) - score(y) <= 1.5 * (y - x)))
        for x in heavy + light
        for y in heavy + light
    ]
    sizes_differ = 3 * (heavy_best - light_best) >= 2 * d - 6 * spread
    prove(
        And(sizes_differ, factors <= 3 * spread),
        given=[
            d > 0,
            *falls_gently,
            *(x - y <= spread for own in (heavy, light) for x in own for y in own),
            # The invariant of the rule, for each class against the other.
            d + score(heavy_last) >= score(light_now),
            score(light_last) >= d + score(heavy_now),
            # One more example for the heavy class and one less for the light does not help. By F3
            # its gain is at least |f′(u₀ + 1)|, and the other's loss at most |f′(u₁ − 1)|.
            d + score(heavy_best) + factors <= score(light_best),
        ],
        but_not=factors <= 2.99 * spread,
    )


def test_so_the_logarithms_of_the_sizes_spread_over_d_over_5_ln2_of_the_total():
    prove(
        5 * L * L * spread >= d,
        given=[
            spread >= 0,
            L * L >= 6,  # The total is at least 12.
            3 * apart >= 2 * d - 6 * spread,
            factors <= 3 * spread,
            Implies(apart >= 0, factors * L * L >= apart),
        ],
        but_not=4.99 * L * L * spread >= d,
    )


def test_so_the_distance_is_at_least_of_the_order_of_min_m_over_ln2_of_the_total():
    """`width` is ‖m − m*‖∞ + Δ + 1. Since ln(1 + x) ≤ x, it limits the spread."""
    width, least = z3.Reals("width min_m")
    prove(
        width * (d + 5 * L * L) >= d * least,
        given=[
            d > 0,
            width > 0,
            5 * L * L * spread >= d,
            Implies(width < least, spread * (least - width) <= width),
        ],
        but_not=width * (d + 5 * L * L) > d * least,
    )
