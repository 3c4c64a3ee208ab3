"""F̂ for a structure known only by its levels and its ERM."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from heapq import heappop, heappush
from itertools import islice
from typing import Generic, TypeVar

from xsrm_ref import limits
from xsrm_ref.paper.loss import Vector
from xsrm_ref.paper.penalty import Penalty
from xsrm_ref.solvers.scale import Scale

C = TypeVar("C")


class LevelSearch(Generic[C]):
    """Tries each k in the order of a lower bound on its penalised loss, and stops by proof.

    The bound is the penalty plus what an earlier, smaller sample showed about the loss: errors
    never go away, so a least loss shrinks by at most the least ratio old mᵢ / new mᵢ. ERM is
    called only where that bound is no more than the least penalised loss, and once for each sample.
    """

    def __init__(
        self,
        levels: Sequence[Iterable[int]],
        priors: Sequence[Fraction],
        const: Fraction,
        penalty: Penalty,
    ) -> None:
        self._priors, self._const, self._penalty = priors, const, penalty
        self._unread = [iter(own) for own in levels]
        self._levels: list[list[int]] = [[] for _ in levels]
        self._earlier: dict[Vector, tuple[Fraction, Vector] | None] = {}  # None: G_k is empty.

    def candidates(
        self, m: Vector, erm: Callable[[Vector], tuple[Fraction, C] | None]
    ) -> dict[Vector, tuple[Fraction, C]]:
        """Some k, all of F̂ among them, each with its least loss and a classifier that has it."""
        scale = Scale(m, self._priors, self._const, self._penalty)
        budget = limits.Budget(
            "ERM_CALLS", "the search over k needs more vectors", "raise const, or use fewer levels"
        )
        queue: list[tuple[int, bool, Vector, Vector]] = []  # (bound, with the loss?, k, ranks)

        def enqueue(ranks: Vector) -> None:
            k = tuple([self._level(i, rank) for i, rank in enumerate(ranks)])
            if all(k):
                budget.spend(1)
                heappush(queue, (scale.under(k), False, k, ranks))

        found: dict[Vector, tuple[Fraction, C]] = {}
        least = None
        enqueue((0,) * len(m))
        while queue and (least is None or queue[0][0] <= least):
            bound, with_loss, k, ranks = heappop(queue)
            if not with_loss:
                for i in range(len(m)):  # Each vector of ranks is reached from just one other.
                    enqueue((*ranks[:i], ranks[i] + 1, *ranks[i + 1 :]))
                    if ranks[i]:
                        break
                if earlier := self._earlier.get(k, (Fraction(), m)):
                    loss = earlier[0] * min(map(Fraction, earlier[1], m))
                    heappush(queue, (bound + int(loss * scale.one), True, k, ranks))
            elif fit := erm(k):
                found[k], self._earlier[k] = fit, (fit[0], m)
                value = int(fit[0] * scale.one) + scale.over(k)
                least = value if least is None else min(least, value)
            else:
                self._earlier[k] = None
        return found

    def _level(self, i: int, rank: int) -> int:
        """Class i's level of this rank, or 0 past its last."""
        known = self._levels[i]
        known += islice(self._unread[i], max(0, rank + 1 - len(known)))
        return known[rank] if rank < len(known) else 0
