"""The lemmas of docs/solvers.md, each against brute force, and the solvers' other parts."""

from fractions import Fraction as F
from functools import partial
from itertools import groupby, product
from random import Random

import numpy as np
import pytest
from scipy.optimize import linprog

import xsrm_ref as xr
from tests.benchmarks import problems
from tests.core import reference, strategies
from tests.core.penalties import PENALTIES, least_criterion, real
from tests.core.test_line import attains
from xsrm_ref import inputs
from xsrm_ref.solvers.erm.budgets import BudgetSearch
from xsrm_ref.solvers.erm.mixture import Mixture
from xsrm_ref.solvers.line import erm as line_erm
from xsrm_ref.solvers.line.erm import LineERM
from xsrm_ref.solvers.line.run_table import RunTable
from xsrm_ref.solvers.line.runs import Runs
from xsrm_ref.solvers.line.viterbi import Line
from xsrm_ref.solvers.scale import Scale
from xsrm_ref.solvers.select.cover import Cover, Node
from xsrm_ref.solvers.select.frontier import Frontier
from xsrm_ref.solvers.select.history import History
from xsrm_ref.solvers.select.model import dot
from xsrm_ref.solvers.select.relaxation import Relaxation
from xsrm_ref.solvers.select.strategy import Strategy

STRUCTURES = {1: "Thresholds", 2: "Intervals"}
each_setting = pytest.mark.parametrize(("name", "stride"), list(product(PENALTIES, STRUCTURES)))


def runs_of(sample):
    runs = Runs(len(sample))
    for i, own in enumerate(sample):
        runs.add(i, own)
    return runs


def relaxed(sample, priors, const, name, stride):
    penalty = inputs.penalty(PENALTIES[name][0])
    scale = Scale([len(own) for own in sample], priors, const, penalty)
    return Relaxation(Line(runs_of(sample), scale.weights), scale, stride, penalty.concave_in_k)


def small_problem(random, size=4, values=5):
    sample = [[random.randrange(values) for _ in range(size)] for _ in range(3)]
    return sample, strategies.random_priors(random, 3), F(random.randint(1, 6), 10)


def criteria(sample, priors, const, name, stride):
    """The least criterion at each vector of run counts. The last run may hold no point."""
    gains = [[p * own.count(x) / len(own) for p, own in zip(priors, sample)] for x in range(6)]
    losses = {}
    for labels in product(range(3), repeat=6):
        runs = [i for i, _ in groupby(labels)]
        key = tuple(map(runs.count, range(3))), reference.complexity(runs, 3, STRUCTURES[stride])
        losses[key] = min(losses.get(key, 1), 1 - sum(map(list.__getitem__, gains, labels)))
    least = {}
    for (counts, k), loss in losses.items():
        value = reference.real(loss) + real(name, tuple(map(len, sample)), k, priors, const)
        least[counts] = min(value, least.get(counts, value))
    return least


def inside(counts, box):
    return all(low <= count <= high for count, (low, high) in zip(counts, box))


def random_prices(random, relaxation):
    return [random.choice([0, 1, 3, 9]) * w // 4 for w in relaxation.scale.weights]


def test_a_pass_bounds_every_labelling_even_one_whose_last_run_holds_no_point():
    random = Random(0)
    for _ in range(150):
        sample = [[random.randrange(4) for _ in range(2)] for _ in range(3)]
        prices, rebates = random.choices([1, 4, 25], k=3), random.choices([0, 3, 30], k=3)
        values = []
        for labels in product(range(3), repeat=5):
            runs = [i for i, _ in groupby(labels)]
            gain = sum(10 * sample[i].count(x) for x, i in enumerate(labels))
            values.append(gain - sum(prices[i] for i in runs) + rebates[runs[-1]])
        best = Line(runs_of(sample), [10] * 3).best(prices, rebates)
        assert max(best.value, best.runner_up) == max(values)


@each_setting
def test_the_dual_bound_holds_at_any_prices_and_closed_boxes_cover_all_counts(name, stride):
    random = Random(name)
    problem = *small_problem(random), name, stride
    relaxation, least = relaxed(*problem), criteria(*problem)
    nodes = []
    for _ in range(60):
        box = tuple(tuple(sorted(random.choices(range(4), k=2))) for _ in range(3))
        nodes.append((relaxation.solve(box, random_prices(random, relaxation)).bound, box))
    cover = Cover(relaxation)
    first = Node(0, ((0, 3),) * 3, random_prices(random, relaxation))
    Strategy(relaxation, cover, 0.05).exhaust(first)
    closed = cover.waiting + cover.solved
    for bound, box, *_ in nodes + closed:
        values = [value for counts, value in least.items() if inside(counts, box)]
        assert all(reference.real(F(bound, relaxation.scale.one)) <= value for value in values)
    assert all(any(inside(counts, node.box) for node in closed) for counts in least)


@pytest.mark.parametrize("stride", STRUCTURES)
@pytest.mark.parametrize("seed", range(4))
def test_a_box_is_opened_again_if_new_points_could_make_it_the_best(stride, seed):
    random, whole = Random(seed), ((0, 3),) * 3
    sample, priors, const = small_problem(random)
    old = relaxed(sample, priors, const, "paper", stride)
    # A point at 5 lies beyond all the old ones, so a new last run is among the ways to gain.
    grown = [own + random.choices([2, 5], k=random.choice([0, 1, 3])) for own in sample]
    new = relaxed(grown, priors, const, "paper", stride)
    least = criteria(grown, priors, const, "paper", stride)
    cover = Cover(old)
    Strategy(old, cover, 0.0).begin(whole)
    nodes = cover.waiting + cover.solved
    for counts, value in least.items():
        history = History(whole, (4, 4, 4), 0)
        history.keep(old, nodes)
        new.ceiling = int(value * new.scale.one) + 1
        reopened = history.reopened(new, [len(own) for own in grown])
        assert any(inside(counts, node.box) for node in reopened)


@each_setting
def test_a_sweep_alone_keeps_every_minimiser_at_any_prices(name, stride):
    random = Random(name)
    for _ in range(8):
        sample, priors, const = small_problem(random, size=6, values=random.choice([6, 14]))
        table = reference.least_losses_by_counting(sample, priors, STRUCTURES[stride])
        relaxation, box = relaxed(sample, priors, const, name, stride), ((0, 6),) * 3
        for _ in range(4):  # The second sweep starts from the best incumbent there is.
            dual = relaxation.solve(box, random_prices(random, relaxation))
            frontier, found = Frontier(relaxation, box, dual, 10**6), set()
            for state, (gain, _) in relaxation.model.sweep(frontier).items():
                relaxation.offer(spent := frontier.packing.unpack(state), gain, None)
                found.add((relaxation.level(spent), 1 - F(gain, relaxation.scale.one)))
            f_hat = least_criterion(table, name, (6, 6, 6), priors, const)
            assert found >= {(k, table[k]) for k in f_hat}


@pytest.mark.parametrize("name", PENALTIES)
@pytest.mark.parametrize("const", [F(1, 10**30), F(1), F(10**30, 7)])
@pytest.mark.parametrize("light", [F(1, 3), F(1, 10**40)])
def test_the_scale_encloses_each_penalty_to_far_less_than_the_lightest_point(name, const, light):
    m, priors = (2, 1000), (1 - light, light)
    scale = Scale(m, priors, const, inputs.penalty(PENALTIES[name][0]))
    for k in [(1, 1), (7, 2), (30, 3)]:
        with reference.mp.workdps(400):
            terms = [reference.real(p) * PENALTIES[name][1](*own) for p, *own in zip(priors, m, k)]
            assert scale.under(k) <= reference.real(const) * sum(terms) * scale.one <= scale.over(k)
        assert scale.over(k) - scale.under(k) < min(scale.weights) // 1000


def test_cells_that_grow_point_by_point_are_those_of_the_whole_sample():
    random = Random(0)
    sample = [[random.randrange(300) for _ in range(100)] for _ in range(2)]
    runs = runs_of(sample)
    for _ in range(60):
        i, points = random.randrange(2), random.choices(range(-5, 305), k=random.choice([1, 5]))
        sample[i] = sample[i] + points
        runs.add(i, points)
        assert runs.entries([1, 1]) == runs_of(sample).entries([1, 1])


def test_a_run_table_finds_the_optimum_whatever_its_prices_and_target():
    random = Random(2)
    for _ in range(25):
        sample, priors, _ = small_problem(random, values=9)
        k, runs = random.choices(range(1, 5), k=3), runs_of(sample)
        table = reference.least_losses_by_counting(sample, priors, "Thresholds")
        for tight in [True, False] * 10:
            search = LineERM(runs.m, priors, k, partial(Line, runs))
            best = (1 - reference.least_loss_within(table, k)) * search.one
            prices = [random.choice([0, 1, 4, 30]) * search.one // 30 for _ in k]
            run_table = RunTable(
                search.model, search, [p * (i in search.budgets) for i, p in enumerate(prices)]
            )
            run_table.fill(int(best) if tight else 0)
            assert search.incumbent.gain == best <= run_table.bound


@pytest.mark.parametrize("classes", [2, 3, 5])
def test_the_shared_sweep_and_the_run_table_agree_on_erm(classes, monkeypatch):
    random = Random(classes)
    for seed in range(20):
        sample, priors = problems.labelled(90, noise=0.3, classes=classes, seed=seed, values=60)
        k, runs = [random.choice([1, 2, 2, 3, 4, 5, 6, 199]) for _ in sample], runs_of(sample)
        k = [k_i + k_i % 2 for k_i in k] if seed % 2 else k
        loss, _ = BudgetSearch(runs.m, priors, k, partial(Line, runs)).solve()
        for many, width in [(10, 0), (0, 500), (0, 2)]:  # The table, the sweep, or both in turn.
            monkeypatch.setattr(line_erm, "_MANY", many)
            monkeypatch.setattr(line_erm, "_WIDTH", width)
            fit = xr.erm(xr.Thresholds(), sample, priors, k)
            assert fit.loss == loss and attains(xr.Thresholds(), fit, sample, priors, k)


@pytest.mark.parametrize("seed", range(30))
def test_the_mixture_solves_its_linear_programme(seed):
    random = Random(seed)
    budgets = random.choices([1, 2, 4], k=3)
    uses, gains = [[1, 0, 1]], [random.randint(1, 3) * 10**6]
    mixture, best = Mixture(budgets, 0, uses[0], gains[0], lambda _: None), gains[0]
    for item in range(1, 8):
        uses.append(random.choices([0, 1, 2, 4, 7], k=3))
        gains.append(random.randint(1, 9) * 10**6)
        improved = mixture.add(item, uses[-1], gains[-1])
        shares, prices = mixture.shares(), mixture.prices()
        before, best = best, sum(share * gains[j] for share, j in shares)
        assert improved is True or (improved is False and best == before)
        assert sum(share for share, _ in shares) == 1 and min(shares)[0] >= 0
        assert all(sum(x * uses[j][i] for x, j in shares) <= budgets[i] for i in range(3))
    truth = linprog(-np.array(gains), np.transpose(uses), budgets, [[1] * 8], [1])
    assert float(best) == pytest.approx(-truth.fun)
    bound = max(gain - dot(prices, use) for gain, use in zip(gains, uses)) + dot(prices, budgets)
    assert best <= bound <= best + 21  # Each price is rounded by less than 1.
    assert mixture.add(8, uses[0], gains[0]) is False


def test_a_mixture_prices_a_slack_budget_at_zero_and_notices_a_gain_of_one():
    mixture = Mixture([5], "a", [1], 10, lambda _: None)
    assert mixture.add("b", [1], 11) and mixture.prices() == [0]
    assert mixture.shares() == [(1, "b")]
