"""Small boxes of leaf counts that hold every minimiser, under a strictly concave penalty.

The dual bound falls short in every class at once, so with many classes it rules out little. But a
span of counts confines the price of a leaf, the prices confine the counts, and so on in turn.
docs/solvers.md has the argument.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import cast

from xsrm_ref.solvers.select.relaxation import Box, Relaxation
from xsrm_ref.solvers.select.work import OutOfTime, Share
from xsrm_ref.solvers.tree.exchanges import Exchanges
from xsrm_ref.solvers.tree.model import TreeModel

_FEW = 3  # With so few classes, the dual bound alone is quicker.
_PARTS = 4  # Of a group of cases that cannot be ruled out together.

Counts = list[int]


def narrow(relaxation: Relaxation, box: Box) -> list[Box] | None:
    """Disjoint boxes within this one, or None where the argument fails or does not pay."""
    if len(box) <= _FEW or not all(_bends(relaxation, i, box) for i in relaxation.classes):
        return None
    with suppress(OutOfTime):
        return _Narrowing(relaxation).boxes(*map(list, zip(*box)))
    return None


def _bends(relaxation: Relaxation, i: int, box: Box) -> bool:
    """Whether class i's penalty is strictly concave.

    A concave formula of roots and logarithms that bends anywhere bends everywhere. A user's
    function is examined in full, if the search would evaluate all of it anyway.
    """
    cost, error, most = relaxation.costs[i], relaxation.scale.error, relaxation.model.most[i]
    if not relaxation.concave and box[i][1] < most:
        return False
    return all(
        cost[k - 2] + cost[k + 2] + 2 * error(cost[k + 2]) < 2 * cost[k]
        for k in range(4, 5 if relaxation.concave else 2 * most + 1, 2)
    )


class _Narrowing:
    def __init__(self, relaxation: Relaxation) -> None:
        self._relaxation, self._classes = relaxation, relaxation.classes
        self._model = model = cast(TreeModel, relaxation.model)
        work = Share(relaxation.work, _patience(model))
        self._exchanges = Exchanges(model.nodes, model.most[0], work.count_pass)
        self._dear: Sequence[int] = ()

    def boxes(self, low: Counts, high: Counts) -> list[Box]:
        """One box for the usual case, and one for each class that fillers might make large.

        Only one class has fillers beside other leaves. If two had, one could take a filler of the
        other at a profit. So no other class has more leaves than its points occupy.
        """
        low = self._raise(low, high)
        own = list(map(min, high, self._model.occupied))
        cases = [(low, own, list(self._classes))]
        cases += [
            (_with(low, i, max(low[i], own[i] + 1)), top, [i])
            for i, top in self._swollen(own, high)
        ]
        return [box for case in cases if (box := self._shrink(*case))]

    def _swollen(self, own: Counts, high: Counts) -> Iterator[tuple[int, Counts]]:
        """Each class that can have more leaves than `own`, with upper bounds for that case."""
        groups = [(list(self._classes), high)]
        while groups:
            group, top = groups.pop()
            top = [top[i] if i in group else min(top[i], own[i]) for i in self._classes]
            while group := [i for i in group if top[i] > own[i]]:
                if (lower := self._most(top, top, group)) == top:
                    break
                top = lower
            if len(group) > 1:
                groups += [(group[part::_PARTS], top) for part in range(_PARTS)]
            elif group:
                yield group[0], top

    def _shrink(self, low: Counts, high: Counts, fillers: list[int]) -> Box | None:
        """The box, narrowed from both ends in turn, or None if it holds no minimiser."""
        while _within(low := self._raise(low, high), high):
            target = low
            while not _within(most := self._most(target, high, fillers), target):
                target = list(map(max, target, most))
            if not _within(low, most):
                break
            if most == high:
                return tuple(zip(low, high))
            high = most
        return None

    def _raise(self, low: Counts, high: Counts) -> Counts:
        """Higher lower bounds. A leaf costs at most the chord from `low` to where exchanges end.

        The last prices are the slopes at the bounds returned, and hold wherever exchanges end.
        """
        while True:
            target = list(map(max, low, high))
            while not _within(target, fewest := list(map(max, low, self._fewest(low, target)))):
                target = list(map(min, target, fewest))
            if fewest == low:
                return low
            low = fewest

    def _fewest(self, low: Counts, target: Counts) -> Counts:
        starts = [max(1, count) for count in low]
        spans = [(start, max(start + 1, end)) for start, end in zip(starts, target)]
        self._dear = [self._chord(i, *span, 1) for i, span in enumerate(spans)]
        return self._exchanges.fewest(self._dear)

    def _most(self, target: Counts, high: Counts, fillers: list[int]) -> Counts:
        """A leaf gives back at least the chord from where exchanges end to `high`."""
        ends = [max(2, count) for count in high]
        spans = [(max(1, min(start, end - 1)), end) for start, end in zip(target, ends)]
        cheap = [min(self._dear[i], self._chord(i, *span, -1)) for i, span in enumerate(spans)]
        return [min(top, max(1, n)) for top, n in zip(high, self._exchanges.most(cheap, fillers))]

    def _chord(self, i: int, start: int, end: int, side: int) -> int:
        """The slope of class i's penalty between two counts, strictly to one side of the truth."""
        cost = self._relaxation.costs[i]
        margin = self._relaxation.scale.error(cost[2 * end]) + 2
        return max(0, (cost[2 * end] - cost[2 * start]) // (end - start) + side * margin)


def _patience(model: TreeModel) -> float:
    """About the steps in which the classwise bound closes a box."""
    return (2000 + 250 * len(model.most)) * sum(model.occupied)


def _within(lower: Counts, upper: Counts) -> bool:
    return all(map(int.__le__, lower, upper))


def _with(counts: Counts, i: int, count: int) -> Counts:
    return [*counts[:i], count, *counts[i + 1 :]]
