"""The classifiers that could reach a target, as the paths of a small graph in a good order."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from operator import itemgetter
from typing import Any

from xsrm_ref.solvers.erm.budgets import Arc, Budgeted
from xsrm_ref.solvers.erm.packing import Packing
from xsrm_ref.solvers.select.model import dot

Link = tuple[int, int, int, int, int, tuple[Arc, ...]]
"""Arcs in a row: (tail, head, value, packed use, whether they change the parity, the arcs)."""

_DEAR = 8  # A budget is dear if this many times its price reach the typical one.
_LONGEST = 64  # The arcs in one link, which are copied as it grows.


class Graph:
    """The paths that have the value needed at some prices, if they also pay for unused budget.

    The *parity* is that of what is left of the dear budgets together. If it ends odd, one of those
    is not used up. That matters, because a piece inside another adds two pieces.
    """

    def __init__(self, problem: Budgeted[Any], target: int, counted: set[int]) -> None:
        budgets = problem.budgets
        self.packing = packing = Packing(budgets, counted)
        self._prices = prices = [price * (i in counted) for i, price in enumerate(problem.prices)]
        allowance = dot(prices, budgets)
        self.needed = target - allowance
        paid = sorted([price for price, budget in zip(prices, budgets) if price and budget]) or [1]
        self.typical = max(paid[len(paid) // 2], sum(paid) // (4 * len(paid)))
        dear = [i for i in counted if _DEAR * prices[i] >= self.typical]
        self.dear = sum([packing.units[i] for i in dear])
        self._unused = min([prices[i] for i in dear], default=0)
        self._parity = (packing.full & self.dear).bit_count() & 1

        # The last pass has this value or more, so there is a path.
        arcs = problem.arcs(prices, target - dot(problem.prices, budgets))
        problem.spend(50 * len(arcs))
        self._adopt(self._linked(arcs))
        self.bound = self.outlooks[0][self._parity] + allowance
        """No classifier that reaches the target gains more."""
        if self.bound >= target:
            self._adopt(_reordered(_joined(self._viable(), packing), packing))
            problem.spend(30 * len(self.links) + 3 * len(counted) ** 2)

    def price(self, packed: int) -> int:
        return sum([self._prices[i] * count for i, count in self.packing.counts(packed)])

    def _linked(self, arcs: list[Arc]) -> list[Link]:
        kinds = {}
        for uses in set(map(itemgetter(3), arcs)):
            use = sum([self.packing.units[i] for i in uses])
            kinds[uses] = self.price(use), use, (use & self.dear).bit_count() & 1
        links: list[Link] = []
        for arc in arcs:
            tail, head, gain, uses, _ = arc
            price, use, flips = kinds[uses]
            links.append((tail, head, gain - price, use, flips, (arc,)))
        return links

    def _adopt(self, links: list[Link]) -> None:
        """Sets the links and the `outlooks`: the most that can be added from each node on."""
        self.links, self.end = links, max(map(itemgetter(1), links))
        self.outlooks = outlooks = {self.end: (0, -self._unused)}
        for tail, head, value, _, flips, _ in reversed(links):
            if ahead := outlooks.get(head):
                even, odd = ahead[flips] + value, ahead[1 - flips] + value
                a, b = outlooks.get(tail) or (even, odd)
                outlooks[tail] = a if a > even else even, b if b > odd else odd

    def _viable(self) -> list[Link]:
        """The links of the paths that have the value needed."""
        needed, outlooks = self.needed, self.outlooks
        never = needed - max(outlooks[0]) - 1
        values, viable = {0: (never, 0) if self._parity else (0, never)}, []
        for link in self.links:
            tail, head, value, _, flips, _ = link
            if (behind := values.get(tail)) and (ahead := outlooks.get(head)):
                even, odd = behind[flips] + value, behind[1 - flips] + value
                if even + ahead[0] >= needed or odd + ahead[1] >= needed:
                    viable.append(link)
                    a, b = values.get(head) or (even, odd)
                    values[head] = a if a > even else even, b if b > odd else odd
        return viable


def _joined(links: list[Link], packing: Packing) -> list[Link]:
    """Leaves out each node with one way in and one way out, unless a field might overflow."""
    ways = Counter(map(itemgetter(0), links))
    ways.update(map(itemgetter(1), links))
    joined: list[Link] = []
    into: dict[int, int] = {}  # For each node, the index of a link that ends there.
    for link in links:
        tail, head, value, use, flips, arcs = link
        if tail and ways[tail] == 2:
            first, _, its_value, its_use, its_flips, its_arcs = joined[at := into[tail]]
            if len(its_arcs) < _LONGEST and not packing.excess(use := use + its_use, packing.full):
                joined[at] = first, head, its_value + value, use, its_flips ^ flips, its_arcs + arcs
                into[head] = at
                continue
        into[head] = len(joined)
        joined.append(link)
    return joined


def _reordered(links: list[Link], packing: Packing) -> list[Link]:
    """The nodes on every path cut a graph into *stretches*, which may come in any order.

    This order keeps few budgets open at a time. Stretches that offer no choice come first.
    """
    stretches: dict[int, list[Link]] = {}
    furthest = 0
    for link in links:
        if link[0] == furthest:
            stretch = stretches[furthest] = []
        stretch.append(link)
        furthest = max(furthest, link[1])
    groups: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
    for (start, stretch), end in zip(stretches.items(), [*stretches, furthest][1:]):
        used = 0
        for link in stretch:
            used |= link[3]
        groups[used if len(stretch) > 1 else 0].append((start, end))
    budgets = {used: [i for i, _ in packing.counts(used)] for used in groups}
    rank = _opening_order(budgets.values())
    ordered, at = [], 0
    for used in sorted(groups, key=lambda u: sorted([rank[i] for i in budgets[u]], reverse=True)):
        for start, end in groups[used]:
            shift, at = at - start, at + end - start
            ordered += [(t + shift, h + shift, v, u, f, a) for t, h, v, u, f, a in stretches[start]]
    return ordered


def _opening_order(groups: Iterable[list[int]]) -> dict[int, int]:
    """Ranks the budgets. Each turn finishes the one that needs the fewest others to be opened."""
    neighbours: defaultdict[int, set[int]] = defaultdict(set)
    for group in groups:
        for i in group:
            neighbours[i].update(group)
    rank: dict[int, int] = {}
    while neighbours:
        first = min(neighbours, key=lambda i: 2 * len(neighbours[i]) - (i in rank))
        opened = neighbours.pop(first)
        for i in sorted(opened):
            rank[i] = len(rank)
        for others in neighbours.values():
            others -= opened
    return rank
