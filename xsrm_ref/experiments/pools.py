"""Recorded points as a source."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from xsrm_ref import inputs
from xsrm_ref.inputs import Counts, Sample, SampleLike
from xsrm_ref.oracle.streams import Streams
from xsrm_ref.paper.loss import Zeta


class Pools(Streams):
    """A source that hands out each class's points in order, after the first `used[i]` of them.

    >>> pools = Pools([[1, 2, 3], [7]])
    >>> pools(0, 2), pools(0, 2), pools(0, 2)
    ((1, 2), (3,), ())
    """

    def __init__(self, sample: SampleLike, *, used: Counts | None = None) -> None:
        self.sample = sample if isinstance(sample, Sample) else Sample(sample)
        super().__init__(self.sample.classes, used)
        self._told = used is not None

    def _points(self, i: int, start: int, count: int) -> tuple[Any, ...]:
        return self.sample.points[i][start : start + count]

    def go_past(self, held: Zeta) -> None:
        if any(self.used) or not self._told:  # Zeros say that every point is new.
            super().go_past(held)

    def _avoid(self, held: Zeta) -> None:
        """Recorded values may repeat, so an equal point is a sign of the same example, no proof."""
        if self._told:
            return
        unexplained = shared = 0
        for own, pool, used in zip(held, self.sample, self.used):
            rest, others = _tally(pool[used:]), _tally(own) - _tally(pool[:used])
            unexplained, shared = unexplained + others.total(), shared + (others & rest).total()
            if others & rest and max((_tally(pool) | others).values()) == 1:
                raise ValueError(_WHICH_ARE_NEW)
        if 0 < shared == unexplained:
            raise ValueError(_WHICH_ARE_NEW)

    def __repr__(self) -> str:
        return f"Pools({self.sample!r}, used={tuple(self.used)})"


_WHICH_ARE_NEW = (
    "resume holds points that the pools would hand out again: take them out of the pools or, "
    "if they are other examples of equal value, say so with Pools(sample, used=[0, 0, ...])"
)


def _tally(points: Iterable[Any]) -> Counter[Any]:
    rows = [inputs.hashable(x) for x in points]
    try:
        return Counter(rows)
    except TypeError:  # Such as points that are dicts.
        return Counter(map(repr, rows))


@dataclass(frozen=True)
class RecordedProblem:
    """A pool of recorded points for each class, with the priors. The densities are unknown."""

    pools: Sample
    priors: tuple[Fraction, ...]

    @property
    def classes(self) -> tuple[Hashable, ...]:
        """The labels."""
        return self.pools.classes

    def source(self) -> Pools:
        """A source that starts at the first point of each pool."""
        return Pools(self.pools)
