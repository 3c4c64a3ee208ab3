"""Viterbi's algorithm once more, with one state for each vector of run counts."""

from collections.abc import Sequence
from typing import Any

from xsrm_ref.solvers.line.runs import Entry
from xsrm_ref.solvers.select.frontier import Frontier
from xsrm_ref.solvers.select.model import States

Values = list[tuple[int, int]]
"""For each entry, the best value before its cell, and the best with a run that takes the entry."""


def sweep(entries: Sequence[Entry], rest: list[int], frontier: Frontier) -> States:
    """The labellings that the frontier keeps. `rest` is the weight of each class still to come.

    A run that is under way is credited with all the rest of its class, and gives back what it does
    not reach. So its state changes only where runs start and end.
    """
    prices, needed, charges = frontier.prices, frontier.needed, frontier.charges
    between: States = {0: (0, None)}  # Labellings after which a run may start.
    running: list[States] = [{} for _ in rest]  # Those in a run of class i, with more to follow.
    finished: list[States] = [{} for _ in rest]  # Those whose run of class i is the last.
    ending: list[tuple[int, int, Any]] = []  # They join `between` at the next cell.
    room = [0] * (len(rest) + 1)

    def pruned(place: int, states: States, outlook: int) -> States:
        """Pruning costs more than carrying states, so it waits until they have grown by half."""
        if len(states) > room[place]:
            states = frontier.prune(states, outlook)
            room[place] = 3 * len(states) // 2 + 2
        return states

    def start_run(states: States, entry: int, i: int, unit: int, outlook: int) -> None:
        """Lets each labelling in `between` start a run of class i at this entry."""
        credit, least = rest[i], needed - outlook
        for state, (gain, trail) in between.items():
            state += unit
            better = state not in states or gain + credit > states[state][0]
            if better and gain - charges[state] >= least:
                states[state] = gain + credit, (entry, trail)
        frontier.spend(4 * len(between))

    outlook = 0
    values = _both_ways(entries, frontier, sum(rest))
    for (entry, opens, i, weight), (before, up_to), (after, onwards) in zip(entries, *values):
        if opens and ending:
            for state, gain, trail in ending:
                if state not in between or gain > between[state][0]:
                    between[state] = gain, trail
            ending = []
            between = pruned(-1, between, outlook)
        if before + onwards >= needed:
            start_run(running[i], entry, i, frontier.units[i], onwards + prices[i])
            to_the_end = rest[i] + frontier.rebates[i]
            if before - prices[i] + to_the_end >= needed:
                start_run(finished[i], entry, i, frontier.last_units[i], to_the_end)
        rest[i] -= weight
        frontier.lower_stake(i, rest[i])
        outlook = after
        if running[i] and up_to + after >= needed:
            running[i] = pruned(i, running[i], onwards + prices[i] - weight - rest[i])
            credit, least = rest[i], needed - after + rest[i]
            ending += [
                (state, gain - credit, trail)
                for state, (gain, trail) in running[i].items()
                if gain - charges[state] >= least
            ]
            frontier.spend(6 * len(running[i]))
    frontier.spend(12 * len(entries))
    whole: States = {}
    for states in finished:
        for state, (gain, trail) in states.items():
            if state not in whole or gain > whole[state][0]:
                whole[state] = gain, trail
    return whole


def _both_ways(entries: Sequence[Entry], frontier: Frontier, total: int) -> tuple[Values, Values]:
    """The values of the best labellings from the left, and from the right."""
    prices, rebates = frontier.prices, frontier.rebates
    never = -2 * total - 2 * max(prices) - max(rebates) - abs(frontier.needed) - 1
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
