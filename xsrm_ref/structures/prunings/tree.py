"""Binary trees of cuts in R^d. Nothing here recurses, so a tree may have any depth."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

from xsrm_ref import limits
from xsrm_ref.inputs import Real
from xsrm_ref.solvers.tree.nodes import Span
from xsrm_ref.structures.prunings.space import Point, Space

T = TypeVar("T")


class Split(NamedTuple):
    """x goes left if x[feature] < cut. The other fields serve scikit-learn's trees."""

    feature: int
    cut: Real
    closed: bool = False
    """The cut itself goes left."""
    missing_left: bool = False
    written: tuple[str, str] | None = None
    """The same test in single precision, as an operator and a short decimal."""


Branch = tuple[Split, T, T] | None
"""A node's split and its two children, or None for a leaf."""


def preorder(root: T, branch: Callable[[T], Branch[T]]) -> Iterator[tuple[T, Split | None]]:
    """Each node with its split, before those on its left and then those on its right."""
    budget = limits.Budget("NODES", "the tree has more nodes", "use a smaller tree")
    stack = [root]
    while stack:
        budget.spend(1)
        node = stack.pop()
        if parts := branch(node):
            stack += parts[2], parts[1]
        yield node, parts[0] if parts else None


@dataclass(frozen=True, repr=False)
class Tree:
    """A tree written out: its splits in preorder, with None for each leaf."""

    splits: tuple[Split | None, ...]
    space: Space

    @classmethod
    def grown(
        cls, root: T, branch: Callable[[T], Branch[T]], space: Space
    ) -> tuple["Tree", list[T]]:
        """The tree that `branch` describes, and the nodes that became its leaves."""
        nodes = list(preorder(root, branch))
        tree = cls(tuple([split for _, split in nodes]), space)
        return tree, [node for node, split in nodes if split is None]

    @property
    def leaves(self) -> int:
        """The number of leaves."""
        return len(self.splits) // 2 + 1

    @property
    def root(self) -> Span:
        """The node that holds every leaf."""
        return 0, self.leaves

    @cached_property
    def depths(self) -> tuple[int, ...]:
        """The number of cuts on the path to each leaf."""
        depths, stack = [], [0]
        for split in self.splits:
            depth = stack.pop()
            if split:
                stack += depth + 1, depth + 1
            else:
                depths.append(depth)
        return tuple(depths)

    @cached_property
    def depth(self) -> int:
        """The number of cuts on the longest path."""
        return max(self.depths)

    def branch(self, node: Span) -> Branch[Span]:
        """The node's split and its children, or None for a leaf."""
        return self._branches.get(node)

    def middle(self, node: Span) -> int:
        """The first leaf of the node's right child."""
        return self._branches[node][2][0]

    def leaf(self, x: Point) -> int:
        """The number of the leaf that holds x."""
        node, branches = self.root, self._branches
        while node in branches:
            (feature, cut, closed, missing_left, _), left, right = branches[node]
            value = x[feature]
            goes_left = (
                value < cut or (closed and value == cut) or (missing_left and value != value)
            )
            node = left if goes_left else right
        return node[0]

    @cached_property
    def _branches(self) -> dict[Span, tuple[Split, Span, Span]]:
        branches, done, last = {}, [], self.leaves
        for split in reversed(self.splits):
            if split is None:
                done.append((last - 1, last))
                last -= 1
            else:
                left, right = done.pop(), done.pop()
                done.append((left[0], right[1]))
                branches[done[-1]] = split, left, right
        return branches

    def __repr__(self) -> str:
        return f"<tree with {self.leaves:,} {'leaf' if self.leaves == 1 else 'leaves'}>"
