"""The parts of the allocation solver."""

import math
from fractions import Fraction as F
from random import Random

import pytest

from tests.core import reference, strategies
from xsrm_ref.oracle.trajectory import priorities
from xsrm_ref.solvers.allocation import cutoff
from xsrm_ref.solvers.allocation import optima as allocation
from xsrm_ref.solvers.allocation.divisor import Offer


@pytest.mark.parametrize("total", [14, 17, 22, 30])
def test_the_bound_of_each_layout_of_small_classes_holds(total):
    priors = strategies.normalised([9, 8, 6])
    gains = priorities((1, 1, 1), priors, 1, "exact")
    allocator = allocation.Allocator(total, (3, 3, 3), [p * p for p in priors], gains)
    best = {}
    for m in reference.compositions(total, (3, 3, 3)):
        if sorted(m, reverse=True) == list(m) and m.count(4) <= 1:
            layout = sum(m_i >= 5 for m_i in m), m.count(4)
            entry = reference.penalty(m, (1, 1, 1), priors), m
            best[layout] = min(entry, best.get(layout, entry))
    for (large, _), (_, m) in best.items():
        bound = allocator._lagrangian(3, dict(enumerate(m[:large])))
        for layout, (value, other) in best.items():
            assert bound(*layout) < value
            assert other != m or bound(*layout) > value * (1 - 1e-9)


def test_the_best_size_at_a_price():
    for price in [0.5, 0.02, 0.0195, 0.018, 0.016, 0.01, 0.003, 0.001, 0.0002]:
        charged = {m: math.sqrt(math.log(m) / m) + price * m for m in range(5, 2000)}
        size = allocation._best_size(price)
        assert (size, type(size)) == (min(charged, key=charged.get), int)


@pytest.mark.parametrize("gap", [F(1, 10), F(1, 10**40)])
def test_offers_compare_by_priority_and_sort_by_class_on_a_tie(gap):
    rule = priorities((1, 1, 1), (F(1, 3), F(1, 3), F(1, 3) + gap), 1, "paper")
    if gap > 1e-9:
        rule = rule._replace(exact=None)  # Doubles must do.
    a, b, c = (Offer(rule, i, 10**6, 0) for i in range(3))
    assert (c.compare(a), a.compare(c), c < a, a < c) == (1, -1, True, False)
    if gap < 1e-9:
        assert (a.compare(b), a < b, b < a, a < a) == (0, True, False, False)


@pytest.mark.parametrize("rule", ["paper", "exact"])
@pytest.mark.parametrize("step", [1, 10, 1000])
def test_the_estimate_is_within_half_a_step_on_average(rule, step):
    random, errors = Random(step), []
    for _ in range(15):
        priors = strategies.normalised(
            [random.randint(1, 10 ** random.randint(1, 4)) for _ in range(4)]
        )
        t = random.choice([3, 8, 20, 60])
        *_, m = reference.walk([6] * 4, [1] * 4, priors, t, step, rule)
        guess = cutoff.estimate(
            priorities([1] * 4, priors, step, rule), dict.fromkeys(range(4), 6), t
        )
        assert t > 4 or not any(guess.values())
        errors += [abs(6 + guess[i] * step - m[i]) / step for i in range(4) if t > 4]
    assert max(errors) <= 2 and sum(errors) / len(errors) < 0.5
