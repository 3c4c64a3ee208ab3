"""Densities that are constant on boxes in R^d: where they overlap, and what tells them apart."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import accumulate
from operator import sub
from statistics import median_low
from typing import Any

from xsrm_ref import limits
from xsrm_ref.inputs.boxes import Box, Side

_Part = tuple[tuple[tuple[Any, Any], ...], Any]
"""A box, with whatever it carries."""

# The steps that it takes to visit a region, and each box and side in it; and to average two ends.
_REGION, _BOX, _SIDE, _MIDDLE = 80, 18, 1, 36


def volume(box: Iterable[Side]) -> Fraction:
    """The product of the lengths of the sides."""
    top = bottom = 1
    for low, high in box:
        (a, b), (c, d) = low.as_integer_ratio(), high.as_integer_ratio()
        top, bottom = top * (c * b - a * d), bottom * b * d
    return Fraction(top, bottom)


def _key(x: Any) -> tuple[float, Any]:
    """Sorts as x does, since rounding keeps order, but seldom has to compare two fractions."""
    try:
        return float(x), x
    except OverflowError:
        return math.inf if x > 0 else -math.inf, x


def bayes_loss(weighted: Sequence[Sequence[tuple[Box, Fraction]]]) -> Fraction:
    """∫ (Σ pᵢfᵢ - max pᵢfᵢ), from each class's boxes with their shares of pᵢ.

    Space is halved until a region holds one class, or until every density is constant on it.
    """
    boxes = [box for own in weighted for box, _ in own]
    edges = [sorted({end for side in sides for end in side}, key=_key) for sides in zip(*boxes)]
    # An end is known by its rank among the edges, since integers compare faster than fractions.
    ranks = [{end: rank for rank, end in enumerate(own)} for own in edges]
    parts: list[_Part] = [
        (tuple([(r[low], r[high]) for r, (low, high) in zip(ranks, box)]), (i, mass / volume(box)))
        for i, own in enumerate(weighted)
        for box, mass in own
    ]
    budget = limits.Budget("ENUMERATION", "the boxes cut out more cells", "use fewer boxes")
    steps = limits.Budget("STEPS", "the Bayes loss needs more steps", "use fewer boxes")
    space = tuple([(0, len(own) - 1) for own in edges])
    waiting = [(space, parts, defaultdict[int, Fraction](Fraction))]
    loss = Fraction()
    while waiting:
        region, parts, heights = waiting.pop()
        budget.spend(len(parts))
        steps.spend(_REGION + (len(parts) + 2) * (_BOX + _SIDE * len(region)))
        if len({*heights, *(i for _, (i, _) in parts)}) < 2:
            continue
        for i, height in [load for box, load in parts if box == region]:
            heights[i] += height
        if smaller := [(box, load) for box, load in parts if box != region]:
            feature, cut = _middle_edge(region, [box for box, _ in smaller])
            halves = zip(_halves(region, feature, cut), _divided(smaller, feature, cut))
            waiting += [(half, inside, heights.copy()) for half, inside in halves]
        else:
            cell = [(own[low], own[high]) for own, (low, high) in zip(edges, region)]
            loss += volume(cell) * (sum(heights.values()) - max(heights.values()))
    return loss


def witnesses_on_the_line(
    supports: Sequence[Sequence[Box]], grid: Iterable[Any]
) -> list[list[Any]]:
    """For each class, the first point of each cell that it reaches. Ends and the grid cut cells."""
    unions = [_union([side for (side,) in own]) for own in supports]
    edges = sorted(map(_key, [*grid, *(low for own in unions for low, _ in own)]))
    spans = [[[bisect_left(edges, _key(end)) for end in side] for side in own] for own in unions]
    return [[x for low, high in own for _, x in edges[low:high]] for own in spans]


def witnesses_in_a_tree(supports: Sequence[Sequence[Box]], tree: Any) -> list[list[Any]] | None:
    """A point of each highest node that one class has to itself, or None if two share a leaf.

    A pruning that is right on these points stays right, with no more leaves of any class, when
    it is cut back to those nodes. Then it is right on all the boxes.
    """
    witnesses: list[list[Any]] = [[] for _ in supports]
    budget = limits.Budget("ENUMERATION", "F* needs more nodes", "use a shallower tree")
    steps = limits.Budget("STEPS", "F* needs more steps", "use a shallower tree")
    parts: list[_Part] = [(box, i) for i, own in enumerate(supports) for box in own]
    waiting = [(tree.root, parts)]
    while waiting:
        node, parts = waiting.pop()
        budget.spend(len(parts))
        steps.spend(_REGION + _BOX * len(parts))
        box, i = parts[0]
        if all(other == i for _, other in parts):
            steps.spend(_MIDDLE * len(box))
            witnesses[i].append(tuple([(low + high) / 2 for low, high in box]))
            continue
        if (branch := tree.branch(node)) is None:
            return None
        split, *children = branch
        sides = zip(children, _divided(parts, split.feature, split.cut))
        waiting += [(child, inside) for child, inside in sides if inside]
    return witnesses


class Runs:
    """Disjoint intervals in order, which measure their overlap with another by bisection."""

    def __init__(self, runs: Iterable[tuple[Fraction, Fraction]]) -> None:
        self._ends = [end for run in runs for end in run]
        self._doubles = [_key(end)[0] for end in self._ends]
        lengths = map(sub, self._ends[1::2], self._ends[::2])
        self._lengths = list(accumulate(lengths, initial=Fraction()))  # Of all runs before each.

    def length_in(self, low: Fraction, high: Fraction) -> Fraction:
        """The total length of the runs between two points."""
        a, b = self._place(low), self._place(high)
        if a == b:
            return high - low if a % 2 else self._lengths[0]
        return self._length_below(high, b) - self._length_below(low, a)

    def _place(self, x: Fraction) -> int:
        """The number of ends up to x. It is odd inside a run."""
        rough = _key(x)[0]
        near = bisect_left(self._doubles, rough), bisect_right(self._doubles, rough)
        return bisect_right(self._ends, x, *near)

    def _length_below(self, x: Fraction, place: int) -> Fraction:
        whole = self._lengths[place // 2]
        return whole + (x - self._ends[place - 1]) if place % 2 else whole


def _union(sides: Iterable[Side]) -> list[Side]:
    """The same points as disjoint intervals."""
    union: list[Side] = []
    for low, high in sorted(sides, key=lambda side: _key(side[0])):
        if union and low <= union[-1][1]:
            union[-1] = union[-1][0], max(union[-1][1], high)
        else:
            union.append((low, high))
    return union


def _middle_edge(region: Any, boxes: Sequence[Any]) -> tuple[int, int]:
    """The coordinate along which most ends lie inside the region, and the median of those."""
    inside = [
        [end for side in sides for end in side if low < end < high]
        for (low, high), sides in zip(region, zip(*boxes))
    ]
    ends = max(inside, key=len)
    return inside.index(ends), median_low(ends)


def _divided(parts: Iterable[_Part], feature: int, cut: Any) -> tuple[list[_Part], list[_Part]]:
    """What lies on each side of a cut and has positive volume."""
    left, right = [], []
    for box, load in parts:
        low, high = box[feature]
        if high <= cut:
            left.append((box, load))
        elif cut <= low:
            right.append((box, load))
        else:
            below, above = _halves(box, feature, type(low)(cut))
            left.append((below, load))
            right.append((above, load))
    return left, right


def _halves(box: Any, feature: int, cut: Any) -> list[Any]:
    low, high = box[feature]
    return [(*box[:feature], side, *box[feature + 1 :]) for side in ((low, cut), (cut, high))]
