"""The classwise bound on a tree (Lemma 8 of docs/solvers.md), and the inputs that need it."""

import math
from fractions import Fraction as F
from itertools import accumulate, combinations, islice, pairwise, product
from random import Random

import pytest
from sklearn.tree import DecisionTreeClassifier

import xsrm_ref as xr
from tests.benchmarks.trees import by_milp, overlapping
from tests.core import reference, trees
from tests.core.penalties import PENALTIES, least_criterion, real
from tests.core.test_search import BY_CLASS, BY_ERM, CONSTS
from xsrm_ref import inputs
from xsrm_ref.solvers.scale import Scale
from xsrm_ref.solvers.select.relaxation import Relaxation
from xsrm_ref.solvers.tree import narrowing
from xsrm_ref.solvers.tree.cells import TreeCells
from xsrm_ref.solvers.tree.classwise import hulls, places, slopes
from xsrm_ref.structures.prunings.solve import Routed


def model(tree, sample, weights):
    structure = xr.Prunings(tree)
    return Routed(structure.tree, structure.part, sample).model(weights)


def by_class_at_once(monkeypatch, way=BY_CLASS):
    way(monkeypatch)
    monkeypatch.setattr(narrowing, "_FEW", math.inf)
    monkeypatch.setattr(TreeCells, "patience", lambda _: 0)


def test_a_hull_lies_above_the_best_r_leaves_and_touches_them_at_its_corners():
    random = Random(0)
    for _ in range(150):
        sample = [random.choices(trees.GRID, k=6) for _ in range(3)]
        nodes = list(places(model(trees.random_tree(random, 7), sample, [60] * 3).nodes))
        totals = [0, *accumulate(60 * random.randint(-2, 2) for _ in range(nodes[-1].stop))]
        for i, edges in enumerate(hulls(nodes, totals, [7] * 3)):
            best = [0] * 4
            for r in range(1, 4):
                for some in combinations(sorted(nodes), r):
                    if all(a.stop <= b.start for a, b in pairwise(some)):
                        gain = sum(dict(leaf.gains).get(i, 0) for leaf in some)
                        fee = sum(totals[leaf.stop] - totals[leaf.start] for leaf in some)
                        best[r] = max(best[r], gain - fee)
            best, bound = [*accumulate(best, max)], [0, *accumulate([*slopes(edges), 0, 0, 0])]
            assert all(map(int.__le__, best, bound))
            assert all(best[r] == bound[r] for r in accumulate(e[1] for e in edges) if r < 4)


@pytest.mark.parametrize("name", PENALTIES)
def test_the_classwise_bound_holds_at_multipliers_of_either_sign(name):
    random, penalty = Random(name), inputs.penalty(PENALTIES[name][0])
    for _ in range(6):
        tree, (sample, priors) = trees.random_tree(random, 4), trees.random_sample(random, 3)
        m, const, least = tuple(map(len, sample)), random.choice(CONSTS), {}
        for pruning in trees.labelled_prunings(tree, 3):
            wrong = [sum(trees.label_of(pruning, x) != i for x in sample[i]) for i in range(3)]
            loss = sum(p * errors / m_i for p, errors, m_i in zip(priors, wrong, m))
            counts = tuple(map(trees.labels(pruning).count, range(3)))
            value = reference.real(loss) + real(name, m, trees.level(pruning, 3), priors, const)
            least[counts] = min(value, least.get(counts, value))
        scale = Scale(m, priors, const, penalty)
        cells = TreeCells(Relaxation(model(tree, sample, scale.weights), scale, 2, False))
        for counts in list(least) * 3:
            box = tuple((random.randint(0, r), random.randint(r, 4)) for r in counts)
            multipliers = [random.randint(-2, 3) * scale.one // 12 for _ in cells.sizes]
            classwise = cells.bound(box, [0, *accumulate(multipliers)])
            bound = max(classwise.within(i, (r, r)) for i, r in enumerate(counts))
            assert classwise.bound <= bound <= least[counts] * scale.one


@pytest.mark.parametrize("name", PENALTIES)
def test_all_of_f_hat_and_the_usual_classifier(name, monkeypatch):
    random, ties = Random(name), 0
    for _ in range(40):
        tree = trees.random_tree(random, random.randint(3, 8))
        sample, priors = trees.random_sample(random, random.randint(2, 4))
        options = {"const": random.choice(CONSTS) / 2, "penalty": PENALTIES[name][0]}
        usual = xr.select(xr.Prunings(tree), sample, priors, **options)
        with monkeypatch.context() as patch:
            by_class_at_once(patch)
            chosen = xr.select(xr.Prunings(tree), sample, priors, **options)
            by_class_at_once(patch, BY_ERM)
            fitted = xr.select(xr.Prunings(tree), sample, priors, **options)
        losses = trees.least_losses(tree, sample, priors)
        f_hat = least_criterion(losses, name, chosen.m, priors, options["const"])
        assert (list(chosen.minimisers), chosen.classifier) == (f_hat, usual.classifier)
        assert list(fitted.minimisers) == f_hat
        assert xr.empirical_loss(fitted.classifier, sample, priors) == losses[fitted.k]
        assert xr.Prunings(tree).complexity(fitted.classifier, len(sample)) == fitted.k
        ties += len(f_hat) > 1
    assert ties > 0


@pytest.mark.parametrize("seed", range(3))
def test_the_bounds_that_a_run_keeps_stay_true(seed, monkeypatch):
    random, priors = Random(seed), [F(1, 4)] * 4
    structure = xr.Prunings(trees.random_tree(random, 14))
    homes = [random.sample(trees.GRID, 4) * 9 + trees.GRID[::3] for _ in priors]

    def source(i, count):
        return random.choices(homes[i], k=count)

    with monkeypatch.context() as patch:
        by_class_at_once(patch)
        steps = list(islice(xr.xsrm(source, structure, priors, initial=60), 50))
    for step in steps:
        fresh = xr.select(structure, step.sample, priors)
        assert (step.minimisers, step.classifier) == (fresh.minimisers, fresh.classifier)


@pytest.mark.parametrize(("classes", "const"), list(product([8, 16], [0.3, 0.5])))
def test_classes_that_overlap_heavily_take_few_steps(classes, const, monkeypatch):
    monkeypatch.setattr(xr.limits, "STEPS", 10**7)
    X, y = overlapping(classes, 0)
    tree = DecisionTreeClassifier(random_state=0, max_leaf_nodes=None if classes > 8 else 30).fit(
        X, y
    )
    sample = xr.Sample.from_labelled(X, y)
    chosen = xr.select(xr.Prunings(tree), sample, sample.frequencies, const=const)
    assert xr.empirical_loss(chosen.classifier, sample, sample.frequencies) == chosen.loss
    if classes == 8:
        by_class_at_once(monkeypatch)
        chosen = xr.select(xr.Prunings(tree), sample, sample.frequencies, const=const)
        least, _ = by_milp(tree, X, y, "paper", const)
        assert float(chosen.penalised_loss) == pytest.approx(least, abs=1e-9)
