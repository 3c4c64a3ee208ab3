"""What the classwise bound asks of a structure, beyond its model."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Protocol

from xsrm_ref.solvers.classwise.bound import Classwise
from xsrm_ref.solvers.select.frontier import Frontier
from xsrm_ref.solvers.select.model import States
from xsrm_ref.solvers.select.relaxation import Box, Relaxation

_FINE = 60  # The bits of a multiplier that are kept when it is made an integer.

Answer = tuple[float, int, Iterable[tuple[int, int]]]
"""A class's least reduced cost, its count there, and where its cells start and stop."""


class Cells(Protocol):
    """One sample, as cells in a row. Only speed depends on what is in doubles, where `one` is 1."""

    sizes: list[float]
    """For each cell, the scale of its multiplier."""

    least: float
    """The least multiplier for which the bound holds."""

    def recall(self) -> list[int] | None:
        """The sums of the multipliers that served for a smaller sample, if they are kept."""

    def bound(self, box: Box, totals: list[int]) -> Classwise:
        """The bound at the multipliers that have these sums."""

    def sweep(self, classwise: Classwise, frontier: Frontier) -> States:
        """As `Model.sweep`."""

    def sweep_steps(self, box: Box) -> float:
        """The work that such a sweep does before its first state."""

    def first_multipliers(self, prices: Sequence[int]) -> list[float]:
        """Some that share out the value of a pass."""

    def refined(self, box: Box, multipliers: list[float]) -> list[float]:
        """Splits any cells that weaken the bound, and shares out their multipliers.

        The list is the same object unless the cells or the answers have changed.
        """

    def answerer(self, box: Box) -> Callable[[list[float]], Iterator[Answer]]:
        """Maps the sums of the multipliers to each class's answer, with costs as in `doubles`."""


def doubles(relaxation: Relaxation, amounts: Iterable[int], base: int = 0) -> list[float]:
    """Less a base that could swamp them, and no more than any gain could repay."""
    one = relaxation.scale.one
    return [min(amount - base, 16 * one) / one for amount in amounts]


def sums(relaxation: Relaxation, multipliers: list[float]) -> list[int]:
    """For each cell, the sum of the multipliers before it, as a whole number."""
    one = relaxation.scale.one
    return [0, *accumulate([int(math.ldexp(x, _FINE)) * one >> _FINE for x in multipliers])]


def cheapest(reduced_costs: list[float], low: int) -> tuple[float, int]:
    """The least from the count `low` on, and its count."""
    floor = min(reduced_costs[low:])
    return floor, reduced_costs.index(floor, low)
