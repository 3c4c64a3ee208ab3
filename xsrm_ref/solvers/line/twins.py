"""Ties that lie behind a sweep (Lemma 10). Left in it, each would double its states to the end."""

import math
from collections import defaultdict
from collections.abc import Sequence

from xsrm_ref.paper.loss import Vector
from xsrm_ref.solvers.line.runs import Trail, all_starts
from xsrm_ref.solvers.select.frontier import Frontier
from xsrm_ref.solvers.select.model import States

Change = tuple[int, int, set[int]]
"""From a labelling to its twin: what is added to its state and its gain, and the starts that
only one of them has."""

_LAG = 8  # This many more classes must end before a class counts as behind, and between checks.


class Twins:
    """Twins differ only in classes that lie behind, and their gains less costs are equal."""

    def __init__(self, frontier: Frontier, classes: Sequence[int]) -> None:
        """`classes` has the class of each entry."""
        self._frontier, self._relaxation = frontier, frontier.relaxation
        lasts = dict(zip(classes, range(len(classes)))) if len(frontier.box) > 2 * _LAG else {}
        self._ends = sorted([(entry, i) for i, entry in lasts.items()], reverse=True)
        self._ended: list[int] = []
        self._ahead = -1  # The fields of the classes that do not lie behind.
        self._set_aside: list[list[Change]] = []

    def is_due(self, entry: int) -> bool:
        return len(self._ends) >= _LAG and self._ends[-_LAG][0] < entry

    def set_aside(self, between: States, running: list[States], finished: list[States]) -> None:
        """If every labelling has the same twins, goes on with one of each kind."""
        packing = self._frontier.packing
        for i in self._ended:
            self._ahead &= ~(packing.mask << packing.shifts[i])
        self._ended = [self._ends.pop()[1] for _ in range(_LAG)]
        for i in self._ended:
            running[i].clear()  # No run ends after the last point of its class.
        self._frontier.spend(len(running) + 10 * len(between))
        if not (between and self._are_twins(between, kind := self._kinds(between)[0])):
            return
        changes = self._changes(between, kind)
        tables = [states for states in (between, *running, *finished) if states]
        self._frontier.spend(10 * sum(map(len, tables)))
        kinds = [(states, kind) for states in tables for kind in self._kinds(states)]
        if all(self._changes(*each) == changes for each in kinds):
            self._set_aside.append(self._one_for_each_k(kind[0], changes))
            for states, (_, *twins) in kinds:
                for twin in twins:
                    del states[twin]

    def restored(self, whole: States) -> States:
        """The best of the whole labellings, with all their twins."""
        if not (self._set_aside and self._frontier.is_complete):
            return whole
        relaxation, whole = self._relaxation, self._frontier.offer(whole)
        ties = len(whole) * math.prod(map(len, self._set_aside))
        relaxation.work.list_ties(ties)
        relaxation.work.spend(30 * ties * len(self._frontier.box))
        for changes in reversed(self._set_aside):
            whole = {
                state + more: (gain + gained, _changed(trail, starts))
                for state, (gain, trail) in whole.items()
                for more, gained, starts in changes
            }
        return whole

    def _one_for_each_k(self, first: int, changes: list[Change]) -> list[Change]:
        """No run and one run can have the same k. This is the choice of `Cover.candidates`."""
        chosen: dict[Vector, Change] = {}
        spending = [
            (self._frontier.packing.unpack(first + c[0]), c) for c in [(0, 0, set()), *changes]
        ]
        for spent, change in sorted(spending, key=lambda each: (sum(each[0]), each[1][0])):
            chosen.setdefault(self._relaxation.level(spent), change)
        return list(chosen.values())

    def _kinds(self, states: States) -> list[list[int]]:
        kinds = defaultdict(list)
        for state in sorted(states):
            kinds[state & self._ahead].append(state)
        return list(kinds.values())

    def _are_twins(self, states: States, kind: list[int]) -> bool:
        self._frontier.spend(3 * len(self._frontier.box) * (len(kind) - 1))
        return len(kind) > 1 and len({self._value(states, state) for state in kind}) == 1

    def _changes(self, states: States, kind: list[int]) -> list[Change]:
        """From the first of a kind to each of the others."""
        first, *others = kind
        self._frontier.spend(2 * len(self._frontier.box) * len(kind))
        gain, starts = states[first][0], set(all_starts(states[first][1]))
        return [
            (other - first, states[other][0] - gain, starts ^ set(all_starts(states[other][1])))
            for other in others
        ]

    def _value(self, states: States, state: int) -> int:
        return states[state][0] - self._relaxation.penalty(self._frontier.packing.unpack(state))


def _changed(trail: Trail, starts: set[int]) -> Trail:
    return (*sorted(starts ^ set(all_starts(trail)), reverse=True), None)
