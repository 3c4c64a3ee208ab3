"""One size from each class's menu, with a given total and the least cost: a knapsack with all ties.

Classes with the same menu form a group, and only the number of them at each size is chosen.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

from xsrm_ref import limits
from xsrm_ref.solvers.allocation.enclosed import ZERO, Enclosed, multiple, total
from xsrm_ref.solvers.allocation.orbits import Orbit

Menu = dict[int, Enclosed]
"""Sizes with their costs. None is negative, and one at least is `ZERO`."""

_Moves = list[tuple[int, Enclosed]]
"""The other sizes of a menu, ascending, as distances from its anchor: its least size of cost 0."""


class _Group(NamedTuple):
    moves: _Moves
    classes: tuple[int, ...]

    def has_free_move(self) -> bool:
        return any(cost is ZERO for _, cost in self.moves)

    def extremes(self) -> tuple[int, int]:
        """The least and the greatest move of one class."""
        return min(0, self.moves[0][0]), max(0, self.moves[-1][0])


class _Best(NamedTuple):
    """The least cost of a state, and every way to it. A way lists (group, move, how many)."""

    cost: Enclosed
    parts: list[Enclosed]
    ways: list[tuple[tuple[int, int, int], ...]]


def work() -> limits.Budget:
    """What one search among sizes may spend."""
    return limits.Budget(
        "STATES",
        "the penalty is so flat or so far from convex that the search needs more partial answers",
        "use a named penalty or fewer examples",
    )


def cheapest(menus: Sequence[Menu], size: int, gap: Enclosed) -> list[Orbit]:
    """Every cheapest choice whose sizes sum to `size`. Some choice costs no more than the gap."""
    anchors = tuple([min([m for m, cost in menu.items() if cost is ZERO]) for menu in menus])
    groups, wanted, budget = _groups(menus, anchors), size - sum(anchors), work()
    # Let no menu be wider than D. Ordered so that their partial sums stay in (-D, D], the moves
    # from the base to an optimum split into blocks of sum 0, and at most D moves up and D down.
    # Undoing a block would gain unless it is free. So the costly moves sum to at most D² each way.
    band = max([max(menu) - min(menu) for menu in menus]) ** 2
    least, most = (sum([len(g.classes) * g.extremes()[end] for g in groups]) for end in (0, 1))
    best = {0: _Best(ZERO, [], [()])}
    for number, group in enumerate(groups):
        states = _extended(
            best, number, group, gap, None if group.has_free_move() else band, budget
        )
        down, up = group.extremes()
        least, most = least - len(group.classes) * down, most - len(group.classes) * up
        best = {}
        for (net, _), found in states.items():
            if least <= wanted - net <= most:  # The later groups can make up the difference.
                _keep(best, net, found)
    return [_orbit(anchors, groups, way) for way in best[wanted].ways]


def _groups(menus: Sequence[Menu], anchors: Sequence[int]) -> list[_Group]:
    """The classes that have a choice. Groups with a free move come last: no band holds them."""
    moves = [
        sorted([(m - anchor, cost) for m, cost in menu.items() if m != anchor])
        for menu, anchor in zip(menus, anchors)
    ]
    order = sorted([i for i, own in enumerate(moves) if own], key=moves.__getitem__)
    groups = [_Group(own, tuple(classes)) for own, classes in groupby(order, moves.__getitem__)]
    return sorted(groups, key=_Group.has_free_move)


def _extended(
    best: dict[int, _Best],
    number: int,
    group: _Group,
    gap: Enclosed,
    band: int | None,
    budget: limits.Budget,
) -> dict[tuple[int, int], _Best]:
    """The states after a group's moves, by their net move and the classes left at the anchor."""
    states = {(net, len(group.classes)): found for net, found in best.items()}
    for move, cost in group.moves:
        for (net, left), found in list(states.items()):
            for count in range(1, left + 1):
                budget.spend(len(found.ways))
                if band is not None and abs(net + count * move) > band:
                    break
                parts = found.parts if cost is ZERO else [*found.parts, multiple(cost, count)]
                value = found.cost if cost is ZERO else total(parts)
                if gap < value:
                    break
                ways = [(*way, (number, move, count)) for way in found.ways]
                _keep(states, (net + count * move, left - count), _Best(value, parts, ways))
    return states


def _keep(table: dict[Any, _Best], state: Any, found: _Best) -> None:
    order = found.cost.compare(table[state].cost) if state in table else -1
    if order < 0:
        table[state] = found
    elif order == 0:
        table[state] = found._replace(ways=table[state].ways + found.ways)


def _orbit(
    anchors: tuple[int, ...], groups: Sequence[_Group], way: Sequence[tuple[int, int, int]]
) -> Orbit:
    made: dict[int, list[int]] = defaultdict(list)
    for number, move, count in way:
        made[number] += [move] * count
    classes = tuple([groups[number].classes for number in made])
    padded = [own + [0] * (len(group) - len(own)) for group, own in zip(classes, made.values())]
    return Orbit(anchors, classes, tuple([tuple(sorted(own)) for own in padded]))
