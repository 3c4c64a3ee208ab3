"""What the built-in sources share: a fixed stream of points for each class, and a place in it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from xsrm_ref import inputs
from xsrm_ref.inputs import Counts, Labels
from xsrm_ref.paper.loss import Zeta


class Streams(ABC):
    """A source that has handed out the first `used[i]` points of class i.

    A run can therefore give back an interrupted draw, and go past the sample that it resumes.
    """

    def __init__(self, classes: Labels, used: Counts | None) -> None:
        self.classes = classes
        self.used = (
            [0] * len(classes) if used is None else [*inputs.vector(used, "used", classes, 0)]
        )

    @abstractmethod
    def _points(self, i: int, start: int, count: int) -> Sequence[Any]:
        """That stretch of class i's stream, or as much of it as there is."""

    @abstractmethod
    def _avoid(self, held: Zeta) -> None:
        """Guards against handing out these points, which are not how the streams begin."""

    def __call__(self, i: int, count: int) -> Sequence[Any]:
        i, count = inputs.class_index(i, len(self.used)), inputs.whole(count, "count", least=0)
        points = self._points(i, self.used[i], count)
        self.used[i] += len(points)
        return points

    def go_past(self, held: Zeta) -> None:
        """Makes ready for a run that already holds these points."""
        if all(_same(own, self._points(i, 0, len(own))) for i, own in enumerate(held)):
            self.used = [max(count, len(own)) for count, own in zip(self.used, held)]
        else:
            self._avoid(held)

    def __getstate__(self) -> dict[str, Any]:
        """Even a shallow copy has a place of its own."""
        return {**vars(self), "used": self.used.copy()}


def _same(first: Sequence[Any], second: Sequence[Any]) -> bool:
    """Whether the points are equal, with each row taken as a tuple."""
    pairs = zip(first, second)
    return len(first) == len(second) and all(
        x is y or inputs.hashable(x) == inputs.hashable(y) for x, y in pairs
    )
