"""The solvers, on a sample that is known by the leaves of each class's points."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from xsrm_ref.paper.loss import Priors, Vector, Zeta, sizes
from xsrm_ref.paper.penalty import Penalty
from xsrm_ref.solvers.erm.budgets import BudgetSearch
from xsrm_ref.solvers.select.component import Component
from xsrm_ref.solvers.select.selector import Selector
from xsrm_ref.solvers.tree.model import TreeModel, pieces
from xsrm_ref.solvers.tree.narrowing import narrow
from xsrm_ref.solvers.tree.nodes import Nodes, Places
from xsrm_ref.solvers.tree.perfect import perfect_counts
from xsrm_ref.structures.base import Fitted
from xsrm_ref.structures.prunings.classifier import TreeClassifier
from xsrm_ref.structures.prunings.dyadic import Dyadic
from xsrm_ref.structures.prunings.tree import Tree

Leaves = Sequence[list[int]]


class PruningSearch:
    """The search over k for equation (3), on a sample that may grow from call to call."""

    def __init__(
        self,
        tree: Tree | Dyadic,
        leaf_of: Callable[[Any], int],
        priors: Priors,
        const: Fraction,
        penalty: Penalty,
    ) -> None:
        self._tree, self._places = tree, Places(leaf_of, len(priors))
        self._selector = Selector(priors, const, penalty, stride=2, narrow=narrow)

    def __call__(self, points: Zeta) -> dict[Vector, Fitted]:
        build = partial(_model, self._tree, self._places.update(points))
        return _prunings(self._tree, self._selector.candidates(sizes(points), build))

    def best_so_far(self) -> dict[Vector, Fitted]:
        """After a refusal, the best candidate that was found."""
        return _prunings(self._tree, self._selector.best_so_far)


def fit(
    tree: Tree | Dyadic, leaves: Leaves, priors: Priors, k: Vector
) -> tuple[Fraction, TreeClassifier]:
    """The least loss in G_k, and a pruning that has it."""
    loss, witness = BudgetSearch(sizes(leaves), priors, k, partial(_model, tree, leaves)).solve()
    return loss, _pruning(tree, witness).merged()


def two_category(
    tree: Tree | Dyadic, leaves: Leaves, const: Fraction, penalty: Penalty
) -> dict[int, Fitted]:
    """Some k, among them every minimiser of equation (1)."""
    found = Selector([Fraction(1)], const, penalty, stride=2).candidates(
        [sum(sizes(leaves))], lambda weights: Component(_model(tree, leaves, 2 * weights))
    )
    return {k: (loss, _pruning(tree, witness).merged()) for (k,), (loss, witness) in found.items()}


def perfect(tree: Tree | Dyadic, leaves: Leaves) -> tuple[Vector, ...]:
    """The minimal k at which some pruning makes no error, ascending."""
    nodes = Nodes(tree.root, tree.middle, leaves, [1] * len(leaves))
    return tuple(tuple([2 * count for count in counts]) for counts in perfect_counts(nodes))


def _model(tree: Tree | Dyadic, leaves: Leaves, weights: Sequence[int]) -> TreeModel:
    most = min(tree.leaves, 1 + sum(sizes(leaves)) * tree.depth)  # Each split is above a point.
    return TreeModel(Nodes(tree.root, tree.middle, leaves, weights), most)


def _pruning(tree: Tree | Dyadic, witness: Any) -> TreeClassifier:
    return TreeClassifier.pruned(tree, dict(pieces(witness)))


def _prunings(
    tree: Tree | Dyadic, found: Mapping[Vector, tuple[Fraction, Any]]
) -> dict[Vector, Fitted]:
    return {k: (loss, _pruning(tree, witness)) for k, (loss, witness) in found.items()}
