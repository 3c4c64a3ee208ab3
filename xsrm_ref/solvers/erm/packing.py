"""A count for each of some budgets, packed into one integer so that all change at once."""

from collections.abc import Iterable, Iterator, Sequence

from xsrm_ref.solvers.erm.budgets import Arc

Link = tuple[int, int, int, int, tuple[Arc, ...]]
"""Arcs in a row: (tail, head, gain less prices, packed use, the arcs)."""


class Packing:
    """Each count has a field, with room for twice its budget below a *guard* bit.

    If a + guards - b keeps the guard of a field, a is at least b there.
    """

    def __init__(self, budgets: Sequence[int], counted: Iterable[int]) -> None:
        self._counted = sorted(counted)
        # Eight bits or more leave room for `distance`.
        self._bits = max([6, *[budgets[i].bit_length() for i in self._counted]]) + 2
        self.units = [0] * len(budgets)
        for place, i in enumerate(self._counted):
            self.units[i] = 1 << self._bits * place
        self.size = self._bits * len(self._counted)
        self.ones = sum(self.units)
        self.guards = self.ones << self._bits - 1
        self.full = sum([budgets[i] * self.units[i] for i in self._counted])

    def excess(self, a: int, b: int) -> int:
        """a - b in each field, or 0 where that is negative."""
        difference = a + self.guards - b
        kept = difference & self.guards
        return difference & kept - (kept >> self._bits - 1)

    def distance(self, a: int, b: int) -> int:
        """The sum of the fields' differences, if that is small enough for one field."""
        return (2 * self.excess(a, b) + b - a) % ((1 << self._bits) - 1)

    def counts(self, packed: int) -> Iterator[tuple[int, int]]:
        """Each budget whose count is not 0, and that count."""
        while packed:
            place = (packed.bit_length() - 1) // self._bits
            count = packed >> self._bits * place
            yield self._counted[place], count
            packed -= count << self._bits * place
