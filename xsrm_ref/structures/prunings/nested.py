"""A tree from nested tuples (feature, cut, left, right)."""

import math
from collections.abc import Callable
from typing import Any, TypeVar

from xsrm_ref import inputs, limits
from xsrm_ref.inputs import Real, brief
from xsrm_ref.structures.prunings.space import Space
from xsrm_ref.structures.prunings.tree import Split, Tree

T = TypeVar("T")

_EVERYWHERE = -math.inf, math.inf


def from_nested(root: Any, read_leaf: Callable[[Any], T]) -> tuple[Tree, list[T]]:
    """The tree, and what `read_leaf` makes of its leaves.

    A cut that misses its own node is left out. One of its sides is the empty set, which needs no
    class, and the other is the node itself.
    """
    budget = limits.Budget("NODES", "the tree has more nodes", "use a smaller tree")
    splits: list[Split | None] = []
    leaves: list[T] = []
    ranges: dict[int, tuple[Real, Real]] = {}
    # An entry sets one feature's range, and then visits its node if it has one.
    stack: list[tuple[Any, ...]] = [(-1, _EVERYWHERE, root)]
    while stack:
        feature, ranges[feature], *nodes = stack.pop()
        for node in nodes:
            budget.spend(1)
            if not isinstance(node, tuple | list):
                splits.append(None)
                leaves.append(read_leaf(node))
                continue
            feature, cut, left, right = _parts(node)
            low, high = whole = ranges.get(feature, _EVERYWHERE)
            if low < cut < high:
                splits.append(Split(feature, cut))
                stack += (
                    (feature, whole),
                    (feature, (cut, high), right),
                    (feature, (low, cut), left),
                )
            else:
                stack.append((feature, whole, left if cut >= high else right))
    return Tree(tuple(splits), Space(max(ranges) + 1, may_be_longer=True)), leaves


def _parts(node: Any) -> tuple[int, Real, Any, Any]:
    if len(node) != 4:
        raise ValueError(f"a node of tree must be (feature, cut, left, right), not {brief(node)}")
    feature, cut, left, right = node
    return (
        inputs.whole(feature, "a feature of tree", least=0),
        inputs.real(cut, "a cut of tree"),
        left,
        right,
    )
