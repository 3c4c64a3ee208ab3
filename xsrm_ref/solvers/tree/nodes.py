"""A sample in a tree. Leaves are numbered from the left, so a node is an interval of leaves."""

from bisect import bisect_left
from collections.abc import Callable, Sequence

Span = tuple[int, int]
"""A node of a tree: its first leaf, and the leaf after its last."""

Middle = Callable[[Span], int]
"""The first leaf of a node's right child."""

Slices = tuple[tuple[int, int, int], ...]
"""For each class present, the class and where its points start and stop in its list of leaves."""

Gains = tuple[tuple[int, int], ...]


class Node:
    """A node with its points. `gains` has a pair (class, weight) for each class that is present.

    It is `settled` if its points share a class or a leaf. Then any pruning below it can be
    replaced by one of its own labels, with no less gain. It is also settled at the greatest depth.
    """

    __slots__ = ("children", "depth", "gains", "settled", "slices", "span")

    def __init__(self, span: Span, depth: int, slices: Slices, gains: Gains, settled: bool) -> None:
        self.span, self.depth, self.slices = span, depth, slices
        self.gains, self.settled = gains, settled
        self.children: tuple[Node, Node] | None = None


class Nodes:
    """The nodes of a tree on one sample, each made when it is first asked for.

    `leaves[i]` holds the leaf of each point of class i, ascending. No node lies below `depth`.
    """

    def __init__(
        self,
        span: Span,
        middle: Middle,
        leaves: Sequence[list[int]],
        weights: Sequence[int],
        depth: int,
    ) -> None:
        self._middle, self.leaves, self._weights, self._depth = middle, leaves, weights, depth
        self.root = self._node(span, 0, [(i, 0, len(own)) for i, own in enumerate(leaves)])

    def children(self, node: Node) -> tuple[Node, Node]:
        """The two halves of a node that is not settled."""
        if node.children is None:
            (first, last), middle = node.span, self._middle(node.span)
            left, right = [], []
            for i, start, stop in node.slices:
                at = bisect_left(self.leaves[i], middle, start, stop)
                if start < at:
                    left.append((i, start, at))
                if at < stop:
                    right.append((i, at, stop))
            depth = node.depth + 1
            node.children = (
                self._node((first, middle), depth, left),
                self._node((middle, last), depth, right),
            )
        return node.children

    def _node(self, span: Span, depth: int, slices: list[tuple[int, int, int]]) -> Node:
        gains = [(i, self._weights[i] * (stop - start)) for i, start, stop in slices]
        settled = len(slices) < 2 or depth >= self._depth
        if not settled:
            ends = {self.leaves[i][end] for i, start, stop in slices for end in (start, stop - 1)}
            settled = len(ends) == 1
        # The garbage collector passes over tuples of integers, but not over lists.
        return Node(span, depth, tuple(slices), tuple(gains), settled)
