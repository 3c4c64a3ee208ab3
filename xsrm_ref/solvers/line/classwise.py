"""The classwise bound (Lemma 8): each class picks its own runs, and pays for the cells they take.

Unlike the dual bound of a pass, it puts no straight line in place of a penalty.
"""

from collections.abc import Sequence
from itertools import accumulate, chain, repeat
from operator import itemgetter, sub
from typing import Generic, NamedTuple, TypeVar, cast

from xsrm_ref.solvers.line.runs import Entry
from xsrm_ref.solvers.line.viterbi import Line
from xsrm_ref.solvers.select.relaxation import Box, Relaxation, Span

N = TypeVar("N", int, float)

Own = Sequence[tuple[int, N]]
"""The cell and the gain of each entry of one class."""


class Claim(NamedTuple, Generic[N]):
    """What one class can gain, and what each count of runs up to the top of its span costs it."""

    own: Sequence[tuple[int, N]]
    costs: Sequence[N]

    def answer(self, totals: Sequence[N]) -> tuple[list[N], list[tuple[N, int, int]]]:
        """The least reduced cost of each count, and the `surpluses` that give them."""
        found = surpluses(self.own, totals)
        sums = accumulate(chain([0], [surplus for surplus, _, _ in found], repeat(0)))
        return list(map(sub, self.costs, sums)), found


def by_class(entries: Sequence[Entry], classes: int) -> tuple[list[list[tuple[int, int]]], int]:
    """Each class's own entries, and the number of cells."""
    owns: list[list[tuple[int, int]]] = [[] for _ in range(classes)]
    cell = -1
    for _, opens, i, gain in entries:
        cell += opens
        owns[i].append((cell, gain))
    return owns, cell + 1


def claims(relaxation: Relaxation, i: int, own: Own[int], end: int, high: int) -> list[Claim[int]]:
    """Class i's claim and, if the last run spends less, its claim with that run.

    The last run takes one more cell, `end`. A bonus there, which the costs take back, holds it.
    """
    cost, bonus = relaxation.costs[i], 4 * relaxation.scale.one
    plain = Claim(own, [cost[2 * count] for count in range(high + 1)])
    if relaxation.stride == 2:
        return [plain]
    costs = [cost[0], *(cost[2 * count - 1] + bonus for count in range(1, high + 1))]
    return [plain, Claim([*own, (end, bonus)], costs)]


def surpluses(own: Sequence[tuple[int, N]], totals: Sequence[N]) -> list[tuple[N, int, int]]:
    """What a first, a second, … run adds to the greatest surplus, with a start and a stop cell.

    `totals[c]` is the sum of the multipliers before cell c, and a run's surplus is its gain less
    its multipliers. The best r runs have the first r starts and the first r stops.

    A run is a rise of the path gain - totals. The stack holds rises, each inside the one below it.
    """
    found: list[tuple[N, int, int]] = []
    stack: list[tuple[N, N, int, int]] = []
    gained: N = 0
    for cell, gain in own:
        bottom = gained - totals[cell]
        gained += gain
        top = gained - totals[cell + 1]
        if top > bottom:
            start = cell
            while stack and bottom < stack[-1][0]:  # No later run should start at that bottom.
                low, high, first, stop = stack.pop()
                found.append((high - low, first, stop))
            while stack and top >= stack[-1][1]:  # They are one run, or two for the dip between.
                low, high, first, stop = stack.pop()
                found.append((high - bottom, start, stop))
                bottom, start = low, first
            stack.append((bottom, top, start, cell + 1))
    found += [(high - low, first, stop) for low, high, first, stop in stack]
    found.reverse()  # Of a run and a dip in it that tie, the run comes first.
    return sorted(found, key=itemgetter(0), reverse=True)


class Classwise:
    """The bound of one box. It holds for any multipliers that are not negative."""

    def __init__(
        self, relaxation: Relaxation, box: Box, owns: Sequence[Own[int]], multipliers: Sequence[int]
    ) -> None:
        self.relaxation, self.line, self.owns = relaxation, cast(Line, relaxation.model), owns
        self.totals = [0, *accumulate(multipliers)]
        self._reduced: list[list[int]] = []  # For each class, the least at each count.
        for i, (own, (_, high)) in enumerate(zip(owns, box)):
            each = claims(relaxation, i, own, len(multipliers) - 1, high)
            self._reduced.append(
                [*map(min, zip(*[claim.answer(self.totals)[0] for claim in each]))]
            )
        self._floors = list(map(self._floor, relaxation.classes, box))
        self.bound = relaxation.scale.one - self.totals[-1] + sum(self._floors)

    def within(self, i: int, span: Span) -> int:
        """The bound of the part of the box in which class i has this span."""
        return self.bound - self._floors[i] + self._floor(i, span)

    def size(self, box: Box) -> int:
        """How many prospects a sweep of this part needs, and a few more for each row."""
        return sum([len(own) * (high + 8) for own, (_, high) in zip(self.owns, box)])

    def _floor(self, i: int, span: Span) -> int:
        return min(self._reduced[i][span[0] : span[1] + 1])
