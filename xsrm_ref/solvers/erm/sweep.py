"""The dynamic programme over a graph. A state is what is left of each budget that is counted."""

from array import array
from collections.abc import Mapping
from itertools import count, groupby
from typing import Any

from xsrm_ref.solvers.erm.budgets import Arc, Budgeted
from xsrm_ref.solvers.erm.graph import Graph, Leg
from xsrm_ref.solvers.erm.parity import is_odd

State = tuple[int, int, int, int]
"""A path to a node: (its value, its gain, what it leaves of the open budgets, its last move).

A *move* packs the index of a link with that of the move before it. Paths of nested tuples would
keep the garbage collector busy for as long as the sweep itself takes.
"""

Table = dict[int, State]
"""The greatest gain for what is left of the budgets, apart from cuts, which follow from them."""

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
        self._problem, self._graph = problem, graph
        self._needed, self._width, self.complete = target - graph.allowance, width, True
        self._links = [link for leg in graph.legs for link in leg.links]
        self._tiers = min(_MOST_TIERS, 1 + width // 32)
        self._tier = max(0, graph.outlooks[0] - self._needed) // self._tiers + 1
        paid = sorted([p for p, budget in zip(graph.prices, problem.budgets) if p > 1 and budget])
        self._pull = paid[len(paid) // 2] // _PULL if paid else 0
        self._reach = self._reaches()

    def best_path(self, flow: Mapping[Any, float]) -> list[Arc]:
        """The best that reaches the target, or none. `flow` has the pieces' shares of a mixture."""
        links, legs = self._links, {leg.links[0][0]: leg for leg in self._graph.legs}
        tables: dict[int, Table] = {0: {0: (0, 0, 0, 0)}}
        moves, leg, size = array("q"), legs[0], len(self._problem.budgets)
        left, aim = [float(budget) for budget in self._problem.budgets], 0
        for tail, leaving in groupby(range(len(links)), lambda index: links[index][0]):
            states = list(tables.pop(tail, {}).values())
            if not (states or tables):
                break
            self._problem.work.hold(
                len(states) * len(leg.packing.units) // len(self._graph.budgets)
            )
            if len(states) > self._width:
                states = self._narrowed(states, leg, tail, aim)
            if tail in legs:
                leg = legs[tail]
                states = [(v, gain, state + leg.fresh, move) for v, gain, state, move in states]
                aim = leg.packing.cleared(aim, leg.opened) + leg.fresh
            first, units = len(moves) * len(links), leg.packing.units
            moves.extend([move for _, _, _, move in states])
            for index in leaving:
                _, head, _, _, _, arcs = links[index]
                if states and head in self._reach:
                    self._follow(leg, first + index, states, tables.setdefault(head, {}))
                for _, _, _, uses, piece in arcs:
                    for i in uses if piece in flow else ():
                        if i in units and i < size:
                            was, left[i] = round(left[i]), max(0, left[i] - flow[piece])
                            aim -= (was - round(left[i])) * units[i]
        path: list[Arc] = []
        for _, _, _, move in tables.get(self._graph.end, {}).values():  # Only the state 0 is left.
            before = 1
            while before:
                before, index = divmod(move, len(links))
                path += links[index][5]
                move = moves[before]
        return path

    def _follow(self, leg: Leg, first: int, states: list[State], table: Table) -> None:
        """Takes the states along a link. Budget that no path ahead can use is paid for and dropped,
        so a class whose points have all passed no longer tells states apart."""
        _, head, added, gained, use, _ = self._links[first % len(self._links)]
        packing, own, odd, tier = leg.packing, leg.own, leg.odd, self._tier
        guards, least = packing.guards, self._needed - self._graph.outlooks[head]
        by_parity = [self._needed - outlook for outlook in self._graph.by_parity[head]]
        by_parity = by_parity[::-1] if leg.unopened else by_parity
        tests = [
            reach and (guards - reach[0] - use, guards - reach[1] - packing.ones, reach[1])
            for reach in self._reach[head]
        ]
        each = max(6, len(states).bit_length() - 4)  # A large table misses the processor's cache.
        self._problem.spend(20 + 4 * len(tests) + each * len(states), packing.size)
        for move, (value, gain, state, _) in zip(count(first, len(self._links)), states):
            value += added
            if value < least or not (test := tests[(value - least) // tier]):
                continue
            enough, too_much, most = test
            if (state + enough) & guards != guards:
                continue
            state -= use
            if (state + too_much) & guards:
                spare = packing.excess(state, most)
                state, value = state - spare, value - packing.price(spare)
            if value < by_parity[((lifted := state + guards) & odd).bit_count() & 1]:
                continue
            gain += gained
            if not (known := table.get(key := lifted & own)) or gain > known[1]:
                table[key] = value, gain, state, move

    def _narrowed(self, states: list[State], leg: Leg, node: int, aim: int) -> list[State]:
        """Keeps those that lose least and are nearest to what the mixture has left."""
        self.complete, packing, own, pull = False, leg.packing, leg.own, self._pull
        self._problem.spend(15 * len(states), packing.size)
        *_, (_, most) = filter(None, self._reach[node])
        outlooks = self._graph.by_parity[node]
        aim = (aim - packing.excess(aim, most) + packing.guards) & own

        def shortfall(state: State) -> int:
            outlook = outlooks[is_odd(leg.odd, lifted := state[2] + packing.guards) ^ leg.unopened]
            return pull * packing.distance(lifted & own, aim) - state[0] - outlook

        return sorted(states, key=shortfall)[: self._width // 2]

    def _reaches(self) -> dict[int, list[Reach]]:
        """For each node and tier, the reach of the paths ahead that keep within the budgets."""
        outlooks, tiers = self._graph.outlooks, self._tiers
        reaches: dict[int, list[Reach]] = {self._graph.end: [(0, 0)] * tiers}
        for packing, opened, _, caps, _, _, _, links in reversed(self._graph.legs):
            self._problem.spend((12 + 10 * tiers) * len(links), packing.size)
            excess, cleared = packing.excess, packing.cleared
            for tail, head, value, _, use, _ in reversed(links):
                lost = (outlooks[tail] - outlooks[head] - value) // self._tier
                for tier, ahead in zip(range(lost, tiers), reaches.get(head, ())):
                    if not ahead or (use and excess(ahead[0] + use, caps)):
                        continue
                    least, most = ahead
                    if use:
                        least, most = least + use, caps - excess(caps, most + use)
                    own = reaches.get(tail) or reaches.setdefault(tail, [None] * tiers)
                    if other := own[tier]:
                        least, most = least - excess(least, other[0]), most + excess(other[1], most)
                    own[tier] = least, most
            if first := reaches.get(links[0][0]):  # States come here before any budget opens.
                first[:] = [r and (cleared(r[0], opened), cleared(r[1], opened)) for r in first]
        return reaches
