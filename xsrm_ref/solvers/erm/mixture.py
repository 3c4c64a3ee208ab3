"""The best mixture of classifiers within budgets: a small linear programme, solved in integers."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Generic, NamedTuple, TypeVar

from xsrm_ref.solvers.select.model import dot

T = TypeVar("T")


class _Column(NamedTuple):
    amounts: list[int]  # Its use of each budget, and then its part in the sum of the shares.
    gain: int


class Mixture(Generic[T]):
    """Maximises Σ xⱼ·gainⱼ subject to Σ xⱼ·useⱼ ≤ budgets, Σ xⱼ = 1 and x ≥ 0.

    This is the simplex method. `_rows` is `_scale` times the inverse of the basis, with the basic
    solution as its last column, and the pivots keep it integral. The first item must be feasible.
    """

    def __init__(
        self,
        budgets: Sequence[int],
        item: T,
        use: Sequence[int],
        gain: int,
        spend: Callable[[int], None],
    ) -> None:
        size, self._spend = len(budgets), spend
        units = [[int(i == j) for j in range(size + 1)] for i in range(size + 1)]
        self._columns = [*(_Column(unit, 0) for unit in units[:size]), _Column([*use, 1], gain)]
        self._items = {size: item}
        self._basis = list(range(size + 1))
        self._rows = [[*units[i][:size], -use[i], budgets[i] - use[i]] for i in range(size)]
        self._rows.append([*units[size], 1])
        self._scale = 1

    def prices(self) -> list[int]:
        """What one more unit of each budget would gain, rounded down."""
        return [max(0, dual // self._scale) for dual in self._duals()[:-1]]

    def shares(self) -> list[tuple[Fraction, T]]:
        """The items in the mixture, each with its share."""
        rows = zip(self._basis, self._rows)
        return [(Fraction(r[-1], self._scale), self._items[j]) for j, r in rows if j in self._items]

    def add(self, items: Iterable[tuple[T, Sequence[int], int]]) -> bool:
        """Solves again with more items, each with its use and gain. False if nothing changes."""
        for item, use, gain in items:
            self._items[len(self._columns)] = item
            self._columns.append(_Column([*use, 1], gain))
        improved = False
        while True:
            self._spend(len(self._rows) * (len(self._columns) + 6 * len(self._rows)))
            duals = self._duals()
            profits = [c.gain * self._scale - dot(duals, c.amounts) for c in self._columns]
            if max(profits) <= 0:
                return improved
            self._pivot(profits.index(max(profits)))
            improved = True

    def _duals(self) -> list[int]:
        gains = [self._columns[j].gain for j in self._basis]
        return [dot(gains, column) for column in zip(*self._rows)][:-1]

    def _pivot(self, entering: int) -> None:
        rows, scale = self._rows, self._scale
        rates = [dot(row, self._columns[entering].amounts) for row in rows]
        leaving = [i for i, rate in enumerate(rates) if rate > 0]
        for column in range(-1, len(rows)):  # Breaking ties lexicographically rules out cycling.
            if len(leaving) > 1:
                ratios = {i: Fraction(rows[i][column], rates[i]) for i in leaving}
                least = min(ratios.values())
                leaving = [i for i in leaving if ratios[i] == least]
        (out,) = leaving
        for i, row in enumerate(rows):
            if i != out:
                pairs = zip(row, rows[out])
                rows[i] = [(a * rates[out] - b * rates[i]) // scale for a, b in pairs]
        self._basis[out], self._scale = entering, rates[out]
