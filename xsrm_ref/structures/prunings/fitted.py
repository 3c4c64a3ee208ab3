"""A tree from scikit-learn, whose `apply` rounds x to single precision and then tests x <= t."""

import math
from typing import Any

from xsrm_ref.structures.prunings.space import Space
from xsrm_ref.structures.prunings.tree import Branch, Split, Tree


def from_fitted(model: Any, names: Any = None) -> tuple[Tree, list[int]]:
    """The tree of an estimator or of its `tree_`, and scikit-learn's number for each leaf."""
    arrays = getattr(model, "tree_", model)
    lefts, rights = arrays.children_left.tolist(), arrays.children_right.tolist()
    splits = _splits(arrays)

    def branch(node: int) -> Branch[int]:
        return None if lefts[node] < 0 else (splits[node], lefts[node], rights[node])

    space = Space(int(arrays.n_features), takes_missing=True)
    return Tree.grown(0, branch, space.named(getattr(model, "feature_names_in_", names)))


def _splits(arrays: Any) -> dict[int, Split]:
    """Each test as an exact cut, halfway between the singles on either side of its threshold."""
    import numpy

    inner = numpy.flatnonzero(arrays.children_left >= 0)
    thresholds, infinity = arrays.threshold[inner], numpy.float32("inf")
    nearest = thresholds.astype(numpy.float32)
    below = numpy.where(nearest > thresholds, numpy.nextafter(nearest, -infinity), nearest)
    above = numpy.nextafter(below, infinity)
    cuts = (below.astype(float) + above.astype(float)) / 2
    closed = below.view(numpy.int32) % 2 == 0  # Halfway rounds to the even one.
    columns = (
        arrays.feature[inner].tolist(),
        cuts.tolist(),
        closed.tolist(),
        arrays.missing_go_to_left[inner].astype(bool).tolist(),
        map(_written, below, above),
    )
    return dict(zip(inner.tolist(), map(Split, *columns)))


def _written(below: Any, above: Any) -> tuple[str, str] | None:
    """In single precision, x <= below and x < above are one test. The shorter reads better."""
    if below == math.inf:
        return None
    return min(("<=", str(below)), ("<", str(above)), key=lambda test: len(test[1]))
