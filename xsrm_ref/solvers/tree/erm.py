"""ERM on a tree. Any class with a leaf to spare can take a *filler*, a leaf that gains nothing.

So a filler is given to a further class M, and uses only a further budget, on all leaves together.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Sequence

from xsrm_ref.paper.loss import Priors, Vector
from xsrm_ref.solvers.erm.budgets import Arc, Fit
from xsrm_ref.solvers.erm.search import BudgetSearch
from xsrm_ref.solvers.select.model import dot
from xsrm_ref.solvers.tree.model import Piece, TreeModel

_MAKING = 7  # The first visit to a node makes it, which takes this many times as long.


class TreeERM(BudgetSearch[TreeModel]):
    def __init__(
        self, m: Sequence[int], priors: Priors, k: Vector, build: Callable[[list[int]], TreeModel]
    ) -> None:
        super().__init__(m, priors, k, build)
        self.budgets.append(sum(self.budgets))
        self.weights, self._longest = [*self.weights, self.point], 0

    def best(self, prices: Sequence[int]) -> Fit:
        best = self.model.best(_by_class(prices), [])
        self.count_pass(best.steps + _MAKING * max(0, best.steps - self._longest))
        self._longest = max(self._longest, best.steps)
        use = [*best.counts[:-1], len(best.witness)]
        return Fit(best.value + dot(prices, use), use, best.witness)

    def path(self, pieces: Sequence[Piece]) -> list[Arc]:
        filler, leaves, path = len(self.k), [*self.model.nodes.leaves, []], list[Arc]()
        for piece in pieces:
            (first, last), i = piece
            gain = self.weights[i] * (bisect_left(leaves[i], last) - bisect_left(leaves[i], first))
            path.append((first, last, gain, (i, filler) if i < filler else (filler,), piece))
        return path

    def witness(self, pieces: Sequence[Piece]) -> list[Piece]:
        filler, used = len(self.k), Counter([label for _, label in pieces])
        spare = (i for i in range(filler) for _ in range(self.budgets[i] - used[i]))
        return [Piece(span, next(spare) if label == filler else label) for span, label in pieces]

    def arcs(self, prices: Sequence[int], needed: int) -> list[Arc]:
        """A leaf of a pruning is an arc from one end of its span to the other."""
        filler, costs = len(self.k), _by_class(prices)
        uses = [*[(i, filler) for i in range(filler)], (filler,)]
        contenders = list(self.model.contenders(costs, needed))
        self.spend(60 * len(contenders))
        return [
            (*node.span, gain, uses[i], (node.span, i))  # The collector skips a plain tuple.
            for node, outlook, _ in contenders
            for i, gain in [*node.gains, (filler, 0)]
            if gain - costs[i] + outlook >= needed
        ]


def _by_class(prices: Sequence[int]) -> list[int]:
    """What a leaf of each class costs, and then a filler."""
    return [*[price + prices[-1] for price in prices[:-1]], prices[-1]]
