"""The dynamic programme over a graph. A state is what is left of each budget that is counted."""

from array import array
from collections.abc import Mapping
from functools import cache
from itertools import count, groupby
from typing import Any

from xsrm_ref.solvers.erm.budgets import Arc, Budgeted
from xsrm_ref.solvers.erm.graph import Graph

Table = dict[int, tuple[int, int]]
"""For each state at a node, the greatest value of a path to it, and that path's last move.

A *move* packs the index of a link with that of the move before it. Paths of nested tuples would
keep the garbage collector busy for as long as the sweep itself takes.
"""

Reach = tuple[int, int] | None
"""The least and the most of each budget that some paths use, if there are any."""

_MOST_TIERS = 8
_PULL = 8  # Being this many pieces from the mixture ranks like losing one typical price.


class Sweep:
    """One sweep, which holds at most `width` states at a node. It is `complete` if that is all.

    A state's *slack* is the most value that it can still lose and be of use. Its tier is its slack
    in units of `_tier`, and it is judged by the paths ahead that lose less than the next tier.
    """

    def __init__(self, problem: Budgeted[Any], graph: Graph, target: int, width: int) -> None:
        self._problem, self._graph, self._packing = problem, graph, graph.packing
        self._needed, self._width, self.complete = target - graph.allowance, width, True
        self._best = {node: max(values) for node, values in graph.outlooks.items()}
        self._tiers = min(_MOST_TIERS, 1 + width // 32)
        self._tier = (self._best[0] - self._needed) // self._tiers + 1
        self._price = cache(graph.price)
        paid = sorted([p for p, budget in zip(problem.prices, problem.budgets) if p > 1 and budget])
        self._pull = paid[len(paid) // 2] // _PULL if paid else 0
        self._reach = self._reaches()

    def best_path(self, flow: Mapping[Any, float]) -> list[Arc]:
        """The best that reaches the target, or none. `flow` has the pieces' shares of a mixture."""
        links, packing = self._graph.links, self._packing
        tables: dict[int, Table] = {0: {packing.full: (0, 0)}}
        moves = array("q")
        left, aim = [float(budget) for budget in self._problem.budgets], packing.full
        for tail, leaving in groupby(range(len(links)), lambda index: links[index][0]):
            states = tables.pop(tail, {})
            self._problem.work.hold(len(states))
            if len(states) > self._width:
                states = self._narrowed(states, tail, aim)
            first = len(moves) * len(links)
            moves.extend([move for _, move in states.values()])
            for index in leaving:
                _, head, _, _, arcs = links[index]
                if states and head in self._reach:
                    self._follow(first + index, states, tables.setdefault(head, {}))
                for _, _, _, uses, piece in arcs:
                    for i in uses if piece in flow else ():
                        was, left[i] = round(left[i]), max(0, left[i] - flow[piece])
                        aim -= (was - round(left[i])) * packing.units[i]
        path: list[Arc] = []
        for _, move in tables.get(self._graph.end, {}).values():  # Only the state 0 is left.
            before = 1
            while before:
                before, index = divmod(move, len(links))
                path += links[index][4]
                move = moves[before]
        return path

    def _follow(self, first: int, states: Table, table: Table) -> None:
        """Takes the states along a link. Budget that no path ahead can use is paid for and dropped,
        so a class whose points have all passed no longer tells states apart."""
        links = self._graph.links
        _, head, added, use, _ = links[first % len(links)]
        packing, odd, needed = self._packing, self._graph.odd, self._needed
        guards, tier, least = packing.guards, self._tier, needed - self._best[head]
        by_parity = [needed - outlook for outlook in self._graph.outlooks[head]]
        tests = [
            reach and (guards - reach[0] - use, guards - reach[1] - packing.ones, reach[1])
            for reach in self._reach[head]
        ]
        each = max(6, len(states).bit_length() - 4)  # A large table misses the processor's cache.
        self._problem.spend(20 + 4 * len(tests) + each * len(states), packing.size)
        for move, (state, (value, _)) in zip(count(first, len(links)), states.items()):
            value += added
            if value < least or not (test := tests[(value - least) // tier]):
                continue
            enough, too_much, most = test
            if (state + enough) & guards != guards:
                continue
            state -= use
            if (state + too_much) & guards:
                spare = packing.excess(state, most)
                state, value = state - spare, value - self._price(spare)
            if value < by_parity[(state & odd).bit_count() & 1]:
                continue
            if state not in table or value > table[state][0]:
                table[state] = value, move

    def _narrowed(self, states: Table, node: int, aim: int) -> Table:
        """Keeps those that lose least and are nearest to what the mixture has left."""
        self.complete = False
        self._problem.spend(15 * len(states), self._packing.size)
        graph, distance = self._graph, self._packing.distance
        outlook, pull = graph.outlooks[node], self._pull
        *_, (_, most) = filter(None, self._reach[node])
        aim -= self._packing.excess(aim, most)

        def shortfall(state: int) -> int:
            return pull * distance(state, aim) - states[state][0] - outlook[graph.parity(state)]

        return {state: states[state] for state in sorted(states, key=shortfall)[: self._width // 2]}

    def _reaches(self) -> dict[int, list[Reach]]:
        """For each node and tier, the reach of the paths ahead that keep within the budgets."""
        excess, full, tiers = self._packing.excess, self._packing.full, self._tiers
        reaches: dict[int, list[Reach]] = {self._graph.end: [(0, 0)] * tiers}
        self._problem.spend((15 + 10 * tiers) * len(self._graph.links), self._packing.size)
        for tail, head, value, use, _ in reversed(self._graph.links):
            lost = (self._best[tail] - self._best[head] - value) // self._tier
            for tier, ahead in zip(range(lost, tiers), reaches.get(head, ())):
                if not ahead or (use and excess(ahead[0] + use, full)):
                    continue
                least, most = ahead
                if use:
                    least, most = least + use, full - excess(full, most + use)
                own = reaches.get(tail) or reaches.setdefault(tail, [None] * tiers)
                if other := own[tier]:
                    least, most = least - excess(least, other[0]), most + excess(other[1], most)
                own[tier] = least, most
        return reaches
