"""Classifiers as the paths of arcs that are written out, so that any arc can use any budgets."""

from collections import Counter
from collections.abc import Iterable, Sequence
from operator import itemgetter, neg
from typing import Any

from xsrm_ref.solvers.erm.budgets import Arc, Budgeted
from xsrm_ref.solvers.erm.parity import changes, odd_sets, ones
from xsrm_ref.solvers.select.model import dot

Costs = dict[tuple[int, ...], int]
"""The price of each kind of use."""


class Network:
    """Arcs that form every classifier within the budgets that gains `floor` or more.

    None of those gains over `dual`. The budgets are the problem's, and then any cuts.
    """

    def __init__(self, problem: Budgeted[Any], floor: int) -> None:
        self._problem, self.floor, self.budgets = problem, floor, problem.budgets
        # The floor is no higher than the problem's dual bound, so there is a path.
        self.arcs = problem.arcs(problem.prices, floor - dot(problem.prices, problem.budgets))
        self.in_cuts: set[int] = set()
        """The problem's budgets from which the cuts follow."""
        self._end = max(map(itemgetter(1), self.arcs))
        self.reprice(problem.prices)

    def reprice(self, prices: Sequence[int]) -> None:
        """Bounds the gain of the classifiers that take each arc."""
        self.prices, costs = prices, costs_of(set(map(itemgetter(3), self.arcs)), prices)
        self._problem.spend(12 * len(self.arcs) + 10 * len(costs))
        outlooks, firsts = best_paths(self.arcs, costs, self._end)
        self.firsts = {node: self.arcs[index] for node, index in firsts.items()}
        behind = {0: dot(prices, self.budgets)}
        self.dual, self._bounds = behind[0] + outlooks[0], [-1] * len(self.arcs)
        for index, (tail, head, gain, uses, _) in enumerate(self.arcs):
            if tail in behind and head in outlooks:
                value = behind[tail] + gain - costs[uses]
                if head not in behind or value > behind[head]:
                    behind[head] = value
                self._bounds[index] = value + outlooks[head]

    def reaching(self, target: int) -> list[Arc]:
        """The arcs of the paths that could gain this much, which is not negative."""
        self._problem.spend(len(self.arcs))
        return [arc for arc, bound in zip(self.arcs, self._bounds) if bound >= target]

    def odd_set(self, target: int) -> set[int]:
        """The set whose parity costs most to put right, by a detour or by leaving a budget."""
        arcs, bounds = self.reaching(target), [bound for bound in self._bounds if bound >= target]
        self._problem.spend(8 * len(arcs) + 10 * len(self.budgets))
        each, left = changes(arcs, {arc[0]: self.firsts[arc[0]] for arc in arcs}, self.budgets)
        pairs = [(self.dual - price, 1 << i) for i, price in enumerate(self.prices)]
        pairs += [(bound, change) for bound, change in zip(bounds, each) if change]
        order = dict.fromkeys([change for _, change in sorted(pairs, reverse=True)])
        *_, last = 0, *odd_sets(self._problem, order, left, [1] * len(self.budgets))
        return set(ones(last))

    def raise_floor(self, floor: int) -> None:
        """Leaves out the arcs that cannot reach it. It is no higher than `dual`."""
        if floor > self.floor:
            self.floor, self.arcs = floor, self.reaching(floor)
            self._bounds = [bound for bound in self._bounds if bound >= floor]


def costs_of(kinds: Iterable[tuple[int, ...]], prices: Sequence[int]) -> Costs:
    price = [*prices, *map(neg, reversed(prices))].__getitem__
    return {kind: sum(map(price, kind)) for kind in kinds}


def best_paths(arcs: list[Arc], costs: Costs, end: int) -> tuple[dict[int, int], dict[int, int]]:
    """From the end back, the most that each node can add, and the index of an arc that does."""
    outlooks, firsts, node, best = {end: 0}, {}, end, 0
    for index, (tail, head, gain, uses, _) in zip(range(len(arcs) - 1, -1, -1), reversed(arcs)):
        if head in outlooks:
            value = gain - costs[uses] + outlooks[head]
            if tail != node or value > best:
                outlooks[node := tail] = best = value
                firsts[tail] = index
    return outlooks, firsts


def rows_of(arcs: list[Arc]) -> list[list[Arc]]:
    """Joins the arcs at each node that has one way in and one way out."""
    ways = Counter(map(itemgetter(0), arcs))
    ways.update(map(itemgetter(1), arcs))
    rows: list[list[Arc]] = []
    into: dict[int, list[Arc]] = {}
    for arc in arcs:
        if ways[arc[0]] == 2 and arc[0] in into:
            row = into[arc[0]]
        else:
            rows.append(row := [])
        row.append(arc)
        into[arc[1]] = row
    return rows
