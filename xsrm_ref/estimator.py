"""Exact SRM behind scikit-learn's interface. It needs the extra `sklearn`."""

import warnings
from collections.abc import Hashable, Mapping
from fractions import Fraction
from typing import Any, Self, cast

try:
    import numpy
    from sklearn.base import BaseEstimator, ClassifierMixin, clone
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.tree import DecisionTreeClassifier
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError("SRMClassifier needs scikit-learn: pip install scikit-learn") from error

from xsrm_ref import inputs
from xsrm_ref.inputs import Number, PenaltyLike, Priors
from xsrm_ref.limits import LimitError
from xsrm_ref.oracle import nm, srm
from xsrm_ref.oracle.nm import RuleLike
from xsrm_ref.paper.loss import Vector, Zeta, sizes
from xsrm_ref.structures.base import Candidate
from xsrm_ref.structures.prunings import TreeClassifier
from xsrm_ref.structures.prunings.fitted import from_fitted
from xsrm_ref.structures.prunings.solve import PruningSearch

_ANY_TABLE = {"dtype": numpy.float32, "accept_sparse": "csr", "ensure_all_finite": "allow-nan"}


class SRMClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Grows a decision tree in full, and prunes it by equation (3).

    `estimator` is the scikit-learn tree to grow, by default one that splits by entropy. `priors`
    are by default the class frequencies. `const`, `penalty` and `rule` are those of `xsrm`.

    After `fit`, `selection_` is the `Selection`, `estimator_` is the full tree, and `next_class_`
    is the class of which Procedure NM would collect the next example.

    >>> model = SRMClassifier().fit([[1], [2], [3], [7], [8]], ["ash", "ash", "ash", "oak", "oak"])
    >>> print(model.selection_.rules())
    ash if x[0] <= 5.0
    oak if x[0] > 5.0
    >>> model.predict([[6]]).tolist(), model.next_class_
    (['oak'], 'ash')
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        priors: Priors | None = None,
        const: Number = 0.15,
        penalty: PenaltyLike = "realisable",
        rule: RuleLike = "paper",
        random_state: Any = 0,
    ) -> None:
        self.estimator = estimator
        self.priors = priors
        self.const = const
        self.penalty = penalty
        self.rule = rule
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Grows the tree and selects a pruning."""
        const, penalty = inputs.constant(self.const), inputs.penalty(self.penalty)
        rule = nm.checked_rule(self.rule)
        X, y = validate_data(self, X, y, **_ANY_TABLE)
        check_classification_targets(y)
        self.classes_, indices, m = numpy.unique(y, return_inverse=True, return_counts=True)
        classes = tuple(self.classes_.tolist())
        shares = tuple(Fraction(m_i, len(y)) for m_i in m.tolist())
        priors = shares if self.priors is None else inputs.priors(self.priors, classes)
        weights = numpy.array([float(p / share) for p, share in zip(priors, shares)])
        self.estimator_ = self._new_tree().fit(X, y, sample_weight=weights[indices])

        tree, nodes = from_fitted(self.estimator_, getattr(self, "feature_names_in_", None))
        self._leaf_of_node = numpy.zeros(len(tree.splits), dtype=int)
        self._leaf_of_node[nodes] = range(len(nodes))
        leaves = self._leaves(X)
        # Two copies of a lone example have its loss, and a penalty that is not 0.
        points = [leaves[indices == i].tolist() * (1 + (m_i == 1)) for i, m_i in enumerate(m)]
        search = PruningSearch(tree, int, priors, const, penalty)  # The points are leaves already.
        candidates = _candidates(search, points)
        self.selection_ = srm.selection(
            candidates, sizes(points), priors, const, penalty, classes, tree.space.names
        )
        self.next_class_: Hashable = classes[nm.query(rule, self.selection_, penalty, step=1)]
        pruning = cast(TreeClassifier, self.selection_.classifier)
        widths = [last - first for first, last in pruning.nodes_in(tree)]
        self._label_of_leaf = numpy.repeat(pruning.labels, widths)
        return self

    def predict(self, X: Any) -> Any:
        """The class of each row."""
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, **_ANY_TABLE)
        return self.classes_[self._label_of_leaf[self._leaves(X)]]

    def _new_tree(self) -> Any:
        if self.estimator is None:
            return DecisionTreeClassifier(criterion="entropy", random_state=self.random_state)
        if not isinstance(self.estimator, DecisionTreeClassifier):
            raise TypeError(f"estimator must be a DecisionTreeClassifier, not {self.estimator!r}")
        tree = clone(self.estimator)
        return (
            tree.set_params(random_state=self.random_state) if tree.random_state is None else tree
        )

    def _leaves(self, X: Any) -> Any:
        return self._leaf_of_node[self.estimator_.apply(X)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags


def _candidates(search: PruningSearch, points: Zeta) -> Mapping[Vector, Candidate]:
    """All of F̂, or with a warning the best that the search had found when it met a limit."""
    try:
        return search(points)
    except LimitError as error:
        message = f"the pruning is not proved to be the best: {error}"
        warnings.warn(message, ConvergenceWarning, stacklevel=3)
        return search.best_so_far()
