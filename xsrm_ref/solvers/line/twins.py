"""Ties that lie behind a sweep (Lemma 10). Left in it, each would double its states to the end."""

from collections import defaultdict
from collections.abc import Sequence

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
        self._frontier = frontier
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
        tables = [states for states in (between, *running, *finished) if states]
        kinds = [(states, kind) for states in tables for kind in self._kinds(states)]
        self._frontier.spend(len(running) + 10 * len(kinds))
        changes = self._changes(*kinds[0]) if kinds else None
        if changes and all(self._changes(*each) == changes for each in kinds[1:]):
            self._set_aside.append(changes)
            for states, kind in kinds:
                for twin in kind[1:]:
                    del states[twin]

    def restored(self, whole: States) -> States:
        """The best of the whole labellings, with all their twins."""
        if not self._set_aside:
            return whole
        values = {state: self._value(whole, state) for state in whole}
        least = max(values.values(), default=0) - self._frontier.margin
        whole = {state: found for state, found in whole.items() if values[state] >= least}
        for changes in reversed(self._set_aside):
            self._frontier.spend(200 * len(self._frontier.box) * len(whole) * len(changes))
            whole |= {
                state + more: (gain + gained, _changed(trail, starts))
                for state, (gain, trail) in whole.items()
                for more, gained, starts in changes
            }
        return whole

    def _kinds(self, states: States) -> list[list[int]]:
        kinds = defaultdict(list)
        for state in sorted(states):
            kinds[state & self._ahead].append(state)
        return list(kinds.values())

    def _changes(self, states: States, kind: list[int]) -> list[Change] | None:
        """From the first of a kind to each of the others, if they are all its twins."""
        first, *others = kind
        self._frontier.spend(20 * len(self._frontier.box) * len(others))
        if any(self._value(states, other) != self._value(states, first) for other in others):
            return None
        gain, starts = states[first][0], set(all_starts(states[first][1]))
        return [
            (other - first, states[other][0] - gain, starts ^ set(all_starts(states[other][1])))
            for other in others
        ]

    def _value(self, states: States, state: int) -> int:
        return states[state][0] - self._frontier.penalty(self._frontier.packing.unpack(state))


def _changed(trail: Trail, starts: set[int]) -> Trail:
    return (*sorted(starts ^ set(all_starts(trail)), reverse=True), None)
