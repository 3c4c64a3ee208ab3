"""The guide of a sweep that has the multipliers of a classwise bound (Lemmas 9 and 11)."""

from collections.abc import Iterator
from itertools import islice
from typing import cast

from xsrm_ref.solvers.classwise.bound import Classwise
from xsrm_ref.solvers.line.classwise import Own
from xsrm_ref.solvers.line.ends import End, ends
from xsrm_ref.solvers.line.sweep import Found, Stop
from xsrm_ref.solvers.line.viterbi import Line
from xsrm_ref.solvers.select.frontier import Frontier
from xsrm_ref.solvers.select.model import States
from xsrm_ref.solvers.select.packing import Sum
from xsrm_ref.solvers.select.relaxation import Relaxation, Span

Row = list[int]
"""A class's prospect for each count of its runs so far."""


def prospects(
    relaxation: Relaxation, i: int, span: Span, own: list[End], totals: list[int], stake: int
) -> list[Row]:
    """Class i's rows, from the end of the line back. Each end has two: in a run that takes its
    entry, and before it in no run. A prospect is the most that the class can still make, alone,
    of its surplus less the cost of its count in the end."""
    low, high = span
    cost, never = relaxation.costs[i], -4 * relaxation.scale.one - relaxation.ceiling - totals[-1]
    later, counts = stake - totals[-1], range(high + 1)  # Where the last run ends on the path.
    idle = [-cost[2 * r] if r >= low else never for r in counts]
    taking = [-cost[2 * r - 2 + relaxation.stride] if r >= max(1, low) else never for r in counts]
    rows = [idle]
    for _, _, _, bottom, top, _, _ in reversed(own):
        surplus, onwards, passed = top - bottom, later - bottom, top - later
        taking = [a + surplus if a + passed > b else b + onwards for a, b in zip(idle, taking)]
        idle = [a if a > b else b for a, b in zip(idle, islice(taking, 1, None))] + idle[-1:]
        rows += taking, idle
        later = bottom
    return rows


class Prospects:
    """A labelling that stands before cell c can become a minimiser only if its gain and its
    classes' prospects reach `_needed(c)`."""

    def __init__(self, classwise: Classwise, owns: list[Own], frontier: Frontier) -> None:
        self._relaxation = relaxation = frontier.relaxation
        self._frontier, self._spend = frontier, frontier.spend
        self._line = cast(Line, relaxation.model)
        self._totals = totals = classwise.totals
        self._base = relaxation.scale.one - relaxation.ceiling - totals[-1]
        self._ends, self._tables = [], []
        for i, (own, span, price) in enumerate(zip(owns, frontier.box, frontier.prices)):
            needed = classwise.without(i) + relaxation.floor(i, span, price) - relaxation.ceiling
            found = ends(own, totals, price, frontier.rebates[i], needed)
            self._spend(10 * len(own) + 4 * len(found) * (span[1] + 15))
            self._ends += [(end.cell, i, end) for end in found]
            self._tables.append(prospects(relaxation, i, span, found, totals, self._line.stakes[i]))
        self._sum = Sum(frontier.packing, [table.pop() for table in self._tables], per=2)
        self._sums = {0: self._sum(0)}  # Between runs. They may be stale, as prospects only fall.
        self._mask = frontier.packing.mask >> 1  # A count is half of what a class spends.

    def stops(self) -> Iterator[Stop]:
        line, packing = self._line, self._frontier.packing
        firsts = [entry for entry, opens, _, _ in line.entries if opens]
        self._cell = -1
        for cell, i, end in sorted(self._ends):
            opens, self._cell, self._end = cell > self._cell, cell, end
            self._i, self._shift, table = i, packing.shifts[i] + 1, self._tables[i]
            self._idle, self._taking, self._after = self._sum.rows[i], table.pop(), table.pop()
            self._credit = line.stakes[i] - end.gained
            self._unreached = self._credit - end.gain
            yield line.classes.index(i, firsts[cell]), opens, i, self._credit, self._unreached
            self._sum.replace(i, self._after)
            if not table:
                self._frontier.finish(i)

    def _needed(self, cell: int) -> int:
        return self._base + self._totals[cell]

    def between(self, states: States) -> States:
        sums, needed = self._sums, self._needed(self._cell)
        self._spend(20 + 8 * len(states))
        ranked = [(gain + sums[state], state) for state, (gain, _) in states.items()]
        kept = self._frontier.best([each for each in ranked if each[0] >= needed])
        self._sums = {state: sums[state] for _, state in kept}
        return {state: states[state] for _, state in kept}

    def starting(self, between: States, last: bool) -> Found:
        if not self._end.may_start:
            return ()
        i, frontier, relaxation = self._i, self._frontier, self._relaxation
        shift, mask, sums, idle = self._shift, self._mask, self._sums, self._idle
        _, high = frontier.box[i]
        self._spend(5 * len(between))
        if last:  # No multiplier is left to collect, and the class's cost is known.
            cost, stride, unit = relaxation.costs[i], relaxation.stride, frontier.last_units[i]
            needed = self._needed(-1) - self._credit
            return [
                (state + unit, gain, trail)
                for state, (gain, trail) in between.items()
                if (r := state >> shift & mask) < high
                and gain + sums[state] - idle[r] - cost[2 * r + stride] >= needed
            ]
        taking, unit, needed = self._taking, frontier.units[i], self._needed(self._cell)
        return [
            (state + unit, gain, trail)
            for state, (gain, trail) in between.items()
            if (r := state >> shift & mask) < high
            and gain + sums[state] - idle[r] + taking[r + 1] >= needed
        ]

    def running(self, states: States) -> tuple[States, Found]:
        if not self._end.may_end:
            return states, ()
        shift, mask, idle, taking = self._shift, self._mask, self._idle, self._taking
        ranked, others, needed = [], {}, self._needed(self._cell) + self._credit
        for state, (gain, _) in states.items():
            r = state >> shift & mask
            others[state] = total = self._sum(state) - idle[r]
            if (value := gain + total + taking[r]) >= needed:
                ranked.append((value, state))
        each = 15 + 3 * len(states).bit_length()  # A large table misses the processor's cache.
        frontier = self._frontier
        self._spend(40 + each * len(states) + frontier.packing.steps * self._sum.terms())
        kept = {state: states[state] for _, state in frontier.best(frontier.unbeaten(ranked))}
        ending, needed = [], self._needed(self._cell + 1) + self._unreached
        for state, (gain, trail) in kept.items():
            total = others[state] + self._after[state >> shift & mask]
            if gain + total >= needed:
                self._sums[state] = total
                ending.append((state, gain, trail))
        return kept, ending
