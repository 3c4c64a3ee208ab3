"""A sample in a tree. Leaves are numbered from the left, so a node is an interval of leaves."""

from bisect import bisect_left, insort
from collections.abc import Callable, Iterable, Sequence
from typing import Any

Span = tuple[int, int]
"""A node of a tree: its first leaf, and the leaf after its last."""

Middle = Callable[[Span], int]
"""The first leaf of a node's right child."""


class Places:
    """The leaf of every point: `leaves[i]` holds those of class i, ascending."""

    def __init__(self, leaf_of: Callable[[Any], int], classes: int) -> None:
        self._leaf_of = leaf_of
        self.leaves: list[list[int]] = [[] for _ in range(classes)]

    def update(self, points: Iterable[Sequence[Any]]) -> list[list[int]]:
        """Routes the points that each class has gained at its end."""
        for leaves, own in zip(self.leaves, points):
            new = list(map(self._leaf_of, own[len(leaves) :]))
            if len(new) == 1:
                insort(leaves, new[0])
            elif new:
                leaves += new
                leaves.sort()
        return self.leaves


class Node:
    """A node with its points. Its children are made when they are first asked for.

    `gains` has a pair (class, weight of its points) for each class that is present. The node is
    `settled` if its points share a class or a leaf. Then any pruning below it can be replaced by
    one of its own labels, with no less gain.
    """

    __slots__ = ("_children", "_slices", "gains", "settled", "span")

    def __init__(self, span: Span, slices: "list[tuple[int, int, list[int], int, int]]") -> None:
        self.span, self._slices = span, slices
        self.gains = [(i, weight * (stop - start)) for i, weight, _, start, stop in slices]
        ends = (leaves[end] for _, _, leaves, start, stop in slices for end in (start, stop - 1))
        self.settled = len(slices) < 2 or len(set(ends)) == 1
        self._children: tuple[Node, Node] | None = None

    @classmethod
    def root(cls, span: Span, leaves: Sequence[list[int]], weights: Sequence[int]) -> "Node":
        """The whole sample, where a point of class i weighs `weights[i]`."""
        return cls(span, [(i, weights[i], own, 0, len(own)) for i, own in enumerate(leaves)])

    def occupied(self) -> list[int]:
        """For each class present, the number of leaves that hold its points."""
        return [len(set(leaves[start:stop])) for _, _, leaves, start, stop in self._slices]

    def children(self, middle: Middle) -> "tuple[Node, Node]":
        """The two halves of a node that is not settled."""
        if self._children is None:
            boundary, left, right = middle(self.span), [], []
            for i, weight, leaves, start, stop in self._slices:
                at = bisect_left(leaves, boundary, start, stop)
                if start < at:
                    left.append((i, weight, leaves, start, at))
                if at < stop:
                    right.append((i, weight, leaves, at, stop))
            first, last = self.span
            self._children = Node((first, boundary), left), Node((boundary, last), right)
        return self._children
