"""What one search leaves to the next, when the sample grows. A single `select` needs none of it.

New points shrink every criterion by at most a known factor (Lemma 6). So the boxes are kept with
their bounds, and one is opened again only when its shrunken bound no longer rules it out.
"""

import math
from collections.abc import Iterator, Sequence
from heapq import heappop, heappush

from xsrm_ref.paper.loss import Vector
from xsrm_ref.solvers.select.cover import Node
from xsrm_ref.solvers.select.relaxation import Box, Relaxation

_LOG_ERROR = 1e-8  # Above the rounding of a few logarithms of numbers with a million digits.


class History:
    """Boxes that cover `whole`, each under the key ln(bound) - ln(the factor at that time)."""

    def __init__(self, whole: Box, m: Sequence[int], first_steps: int) -> None:
        self._whole, self._m = whole, tuple(m)
        self._boxes: list[tuple[float, Node, int, Vector]] = []  # With that time's unit and m.
        self._log_factor = 0.0
        self._first_steps, self.last_steps = first_steps, 0

    def lasts(self, relaxation: Relaxation) -> bool:
        """Whether the boxes still hold every minimiser, and were less work than a fresh search."""
        covered = all(relaxation.too_many(i, high + 1) for i, (_, high) in enumerate(self._whole))
        return covered and self.last_steps <= self._first_steps

    def reopened(self, relaxation: Relaxation, m: Sequence[int]) -> Iterator[Node]:
        """The boxes that the incumbent does not rule out on the new sample, lowest bound first."""
        for i, (old, new) in enumerate(zip(self._m, m)):
            if old < new:
                self._shrink(relaxation, i, old, new)
        self._m = tuple(m)
        while self.gap(relaxation) >= -_LOG_ERROR:
            _, node, unit, old_m = heappop(self._boxes)
            one, fall = relaxation.scale.one, _fall(relaxation, node.box, old_m, m)
            key = self._key(relaxation, node.bound * one // unit - fall)
            if self._key(relaxation, relaxation.ceiling) - key < -_LOG_ERROR:
                heappush(self._boxes, (key, node, unit, old_m))
            else:
                yield Node(0, node.box, [price * one // unit for price in node.prices])

    def gap(self, relaxation: Relaxation) -> float:
        """The logarithm of the incumbent's criterion over the lowest bound."""
        lowest = self._boxes[0][0] if self._boxes else math.inf
        return self._key(relaxation, relaxation.ceiling) - lowest

    def keep(self, relaxation: Relaxation, nodes: list[Node]) -> None:
        for node in nodes:
            key = self._key(relaxation, node.bound)
            heappush(self._boxes, (key, node, relaxation.scale.one, self._m))

    def _shrink(self, relaxation: Relaxation, i: int, old: int, new: int) -> None:
        """Only class i's part of a criterion shrinks, and that is at most `share` of the whole."""
        part = _part(relaxation, i, self._whole[i][1], old, new)
        share = math.exp(min(0.0, self._key(relaxation, part) - self._boxes[0][0] + _LOG_ERROR))
        self._log_factor += math.log1p(-share * (new - old) / new) - _LOG_ERROR

    def _key(self, relaxation: Relaxation, bound: int) -> float:
        return math.log(max(bound, 1)) - math.log(relaxation.scale.one) - self._log_factor


def _part(relaxation: Relaxation, i: int, high: int, old: int, new: int) -> int:
    """No less than class i's part of a criterion, with `old` points and up to `high` pieces."""
    scale, cost = relaxation.scale, relaxation.costs[i][2 * high]
    return scale.weights[i] * new + (cost + scale.error(cost)) * new // old + 1


def _fall(relaxation: Relaxation, box: Box, old_m: Vector, m: Sequence[int]) -> int:
    """The most that a criterion in the box has fallen. If the box is low, this beats the factor."""
    fall = 0
    for i, (old, new) in enumerate(zip(old_m, m)):
        if old < new:
            fall += _part(relaxation, i, box[i][1], old, new) * (new - old) // new + 1
    return fall


def headroom(relaxation: Relaxation, m: Sequence[int]) -> float:
    """A third of the cheapest further piece, as a share of the incumbent's criterion.

    It is 0 if one new point could use that up, so that no history is worth keeping.
    """
    k, ceiling = relaxation.level(relaxation.incumbent[0]), relaxation.ceiling
    room = min([cost[k_i + 2] - cost[k_i] for cost, k_i in zip(relaxation.costs, k)]) // 3
    one_point = min(ceiling // min(m), 2 * max(relaxation.scale.weights))
    return min(room, ceiling) / ceiling if room > one_point else 0.0
