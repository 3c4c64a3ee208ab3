"""The sweep of a tree that has the multipliers of a classwise bound (Lemma 9), left to right.

A state has labelled all the leaves before some place. Its *path* has one bit for each option that
it has taken, the first option's highest. So the greater path is the earlier in the order for ties.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, groupby, islice
from operator import attrgetter

from xsrm_ref.solvers.select.frontier import Frontier, steps_to_rank
from xsrm_ref.solvers.select.model import States
from xsrm_ref.solvers.select.packing import Sum
from xsrm_ref.solvers.tree.model import Piece
from xsrm_ref.solvers.tree.options import Option

Kept = list[tuple[int, int, int, int]]
"""Some states, each after its slack, and then its gain and its path."""


class Prospects:
    """The most that one class can still make, alone, of its surplus less the cost of its count."""

    def __init__(self, costs: list[int], own: Sequence[Option]) -> None:
        self._places: list[float] = [-math.inf]  # Negated, since they are added from the right.
        self._rows = [row := [-cost for cost in costs]]
        for start, stop, _, _, surplus, _ in reversed(own):
            if surplus > 0:
                taking = islice(self.at(stop), 1, None)
                row = [a if a > (c := b + surplus) else c for a, b in zip(row, taking)] + row[-1:]
                self._places.append(-start)
                self._rows.append(row)

    def at(self, place: int) -> list[int]:
        """For each count of its leaves so far, the prospect from this place on."""
        return self._rows[bisect_left(self._places, 1 - place) - 1]


def sweep(options: Sequence[Option], end: int, total: int, frontier: Frontier) -> States:
    """The whole prunings worth keeping. The places run to `end`; the multipliers sum to `total`."""
    relaxation, packing = frontier.relaxation, frontier.packing
    prospects = _all_prospects(options, frontier)
    rows = Sum(packing, [own.at(0) for own in prospects], per=2)
    needed, mask = relaxation.scale.one - relaxation.ceiling - total, packing.mask >> 1

    def kept_of(states: States, before: int) -> Kept:
        slacks = [(states[s][0] + rows(s) - before - needed, s) for s in sorted(states)]
        frontier.spend(40 + steps_to_rank(states) + packing.steps * rows.terms())
        best = frontier.best(frontier.unbeaten([each for each in slacks if each[0] >= 0]))
        return [(slack, state, *states[state]) for slack, state in best]

    lasts = {option.label: option.start for option in options}
    waiting: dict[int, States] = {0: {0: (0, 0)}}
    bit, steps = 1 << len(options), 8 + len(options) // 2000
    for start, group in groupby(options, attrgetter("start")):
        here = list(group)
        kept = kept_of(waiting.pop(start, {}), here[0].before)
        for _, stop, i, gained, surplus, _ in here:
            now, after, bit = rows.rows[i], prospects[i].at(stop), bit >> 1
            shift, unit, most = packing.shifts[i] + 1, frontier.units[i], len(now) - 1
            moved = [
                (state + unit, (gain + gained, path | bit))
                for slack, state, gain, path in kept
                if (r := state >> shift & mask) < most and slack + surplus + after[r + 1] >= now[r]
            ]
            frontier.spend(40 + 3 * len(kept) + steps * len(moved))
            arrived = waiting.setdefault(stop, {})
            for state, found in moved:
                if state not in arrived or found > arrived[state]:
                    arrived[state] = found
        for i in {option.label for option in here}:
            rows.replace(i, prospects[i].at(start + 1))
            if lasts[i] == start:
                frontier.finish(i)
    whole = kept_of(waiting.get(end, {}), total)
    return {state: (gain, Taken(options, path)) for _, state, gain, path in whole}


def _all_prospects(options: Sequence[Option], frontier: Frontier) -> list[Prospects]:
    owns: list[list[Option]] = [[] for _ in frontier.box]
    for option in options:
        owns[option.label].append(option)
    mosts = [min(high, len(own)) for own, (_, high) in zip(owns, frontier.box)]
    size = sum([(most + 15) * sum([o.surplus > 0 for o in own]) for most, own in zip(mosts, owns)])
    frontier.reserve(size)
    return [
        Prospects([cost[2 * max(r, low)] for r in range(most + 1)], own)
        for own, most, cost, (low, _) in zip(owns, mosts, frontier.relaxation.costs, frontier.box)
    ]


@dataclass
class Taken:
    """A path as a witness. Its pieces are made only if it is chosen."""

    options: Sequence[Option]
    path: int

    def __iter__(self) -> Iterator[Piece]:
        bits = format(self.path, f"0{len(self.options)}b")
        for option in compress(self.options, map("1".__eq__, bits)):
            yield Piece((option.start, option.stop), option.label)
