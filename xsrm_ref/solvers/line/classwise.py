"""Each class's best runs of the line, if it is alone and pays a multiplier for each cell."""

from collections.abc import Sequence
from operator import itemgetter

from xsrm_ref.solvers.classwise.bound import Classwise, N, reduced
from xsrm_ref.solvers.line.runs import Entry
from xsrm_ref.solvers.select.relaxation import Box, Relaxation

Own = list[tuple[int, int]]
"""The cell and the gain of each entry of one class."""


def by_class(entries: Sequence[Entry], classes: int) -> tuple[list[Own], int]:
    """Each class's own entries, and the number of cells."""
    owns: list[Own] = [[] for _ in range(classes)]
    cell = -1
    for _, opens, i, gain in entries:
        cell += opens
        owns[i].append((cell, gain))
    return owns, cell + 1


def bound(relaxation: Relaxation, box: Box, owns: list[Own], totals: list[int]) -> Classwise:
    """No multiplier may be negative. The last is for a cell past the end of the line."""
    reduced_costs = []
    for i, (_, high) in enumerate(box):
        each = [
            reduced(costs, map(itemgetter(0), surpluses(own, totals)))
            for own, costs in claims(relaxation, i, owns[i], len(totals) - 2, high)
        ]
        reduced_costs.append(list(map(min, zip(*each))))
    return Classwise(relaxation, box, totals, reduced_costs)


def claims(
    relaxation: Relaxation, i: int, own: Own, end: int, high: int
) -> list[tuple[Own, list[int]]]:
    """Class i's gains and its cost for each count; and the same with the last run, if that saves.

    The last run takes the cell `end`. A bonus there, which the costs take back, holds it to that.
    """
    cost, bonus = relaxation.costs[i], 4 * relaxation.scale.one
    plain = own, [cost[2 * count] for count in range(high + 1)]
    if relaxation.stride == 2:
        return [plain]
    costs = [cost[0], *(cost[2 * count - 1] + bonus for count in range(1, high + 1))]
    return [plain, ([*own, (end, bonus)], costs)]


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
