"""The best labelling of the line when each unit of complexity has a price."""

from collections.abc import Iterator, Sequence
from copy import copy
from operator import mul
from typing import Any, NamedTuple

from xsrm_ref import limits
from xsrm_ref.solvers.line.runs import Entry

Trail = tuple[int, Any] | None
"""The entry at which the last run starts, and the trail before it."""

_FREE_SWEEPS = 300  # The limit is on the difficulty of a sample, not on its length.
WAY_OUT = "use fewer classes or points, or a grid, or raise the limit"


class Labelling(NamedTuple):
    """Runs along the line. Each starts at an entry of its own class."""

    starts: list[int]
    spent: list[int]  # The cost of each class's runs.
    value: int  # Its gain less its price.


class Line:
    """One sample with its weights, and the work that a search may still spend on it.

    Each run costs its class `cost`, and the last run of the line `discounts[i]` less. `gain` is
    the sum of all the gains.
    """

    def __init__(self, entries: list[Entry], cost: int, discounts: list[int], gain: int) -> None:
        self.entries, self.cost, self.discounts, self.gain = entries, cost, discounts, gain
        self.classes = len(discounts)
        self.budget = limits.Budget("STEPS", "the exact search needs more steps", WAY_OUT)
        self.budget.spend(-_FREE_SWEEPS * len(entries))

    def with_free_ends(self, classes: Sequence[int]) -> "Line":
        """The same line and budget, with the last run free of charge for these classes."""
        if not classes:
            return self
        line = copy(self)
        line.discounts = [self.cost if i in classes else d for i, d in enumerate(self.discounts)]
        return line

    def best(self, prices: Sequence[int], tracked: Sequence[int] = ()) -> Labelling:
        """The labelling with the greatest gain - Σ pricesᵢ·spentᵢ.

        A class in `tracked` pays for a last run even if it has none. That takes one sweep for
        each set of tracked classes that a labelling may have used so far.
        """
        self._afford(len(tracked))
        never = -self.gain - 8 * sum(prices) - 1  # No labelling that starts from here can win.
        handovers: dict[tuple[int, int], list[tuple[int, Trail]]] = {}
        winner: tuple[int, Trail] = never, None
        for used in range(1 << len(tracked)):
            inlets, outlets = {}, {}
            for place, i in enumerate(tracked):
                if used >> place & 1:
                    inlets[i] = iter(handovers.pop((used, i)))
                else:
                    outlets[i] = handovers[used | 1 << place, i] = []
            idle = sum([(self.cost - self.discounts[i]) * prices[i] for i in outlets])
            ends = self._sweep(prices, never if used else 0, never, inlets, outlets)
            for price, discount, value, trail in zip(prices, self.discounts, *ends):
                value += discount * price - idle
                if value > winner[0]:
                    winner = value, trail
        return self.labelling(*winner)

    def labelling(self, value: int, trail: Trail) -> Labelling:
        starts, spent = [], [0] * self.classes
        while trail:
            start, trail = trail
            starts.append(start)
            spent[self.entries[start][2]] += self.cost
        last = self.entries[starts[0]][2]
        spent[last] -= self.discounts[last]
        return Labelling(starts[::-1], spent, value)

    def _sweep(
        self,
        prices: Sequence[int],
        best: int,
        never: int,
        inlets: dict[int, Iterator[tuple[int, Trail]]],
        outlets: dict[int, list[tuple[int, Trail]]],
    ) -> tuple[list[int], list[Trail]]:
        """For each class, the best labelling that ends in a run of it.

        Gains are positive, so a class need be looked at only where it has an entry. A class with
        an outlet has no run in this sweep: its first run starts in the sweep that has the inlet.
        """
        run_prices = [self.cost * price for price in prices]
        is_tracked = [i in inlets or i in outlets for i in range(self.classes)]
        values = [never] * self.classes
        trails: list[Trail] = [None] * self.classes
        best_trail: Trail = None
        for entry, opens, i, gain in self.entries:
            if opens:  # A run can start only between cells.
                before, before_trail = best, best_trail
            start, trail = before, before_trail
            if is_tracked[i]:
                if i in outlets:
                    outlets[i].append((start, trail))
                    continue
                handed = next(inlets[i])
                if handed[0] > start:
                    start, trail = handed
            start -= run_prices[i]
            value = values[i]
            if start > value:
                value, trails[i] = start, (entry, trail)
            values[i] = value = value + gain
            if value > best:
                best, best_trail = value, trails[i]
        return values, trails

    def _afford(self, tracked: int) -> None:
        steps = (len(self.entries) + 8 * self.classes) << tracked
        if tracked and steps > 4 * limits.STATES:
            cause = f"{tracked} classes may own no run, and the search needs more states"
            raise limits.refusal("STATES", cause, f"lower const, or {WAY_OUT}")
        self.budget.spend(steps + 200 * self.classes)  # What a caller does with one result.


def dot(prices: Sequence[int], amounts: Sequence[int]) -> int:
    return sum(map(mul, prices, amounts))
