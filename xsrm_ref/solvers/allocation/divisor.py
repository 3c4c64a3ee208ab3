"""Many steps of Procedure NM at once, as a divisor method of apportionment.

Each class offers its next step at a priority that falls as it grows, and the t best offers are
taken. An estimate of the cut-off only saves time: exact comparisons decide the result.
"""

from heapq import heapify, heappop, heappush
from typing import Any, NamedTuple

from xsrm_ref.exact import Exact
from xsrm_ref.solvers.allocation.cutoff import Priorities, estimate

_ERROR = 1e-13  # Over ten times the worst relative error of a priority in doubles.


class Offer:
    """One step of one class. An offer is less than another if it is taken sooner."""

    __slots__ = ("_exact", "_m", "_rough", "_rule", "i", "rank")

    def __init__(self, rule: Priorities, i: int, start: int, rank: int) -> None:
        self._rule, self.i, self.rank = rule, i, rank
        self._m = start + rank * rule.step
        self._exact: Exact | None = None
        self._rough = rule.weights[i] * rule.shape(self._m, rule.step)
        if start < 4 and rank:
            # The gain rises at first. A later step cannot be taken before the first one.
            self._inherit(Offer(rule, i, start, 0))

    def compare(self, other: "Offer") -> int:
        """1, 0 or -1 as this priority is above, equal to or below the other."""
        if abs(self._rough - other._rough) > _ERROR * self._rough:
            return 1 if self._rough > other._rough else -1
        mine, theirs = self.priority(), other.priority()
        return 0 if mine == theirs else 1 if mine > theirs else -1

    def priority(self) -> Exact:
        if self._exact is None:
            self._exact = self._rule.exact(self.i, self._m)
        return self._exact

    def __lt__(self, other: "Offer") -> bool:
        order = self.compare(other)
        return order > 0 if order else (self.i, self.rank) < (other.i, other.rank)

    def _inherit(self, first: "Offer") -> None:
        if self.compare(first) > 0:
            self._m, self._rough, self._exact = first._m, first._rough, first._exact


class _Latest(NamedTuple):
    """Reverses the order of offers, for a heap."""

    offer: Offer

    def __lt__(self, other: Any) -> bool:
        return bool(other.offer < self.offer)


def apportion(rule: Priorities, starts: dict[int, int], t: int) -> dict[int, int]:
    """The sizes after t steps, ties going to the lowest class. Every first priority is positive."""
    taken = estimate(rule, starts, t)
    coming = [Offer(rule, i, start, taken[i]) for i, start in starts.items()]
    gone = [_Latest(Offer(rule, i, start, taken[i] - 1)) for i, start in starts.items() if taken[i]]
    heapify(coming)
    heapify(gone)
    missing = t - sum(taken.values())
    # The best offer left belongs to the answer if too few are taken, and the worst one taken does
    # not if too many are. So no move is undone, and an outdated offer never tops a heap.
    while True:
        if missing > 0:
            offer = heappop(coming)
            i, missing = offer.i, missing - 1
            taken[i] += 1
            heappush(gone, _Latest(offer))
            heappush(coming, Offer(rule, i, starts[i], taken[i]))
        elif missing < 0 or (gone and coming[0] < gone[0].offer):
            offer = heappop(gone).offer
            i, missing = offer.i, missing + 1
            taken[i] -= 1
            heappush(coming, offer)
            if taken[i]:
                heappush(gone, _Latest(Offer(rule, i, starts[i], taken[i] - 1)))
        else:
            return {i: start + taken[i] * rule.step for i, start in starts.items()}
