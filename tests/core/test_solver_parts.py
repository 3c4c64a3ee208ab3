"""The claims that the solvers' parts make to each other, against brute force and SciPy."""

import math
from bisect import bisect_right
from fractions import Fraction as F
from itertools import accumulate, groupby, product
from operator import le
from random import Random

import numpy as np
import pytest
from scipy.optimize import linprog

from tests.benchmarks import problems
from tests.core import reference, strategies
from xsrm_ref.solvers.line.mixture import Mixture
from xsrm_ref.solvers.line.run_table import RunTable
from xsrm_ref.solvers.line.runs import Runs
from xsrm_ref.solvers.line.select import LineSelector
from xsrm_ref.solvers.line.viterbi import Line, dot
from xsrm_ref.solvers.scale import Scale
from xsrm_ref.solvers.select import cuts
from xsrm_ref.solvers.select.boxes import BoxSearch
from xsrm_ref.solvers.select.cuts import Bounds, Box
from xsrm_ref.solvers.select.tolls import with_tolls


def runs_of(sample):
    runs = Runs(len(sample))
    for i, own in enumerate(sample):
        runs.add(i, own)
    return runs


def labellings(line):
    """Every choice of entries at which runs start, as (gain, runs of each class, last class)."""
    entries = line.entries
    for chosen in product((0, 1), repeat=len(entries)):
        starts = [entry for entry in entries if chosen[entry[0]]]
        if starts:
            owner = [next((s[2] for s in starts[::-1] if s[0] <= e[0]), None) for e in entries]
            gain = sum(entry[3] for entry, i in zip(entries, owner) if entry[2] == i)
            counts = [sum(s[2] == i for s in starts) for i in range(line.classes)]
            yield gain, counts, starts[-1][2], chosen


def random_line(random):
    classes = [0, 1, 2, *random.choices(range(3), k=5)]
    entries = [(e, True, i, random.randint(1, 9)) for e, i in enumerate(random.sample(classes, 8))]
    return Line(entries, 1, random.choices((0, 1), k=3), sum(entry[3] for entry in entries))


def test_a_pass_is_the_priced_optimum_and_charges_an_idle_tracked_class_for_a_last_run():
    random = Random(3)
    for _ in range(30):
        line = random_line(random)
        line.cost, prices = 2, random.choices([1, 3, 9], k=3)
        tracked, values = random.sample(range(3), random.randint(0, 3)), []
        for gain, counts, last, _ in labellings(line):
            spent = [2 * counts[i] - line.discounts[i] * (i == last) for i in range(3)]
            for i in tracked:
                spent[i] = spent[i] or 2 - line.discounts[i]
            values.append(gain - dot(prices, spent))
        assert line.best(prices, tracked).value == max(values)


def test_the_least_bracket_of_a_flat_class_is_its_least_at_any_level():
    scale = Scale((2,), [F(1)], F(1))
    bounds = Bounds(Line(runs_of([[0, 1]]).entries(scale.weights), 2, [1], scale.one), scale, 0)
    cut = bounds.probe(Box((1,), (9,), (0,)))
    assert cut.flat == (0,)
    for high, percent in product(range(1, 10), range(0, 60, 2)):
        priced = cut._replace(prices=[scale.term(0, 1) * percent // 100])
        least = min(bounds.bracket(priced, 0, k) for k in range(1, high + 1))
        assert bounds.least_bracket(priced, 0, Box((1,), (high,))) == least


def test_a_table_reaches_the_priced_optimum_less_a_price_for_odd_parity():
    random = Random(0)
    for _ in range(40):
        line, prices = random_line(random), random.choices([0, 1, 2, 7, 60], k=3)
        budgets = {i: random.randint(0, 2) for i in range(3)}
        values = []
        for gain, counts, last, _ in labellings(line):
            slack = [budgets[i] - counts[i] + line.discounts[i] * (i == last) for i in range(3)]
            odd = sum(s for s, price in zip(slack, prices) if price) % 2
            values.append(gain + dot(prices, slack) - odd * min(filter(None, prices), default=0))
        assert RunTable(line, budgets, prices).reach == max(values)


def test_a_table_finds_the_best_labelling_that_stays_in_its_window():
    random = Random(1)
    for _ in range(60):
        line, budgets = random_line(random), dict.fromkeys(range(3), 2)
        window = [(random.choice([0, 0, 1, 2, 3]), random.choice([1, 2, 9])) for _ in line.entries]
        inside, allowed = [], []
        for gain, counts, last, chosen in labellings(line):
            if any(counts[i] - line.discounts[i] * (i == last) > 2 for i in range(3)):
                continue
            allowed.append(gain)
            final = max(e for e in range(8) if chosen[e])
            fits = True
            for e, _, i, _ in line.entries[: final + 1]:
                before = sum(chosen[d] for d in range(e) if line.entries[d][2] == i)
                fits &= before >= window[e][0] - 1 and (not chosen[e] or before < window[e][1])
            inside += [gain] * fits
        table = RunTable(line, budgets, prices := random.choices([0, 1, 3], k=3))
        found = [table.best(0, own) for own in (None, window)]
        free, held = [each and each.value + dot(prices, each.spent) for each in found]
        assert free == max(allowed) >= (held or 0) >= max(inside, default=0)
        if all(fewest <= 1 for fewest, _ in window):
            assert held == max(inside)


def test_a_table_finds_the_optimum_whatever_its_prices_and_target():
    random = Random(2)
    for _ in range(25):
        line, budgets = random_line(random), {i: random.randint(1, 2) for i in range(3)}
        best = max(
            gain
            for gain, counts, last, _ in labellings(line)
            if all(counts[i] - line.discounts[i] * (i == last) <= budgets[i] for i in range(3))
        )
        for prices, target in product(product((0, 1, 4, 30), repeat=3), (0, best)):
            found = RunTable(line, budgets, prices).best(target)
            assert found.value + dot(prices, found.spent) == best


def test_a_window_drops_the_labellings_that_fall_behind():
    entries = [(e, True, e % 2, gain) for e, gain in enumerate([1, 9, 1, 9, 5])]
    table = RunTable(Line(entries, 1, [0, 0], 25), {1: 1, 0: 2}, [0, 0])
    for fewest, gain in [(0, 24), (2, 24), (3, 19)]:  # A third run of class 0 is over its budget.
        assert table.best(0, [(0, 9)] * 4 + [(fewest, 9)]).value == gain


@pytest.mark.parametrize("seed", range(30))
def test_the_mixture_solves_its_linear_programme(seed):
    random = Random(seed)
    budgets = random.choices([1, 2, 4], k=3)
    uses, gains = [[1, 0, 1]], [random.randint(1, 3) * 10**6]
    mixture, best = Mixture(budgets, 0, uses[0], gains[0]), gains[0]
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
    mixture = Mixture([5], "a", [1], 10)
    assert mixture.add("b", [1], 11) and mixture.prices() == [0]
    assert mixture.shares() == [(1, "b")]


def test_tolls_never_overcharge_and_charge_their_own_labelling_in_full():
    random = Random(0)
    for _ in range(40):
        classes = [0, 1, *random.choices(range(2), k=6)]
        entries = [(e, True, i, 1000 * random.randint(1, 9)) for e, i in enumerate(classes)]
        line = Line(entries, 2, [random.randrange(2)] * 2, sum(entry[3] for entry in entries))
        given = line.best([400, 400])
        owners = [classes[start] for start in given.starts]
        tolls = {i: random.choice([70, 450, 10**5]) for i in random.choice([[0], [1], [0, 1]])}
        tolled = with_tolls(line, given, tolls)
        assert tolled.budget is line.budget and min(entry[3] for entry in tolled.entries) >= 0
        cells = list(accumulate(entry[1] for entry in tolled.entries))
        own = tuple(owners[bisect_right(given.starts, e) - 1] for e in range(8))
        for labels in product(range(2), repeat=8):
            paid = sum(gain for e, _, i, gain in entries if labels[e] == i)
            paid -= sum(gain for e, _, i, gain in tolled.entries if labels[cells[e] - 1] == i)
            runs = [i for i, _ in groupby(labels)]
            spent = [2 * runs.count(i) - line.discounts[i] * (runs[-1] == i) for i in range(2)]
            due = sum(toll * min(spent[i], 2 * owners.count(i)) for i, toll in tolls.items())
            assert paid <= due
            if labels == own and given.starts[0] == 0 and max(tolls.values()) < 500:
                assert paid >= due - 16


@pytest.mark.parametrize("seed", range(10))
def test_every_kind_of_bound_holds_for_every_k_in_its_box(seed, monkeypatch):
    monkeypatch.setattr(cuts, "_BENDS", 1)
    random, stride = Random(seed), 2 - seed % 2
    sample, priors = problems.labelled(30, noise=0.1, seed=seed)
    m, const = tuple(map(len, sample)), F(random.randint(1, 4), 10)
    scale = Scale(m, priors, const)
    line = Line(runs_of(sample).entries(scale.weights), 2, [seed % 2] * 3, scale.one)
    bounds = Bounds(line, scale, 0)
    table = reference.least_losses_by_counting(
        sample, priors, ["Intervals", "Thresholds"][seed % 2]
    )
    values = {
        k: reference.real(loss) + reference.real(const) * reference.penalty(m, k, priors)
        for k, loss in table.items()
    }
    for _ in range(25):
        low = tuple(stride * random.randint(1, 2) for _ in m)
        tracked = tuple(random.sample(range(3), random.randint(0, 2)))
        box = Box(low, tuple(a + stride * random.randint(0, 7) for a in low), tracked)
        cut = bounds.probe(box)
        bound = max(bounds.bend(cut, box), bounds.adjust(cut, box)[0])
        inside = [
            v for k, v in values.items() if all(map(le, low, k)) and all(map(le, k, box.high))
        ]
        assert reference.real(F(bound, scale.one)) <= min(inside, default=math.inf)
        # The pass's own labelling is a real one, and the box's bound is that of its best level.
        assert F(cut.loss, scale.one) >= table[cut.k]
        for i in range(3):
            levels = range(box.low[i], box.high[i] + 1, stride)
            raised = cut._replace(prices=[random.randint(0, 3) * p // 2 for p in cut.prices])
            least = min(bounds.bracket(raised, i, k_i) for k_i in levels)
            assert bounds.least_bracket(raised, i, box) == least


@pytest.mark.parametrize("headroom", [0, 0.05])
@pytest.mark.parametrize("seed", range(12))
def test_the_closed_boxes_part_all_k_and_their_bounds_hold(seed, headroom, monkeypatch):
    monkeypatch.setattr(cuts, "_BENDS", 1 if seed % 4 < 2 else 4)
    random, structure = Random(seed), ["Intervals", "Thresholds"][seed % 2]
    sample = [[random.randrange(25) for _ in range(5)] for _ in range(3)]
    priors, const = strategies.random_priors(random, 3), F(random.randint(1, 8), 10)
    scale, stride = Scale((5, 5, 5), priors, const), 2 - seed % 2
    line = Line(runs_of(sample).entries(scale.weights), 2, [seed % 2] * 3, scale.one)
    search = BoxSearch(line, scale, headroom)
    search.exhaust(Box((stride,) * 3, (10,) * 3))
    bounds = [
        (k, bound)
        for bound, box in search.closed
        for k in product(*[range(a, b + 1, stride) for a, b in zip(box.low, box.high)])
    ]
    assert sorted(k for k, _ in bounds) == list(product(range(stride, 11, stride), repeat=3))
    table = reference.least_losses_by_counting(sample, priors, structure)
    for k, bound in bounds:
        if k in table:
            penalty = reference.real(const) * reference.penalty((5, 5, 5), k, priors)
            assert reference.real(F(bound, scale.one) - table[k]) <= penalty
    f_hat = reference.f_hat(table, (5, 5, 5), priors, const)
    assert sorted(search.candidates()) == f_hat


@pytest.mark.parametrize("const", [F(1, 10**30), F(1), F(10**30, 7)])
def test_the_scale_brackets_each_penalty_closely_in_a_unit_no_finer_than_needed(const):
    m, priors = (2, 1000), (F(1, 3), F(2, 3))
    scale = Scale(m, priors, const)
    for k in [(1, 1), (7, 2), (10**6, 3)]:
        truth = reference.real(const) * reference.penalty(m, k, priors) * scale.one
        assert truth * (1 - 1e-11) < scale.under(k) < truth < scale.over(k) < truth * (1 + 1e-11)
    least = min(scale.term(i, 1) for i in range(2))
    assert least >= 2**56 and (least < 2**66 or scale.one == 3000)


def test_a_new_point_rebuilds_only_the_cells_beside_it(monkeypatch):
    random = Random(0)
    sample = [[random.randrange(300) for _ in range(100)] for _ in range(2)]
    runs, places, merge = runs_of(sample), [], Runs._merge
    runs.entries([1, 1])
    for _ in range(60):
        i, points = random.randrange(2), random.choices(range(-5, 305), k=random.choice([1, 5]))
        sample[i] = sample[i] + points
        runs.add(i, points)
        with monkeypatch.context() as patch:
            patch.setattr(Runs, "_merge", lambda *args: places.append(args[1]) or merge(*args))
            entries = runs.entries([1, 1])
        assert entries == runs_of(sample).entries([1, 1])
    assert max(place.stop - place.start for place in places) <= 4


def test_a_search_repeated_without_new_points_finds_the_same():
    # Either of the two classes at 0 may take it, so two bounds are as tight as can be.
    selector = LineSelector(1, [F(1, 3)] * 3, F(1))
    selector.runs = runs_of([[0] * 500, [0] * 500, [1] * 500])
    for _ in range(3):
        assert sorted(selector.candidates()) == [(1, 2, 1), (2, 1, 1)]
