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
from xsrm_ref.solvers.line import twins


@each_setting
def test_setting_twins_aside_changes_no_answer(name, kind, monkeypatch):
    random, priors = Random(name), [F(1, 6)] * 6
    for _ in range(12):
        # Three pairs of classes that are often alike, and may reach into the next pair.
        pairs = [random.choices(range(4 * j, 4 * j + 5), k=3) for j in range(3)]
        sample = [random.choice([own, own, [*own[:2], own[0] + 1]]) for own in pairs for _ in "ab"]
        const = random.choice(CONSTS)
        table = reference.least_losses_by_counting(sample, priors, kind.__name__)
        f_hat, classifiers = least_criterion(table, name, (3,) * 6, priors, const), set()
        for way, lag in product([steered(0, 400, 4), BY_CLASS], [1, 2, 99]):
            way(monkeypatch)
            monkeypatch.setattr(twins, "_LAG", lag)
            chosen = xr.select(kind(), sample, priors, const=const, penalty=PENALTIES[name][0])
            assert list(chosen.minimisers) == f_hat
            classifiers.add(chosen.classifier)
        assert len(classifiers) == 1 and attains(kind(), chosen, sample, priors, chosen.k)


def test_ties_along_a_chain_do_not_multiply_the_work(monkeypatch):
    # Two classes share each of 8 values, so either takes it. The 20 after them are alone.
    # A run pays: it gains 1, and costs (√2 - 1)·√(ln 2 / 2) < 1/4.
    monkeypatch.setattr(xr.limits, "STEPS", 2 * 10**7)
    sample = [[30 * j + x] * 2 for j in range(8) for x in [0, *range(21)]]
    chosen = xr.select(xr.Thresholds(), sample, [F(1, 176)] * 176)
    blocks = product([(1, 2, *[2] * 20), (2, 1, *[2] * 20)], repeat=8)
    assert list(chosen.minimisers) == [(*sum(each, ())[:-1], 1) for each in blocks]
    assert chosen.loss == pytest.approx(8 / 176)
