"""Ties that a sweep sets aside (Lemma 10 of docs/solvers.md)."""

from fractions import Fraction as F
from itertools import product
from random import Random

import pytest

import xsrm_ref as xr
from tests.core import reference
from tests.core.penalties import PENALTIES, least_criterion
from tests.core.test_line import attains
from tests.core.test_search import BY_CLASS, CONSTS, each_setting, steered
from tests.core.test_solver_parts import random_prices, relaxed
from xsrm_ref.solvers.line import twins
from xsrm_ref.solvers.line.runs import all_starts
from xsrm_ref.solvers.select.frontier import Frontier


def chain(random, pairs):
    """Pairs of classes that are often alike, and may reach into the next pair."""
    points = [random.choices(range(3 * j, 3 * j + 5), k=3) for j in range(pairs)]
    sample = [random.choice([own, own, [*own[:2], own[0] + 1]]) for own in points for _ in "ab"]
    return sample, [F(1, len(sample))] * len(sample), random.choice(CONSTS)


@each_setting
def test_setting_twins_aside_changes_no_answer(name, kind, monkeypatch):
    random = Random(name)
    for _ in range(6):
        sample, priors, const = chain(random, 3)
        table = reference.least_losses_by_counting(sample, priors, kind.__name__)
        f_hat, classifiers = least_criterion(table, name, (3,) * 6, priors, const), set()
        for way, lag in product([steered(0, 400, 4), BY_CLASS], [1, 2, 99]):
            way(monkeypatch)
            monkeypatch.setattr(twins, "_LAG", lag)
            chosen = xr.select(kind(), sample, priors, const=const, penalty=PENALTIES[name][0])
            assert list(chosen.minimisers) == f_hat
            classifiers.add(chosen.classifier)
        assert len(classifiers) == 1 and attains(kind(), chosen, sample, priors, chosen.k)


def best_of_a_sweep(relaxation, prices, width):
    """Each k of least criterion, with the gain and the run starts of its first state."""
    box = ((0, 3),) * len(prices)
    frontier = Frontier(relaxation, box, relaxation.solve(box, prices), width)
    found = {frontier.packing.unpack(s): x for s, x in relaxation.model.sweep(frontier).items()}
    values = {spent: gain - relaxation.penalty(spent) for spent, (gain, _) in found.items()}
    best = max(values.values())
    chosen = {}
    for spent in sorted(found, key=lambda spent: (sum(spent), spent[::-1])):
        if values[spent] == best:
            chosen.setdefault(
                relaxation.level(spent), (found[spent][0], all_starts(found[spent][1]))
            )
    return chosen


def test_a_sweep_at_any_prices_restores_just_what_it_would_have_kept(monkeypatch):
    random = Random(0)
    for _ in range(300):
        problem = *chain(random, 4), "paper", random.choice([1, 2])
        prices, results = random_prices(random, relaxed(*problem)), []
        for lag in 1, 99:
            monkeypatch.setattr(twins, "_LAG", lag)
            results.append(best_of_a_sweep(relaxed(*problem), prices, 10**6))
        assert results[0] == results[1]


def test_ties_along_a_chain_do_not_multiply_the_states():
    # Two classes share each of 8 values, so either takes it. The 20 after them are alone.
    # A run pays: it gains 1, and costs (√2 - 1)·√(ln 2 / 2) < 1/4.
    sample = [[30 * j + x] * 2 for j in range(8) for x in [0, *range(21)]]
    relaxation = relaxed(sample, [F(1, 176)] * 176, F(1), "paper", 1)
    blocks = product([(1, 2, *[2] * 20), (2, 1, *[2] * 20)], repeat=8)
    expected = {(*sum(each, ())[:-1], 1) for each in blocks}
    assert set(best_of_a_sweep(relaxation, [0] * 176, width=32)) == expected


def alike_pairs(pairs):
    """Either class of a pair can take its value, and a class on the right takes the last run."""
    return [[i // 2] * 3 for i in range(2 * pairs + 1)], [F(1, 2 * pairs + 1)] * (2 * pairs + 1)


def test_every_one_of_a_thousand_ties_is_listed():
    chosen = xr.select(xr.Thresholds(), *alike_pairs(10))
    expected = [(*sum(each, ()), 1) for each in product([(1, 2), (2, 1)], repeat=10)]
    assert list(chosen.minimisers) == expected


@pytest.mark.parametrize("pairs", [6, 40])
def test_too_many_ties_are_refused_as_such(pairs, monkeypatch):
    monkeypatch.setattr(xr.limits, "ENUMERATION", 500)
    monkeypatch.setattr(xr.limits, "STEPS", 10**6)
    with pytest.raises(
        xr.LimitError, match=r"classifiers tie, .* k = \([12], |too many others tie"
    ):
        xr.select(xr.Thresholds(), *alike_pairs(pairs))


def test_ties_at_one_k_are_not_counted_as_ties():
    chosen = xr.select(xr.Intervals(), *alike_pairs(100))
    assert (chosen.minimisers, chosen.loss) == (((2,) * 201,), F(100, 201))
