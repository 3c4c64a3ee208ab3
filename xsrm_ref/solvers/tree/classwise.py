"""One class's best leaves of a tree, if it is alone and each leaf has a given surplus."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, repeat
from operator import itemgetter
from typing import Any

Leaf = tuple[Any, int, int]
"""A node's surplus, and where its cells start and stop."""

Edge = tuple[Any, int, int, int, Sequence[Any]]
"""Part of a concave bound on the surplus of r leaves: its slope and its width. Along it a class
gains the cells from a start to a stop, which may lie before, and those of some other edges."""

_SLOPE = itemgetter(0)


def hull(leaves: Iterable[Leaf], most: int) -> list[Edge]:
    """A bound that holds up to `most` leaves. Each has a surplus, and follows those in it."""
    edges: list[Edge] = []
    done: list[tuple[int, int]] = []  # The start of each subtree so far, and its first edge.
    for surplus, start, stop in leaves:
        first = len(edges)
        while done and done[-1][0] >= start:
            first = done.pop()[1]
        done.append((start, first))
        if first == len(edges):
            edges.append((surplus, 1, start, stop, ()))
        else:
            below = sorted(edges[first:], key=_SLOPE, reverse=True)[:most]
            edges[first:] = _or_one_leaf(below, surplus, start, stop)
    return side_by_side(edges, [], most)


def side_by_side(left: list[Edge], right: list[Edge], most: int) -> list[Edge]:
    """The bound for leaves of two kinds."""
    return sorted(left + right[:most], key=_SLOPE, reverse=True)[:most]


def slopes(edges: list[Edge]) -> Iterator[Any]:
    """What a first, a second, … leaf adds to the bound."""
    for slope, width, *_ in edges:
        yield from repeat(slope, width)


def taken(edges: list[Edge], count: int) -> Iterator[tuple[int, int]]:
    """The cells of the first corner with this many leaves or more."""
    firsts = accumulate([edge[1] for edge in edges], initial=0)
    along = [edge for edge, first in zip(edges, firsts) if first < count]
    for _, _, start, stop, more in along:
        yield start, stop
        along += more


def _or_one_leaf(edges: list[Edge], surplus: Any, start: int, stop: int) -> list[Edge]:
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
