"""The top of a tree, down to some nodes that serve as cells."""

from collections.abc import Sequence, Set
from typing import NamedTuple

from xsrm_ref.solvers.classwise.bound import N
from xsrm_ref.solvers.tree.classwise import Edge, hull
from xsrm_ref.solvers.tree.nodes import Node, Nodes


class Place(NamedTuple):
    """A node, with the cells from `start` to `stop`."""

    start: int
    stop: int
    node: Node


Own = list[tuple[int, int, int, int]]
"""For each node that holds a class: its start and stop, the class's weight there, and the weight
of all classes if the node is a cell that could be split, or else the class's again."""


class Layout:
    """The `opened` nodes and their children. Places come from the left, each after those in it."""

    def __init__(self, nodes: Nodes, opened: Set[Node]) -> None:
        self.opened = opened
        self.cells: list[Node] = []
        self.places: list[Place] = []
        stack: list[tuple[Node, int | None]] = [(nodes.root, None)]
        while stack:
            node, start = stack.pop()
            if node not in opened:
                self.places.append(Place(len(self.cells), len(self.cells) + 1, node))
                self.cells.append(node)
            elif start is None:
                left, right = nodes.children(node)
                stack += (node, len(self.cells)), (right, None), (left, None)
            else:
                self.places.append(Place(start, len(self.cells), node))
        self.owns: list[Own] = [[] for _ in nodes.leaves]
        for start, stop, node in self.places:
            whole = 0 if node.settled or node in opened else weight(node)
            for i, gain in node.gains:
                self.owns[i].append((start, stop, gain, whole or gain))
        self.steps = 60 * len(self.places) + 15 * sum(map(len, self.owns))

    def fillers(self, totals: Sequence[N]) -> list[Edge]:
        """A bound on the surplus of leaves that gain nothing. It needs negative multipliers."""
        leaves = [(s, a, b) for a, b, _ in self.places if (s := totals[a] - totals[b]) > 0]
        return hull(leaves, len(leaves))


def weight(node: Node) -> int:
    """That of all its points."""
    return sum([gain for _, gain in node.gains])


def surplus_within(gain: int, whole: int, fee: int) -> int:
    """The most that any leaves within a cell give a class, if the fee is spread over its weight."""
    return gain - min(fee, fee * gain // whole)
