"""ERM on a tree. A narrow sweep looks near the best mixture before the full one looks everywhere.

At the best prices, a great many prunings tie. The full sweep lists them all, unless the incumbent
is already as good as the bound. Only speed depends on the narrow sweep.
"""

from bisect import bisect_left
from heapq import nsmallest
from math import dist
from operator import le
from typing import cast

from xsrm_ref.solvers.erm.budgets import GRAIN, BudgetSearch, Fit, Shares
from xsrm_ref.solvers.select.model import States, dot
from xsrm_ref.solvers.tree.model import TreeModel, pieces
from xsrm_ref.solvers.tree.nodes import Node

_WIDTHS = 4, 16, 64
_REACH = 4  # The narrow sweep looks this many of the dearest leaves below the bound.
_PULL = 0.1  # A squared distance of 1 from the mixture counts as this much of the dearest leaf.


class TreeERM(BudgetSearch):
    def mix(self, freest: Fit) -> tuple[list[int], Shares]:
        prices, shares = super().mix(freest)
        for width in _WIDTHS:
            if self.incumbent.gain + GRAIN <= self.bound:
                beam = _Beam(self, prices, shares, width)
                found = cast(TreeModel, self.model).combine(beam, beam.keep)
                for state, (gain, witness) in found.items():
                    self.offer(Fit(gain, beam.unpack(state), witness))
        return prices, shares


class _Beam:
    """Keeps the few states of each node that lose least and stay nearest to the mixture."""

    def __init__(self, search: BudgetSearch, prices: list[int], shares: Shares, width: int) -> None:
        self.prices, self.spend, self._width = prices, search.work.spend, width
        self._budgets = [search.budgets.get(i, most) for i, most in enumerate(search.model.most)]
        self._bits = (2 * max(self._budgets)).bit_length()
        self._dearest = max(1, *prices)
        self.units = [1 << self._bits * i for i in range(len(prices))]
        target = max(search.incumbent.gain, search.bound - _REACH * self._dearest)
        self.needed = target - dot(prices, self._budgets)
        # For each class: where its leaves start in the mixture, and the sums of their shares.
        leaves = sorted([(leaf, float(x)) for x, fit in shares for leaf in pieces(fit.witness)])
        self._mixture: list[tuple[list[int], list[float]]] = [([], [0.0]) for _ in prices]
        for ((first, _), label), share in leaves:
            starts, sums = self._mixture[label]
            starts.append(first)
            sums.append(sums[-1] + share)

    def unpack(self, state: int) -> list[int]:
        mask = (1 << self._bits) - 1
        return [state >> self._bits * i & mask for i in range(len(self.prices))]

    def keep(self, node: Node, states: States, outlook: int) -> States:
        first, last = node.span
        aim = [
            sums[bisect_left(starts, last)] - sums[bisect_left(starts, first)]
            for starts, sums in self._mixture
        ]
        self.spend(4 * len(states) * len(aim))
        scores = {}
        for state, (gain, _) in states.items():
            counts = self.unpack(state)
            spare = gain - dot(self.prices, counts) + outlook - self.needed
            if spare >= 0 and all(map(le, counts, self._budgets)):
                scores[state] = _PULL * dist(counts, aim) ** 2 - spare / self._dearest
        return {
            state: states[state] for state in nsmallest(self._width, scores, scores.__getitem__)
        }
