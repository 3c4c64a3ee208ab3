"""One size from each class's menu, with a given total and the least cost: a knapsack with all ties.

Classes with the same menu form a group, and only the number of them at each size is chosen.

Few moves cost anything. Let no menu be wider than D, and order the moves from the base to an
optimum so that their partial sums stay in (-D, D]. Between two equal partial sums lies a block that
could be undone, so it is free. That leaves at most D costly moves up, and D down.
"""

from collections import defaultdict
from collections.abc import Sequence
from heapq import nsmallest
from itertools import groupby
from typing import Any, NamedTuple

from xsrm_ref import limits
from xsrm_ref.solvers.allocation.enclosed import ZERO, Enclosed, multiple, total
from xsrm_ref.solvers.allocation.orbits import Orbit

Menu = dict[int, Enclosed]
"""Sizes with their costs. None is negative, and one at least is `ZERO`."""

_Moves = list[tuple[int, Enclosed]]
"""The other sizes of a menu, as distances from its anchor, which is its least size of cost 0."""

_Way = tuple[tuple[int, int, int], ...]
"""The moves made, each as (group, move, number of classes)."""


class _Group(NamedTuple):
    moves: _Moves
    classes: tuple[int, ...]

    def reach(self) -> tuple[int, int]:
        """The least and the greatest net move of the whole group."""
        down, up = _extremes(self.moves)
        return down * len(self.classes), up * len(self.classes)


class _Best(NamedTuple):
    """The least cost of a state, its parts along one way, and every way to it."""

    cost: Enclosed
    parts: list[Enclosed]
    ways: list[_Way]


def work() -> limits.Budget:
    """What one search among sizes may spend."""
    return limits.Budget(
        "ENUMERATION",
        "the penalty is so flat or so far from convex that the search needs more partial answers",
        "use a named penalty or fewer examples",
    )


def cheapest(menus: Sequence[Menu], size: int, gap: Enclosed) -> list[Orbit]:
    """Every cheapest choice whose sizes sum to `size`. Some choice costs no more than the gap."""
    anchors = tuple([min([m for m, cost in menu.items() if cost is ZERO]) for menu in menus])
    width = max([max(menu) - min(menu) for menu in menus])
    moves = [
        [(m - anchor, cost) for m, cost in menu.items() if m != anchor]
        for menu, anchor in zip(menus, anchors)
    ]
    groups = _groups(_among_the_cheapest(moves, 2 * width))
    wanted = size - sum(anchors)
    # The net move so far must lie in this window, for the other groups to make up the rest.
    low = wanted - sum([group.reach()[1] for group in groups])
    high = wanted - sum([group.reach()[0] for group in groups])
    search = _Search(gap)
    for number, group in enumerate(groups):
        down, up = group.reach()
        low, high = low + up, high + down
        search.add(number, group, (low, high), None if _has_free(group.moves) else width**2)
    return [_orbit(anchors, groups, way) for way in search.best[wanted].ways]


def _among_the_cheapest(moves: Sequence[_Moves], most: int) -> list[_Moves]:
    """Drops a move that `most` other classes make for less: one of those would be idle."""
    costs = defaultdict(list)
    for own in moves:
        for move, cost in () if _has_free(own) else own:
            costs[move].append(cost)
    dearest = {move: nsmallest(most, own)[-1] for move, own in costs.items() if len(own) > most}
    return [
        [(move, cost) for move, cost in own if move not in dearest or cost <= dearest[move]]
        for own in moves
    ]


def _groups(moves: Sequence[_Moves]) -> list[_Group]:
    """The classes that have a choice. Free moves come last, since any number may be made."""
    ordered = [sorted(own, key=lambda entry: (entry[1] is ZERO, entry[0])) for own in moves]
    choosers = sorted([i for i, own in enumerate(ordered) if own], key=ordered.__getitem__)
    groups = [_Group(own, tuple(same)) for own, same in groupby(choosers, ordered.__getitem__)]
    return sorted(groups, key=lambda group: _has_free(group.moves))


def _extremes(moves: _Moves) -> tuple[int, int]:
    distances = [0, *(move for move, _ in moves)]
    return min(distances), max(distances)


def _has_free(moves: _Moves) -> bool:
    return any(cost is ZERO for _, cost in moves)


class _Search:
    """`best` holds the cheapest ways to each net move of the groups so far."""

    def __init__(self, gap: Enclosed) -> None:
        self.best = {0: _Best(ZERO, [], [()])}
        self._gap, self._budget = gap, work()

    def add(self, number: int, group: _Group, window: tuple[int, int], band: int | None) -> None:
        """Adds a group. The net move ends in the window, and never leaves ±band."""
        # A state is the net move, and the number of the group's classes still at the anchor.
        states = {(net, len(group.classes)): found for net, found in self.best.items()}
        (low, high), paid = window, 0
        self._budget.spend(len(group.moves) ** 2)
        for place, (move, cost) in enumerate(group.moves, 1):
            down, up = _extremes(group.moves[place:])
            # A state meets every later move. Paying for them now makes a sure refusal a quick one.
            self._budget.spend((len(states) - paid) * (len(group.moves) - place + 1))
            paid = len(states)
            for (net, left), found in list(states.items()):
                reachable = low - net - left * up, high - net - left * down
                counts = _landing_in(range(1, left + 1), move, *reachable)
                if band is not None:
                    counts = _landing_in(counts, move, -band - net, band - net)
                for count in counts:
                    if (after := self._after(found, cost, (number, move, count))) is None:
                        break
                    _keep(states, (net + count * move, left - count), after)
        self.best = {}
        for (net, _), found in states.items():
            if low <= net <= high:
                _keep(self.best, net, found)

    def _after(self, found: _Best, cost: Enclosed, made: tuple[int, int, int]) -> _Best | None:
        """The state after these moves, or None if it costs more than the gap."""
        self._budget.spend(len(found.ways))
        ways = [(*way, made) for way in found.ways]
        if cost is ZERO:
            return found._replace(ways=ways)
        value = total(parts := [*found.parts, multiple(cost, made[2])])
        return _Best(value, parts, ways) if value <= self._gap else None


def _landing_in(counts: range, move: int, low: int, high: int) -> range:
    """The counts with low ≤ count × move ≤ high."""
    if move < 0:
        move, low, high = -move, -high, -low
    return range(max(counts.start, -(-low // move)), min(counts.stop, high // move + 1))


def _keep(table: dict[Any, _Best], state: Any, found: _Best) -> None:
    order = found.cost.compare(table[state].cost) if state in table else -1
    if order < 0:
        table[state] = found
    elif order == 0:
        table[state] = found._replace(ways=table[state].ways + found.ways)


def _orbit(anchors: tuple[int, ...], groups: Sequence[_Group], way: _Way) -> Orbit:
    made: dict[int, list[int]] = defaultdict(list)
    for number, move, count in way:
        made[number] += [move] * count
    classes = tuple([groups[number].classes for number in made])
    padded = [own + [0] * (len(group) - len(own)) for group, own in zip(classes, made.values())]
    return Orbit(anchors, classes, tuple([tuple(sorted(own)) for own in padded]))
