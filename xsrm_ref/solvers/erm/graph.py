"""The classifiers that could reach a target, as the paths of a small graph in a good order."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from operator import itemgetter
from typing import Any

from xsrm_ref.solvers.erm.budgets import Arc, Budgeted
from xsrm_ref.solvers.erm.packing import Link, Packing
from xsrm_ref.solvers.erm.parity import odd_set
from xsrm_ref.solvers.select.model import dot

_LONGEST = 64  # The arcs in one link, which are copied as it grows.


class Graph:
    """The paths that could reach a target. A path's gain is its value, less the price of the budget
    that it leaves unused, plus the `allowance`, which is the price of all the budgets.

    The *parity* is that of what is left of the budgets in `odd`. If it ends as 1, one of them is
    not used up. That matters, because a piece inside another adds two pieces.
    """

    def __init__(self, problem: Budgeted[Any], target: int, counted: set[int]) -> None:
        self.packing = packing = Packing(problem.budgets, counted)
        self._prices = prices = [price * (i in counted) for i, price in enumerate(problem.prices)]
        self.allowance = dot(prices, problem.budgets)
        # The best pass has the value asked for here, so there is a path.
        arcs = problem.arcs(prices, target - dot(problem.prices, problem.budgets))
        problem.spend(40 * len(arcs), packing.size // 4)
        links, self.end = self._linked(arcs), max(map(itemgetter(1), arcs))
        self.odd = odd_set(links, self.end, packing, prices)
        self._adopt(links)
        self.bound = self.outlooks[0][self.parity(packing.full)] + self.allowance
        """No classifier that reaches the target gains more."""
        if self.bound >= target:
            viable = self._viable(target - self.allowance)
            self._adopt(_reordered(_joined(viable, packing), packing))
            problem.spend(25 * len(self.links) + 2 * len(counted) ** 2)

    def price(self, packed: int) -> int:
        return sum([self._prices[i] * count for i, count in self.packing.counts(packed)])

    def parity(self, packed: int) -> int:
        return (packed & self.odd).bit_count() & 1

    def _linked(self, arcs: list[Arc]) -> list[Link]:
        kinds = set(map(itemgetter(3), arcs))
        use = {kind: sum([self.packing.units[i] for i in kind]) for kind in kinds}
        price = {kind: self.price(use[kind]) for kind in kinds}
        return [(arc[0], arc[1], arc[2] - price[arc[3]], use[arc[3]], (arc,)) for arc in arcs]

    def _adopt(self, links: list[Link]) -> None:
        """Sets the links and the `outlooks`: the most that a node can add, at each parity."""
        self.links = links
        unused = min([self._prices[i] for i, _ in self.packing.counts(self.odd)], default=0)
        self.outlooks = outlooks = {self.end: (0, -unused)}
        for tail, head, value, use, _ in reversed(links):
            if ahead := outlooks.get(head):
                flip = use and self.parity(use)
                even, odd = ahead[flip] + value, ahead[1 - flip] + value
                a, b = outlooks.get(tail) or (even, odd)
                outlooks[tail] = a if a > even else even, b if b > odd else odd

    def _viable(self, needed: int) -> list[Link]:
        """The links of the paths that have the value needed."""
        outlooks = self.outlooks
        never = needed - max(outlooks[0]) - 1
        values, viable = {0: (never, 0) if self.parity(self.packing.full) else (0, never)}, []
        for link in self.links:
            tail, head, value, use, _ = link
            if (behind := values.get(tail)) and (ahead := outlooks.get(head)):
                flip = use and self.parity(use)
                even, odd = behind[flip] + value, behind[1 - flip] + value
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
        tail, head, value, use, arcs = link
        if tail and ways[tail] == 2:
            first, _, its_value, its_use, its_arcs = joined[at := into[tail]]
            if len(its_arcs) < _LONGEST and not packing.excess(use := use + its_use, packing.full):
                joined[at] = first, head, its_value + value, use, its_arcs + arcs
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
            ordered += [(t + shift, h + shift, v, u, a) for t, h, v, u, a in stretches[start]]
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
