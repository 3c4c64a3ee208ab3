"""Trees with many classes, where exchanges narrow the search. They must lose no member of F̂."""

import math
from fractions import Fraction
from itertools import product
from random import Random

import numpy as np
import pytest
from scipy.optimize import LinearConstraint, milp
from scipy.sparse import kron
from sklearn.datasets import load_digits, make_blobs
from sklearn.tree import DecisionTreeClassifier

import xsrm_ref as xr
from tests.core import trees
from tests.core.strategies import random_priors
from xsrm_ref import inputs
from xsrm_ref.solvers.scale import Scale
from xsrm_ref.solvers.select.relaxation import Relaxation
from xsrm_ref.solvers.tree import narrowing
from xsrm_ref.structures.prunings.solve import Routed

PENALTIES = [
    *("paper", "paper", "talagrand", "talagrand"),
    lambda m, k: math.sqrt(k / m),
    lambda m, k: Fraction(k + min(k, 6), 4 * m),  # Concave, but not strictly.
]


def problem(random, classes, leaves):
    """Each class crowds a few cells, so that the gains lie on both sides of the prices."""
    box = [(0, random.choice([4, 8]))] * 2
    cells = list(product(range(box[0][1]), repeat=2))
    cells = random.sample(cells, random.randint(4, len(cells)))
    common, sample = random.choice([2, 4, 8, 20, None, None]), []
    for _ in range(classes):
        home = random.sample(cells, random.randint(1, min(len(cells), 8)))
        weights = [random.choice([1, 1, 5]) for _ in home]
        sample.append(random.choices(home, weights, k=common or random.randint(2, 25)))
    priors = random.choice([random_priors(random, classes), xr.Sample(sample).frequencies])
    const = random.choice([0.02, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 2])
    options = {"const": const, "penalty": random.choice(PENALTIES)}
    return trees.random_tree(random, leaves, box), sample, priors, options


def narrowed(structure, sample, chosen, penalty, random):
    """The boxes left of the whole one, or of a part of it that holds k̂."""
    penalty = inputs.penalty(penalty)
    scale = Scale(chosen.m, chosen.priors, chosen.const, penalty)
    model = Routed(structure.tree, structure.part, sample).model(scale.weights)
    relaxation = Relaxation(model, scale, 2, penalty.concave_in_k)
    box, wanted = relaxation.whole(), chosen.minimisers
    if random.random() < 0.3:
        counts, wanted = [k_i // 2 for k_i in chosen.k], [chosen.k]
        box = tuple((random.randint(0, r) * (r > 1), r + random.randint(0, 9)) for r in counts)
    return narrowing.narrow(relaxation, box), wanted


@pytest.mark.parametrize("seed", range(10))
def test_the_boxes_hold_every_minimiser_of_the_search_alone(seed, monkeypatch):
    random, applied = Random(seed), 0
    monkeypatch.setattr(narrowing, "_patience", lambda _: math.inf)
    for _ in range(50):
        tree, sample, priors, options = problem(random, random.randint(4, 6), random.randint(4, 26))
        structure = xr.Prunings(tree)
        with monkeypatch.context() as patch:
            patch.setattr(narrowing, "_FEW", math.inf)
            chosen = xr.select(structure, sample, priors, **options)
        boxes, wanted = narrowed(structure, sample, chosen, options["penalty"], random)
        for k in wanted if boxes is not None else ():
            assert any(all(a <= k_i // 2 <= b for k_i, (a, b) in zip(k, box)) for box in boxes)
        applied += boxes is not None
    assert applied > 25  # It applies under four of the six penalties, and often under a fifth.


def test_a_penalty_that_bends_only_at_first_is_not_narrowed(monkeypatch):
    monkeypatch.setattr(narrowing, "_patience", lambda _: math.inf)
    structure, sample = xr.Prunings.dyadic([(0, 8)], depth=3), [[(i,), (i + 4,)] for i in range(4)]
    for formula, applies in (lambda m, k: k + min(k, 4), False), (lambda m, k: k**0.5, True):
        scale = Scale((2,) * 4, [Fraction(1, 4)] * 4, Fraction(1, 100), inputs.penalty(formula))
        model = Routed(structure.tree, structure.part, sample).model(scale.weights)
        relaxation = Relaxation(model, scale, 2, concave=False)
        assert (narrowing.narrow(relaxation, relaxation.whole()) is not None) == applies


@pytest.mark.parametrize("seed", range(4))
def test_against_a_full_table(seed):
    random = Random(seed)
    for _ in range(8):
        tree, sample, priors, options = problem(random, 4, 7)
        chosen = xr.select(xr.Prunings(tree), sample, priors, **options)
        losses = trees.least_losses(tree, sample, chosen.priors)
        defined = xr.select_from_losses(losses, chosen.m, priors, **options)
        assert chosen.minimisers == defined.minimisers


@pytest.mark.parametrize(("penalty", "const"), [("paper", 1), ("paper", 0.3), ("talagrand", 0.5)])
def test_forty_classes_take_few_steps(penalty, const, monkeypatch):
    monkeypatch.setattr(xr.limits, "STEPS", 2_000_000)
    X, y = make_blobs(1000, 8, centers=40, cluster_std=2.5, random_state=0)
    structure = xr.Prunings(DecisionTreeClassifier(random_state=0).fit(X, y))
    sample = xr.Sample.from_labelled(X, y)
    chosen = xr.select(structure, sample, sample.frequencies, const=const, penalty=penalty)
    assert xr.empirical_loss(chosen.classifier, sample, sample.frequencies) == chosen.loss
    assert structure.complexity(chosen.classifier, 40) == chosen.k


@pytest.mark.parametrize("k_i", [12, 20])
def test_erm_among_many_ties_agrees_with_highs(k_i, monkeypatch):
    """Most leaves of the digits' tree gain just one point, so countless prunings tie."""
    monkeypatch.setattr(xr.limits, "STEPS", 2_000_000)
    X, y = (each[:1200] for each in load_digits(return_X_y=True))
    model, sample = DecisionTreeClassifier(random_state=0).fit(X, y), xr.Sample.from_labelled(X, y)
    fit = xr.erm(xr.Prunings(model), sample, sample.frequencies, [k_i] * 10)
    paths = model.decision_path(X)
    leaves = paths[np.unique(model.apply(X), return_index=True)[1]]
    covered = LinearConstraint(kron(leaves, np.ones((1, 10))), 1, 1)
    budgets = LinearConstraint(kron(np.ones((1, paths.shape[1])), np.eye(10)), 0, k_i // 2)
    gains = (paths.T @ np.eye(10)[y]).ravel()
    best = milp(-gains, constraints=[covered, budgets], integrality=1, options={"mip_rel_gap": 0})
    assert fit.loss == 1 + Fraction(round(best.fun), len(y))
    assert max(xr.Prunings(model).complexity(fit.classifier, 10)) <= k_i
