"""Which partial classifiers a sweep must keep: those that no bound and no rival rules out."""

import math
from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import partial
from heapq import nlargest
from itertools import islice
from typing import Any

from xsrm_ref import limits
from xsrm_ref.solvers.select.model import States
from xsrm_ref.solvers.select.packing import Packing, Sum
from xsrm_ref.solvers.select.relaxation import Box, Dual, Relaxation

_RIVALS = 4  # A state that the best few do not dominate is seldom dominated at all.
_FEW_ENDINGS = 16  # With more, a regret is bounded over the whole span, from a shared table.
_SMALL = 10**5  # Tables of this size are always worth making.

Ranked = list[tuple[int, int]]
"""Some states, each after its gain plus its prospects, less any amount that all share."""


class TooWide(Exception):
    """The sweep holds more states than it was given room for."""


class TooLong(TooWide):
    """The sweep needs larger tables than it may have, at any width."""


class Table(dict[Any, int]):
    """The values of a function, each computed when it is first looked up."""

    def __init__(self, function: Callable[[Any], int]) -> None:
        self._function = function

    def __missing__(self, key: Any) -> int:
        value = self[key] = self._function(key)
        return value


def steps_to_rank(states: States) -> int:
    """A large table misses the processor's cache."""
    return len(states) * max(20, 3 * len(states).bit_length())


class Frontier:
    """The rules of one sweep over one box.

    A piece of class i adds `units[i]` to a state, or `last_units[i]` if it is the last piece.
    The outlook of a state is the greatest value, at `prices`, of what can be added to it. A state
    can become a minimiser only if gain - charges[state] + outlook >= needed (Lemma 4).
    """

    def __init__(
        self, relaxation: Relaxation, box: Box, dual: Dual, width: int, goes_on: bool = False
    ) -> None:
        self.relaxation, self.box, self.width = relaxation, box, width
        self.prices, self.rebates, self._floors = dual.prices, dual.rebates, dual.floors
        self.spend, self._goes_on, self.is_complete = relaxation.work.spend, goes_on, True
        self.needed = relaxation.scale.one + sum(dual.floors) - relaxation.ceiling
        most = 4 * max(high for _, high in box) + 2  # Two states may be added.
        self.packing = packing = Packing(len(box), most)
        self.units = [2 << shift for shift in packing.shifts]
        self.last_units = [relaxation.stride << shift for shift in packing.shifts]
        dearest = relaxation.penalty([4 * high for _, high in box])
        self.margin = 2 * relaxation.scale.error(dearest)
        self._impossible = relaxation.scale.one + sum(self.rebates) + abs(self.needed) + 1
        self._unfinished = -1  # The fields of the classes that may get another piece.
        self._terms = 0  # Of leads, since they were last counted as work.
        self._stakes = list(relaxation.model.stakes or ())
        self._regrets = [Table(partial(self._regret, i)) for i in relaxation.classes]
        self._rises: dict[tuple[int, int], list[int]] = {}
        rows = [Table(partial(self._own_charge, i)) for i in relaxation.classes]
        self._charge = Sum(packing, rows)
        self.charges, self._leads = Table(self._charge), Table(self._lead_needed)

    def lower_stake(self, i: int, stake: int) -> None:
        """Notes the weight that class i has still to come.

        A stake that is too high is safe, so the tables last until it has fallen by half.
        """
        if self._stakes and 2 * stake < self._stakes[i]:
            self._stakes[i] = stake
            self._charge.replace(i, Table(partial(self._own_charge, i)))
            for table in self._regrets[i], self.charges, self._leads:
                table.clear()

    def prune(self, states: States, outlook: int) -> States:
        """Those worth keeping of some states that can all be completed in the same ways."""
        charges, leads, least = self.charges, self._leads, self.needed - outlook
        viable = [(charges[state] - gain, state) for state, (gain, _) in states.items()]
        kept: States = {}
        rivals: list[tuple[int, int]] = []
        tied = -math.inf
        for shortfall, state in sorted(viable):
            if -shortfall < least:
                break
            gain = states[state][0]
            for rival, best in rivals:
                if best - gain > leads[rival, state]:
                    break
            else:
                kept[state] = states[state]
                if len(rivals) < _RIVALS and shortfall > tied:  # A twin of a rival adds nothing.
                    rivals.append((state, gain))
                    tied = shortfall + self.margin
        terms, self._terms = self._terms + self._charge.terms(), 0
        self.spend(
            20 + steps_to_rank(states) + 5 * len(kept) * len(rivals) + self.packing.steps * terms
        )
        if (len(charges) + len(leads)) * len(self.box) > limits.STATES:
            charges.clear()
            leads.clear()
        return kept if self.has_room(len(kept)) else dict(islice(kept.items(), self.width))

    def offer(self, whole: States) -> States:
        """Tries whole classifiers as the incumbent, and returns those that it does not beat."""
        relaxation, penalty = self.relaxation, Sum(self.packing, self.relaxation.costs)
        one = relaxation.scale.one
        criteria = {state: one - gain + penalty(state) for state, (gain, _) in whole.items()}
        self.spend(20 * len(whole) + self.packing.steps * penalty.terms())
        if whole:
            best = min(criteria, key=criteria.__getitem__)
            relaxation.offer(self.packing.unpack(best), *whole[best])
        return {state: whole[state] for state in whole if criteria[state] <= relaxation.ceiling}

    def finish(self, i: int) -> None:
        """Notes that class i will get no further piece."""
        self._unfinished &= ~(self.packing.mask << self.packing.shifts[i])

    def unbeaten(self, ranked: Ranked) -> Ranked:
        """States that differ only in finished classes are ranked as their criteria (Lemma 9)."""
        best: dict[int, int] = {}
        unfinished, margin = self._unfinished, self.margin
        return [
            (value, state)
            for value, state in sorted(ranked, reverse=True)
            if value >= best.setdefault(state & unfinished, value) - margin
        ]

    def best(self, ranked: Ranked) -> Ranked:
        """As many as the sweep has room for."""
        return ranked if self.has_room(len(ranked)) else nlargest(self.width, ranked)

    def reserve(self, prospects: int) -> None:
        """Gives up a sweep whose tables would be too large, or take longer than all so far."""
        if prospects > min(limits.STATES, _SMALL + self.relaxation.work.steps):
            raise TooLong
        self.spend(2 * prospects)

    def has_room(self, states: int) -> bool:
        """If not, the sweep ends, or `goes_on` with its best states to find an incumbent."""
        self.relaxation.work.hold(states)
        if states > self.width:
            self.is_complete = False
            if not self._goes_on:
                raise TooWide
        return states <= self.width

    def _endings(self, i: int, spent: int) -> range:
        """What class i may have spent in the end, in a minimiser that is in the box (Lemma 2)."""
        (low, high), stride = self.box[i], self.relaxation.stride
        endings = range(max(spent, 2 * low - 2 + stride), 2 * high + 1, stride)
        cost, affordable = self.relaxation.costs[i], self.relaxation.ceiling
        if self._stakes:
            if self._stakes[i] == 0:
                endings = endings[: spent in endings]
            affordable = min(affordable, cost[spent] + self._stakes[i] + self.margin)
        return endings[: bisect_right(endings, affordable, key=cost.__getitem__)]

    def _own_charge(self, i: int, spent: int) -> int:
        """The price of class i's pieces so far, and the rise in its floor that they force."""
        endings, price = self._endings(i, spent), self.prices[i]
        if not endings:
            return self._impossible
        floor = self.relaxation.floor(i, ((endings[0] + 1) // 2, (endings[-1] + 1) // 2), price)
        return price * ((spent + 1) // 2) + floor - self._floors[i]

    def _lead_needed(self, rival_and_state: tuple[int, int]) -> int:
        """The lead in gain past which the rival beats every completion of the state (Lemma 5)."""
        lead = self.margin
        for i, rivals, own in self.packing.differences(*rival_and_state):
            lead += self._regrets[i][rivals, own]
            self._terms += 1
        return lead

    def _regret(self, i: int, pair: tuple[int, int]) -> int:
        """The most that class i can cost the rival beyond what it costs the state."""
        (rivals, own), cost = pair, self.relaxation.costs[i]
        endings: Sequence[int] = self._endings(i, own)
        if self.relaxation.concave:  # Past the least level, the difference is monotone.
            endings = [*endings[:2], *endings[-1:]]
        if len(endings) > _FEW_ENDINGS:
            by_copying = self._greatest_rise(i, rivals - own, endings[0])
        else:
            by_copying = max([cost[end - own + rivals] - cost[end] for end in endings], default=0)
            self._terms += len(endings) // 4
        if not self._stakes:
            return by_copying
        return min(by_copying, cost[rivals] - cost[own] + self._stakes[i])

    def _greatest_rise(self, i: int, more: int, first: int) -> int:
        """The most that spending `more` adds to the cost of any ending from the first on."""
        cost, top, stride = self.relaxation.costs[i], 2 * self.box[i][1], self.relaxation.stride
        rises = self._rises.setdefault((i, more), [cost[top + more] - cost[top]])  # From the top.
        self.spend(5 * len(ends := range(top - stride * len(rises), first - 1, -stride)))
        for end in ends:
            rises.append(max(rises[-1], cost[end + more] - cost[end]))
        return rises[(top - first) // stride]
