"""The sizes that an optimum can have under a penalty of unknown shape, found in doubles.

For any λ, ε at a fixed total is a constant plus the classes' reduced costs, and none is negative.
So λ and the allocation that bounds them need no exact arithmetic. They affect only time.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from operator import add

from xsrm_ref.paper.loss import Vector
from xsrm_ref.solvers.allocation.curves import Curve
from xsrm_ref.solvers.allocation.enclosed import RELATIVE_ERROR, UNDERFLOW

Kind = tuple[Curve, int]
"""A class's curve and floor."""


def sieve(kinds: Sequence[Kind], surplus: int) -> tuple[dict[Kind, list[int]], Vector, float]:
    """The ascending sizes that remain for each kind, a good allocation, and its gap."""
    members = defaultdict(list)
    for i, kind in enumerate(kinds):
        members[kind].append(i)
    # A table lists a curve by the examples above its floor.
    tables = {
        (f, floor): [*map(f.rough, range(floor, floor + surplus + 1))] for f, floor in members
    }
    extra, multiplier = _on_the_hulls(list(zip(tables.values(), members.values())), surplus)

    margin, reduced, least = 2 * RELATIVE_ERROR, {}, {}
    for kind, table in tables.items():  # Each entry is at most its true value.
        slope = multiplier - margin * abs(multiplier)
        reduced[kind] = [(1 - margin) * value + slope * j for j, value in enumerate(table)]
        least[kind] = min(reduced[kind])

    def cost(kind: Kind, j: int) -> float:
        error = margin * (tables[kind][j] + abs(multiplier) * j) + UNDERFLOW
        return reduced[kind][j] - least[kind] + 2 * error

    rest = surplus - sum(extra)
    taker = min(range(len(kinds)), key=lambda i: cost(kinds[i], extra[i] + rest))
    extra[taker] += rest
    for kind, (*_, i) in members.items():  # It shares the best it can with one class of each kind.
        if i != taker:
            both = extra[taker] + extra[i]
            sums = [*map(add, reduced[kinds[taker]], reduced[kind][both::-1])]
            extra[taker] = sums.index(min(sums))
            extra[i] = both - extra[taker]
    gap = 1.000001 * sum(map(cost, kinds, extra))  # The factor covers the roundings of the sum.
    if not math.isfinite(gap + sum(map(sum, reduced.values()))):
        gap = math.inf  # Doubles cannot hold these values, and rule out nothing.
    sizes = {
        kind: [m for m, low in enumerate(own, kind[1]) if not low - least[kind] > gap]
        for kind, own in reduced.items()
    }
    return sizes, tuple([floor + j for (_, floor), j in zip(kinds, extra)]), gap


def _on_the_hulls(
    tables: Sequence[tuple[list[float], list[int]]], surplus: int
) -> tuple[list[int], float]:
    """Takes the steepest edges while they fit. λ is the gain of the first that does not."""
    edges = [
        ((table[b] - table[a]) / (b - a), b - a, classes)
        for table, classes in tables
        for a, b in pairwise(_corners(table))
    ]
    edges.sort(key=lambda edge: edge[0])
    extra = [0] * sum([len(classes) for _, classes in tables])
    steps = ((slope, length, i) for slope, length, classes in edges for i in classes)
    slope, length, i = next(steps)
    while length <= surplus:  # Each class alone could take it all, and there are two or more.
        extra[i] += length
        surplus -= length
        slope, length, i = next(steps)
    return extra, -slope


def _corners(table: list[float]) -> list[int]:
    """The places on the lower convex hull, along which the slopes, as rounded, never fall."""
    corners, slopes = [0], [-math.inf]
    for j in range(1, len(table)):
        while (slope := (table[j] - table[corners[-1]]) / (j - corners[-1])) < slopes[-1]:
            corners.pop()
            slopes.pop()
        corners.append(j)
        slopes.append(slope)
    return corners
