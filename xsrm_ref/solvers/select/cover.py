"""The boxes of one search. Together they hold every minimiser in the box that it began with.

A box is closed in one of four ways: a bound is above the incumbent, it is a point that the pass
itself attains, a sweep has listed its minimisers, or it has one k, at which ERM has been solved.
These methods are sound in any order and at any prices. All that `strategy` must do is to close, or
put back, each box that it takes, and to give `cut_off` and `put_back` a bound that holds.
"""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from fractions import Fraction
from heapq import heappop, heappush
from typing import Any, NamedTuple

from xsrm_ref.paper.loss import Vector
from xsrm_ref.solvers.select.frontier import Frontier, TooWide
from xsrm_ref.solvers.select.model import States
from xsrm_ref.solvers.select.relaxation import Box, Dual, Relaxation, Span

Within = Callable[[int, Span], int]
"""A bound for the part of the box in hand in which a class has a span."""

Sweep = Callable[[Frontier], States]
"""What stands in for `Model.sweep`. Where it is too wide, it goes on to find an incumbent."""


class Node(NamedTuple):
    """A box, a lower bound on the criterion in it, and the prices to try first."""

    bound: int
    box: Box
    prices: Sequence[int]


class Cover:
    """`box` is the one in hand. A `dual` must be that of this box, or of one that contains it."""

    def __init__(self, relaxation: Relaxation) -> None:
        self._relaxation = relaxation
        self._found: dict[Vector, tuple[int, Any]] = {}
        self.box: Box = ()
        self.bound = 0
        self.waiting: list[Node] = []  # A heap. Those above the incumbent are never taken again.
        self.solved: list[Node] = []

    def add(self, node: Node) -> None:
        heappush(self.waiting, node)

    def take(self) -> Node | None:
        """Takes in hand the waiting box with the lowest bound, unless all are ruled out."""
        if not self.waiting or self.waiting[0].bound > self._relaxation.ceiling:
            return None
        self.bound, self.box, _ = node = heappop(self.waiting)
        return node

    def put_back(self, bound: int, prices: Sequence[int]) -> None:
        self.add(Node(max(bound, self.bound), self.box, prices))

    def cut_off(self, bound: int, i: int, span: Span, prices: Sequence[int]) -> None:
        """Parts the box. The slice in which class i has this span, at one end of its own, waits."""
        (low, high), before, after = self.box[i], self.box[:i], self.box[i + 1 :]
        self.add(Node(max(bound, self.bound), (*before, span, *after), prices))
        rest = (span[1] + 1, high) if span[0] == low else (low, span[0] - 1)
        self.box = (*before, rest, *after)

    def trim(self, within: Within, i: int, counts: range, prices: Sequence[int]) -> int:
        """Cuts off these counts of class i up to the first that is not ruled out, and returns it.

        They run inwards from one end of its span. That end must be ruled out, and some other not.
        """

        def up_to(count: int) -> Span:
            return (counts[0], count) if counts.step > 0 else (count, counts[0])

        def viable(count: int) -> bool:
            return within(i, up_to(count)) <= self._relaxation.ceiling

        first = bisect_left(counts, True, 1, len(counts) - 1, key=viable)
        self.cut_off(within(i, span := up_to(counts[first - 1])), i, span, prices)
        return counts[first]

    def hull(self) -> Box:
        """The least box that holds the one in hand, and all that are not ruled out."""
        boxes = [node.box for node in self.waiting if node.bound <= self._relaxation.ceiling]
        spans = zip(self.box, *boxes)
        return tuple([(min(own)[0], max(high for _, high in own)) for own in spans])

    def merge(self, prices: Sequence[int]) -> None:
        """The hull waits in place of the boxes that it was made of."""
        hull, bound = self.hull(), self.bound
        while self.take():
            bound = min(bound, self.bound)
        self.add(Node(bound, hull, prices))

    def attains(self, dual: Dual) -> bool:
        """Closes the box if it is a point, and the pass found its only minimiser (Lemma 3)."""
        best, relaxation = dual.best, self._relaxation
        if self.box != tuple(zip(best.counts, best.counts)):
            return False
        with_another_last = relaxation.scale.one - best.runner_up + sum(dual.floors)
        if relaxation.stride == 1 and with_another_last <= relaxation.ceiling:
            return False
        self._found[dual.spent] = dual.gain, best.witness
        self.solved.append(Node(dual.bound, self.box, dual.prices))
        return True

    def settle(self, k: Vector, loss: Fraction, witness: Any) -> bool:
        """Closes the box if all its classifiers have this k, given the least loss over G_k."""
        relaxation = self._relaxation
        if relaxation.only_level(self.box) != k:
            return False
        self._found[k] = (gain := relaxation.gain(loss)), witness
        bound = relaxation.scale.one - gain + relaxation.penalty(k)
        self.solved.append(Node(bound, self.box, [0] * len(k)))
        return True

    def sweep(self, box: Box, dual: Dual, width: int, way: Sweep | None = None) -> None:
        """Lists the minimisers in the box in hand, or in the hull, or else raises `TooWide`."""
        relaxation = self._relaxation
        frontier = Frontier(relaxation, box, dual, width, goes_on=way is not None)
        whole = frontier.offer((way or relaxation.model.sweep)(frontier))
        if not frontier.is_complete:
            raise TooWide
        relaxation.work.spend(3 * len(whole) * len(box))
        for state, found in whole.items():
            spent = frontier.packing.unpack(state)
            if all(low <= (own + 1) // 2 <= high for own, (low, high) in zip(spent, box)):
                self._found[spent] = found
        bound = max(dual.bound, self.bound) if box == self.box else dual.bound
        self.solved.append(Node(bound, box, dual.prices))
        if box != self.box:
            while self.take():  # The hull holds it.
                pass

    def candidates(self) -> dict[Vector, tuple[int, Any]]:
        """Some k, each with a gain and a witness. Every minimiser in a closed box is here."""
        relaxation = self._relaxation
        candidates: dict[Vector, tuple[int, Any]] = {}
        # Of two that tie at one k, the same one must win however the search went.
        for spent in sorted(self._found, key=lambda spent: (sum(spent), spent[::-1])):
            k, (gain, _) = relaxation.level(spent), self._found[spent]
            close = relaxation.scale.one - gain + relaxation.penalty(spent) <= relaxation.ceiling
            if close and (k not in candidates or gain > candidates[k][0]):
                candidates[k] = self._found[spent]
        return candidates
