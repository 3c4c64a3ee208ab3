"""ERM on the line. Class i has kᵢ // 2 runs to use, and if kᵢ is odd the last run is free to it."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from operator import itemgetter
from typing import cast

from xsrm_ref.solvers.erm.budgets import Arc, Fit
from xsrm_ref.solvers.erm.search import BudgetSearch
from xsrm_ref.solvers.line.outlooks import both_ways
from xsrm_ref.solvers.line.runs import Trail
from xsrm_ref.solvers.line.viterbi import Line
from xsrm_ref.solvers.select.model import dot


class LineERM(BudgetSearch[Line]):
    """A piece is the entry at which its run starts."""

    def best(self, prices: Sequence[int]) -> Fit:
        best = self.model.best(prices, self._rebates(prices))
        self.count_pass(best.steps)
        use, last = list(best.counts), cast(int, best.last)
        use[last] -= self.k[last] % 2
        return Fit(best.value + dot(prices, use), use, best.witness[:-1])

    def path(self, pieces: Sequence[int]) -> list[Arc]:
        entries, stop, path = self.model.entries, len(self.model.entries), list[Arc]()
        first = min(pieces)
        for entry in sorted(pieces, reverse=True):
            start, i = entry if entry > first else 0, entries[entry][2]
            while not entries[start][1]:
                start -= 1
            places, sums = self._sums[i]
            gain = sums[bisect_left(places, stop)] - sums[bisect_left(places, start)]
            path.append(
                (2 * start, 2 * stop, gain, (i,) if path or self.k[i] % 2 == 0 else (), entry)
            )
            stop = start
        return path

    @cached_property
    def _sums(self) -> list[tuple[list[int], list[int]]]:
        """For each class, its entries and the gain before each."""
        self.spend(3 * len(self.model.entries))
        own: list[tuple[list[int], list[int]]] = [([], [0]) for _ in self.k]
        for entry, _, i, gain in self.model.entries:
            places, sums = own[i]
            places.append(entry)
            sums.append(sums[-1] + gain)
        return own

    def witness(self, pieces: Sequence[int]) -> Trail:
        return (*sorted(pieces, reverse=True), None)

    def arcs(self, prices: Sequence[int], needed: int) -> list[Arc]:
        """Node 2e lies between runs, before entry e's cell. At 2e + 1 a run has taken entry e."""
        entries, rest = self.model.entries, list(self.model.stakes)
        self.spend(16 * len(entries))
        end, uses = 2 * len(entries), [(i,) for i in range(len(rest))]
        values = both_ways(entries, prices, self._rebates(prices), 2 * self.one + abs(needed))
        arcs: list[Arc] = []
        between = {0}
        latest: dict[int, tuple[int, int]] = {}  # Each class's last node, and its rest there.
        ending: list[int] = []  # The nodes in this cell at which a run may end.
        for (entry, opens, i, gain), (before, up_to), (after, onwards) in zip(entries, *values):
            if opens:
                cell = 2 * entry
                while ending:
                    arcs.append((ending.pop(), cell, 0, (), None))
                    between.add(cell)
            node = 2 * entry + 1
            if self.k[i] % 2 and before + rest[i] >= needed:
                arcs.append((cell, end, rest[i], (), entry))
                between.add(cell)
            rest[i] -= gain
            if starts := before + onwards >= needed:
                arcs.append((cell, node, gain, uses[i], entry))
                between.add(cell)
            if ends := up_to + after >= needed:
                ending.append(node)
            if last := not rest[i] and up_to >= needed:
                arcs.append((node, end, 0, (), None))
            if starts or ends or last:
                if i in latest:
                    arcs.append((latest[i][0], node, latest[i][1] - rest[i], (), None))
                latest[i] = node, rest[i]
        arcs += [(tail, head, 0, (), None) for tail, head in pairwise(sorted(between))]
        self.spend(8 * len(arcs))
        return sorted(arcs, key=itemgetter(0))

    def _rebates(self, prices: Sequence[int]) -> list[int]:
        return [price * (k_i % 2) for price, k_i in zip(prices, self.k)]
