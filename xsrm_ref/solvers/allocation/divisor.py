"""Many steps at once, as a divisor method of apportionment.

Each class offers its steps at priorities that never rise, and the t best offers are taken. A guess
only saves time: exact comparisons decide the result.
"""

from collections.abc import Sequence
from heapq import heapify, heappop, heappush
from itertools import count
from typing import Any, NamedTuple

from xsrm_ref.paper.loss import Vector
from xsrm_ref.solvers.allocation.enclosed import Enclosed
from xsrm_ref.solvers.allocation.guess import guess
from xsrm_ref.solvers.allocation.ladders import Ladder

_PATIENCE = 8  # Moves for each class. A guess is off by a few, or else by very many.


class Offer(NamedTuple):
    """The step of class i from the size m. An offer is less than another if it is taken sooner."""

    priority: Enclosed
    i: int
    m: int

    def __lt__(self, other: Any) -> bool:
        order = self.priority.compare(other.priority)
        return order > 0 if order else bool(self[1:] < other[1:])


class _Latest(NamedTuple):
    """Reverses the order of offers, for a heap."""

    offer: Offer

    def __lt__(self, other: Any) -> bool:
        return bool(other.offer < self.offer)


class Apportionment(NamedTuple):
    """The sizes, with the last offer that was taken and the first that was not."""

    m: Vector
    last: Offer
    following: Offer


def apportion(ladders: Sequence[Ladder], t: int) -> Apportionment:
    """The result of t ≥ 1 steps, with ties going to the lowest class."""
    if found := _corrected(ladders, guess(ladders, t), t, 1, _PATIENCE * len(ladders)):
        return found
    # Take the steps in blocks, and halve the blocks. Each answer is a close guess at the next.
    sizes = [ladder.start for ladder in ladders]
    for shift in reversed(range(t.bit_length())):
        found = _corrected(ladders, sizes, t >> shift, 1 << shift)
        assert found
        sizes = list(found.m)
    assert found
    return found


def _corrected(
    ladders: Sequence[Ladder], sizes: list[int], t: int, block: int, patience: int | None = None
) -> Apportionment | None:
    """The t best blocks of steps, each at its first step's priority, by moves from `sizes`."""
    stride = block * ladders[0].step

    def offer(i: int, m: int) -> Offer:
        return Offer(ladders[i].priority(m), i, m)

    coming = [offer(i, m) for i, m in enumerate(sizes)]
    gone = [_Latest(offer(i, m - stride)) for i, m in enumerate(sizes) if m > ladders[i].start]
    heapify(coming)
    heapify(gone)
    missing = t - sum([m - ladder.start for m, ladder in zip(sizes, ladders)]) // stride
    # The best offer left belongs to the answer if too few are taken, and the worst one taken does
    # not if too many are. So no move is undone, and an outdated offer never tops a heap.
    for _ in count() if patience is None else range(patience):
        if missing > 0:
            best = heappop(coming)
            i, missing = best.i, missing - 1
            sizes[i] += stride
            heappush(gone, _Latest(best))
            heappush(coming, offer(i, sizes[i]))
        elif missing < 0 or coming[0] < gone[0].offer:
            worst = heappop(gone).offer
            i, missing = worst.i, missing + 1
            sizes[i] -= stride
            heappush(coming, worst)
            if sizes[i] > ladders[i].start:
                heappush(gone, _Latest(offer(i, sizes[i] - stride)))
        else:
            return Apportionment(tuple(sizes), gone[0].offer, coming[0])
    return None
