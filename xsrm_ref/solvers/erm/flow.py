"""A mixture of paths that is nearly the best, by the method of multipliers in doubles.

A price rises from its *centre* in proportion to its budget's excess. Shares move between routes
while that pays, and then the centres move to the prices. This file affects only time.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple

from xsrm_ref.solvers.erm.budgets import GRAIN, Arc, Budgeted, along
from xsrm_ref.solvers.erm.network import best_paths, costs_of, rows_of
from xsrm_ref.solvers.select.model import dot

Flow = dict[Arc, float]
"""The share of a mixture's paths that take each arc."""

Routes = tuple[tuple[int, ...], tuple[int, ...]]
"""An old and a new way between two nodes, as indices of arcs."""

_RATE = 0.6  # Over the passes: the points by which an excess of one piece raises a low price.
_CENTRES, _MOVES = 4, 2  # For each pass, and for each centre.
_REST = 300  # A bound that moves by this fraction of a point is at rest.
_DUST = 1e-9


class _Exchange(NamedTuple):
    """What moving a whole share from an old route to a new one does, in points."""

    gain: float
    uses: list[tuple[int, int]]
    curvature: float  # How much that lowers its own profit, through the prices.


def excesses(flow: Flow, budgets: Sequence[int]) -> list[float]:
    """How much more than each budget the flow uses."""
    used = [0.0] * (2 * len(budgets))
    for (_, _, _, uses, _), share in flow.items():
        for i in uses:
            used[i] += share
    return [used[i] - used[~i] - budget for i, budget in enumerate(budgets)]


def settle(
    problem: Budgeted[Any],
    core: list[Arc],
    budgets: Sequence[int],
    prices: Sequence[int],
    flow: Flow,
    passes: int,
) -> tuple[Flow, list[tuple[int, Sequence[int]]]]:
    """A better flow on these arcs and its own. With it come the prices after each pass, from these
    on, each after its bound on those arcs."""
    problem.spend(15 * len(core) + 10 * len(flow))
    rows = rows_of(sorted(dict.fromkeys([*core, *flow]), key=itemgetter(0)))
    arcs = [row[0] if len(row) == 1 else _as_one(row) for row in rows]
    kinds, end = set(map(itemgetter(3), arcs)), max(map(itemgetter(1), arcs))
    steps = 5 * len(arcs) + sum([6 + len(kind) // 2 for kind in kinds]) + 20 * len(budgets)
    outlooks, firsts = best_paths(arcs, costs_of(kinds, prices), end)
    flow = flow or {arc: 1.0 for j in _path(arcs, firsts) for arc in rows[j]}
    shares = [flow.get(row[0], 0) for row in rows]
    market = _Market(problem, arcs, shares, prices, excesses(flow, budgets), _RATE / max(6, passes))
    tried = [(outlooks[0] + dot(prices, budgets), prices)]
    for _ in range(passes):
        problem.spend(steps)
        outlooks, firsts = best_paths(arcs, costs_of(kinds, prices := market.trade(firsts)), end)
        tried.append((outlooks[0] + dot(prices, budgets), prices))
        late = [dual for dual, _ in tried[-3:]]
        is_at_rest = len(tried) > 3 and max(late) - min(late) < problem.point // _REST
        if is_at_rest or late[-1] < problem.better:
            break
    path = [arc for j in _path(arcs, firsts | market.main()) for arc in rows[j]]
    if path[-1][1] == end:
        problem.offer(along(path, len(problem.budgets)))
    flow = {arc: share for row, share in zip(rows, shares) if share > _DUST for arc in row}
    return flow, tried


def _as_one(row: list[Arc]) -> Arc:
    uses = tuple(chain.from_iterable(map(itemgetter(3), row)))
    return row[0][0], row[-1][1], sum(map(itemgetter(2), row)), uses, None


def _path(arcs: list[Arc], firsts: dict[int, int]) -> Iterator[int]:
    node = 0
    while node in firsts:
        yield firsts[node]
        node = arcs[firsts[node]][1]


class _Market:
    """Shares of arcs, and prices in points. A `level` is a price before it is held above 0."""

    def __init__(
        self,
        problem: Budgeted[Any],
        arcs: list[Arc],
        shares: list[float],
        prices: Sequence[int],
        overs: list[float],
        rate: float,
    ) -> None:
        self._problem, self._arcs, self._shares, point = problem, arcs, shares, problem.point
        self._weights = problem.weights + [point] * (len(prices) - len(problem.budgets))
        self._levels, self._overs = [price / point for price in prices], overs
        self._rates = [rate * ((w + price // 4) / point) for w, price in zip(self._weights, prices)]
        for i, budget in enumerate(problem.budgets):
            self._rates[i] /= max(1, min(budget, problem.points)) ** 0.25
        self._exchanges: dict[Routes, _Exchange] = {}

    def main(self) -> dict[int, int]:
        """For each node that the flow leaves, the arc that takes most of it."""
        return {self._arcs[j][0]: j for j in sorted(self._taken(), key=self._shares.__getitem__)}

    def trade(self, firsts: dict[int, int]) -> list[int]:
        """Moves shares to the best paths, and in the ways that moved any before. Returns prices."""
        for old, new in self._detours(firsts):
            if (old, new) not in self._exchanges and (new, old) not in self._exchanges:
                self._exchanges[old, new] = self._exchange(old, new)
        steps = [12 + 2 * len(e.uses) + len(a) + len(b) for (a, b), e in self._exchanges.items()]
        self._problem.spend(_CENTRES * _MOVES * sum(steps))
        moved: dict[Routes, _Exchange] = {}
        for _ in range(_CENTRES):
            rows = zip(self._levels, self._rates, self._overs)
            self._levels = [max(0, level) + rate * excess for level, rate, excess in rows]
            for _ in range(_MOVES):
                moved.update(self._move())
        self._exchanges, point = moved, self._problem.point
        pairs = zip(self._levels, self._weights)
        return [1 + int(max(0, level) * (point / w) * GRAIN) * (w // GRAIN) for level, w in pairs]

    def _taken(self) -> list[int]:
        return [j for j, share in enumerate(self._shares) if share > _DUST]

    def _detours(self, firsts: dict[int, int]) -> Iterator[Routes]:
        """Where the flow leaves a best path: its own way and the best, until they meet again."""
        arcs, main, steps = self._arcs, self.main(), 0
        for j in self._taken():
            if (first := firsts.get(arcs[j][0], j)) != j:
                old, new, a, b = [j], [first], arcs[j][1], arcs[first][1]
                while a > b or (a < b and a in main):
                    if a < b:
                        old.append(main[a])
                    else:
                        new.append(firsts[b])
                    a, b = arcs[old[-1]][1], arcs[new[-1]][1]
                steps += 15 + 4 * (len(old) + len(new))
                if a == b:
                    yield tuple(old), tuple(new)
        self._problem.spend(steps)

    def _exchange(self, old: Sequence[int], new: Sequence[int]) -> _Exchange:
        gain, change = 0, defaultdict[int, int](int)
        for sign, route in (-1, old), (1, new):
            for j in route:
                gain += sign * self._arcs[j][2]
                for i in self._arcs[j][3]:
                    change[i if i >= 0 else ~i] += sign if i >= 0 else -sign
        self._problem.spend(30 + 10 * (len(old) + len(new)) + 5 * len(change))
        uses = [(i, count) for i, count in change.items() if count]
        curvature = sum([count * count * self._rates[i] for i, count in uses])
        return _Exchange(gain / self._problem.point, uses, curvature or _DUST)

    def _move(self) -> Iterator[tuple[Routes, _Exchange]]:
        """Makes each exchange, in either direction, as far as it pays. Yields those that did."""
        shares, levels, rates, over = self._shares, self._levels, self._rates, self._overs
        share_of = shares.__getitem__
        for item in self._exchanges.items():
            (old, new), (profit, uses, curvature) = item
            for i, count in uses:
                if levels[i] > 0:
                    profit -= count * levels[i]
            if profit > 0:
                step = min(profit / curvature, *map(share_of, old))
            else:
                step = -min(-profit / curvature, *map(share_of, new))
            if step:
                for j in old:
                    shares[j] -= step
                for j in new:
                    shares[j] += step
                for i, count in uses:
                    over[i] += count * step
                    levels[i] += count * step * rates[i]
                yield item
