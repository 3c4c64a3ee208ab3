"""How many leaves each class can have in a pruning that no exchange improves.

An exchange replaces what lies below one node. It pays `dear[i]` for each leaf of class i that it
adds, and gets back `cheap[i]`, which is no more, for each that it removes. A class's last leaf
gives nothing back, since k is 2 with it or without it. A filler is a leaf that holds no point of
its own class.

A set of classes, or a vector of counts, is packed into an integer with a field for each class.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from xsrm_ref.solvers.select.frontier import Table
from xsrm_ref.solvers.select.packing import Packing
from xsrm_ref.solvers.tree.nodes import Node, Nodes


class _Visit(NamedTuple):
    """A node on the way down, with what is known of any such pruning that has the node."""

    node: Node
    outside: int  # The classes that have a leaf elsewhere.
    nets: list[int]  # For each class present: its gain, less what its leaf here would give back.
    floor: int  # The net gain of the best leaf that an exchange could put here.
    children: tuple[Node, ...]


class Exchanges:
    """`fewest` must be asked first: `most` uses its prices and the classes that it has placed."""

    def __init__(self, nodes: Nodes, most: int, spend: Callable[[int], None]) -> None:
        self._root, self._children, self._spend = nodes.root, nodes.children, spend
        self._packing = Packing(len(nodes.leaves), 2 * most)
        self._units = [1 << shift for shift in self._packing.shifts]
        self._dear: Sequence[int] = ()
        self._sure: dict[Node, int] = {}  # The classes that must have a leaf at or below a node.

    def fewest(self, dear: Sequence[int]) -> list[int]:
        """A lower bound for each class. It counts on getting nothing back."""
        units, least = self._units, min(dear)
        nodes, splits = [self._root], {}
        for node in nodes:
            if not node.settled and sum([gain > dear[i] for i, gain in node.gains]) > 1:
                splits[node] = self._children(node)
                nodes += splits[node]
        self._spend(_steps(nodes))
        self._dear, self._sure = dear, Table(self._dominant)
        best: dict[Node, tuple[int, int, int]] = {}  # Its value and its classes, and the bound.
        for node in reversed(nodes):
            value, classes = max([(-least, 0), *[(g - dear[i], units[i]) for i, g in node.gains]])
            counts = sure = self._sure[node]
            if node in splits:
                left, right = splits[node]
                split, used = best[left][0] + best[right][0], best[left][1] | best[right][1]
                below = self._sure[left] | self._sure[right]
                # A leaf whose class the split uses too is kept, and is not paid for again.
                labels = sum(
                    units[i]
                    for i, gain in node.gains
                    if gain >= max(value, split + (dear[i] if used & units[i] else 0))
                )
                if not labels:
                    counts = best[left][2] + best[right][2] + (sure & ~below)
                    sure |= below
                elif labels.bit_count() == 1:
                    counts = sure = sure | (below & labels)
                value, classes = max((value, classes), (split, used))
            best[node], self._sure[node] = (value, classes, counts), sure
        return list(self._packing.unpack(best[self._root][2]))

    def most(self, cheap: Sequence[int], fillers: Iterable[int]) -> list[int]:
        """An upper bound for each class, if only these have fillers beside other leaves."""
        fillers = sorted(fillers, key=cheap.__getitem__)
        visits = self._descend(cheap)
        self._spend(2 * _steps([visit.node for visit in visits]) + len(fillers) * len(visits))
        possible = self._possible(visits, cheap, fillers)
        # A class has the most leaves if it takes each lowest node that it can have. Two siblings
        # count as one, since they would be merged.
        below: dict[Node, tuple[int, int, int]] = {}
        for node, labels, children in reversed(possible):
            counts = lowest = labels
            if children:
                (left, left_lowest, on_left), (right, right_lowest, on_right) = map(
                    below.pop, children
                )
                lowest &= ~(on_left | on_right)
                counts = left + right + lowest - (left_lowest & right_lowest)
                labels |= on_left | on_right
            below[node] = counts, lowest, labels
        return list(self._packing.unpack(below[self._root][0]))

    def _dominant(self, node: Node) -> int:
        """The class, if any, whose leaf gains more here than all the others could."""
        total, dear = sum([gain for _, gain in node.gains]), self._dear
        return sum([self._units[i] for i, gain in node.gains if gain - dear[i] > total - gain])

    def _descend(self, cheap: Sequence[int]) -> list[_Visit]:
        """The nodes above which a split might pay, parents first."""
        units, dear, sure, least = self._units, self._dear, self._sure, min(self._dear)
        visits, queue = [], [(self._root, 0)]
        for node, outside in queue:
            nets = [gain - cheap[i] if outside & units[i] else gain for i, gain in node.gains]
            floor = max([-least, *[gain - dear[i] for i, gain in node.gains]])
            children: tuple[Node, ...] = ()
            if not node.settled and sorted(nets)[-2] > 0:
                left, right = children = self._children(node)
                queue += (left, outside | sure[right]), (right, outside | sure[left])
            visits.append(_Visit(node, outside, nets, floor, children))
        return visits

    def _possible(
        self, visits: list[_Visit], cheap: Sequence[int], fillers: list[int]
    ) -> list[tuple[Node, int, tuple[Node, ...]]]:
        """Each node that the pruning can have, its possible classes, and its children if any."""
        units = self._units
        values, splits = self._values(visits, cheap, min(cheap[fillers[0]], *self._dear))
        needs, possible = {self._root: visits[0].floor}, []
        for node, outside, nets, floor, children in visits:
            if node not in needs:
                continue
            floor = max(floor, needs[node])
            labels = sum([units[i] for (i, _), net in zip(node.gains, nets) if net >= floor])
            if floor <= 0:
                for i in fillers:
                    if -cheap[i] >= floor or not outside & units[i]:
                        labels |= units[i]
            if node in splits:
                # Neither child may fall short of its best by more than the split has to spare.
                split, needed = splits[node]
                if (spare := split - max(needed, needs[node])) >= 0:
                    needs.update((child, values[child] - spare) for child in children)
            possible.append((node, labels, children if children and children[0] in needs else ()))
        return possible

    def _values(
        self, visits: list[_Visit], cheap: Sequence[int], filler: int
    ) -> tuple[dict[Node, int], dict[Node, tuple[int, int]]]:
        """Each node's greatest net gain. For a split that can stay: its own, and what it needs."""
        units, sure, everyone = self._units, self._sure, sum(self._units)
        values: dict[Node, int] = {}
        splits: dict[Node, tuple[int, int]] = {}
        for node, outside, nets, floor, children in reversed(visits):
            values[node] = leaf = max([-filler if outside == everyone else 0, *nets])
            if children:
                left, right = children
                split = values[left] + values[right]
                # Each child has counted on the other to keep these classes, but both go.
                if both := sure[left] & sure[right] & ~outside:
                    split += sum([cheap[i] for i, _ in node.gains if both & units[i]])
                # A split must beat a leaf of each class that it uses. It may leave out the best
                # class only if two others pay, and together beat a new leaf.
                needed, paying = leaf, sorted([net for net in nets if net > 0])
                if len(paying) > 2 and sum(paying) - leaf > floor:
                    needed = max(floor, paying[1])
                if split > needed:
                    values[node], splits[node] = max(leaf, split), (split, needed)
        return values, splits


def _steps(nodes: list[Node]) -> int:
    """Each node costs more in a large pass, which keeps the garbage collector busy."""
    each = max(40, 12 * len(nodes).bit_length() - 90)
    return sum([each + 6 * len(node.gains) for node in nodes])
