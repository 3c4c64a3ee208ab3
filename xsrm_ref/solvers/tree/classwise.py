"""Each class's best leaves of a tree, if it is alone and pays a multiplier for each cell.

The cells are the settled nodes. A pruning has each in exactly one leaf, so a multiplier may be
negative, and a class may then want a leaf that holds none of its points.
"""

from collections.abc import Iterator, Sequence
from itertools import repeat
from operator import itemgetter
from typing import Any, NamedTuple

from xsrm_ref.solvers.tree.nodes import Gains, Node, Nodes

Edge = tuple[int, int, int, int, Sequence[Any]]
"""Part of a concave bound on the surplus of r leaves: its slope and its width. Along it a class
gains the cells from a start to a stop, which may lie before, and those of some other edges."""

_Bounds = tuple[dict[int, list[Edge]], list[Edge]]  # For each class present, and for any other.
_NOTHING: _Bounds = {}, []


class Place(NamedTuple):
    """A node, with the cells from `start` to `stop`."""

    start: int
    stop: int
    gains: Gains


def places(nodes: Nodes) -> Iterator[Place]:
    """All nodes down to the settled ones. Children come before their parent, the left one first."""
    cells = 0
    stack: list[tuple[Node, int | None]] = [(nodes.root, None)]
    while stack:
        node, start = stack.pop()
        if node.settled:
            yield Place(cells, cells := cells + 1, node.gains)
        elif start is None:
            left, right = nodes.children(node)
            stack += (node, cells), (right, None), (left, None)
        else:
            yield Place(start, cells, node.gains)


def hulls(
    all_places: Sequence[Place], totals: Sequence[int], most: Sequence[int]
) -> list[list[Edge]]:
    """For each class, a bound that holds up to `most[i]` leaves."""
    done: list[_Bounds] = []
    longest = max(most)
    for start, stop, gains in all_places:
        left, left_absent = right, right_absent = _NOTHING
        if stop - start > 1:
            (right, right_absent), (left, left_absent) = done.pop(), done.pop()
        fee, present = totals[stop] - totals[start], {}
        for i, gain in gains:
            edges = _side_by_side(left.get(i, left_absent), right.get(i, right_absent), most[i])
            present[i] = _or_one_leaf(edges, gain - fee, start, stop) if gain > fee else edges
        absent = _side_by_side(left_absent, right_absent, longest)
        done.append((present, _or_one_leaf(absent, -fee, start, stop) if fee < 0 else absent))
    return [done[0][0][i] for i in range(len(most))]


def slopes(edges: list[Edge]) -> Iterator[int]:
    """What a first, a second, … leaf adds to the bound."""
    for slope, width, *_ in edges:
        yield from repeat(slope, width)


def _side_by_side(left: list[Edge], right: list[Edge], most: int) -> list[Edge]:
    if not (left and right):
        return left or right
    return sorted(left + right, key=itemgetter(0), reverse=True)[:most]


def _or_one_leaf(edges: list[Edge], surplus: int, start: int, stop: int) -> list[Edge]:
    """The bound raised to this surplus at one leaf, and joined from there to a later corner."""
    if edges and surplus <= edges[0][0]:
        return edges
    rise, run = -surplus, -1
    slope = width = passed = 0
    for corner, edge in enumerate(edges, 1):
        if edge[0] <= slope:
            break
        rise, run = rise + edge[0] * edge[1], run + edge[1]
        if rise > slope * run:  # Then run > 0, since one leaf gives less than the surplus.
            slope, width, passed = -(-rise // run), run, corner
    joining = [(slope, width, stop, start, edges[:passed]), *edges[passed:]] if passed else []
    return [(surplus, 1, start, stop, ()), *joining]
