"""The classifiers that could reach a target, as the paths of a small graph in a good order."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from heapq import heappop, heappush
from itertools import chain, count
from operator import itemgetter
from typing import Any, NamedTuple

from xsrm_ref.solvers.erm.budgets import GRAIN, Arc, Budgeted
from xsrm_ref.solvers.erm.network import Costs, Network, costs_of, rows_of
from xsrm_ref.solvers.erm.packing import Packing
from xsrm_ref.solvers.erm.parity import is_odd

Link = tuple[int, int, int, int, int, list[Arc]]
"""Arcs in a row: (tail, head, value, gain, packed use, the arcs)."""

Stretch = list[list[Arc]]
"""The rows of arcs between two nodes that lie on every path."""


class Leg(NamedTuple):
    """Stretches that share a packing. Some budgets open at its start, in fields that were free."""

    packing: Packing
    opened: int  # The mask of those fields,
    fresh: int  # and those budgets.
    caps: int  # The most that can be left of each budget.
    own: int  # The mask of all but the cuts.
    odd: int  # A 1 in each field of the odd set.
    unopened: int  # The parity of the budgets of that set that open later.
    links: list[Link]


class Graph:
    """The paths that could reach a target. A path's gain is its value, less the price of the budget
    that it leaves unused, plus the `allowance`, which is the price of the budgets that it can use.

    A counted budget is *open* from the first stretch that uses it to the last. The stretches may
    come in any order, and this one keeps few open at a time.
    """

    def __init__(
        self, problem: Budgeted[Any], network: Network, target: int, counted: set[int]
    ) -> None:
        arcs, counted = network.reaching(target), counted | network.in_cuts
        stretches, self.budgets = _stretches(rows_of(arcs)), list(network.budgets)
        budgets, forced = self.budgets, [arc for s in stretches if len(s) == 1 for arc in s[0]]
        for i in chain.from_iterable(map(itemgetter(3), forced)):
            budgets[max(i, ~i)] -= 1 if i >= 0 else -1
        self.prices = prices = [price * (i in counted) for i, price in enumerate(network.prices)]
        kinds, times = Counter(map(itemgetter(3), arcs)), [0] * (2 * len(budgets))
        problem.spend(25 * len(arcs) + 10 * sum(map(len, kinds)))
        for kind, many in kinds.items():
            for i in kind:
                times[i] += many
        caps = [budget + times[~i] for i, budget in enumerate(budgets)]
        # A difference of two counts is within twice this. Small fields would spoil `distance`.
        most = max([63, *[abs(budgets[i]) + times[i] + times[~i] for i in counted]])
        groups = _groups([s for s in stretches if len(s) > 1], kinds, counted, len(problem.budgets))
        costs = costs_of(kinds, prices)
        problem.spend(sum([len(used) ** 2 for used in groups]))
        # Arcs on every path have their use taken off the budgets, and come first as one link.
        first: Link = (0, 1, gain := sum(map(itemgetter(2), forced)), gain, 0, forced)
        odd = network.odd_set(target) & set[int]().union(*groups)
        unopened = sum([budgets[i] for i in odd]) % 2
        self.legs = [Leg(Packing(1, {}, prices), 0, 0, 0, 0, 0, unopened, [first])]
        self.end, self.allowance, units = 1, 0, dict[int, int]()
        for used, fields, new in _fields(list(groups)):
            if new:
                packing = Packing(most.bit_length() + 2, fields, prices)
                problem.spend(50 + 15 * len(fields), packing.size)
                own = packing.mask([i for i in fields if i < len(problem.budgets)])
                opened, fresh = packing.mask(new), packing.pack(budgets, new)
                unopened = (unopened + sum([budgets[i] for i in odd.intersection(new)])) % 2
                ones = sum([packing.units[i] for i in fields if i in odd])
                self.legs.append(
                    Leg(packing, opened, fresh, packing.pack(caps, fields), own, ones, unopened, [])
                )
                self.allowance += sum([prices[i] * budgets[i] for i in new])
                units = packing.units | {~i: -unit for i, unit in packing.units.items()}
            for stretch in groups[used]:
                self._append(stretch, costs, units)
        self.by_parity = outlooks = {self.end: (0, -min([prices[i] for i in odd], default=0))}
        """The most that each node can add, if what is left of the odd set is even or odd."""
        for leg in reversed(self.legs):
            problem.spend(20 * len(leg.links))
            for tail, head, value, _, use, _ in reversed(leg.links):
                ahead, flip = outlooks[head], use and is_odd(leg.odd, use + leg.packing.guards)
                a, b = ahead[flip] + value, ahead[1 - flip] + value
                c, d = outlooks.get(tail) or (a, b)
                outlooks[tail] = a if a > c else c, b if b > d else d
        self.outlooks = {node: max(pair) for node, pair in outlooks.items()}
        self.bound = outlooks[0][sum([budgets[i] for i in odd]) % 2] + self.allowance
        """No classifier that reaches the target gains more."""
        if any(caps[i] < 0 for i in counted):
            self.bound = target - GRAIN

    def _append(self, stretch: Stretch, costs: Costs, units: dict[int, int]) -> None:
        links, shift = self.legs[-1].links, self.end - stretch[0][0][0]
        for row in stretch:
            cost = gain = use = 0
            for _, _, its_gain, uses, _ in row:
                cost, gain = cost + costs[uses], gain + its_gain
                for i in uses:
                    use += units.get(i, 0)
            links.append((row[0][0] + shift, row[-1][1] + shift, gain - cost, gain, use, row))
        self.end = links[-1][1]  # No node lies between the last tail and the end.


def _groups(
    stretches: list[Stretch], kinds: Iterable[tuple[int, ...]], counted: set[int], size: int
) -> dict[frozenset[int], list[Stretch]]:
    """In a good order, each set of counted budgets with the stretches that use just those."""
    touched = {kind: counted.intersection([max(i, ~i) for i in kind]) for kind in kinds}
    groups: defaultdict[frozenset[int], list[Stretch]] = defaultdict(list)
    for stretch in stretches:
        uses = {arc[3] for row in stretch for arc in row}
        groups[frozenset[int]().union(*map(touched.__getitem__, uses))].append(stretch)
    # Cuts stay out of a table's keys, so they need no place in the order.
    own = {used: frozenset([i for i in used if i < size]) for used in groups}
    rank = _opening_order(own.values()).__getitem__
    order = sorted(groups, key=lambda used: sorted(map(rank, own[used]), reverse=True))
    return {used: groups[used] for used in order}


def _stretches(rows: list[list[Arc]]) -> list[Stretch]:
    stretches: list[Stretch] = []
    furthest = 0
    for row in rows:
        if row[0][0] == furthest:
            stretches.append([])
        stretches[-1].append(row)
        furthest = max(furthest, row[-1][1])
    return stretches


def _opening_order(groups: Iterable[frozenset[int]]) -> dict[int, int]:
    """Ranks the budgets. Each turn finishes the one that needs the fewest others to be opened."""
    neighbours: defaultdict[int, set[int]] = defaultdict(set)
    for group in groups:
        for i in group:
            neighbours[i] |= group
    waiting = {i: set(others) for i, others in neighbours.items()}
    rank: dict[int, int] = {}
    heap = sorted([(2 * len(others), i) for i, others in waiting.items()])
    while heap:
        opened = waiting.pop(heappop(heap)[1], set())
        rank.update(zip(sorted(opened), count(len(rank))))
        for i in waiting.keys() & set[int]().union(*[neighbours[j] for j in opened]):
            waiting[i] -= opened
            heappush(heap, (2 * len(waiting[i]) - (i in rank), i))
    return rank


def _fields(
    order: list[frozenset[int]],
) -> Iterator[tuple[frozenset[int], dict[int, int], list[int]]]:
    """Each group in turn, the field of each open budget, and the budgets that it opens."""
    last = {i: used for used in order for i in used}
    fields: dict[int, int] = {}
    free: list[int] = []
    for used in order:
        for i in (new := [i for i in used if i not in fields]):
            fields[i] = heappop(free) if free else len(fields)
        yield used, fields, new
        for i in used:
            if last[i] is used:
                heappush(free, fields.pop(i))
