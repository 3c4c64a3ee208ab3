"""The deterministic steps of the other verdicts. The tests of each lemma run them on the code."""

import sympy
import z3
from sympy import log, oo, sqrt
from z3 import And, Implies

from tests.paper.machine.calculus import identical, k, m
from tests.paper.machine.penalties import EPSILON
from tests.paper.machine.prover import greater, lesser, prove

f = EPSILON["paper"].subs(k, 1)


def test_lemma_2a_on_four_cells_a_lopsided_k_is_cheaper_than_k_star_at_all_sizes():
    u0, u1, root_2, root_3 = z3.Reals("p0*f(m0) p1*f(m1) √2 √3")
    lopsided, k_star = lesser(u0 + root_3 * u1, root_3 * u0 + u1), root_2 * (u0 + u1)
    prove(
        lopsided < k_star,
        given=[u0 > 0, u1 > 0, root_2 > 0, root_3 > 0, root_2 * root_2 == 2, root_3 * root_3 == 3],
        but_not=lopsided < 0.96 * k_star,
    )


def test_proposition_3_lemma_1_and_step_3_bound_the_loss_at_every_penalty_constant():
    true, empirical, chosen, bayes, c, proven = z3.Reals("L L_m ε(m,k̂) ε(m,k*) c proven")
    prove(
        true <= greater(c, proven) * bayes,
        given=[
            *(x > 0 for x in (chosen, c, proven)),
            empirical >= 0,
            true <= empirical + proven * chosen,
            empirical + c * chosen <= c * bayes,
        ],
        but_not=true <= lesser(c, proven) * bayes,
    )


def test_proposition_4a_two_classes_above_one_example_cost_more_than_one():
    """Their sizes are in [2, y − 1], and y is the size of the one class that takes everything."""
    curve = z3.Function("f", z3.IntSort(), z3.RealSort())
    first, second, y = z3.Ints("first second y")
    sizes = [first, second, y, 3, 4]
    f1 = [Implies(And(a >= 3, a < b), curve(a) > curve(b)) for a in sizes for b in sizes]
    prove(
        curve(first) + curve(second) > curve(y),
        given=[
            *f1,
            *(curve(x) > 0 for x in sizes),
            curve(2) == curve(4),
            curve(3) < 1.03 * curve(2),
            *(And(x >= 2, x < y) for x in (first, second)),
        ],
        but_not=curve(first) + curve(second) > 2 * curve(y),
    )


def test_proposition_11_only_the_shares_w_reach_the_least_bound():
    """The right-hand sides sum to 1 over the classes."""
    root_w, root_q = z3.Reals("√w √q")
    w, q = root_w * root_w, root_q * root_q
    margin = w * root_w - root_q * (3 * w - q) / 2
    prove(
        And(margin >= 0, (margin == 0) == (w == q)),
        given=[root_w > 0, root_q > 0],
        but_not=margin > 0,
    )


def test_section_6_omits_a_factor_from_the_gradient():
    assert identical(f.diff(m), -f / (2 * m) * (1 - 1 / log(m)))
    assert not identical(f.diff(m), -f / (2 * m))


def test_footnote_3s_penalty_forgets_k_as_m_grows_and_the_papers_does_not():
    def cost_of_k(name):
        return sympy.limit(EPSILON[name] / EPSILON[name].subs(k, 1), m, oo)

    assert (cost_of_k("talagrand"), cost_of_k("paper")) == (1, sqrt(k))


def test_appendix_as_delta_leaves_a_penalty_that_does_not_vanish():
    """With sizes (m, 2^m), its δ = 1/max mⱼ² is 4^(−m)."""

    def limit(delta):
        return sympy.limit((k * log(m) + log(1 / delta)) / m, m, oo)

    assert (limit(4**-m), limit(m**-2)) == (2 * log(2), 0)
