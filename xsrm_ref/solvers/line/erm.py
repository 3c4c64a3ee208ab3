"""ERM on the line. Class i has kᵢ // 2 runs to use, and if kᵢ is odd the last run is free to it."""

from collections.abc import Sequence
from itertools import pairwise
from operator import itemgetter
from typing import cast

from xsrm_ref.solvers.erm.budgets import Arc, Fit
from xsrm_ref.solvers.erm.search import BudgetSearch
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

    def witness(self, pieces: Sequence[int]) -> Trail:
        return (*sorted(pieces, reverse=True), None)

    def arcs(self, prices: Sequence[int], needed: int) -> list[Arc]:
        """Node 2e lies between runs, before entry e's cell. At 2e + 1 a run has taken entry e."""
        entries, rest = self.model.entries, list(self.model.stakes)
        self.spend(20 * len(entries))
        end, uses = 2 * len(entries), [(i,) for i in range(len(rest))]
        arcs: list[Arc] = []
        between = {0}
        latest: dict[int, tuple[int, int]] = {}  # Each class's last node, and its rest there.
        values, best = [-max(prices) - 1] * len(rest), 0
        for (entry, opens, i, gain), (through, after, onto) in zip(entries, self._outlook(prices)):
            if opens:
                before, cell = best, 2 * entry
            node, started = 2 * entry + 1, before - prices[i]
            values[i] = value = (started if started > values[i] else values[i]) + gain
            if value > best:
                best = value
            if self.k[i] % 2 and before + rest[i] >= needed:
                arcs.append((cell, end, rest[i], (), entry))
                between.add(cell)
            rest[i] -= gain
            if starts := started + through >= needed:
                arcs.append((cell, node, gain, uses[i], entry))
                between.add(cell)
            if ends := value + after >= needed and onto < end:
                arcs.append((node, onto, 0, (), None))
                between.add(onto)
            if last := not rest[i] and value >= needed:
                arcs.append((node, end, 0, (), None))
            if starts or ends or last:
                if i in latest:
                    arcs.append((latest[i][0], node, latest[i][1] - rest[i], (), None))
                latest[i] = node, rest[i]
        arcs += [(tail, head, 0, (), None) for tail, head in pairwise(sorted(between))]
        return sorted(arcs, key=itemgetter(0))

    def _outlook(self, prices: Sequence[int]) -> list[tuple[int, int, int]]:
        """For each entry, the most that a run which takes it can add, with all that follows; the
        most that runs after its cell can add; and the node after its cell."""
        staying, outlook = self._rebates(prices), []
        best = after = -self.one - max(prices)
        onto = 2 * len(self.model.entries)
        for entry, opens, i, gain in reversed(self.model.entries):
            staying[i] = value = (after if after > staying[i] else staying[i]) + gain
            if value - prices[i] > best:
                best = value - prices[i]
            outlook.append((value, after, onto))
            if opens:
                after, onto = best, 2 * entry
        return outlook[::-1]

    def _rebates(self, prices: Sequence[int]) -> list[int]:
        return [price * (k_i % 2) for price, k_i in zip(prices, self.k)]
