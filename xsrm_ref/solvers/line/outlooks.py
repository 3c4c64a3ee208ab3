"""The guide of a sweep that has only the prices of a pass (Lemmas 4 and 5)."""

from collections.abc import Iterator, Sequence

from xsrm_ref.solvers.line.runs import Entry
from xsrm_ref.solvers.line.sweep import Found, Stop
from xsrm_ref.solvers.select.frontier import Frontier
from xsrm_ref.solvers.select.model import States

Values = list[tuple[int, int]]
"""For each entry, the best value before its cell, and the best with a run that takes the entry."""


class Outlooks:
    """Hands the frontier each set of labellings with its outlook. None marks a barred move."""

    def __init__(self, entries: Sequence[Entry], stakes: Sequence[int], frontier: Frontier) -> None:
        self._entries, self._stakes, self._frontier = entries, stakes, frontier
        self._room = [0] * (len(stakes) + 1)

    def stops(self) -> Iterator[Stop]:
        frontier, rest = self._frontier, list(self._stakes)
        prices, rebates, needed = frontier.prices, frontier.rebates, frontier.needed
        values = both_ways(self._entries, prices, rebates, 2 * sum(rest) + abs(needed))
        frontier.spend(12 * len(self._entries))
        opened, outlook = False, 0
        rows = zip(self._entries, *values)
        for (entry, opens, i, gain), (before, up_to), (after, onwards) in rows:
            if opens:
                opened, self._between = True, outlook
            credit, outlook = rest[i], after
            rest[i] = credit - gain
            may_start, may_end = before + onwards >= needed, up_to + after >= needed
            if may_start or may_end:
                self._i, inside, to_the_end = i, onwards + prices[i], credit + rebates[i]
                may_finish = before - prices[i] + to_the_end >= needed
                self._starts = inside if may_start else None, to_the_end if may_finish else None
                self._inside, self._after = inside - credit, after - rest[i] if may_end else None
                yield entry, opened, i, credit, rest[i]
                opened = False
            if may_end or not rest[i]:
                frontier.lower_stake(i, rest[i])

    def between(self, states: States) -> States:
        return self._pruned(-1, states, self._between)

    def starting(self, between: States, last: bool) -> Found:
        if (outlook := self._starts[last]) is None:
            return ()
        units = self._frontier.last_units if last else self._frontier.units
        return self._viable(between, units[self._i], outlook)

    def running(self, states: States) -> tuple[States, Found]:
        if self._after is None:
            return states, ()
        states = self._pruned(self._i, states, self._inside)
        return states, self._viable(states, 0, self._after)

    def _viable(self, states: States, unit: int, outlook: int) -> Found:
        """Those that are within the bound once the unit is added."""
        charges, least = self._frontier.charges, self._frontier.needed - outlook
        self._frontier.spend(16 + 12 * len(states))
        return [
            (state + unit, gain, trail)
            for state, (gain, trail) in states.items()
            if gain - charges[state + unit] >= least
        ]

    def _pruned(self, place: int, states: States, outlook: int) -> States:
        """Pruning costs more than carrying states, so it waits until they have grown by half."""
        if len(states) > self._room[place]:
            states = self._frontier.prune(states, outlook)
            self._room[place] = 3 * len(states) // 2 + 2
        return states


def both_ways(
    entries: Sequence[Entry], prices: Sequence[int], rebates: Sequence[int], depth: int
) -> tuple[Values, Values]:
    """The values of the best labellings from the left and from the right, or less than -depth."""
    never = -depth - 2 * max(prices) - max(rebates) - 1
    closes = [True] + [opens for _, opens, _, _ in entries[:0:-1]]
    mirrored = [(entry, last, i, gain) for (entry, _, i, gain), last in zip(entries[::-1], closes)]
    last_runs = [rebate - price for rebate, price in zip(rebates, prices)]
    from_the_left = _values(entries, prices, [never] * len(prices), 0)
    return from_the_left, _values(mirrored, prices, last_runs, never)[::-1]


def _values(entries: Sequence[Entry], prices: Sequence[int], ends: list[int], best: int) -> Values:
    """The recurrence of `Line.best`, from the values `ends` for each class and `best` for any."""
    values = []
    for _, opens, i, gain in entries:
        if opens:
            before = best
        value, restarted = ends[i], before - prices[i]
        ends[i] = value = (restarted if restarted > value else value) + gain
        if value > best:
            best = value
        values.append((before, value))
    return values
