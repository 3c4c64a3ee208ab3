"""The cells of a tree in doubles, and which to split. Only speed depends on this module."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, islice
from statistics import median
from typing import cast

from xsrm_ref.solvers.classwise.bound import reduced
from xsrm_ref.solvers.classwise.cells import Answer, cheapest, doubles
from xsrm_ref.solvers.select.relaxation import Box, Relaxation, Span
from xsrm_ref.solvers.tree.classwise import Edge, Leaf, hull, side_by_side, slopes, taken
from xsrm_ref.solvers.tree.layout import Layout, weight
from xsrm_ref.solvers.tree.model import TreeModel
from xsrm_ref.solvers.tree.nodes import Node

_ONE = (
    2.0**50
)  # A hull rounds its slopes to whole numbers, so the doubles in it are scaled by this.
_HARMLESS = 0.7  # A cell is split if it could give a class more than this share of a leaf's price.


class Estimates:
    """The part of `Cells` that serves the search for multipliers."""

    def __init__(self, relaxation: Relaxation) -> None:
        self._relaxation, self._model = relaxation, cast(TreeModel, relaxation.model)
        self._costs: list[list[float]] = [[] for _ in relaxation.classes]
        self._limits = [math.inf] * len(self._costs)  # The least so far of `_limit`.
        self.sizes: list[float] = []

    def lay_out(self, opened: set[Node]) -> None:
        self.layout = Layout(self._model.nodes, opened)
        self._relaxation.work.spend(self.layout.steps)

    def first_multipliers(self, prices: Sequence[int]) -> list[float]:
        """Each cell has its best value as a leaf, and a share of what any node above it adds."""
        prices = [min(prices[i], stake // 4) for i, stake in self._model.nodes.root.gains]
        values, one = self._model.values(prices), self._relaxation.scale.one
        self._estimate({node for node in values if node.children and node.children[0] in values})
        ends = [0.0, *accumulate(self.sizes)]
        rates = [0.0] * len(ends)
        for start, stop, node in self.layout.places:
            below = self._model.nodes.children(node) if stop - start > 1 else ()
            added = max(-one, min(one, values[node] - sum([values[child] for child in below])))
            rate = added / one / (ends[stop] - ends[start] + 1 / _ONE)
            rates[start], rates[stop] = rates[start] + rate, rates[stop] - rate
        return [rate * size for rate, size in zip(accumulate(rates), self.sizes)]

    def refined(self, box: Box, multipliers: list[float]) -> list[float]:
        while True:
            totals = [0.0, *accumulate([x * _ONE for x in multipliers])]
            fillers = self.layout.fillers(totals)
            limits = [self._limit(i, span, totals, fillers) for i, span in enumerate(box)]
            opened, finer = self._split(multipliers, limits)
            if len(finer) == len(multipliers):
                break
            multipliers = finer
            self._estimate(opened)
        if all(new > _HARMLESS * old for new, old in zip(limits, self._limits)):
            return multipliers
        self._limits = list(map(min, limits, self._limits))
        return finer

    def answerer(self, box: Box) -> Callable[[list[float]], Iterator[Answer]]:
        """It looks at no leaf within a cell, nor at any that is far from repaying its cost."""
        leasts = [limit * _ONE / 2 for limit in self._limits]
        owns = [[o for o in own if o[2] > least] for own, least in zip(self._owns, leasts)]

        def answer(totals: list[float]) -> Iterator[Answer]:
            totals = [total * _ONE for total in totals]
            fillers = self.layout.fillers(totals)
            self._relaxation.work.spend(10 * len(totals) + 4 * sum(map(len, owns)))
            for i, (own, least, (low, high)) in enumerate(zip(owns, leasts, box)):
                leaves = [(g - totals[b] + totals[a], a, b) for a, b, g, _ in own]
                edges = self._hull(leaves, least, fillers, high)
                if sum([edge[1] for edge in edges if edge[0] > least]) < max(1, low):
                    edges = self._hull(leaves, 0, fillers, high)
                floor, count = self._cheapest(i, (low, high), edges)
                yield floor / _ONE, count, taken(edges, count)

        return answer

    def _estimate(self, opened: set[Node]) -> None:
        self.lay_out(opened)
        one, owns, cells = self._relaxation.scale.one, self.layout.owns, self.layout.cells
        self._relaxation.work.spend(self.layout.steps)
        pairs = zip(self._model.nodes.root.gains, self._model.nodes.leaves)
        point = median([stake / one / len(leaves) for (_, stake), leaves in pairs])
        self._owns = [[(a, b, g / one * _ONE, g / w) for a, b, g, w in own] for own in owns]
        self.sizes = [max([g / one for _, g in cell.gains], default=point) for cell in cells]

    def _limit(self, i: int, span: Span, totals: list[float], fillers: list[Edge]) -> float:
        """The surplus that class i should not be able to find within one cell."""
        own = self._owns[i]
        self._relaxation.work.spend(12 * len(own))
        fees = [totals[b] - totals[a] for a, b, _, _ in own]
        leaves = [(g - min(fee, fee * part), a, b) for (a, b, g, part), fee in zip(own, fees)]
        count = max(1, self._cheapest(i, span, self._hull(leaves, 0, fillers, span[1]))[1])
        cost = self._cost(i, count + 1)
        limit = _HARMLESS * (cost[count + 1] - cost[count])
        if count == 1:  # The first leaf is free, and has only to beat the best that there is.
            best, stake = max([o[2] - fee for o, fee in zip(own, fees)]), own[-1][2]
            limit = min(limit, max(best, min(limit, stake / 4) / 10))
        return limit / _ONE

    def _split(
        self, multipliers: list[float], limits: list[float]
    ) -> tuple[set[Node], list[float]]:
        """The nodes to open, so that no cell is over a limit, and the new multipliers."""
        one, children = self._relaxation.scale.one, self._model.nodes.children
        opened, finer = set(self.layout.opened), []
        stack = list(zip(self.layout.cells, multipliers))[::-1]
        while stack:
            node, fee = stack.pop()
            whole = 0 if node.settled else weight(node)
            spare = whole and 1 - max(0, fee) / (whole / one)
            if spare > 0 and any(gain / one * spare > limits[i] for i, gain in node.gains):
                opened.add(node)
                stack += [(part, fee * (weight(part) / whole)) for part in children(node)[::-1]]
            else:
                finer.append(fee)
        self._relaxation.work.spend(25 * len(finer) + 250 * (len(finer) - len(multipliers)))
        return opened, finer

    def _hull(self, leaves: list[Leaf], least: float, fillers: list[Edge], most: int) -> list[Edge]:
        leaves = [leaf for leaf in leaves if leaf[0] > least]
        self._relaxation.work.spend(120 + 20 * len(leaves) + 8 * min(most, len(fillers)))
        return side_by_side(hull(leaves, most), fillers, most)

    def _cheapest(self, i: int, span: Span, edges: list[Edge]) -> tuple[float, int]:
        found = list(islice(slopes(edges), span[1]))
        return cheapest(reduced(self._cost(i, max(span[0], len(found))), found), span[0])

    def _cost(self, i: int, most: int) -> list[float]:
        """Class i's cost of each count up to this."""
        own, cost = self._costs[i], self._relaxation.costs[i]
        if more := [cost[2 * count] for count in range(len(own), most + 1)]:
            own += [x * _ONE for x in doubles(self._relaxation, more, cost[0])]
        return own[: most + 1]
