"""A count for each of some budgets, packed into one integer so that all change at once."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache


class Packing:
    """Budget i has the field `fields[i]`. A count may be negative, and then borrows from the next.

    Counts differ by less than the top bit of a field, its *guard*. So if a + guards - b keeps the
    guard of a field, a is at least b there.
    """

    def __init__(self, bits: int, fields: Mapping[int, int], prices: Sequence[int]) -> None:
        self._bits, self._prices = bits, {field: prices[i] for i, field in fields.items()}
        self.units = {i: 1 << bits * field for i, field in fields.items()}
        self.size, self.ones = bits * len(fields), sum(self.units.values())
        self.guards = self.ones << bits - 1
        self.price = cache(self._price)

    def pack(self, counts: Sequence[int], budgets: Iterable[int]) -> int:
        return sum([counts[i] * self.units[i] for i in budgets])

    def mask(self, budgets: Iterable[int]) -> int:
        """All the bits of their fields."""
        return sum([self.units[i] for i in budgets]) * ((1 << self._bits) - 1)

    def cleared(self, packed: int, mask: int) -> int:
        """The same with 0 in the fields of the mask."""
        return packed - ((packed + self.guards) & mask) + (self.guards & mask)

    def excess(self, a: int, b: int) -> int:
        """a - b in each field, or 0 where that is negative."""
        difference = a + self.guards - b
        kept = difference & self.guards
        return difference & kept - (kept >> self._bits - 1)

    def distance(self, a: int, b: int) -> int:
        """The sum of the fields' differences, if that is small enough for one field."""
        return (2 * self.excess(a, b) + b - a) % ((1 << self._bits) - 1)

    def _price(self, packed: int) -> int:
        """The price of counts of which none is negative."""
        total = 0
        while packed:
            field = (packed.bit_length() - 1) // self._bits
            count = packed >> self._bits * field
            total += self._prices[field] * count
            packed -= count << self._bits * field
        return total
