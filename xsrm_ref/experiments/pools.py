"""Recorded points as a source."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from xsrm_ref import inputs
from xsrm_ref.inputs import Sample, SampleLike


class Pools:
    """A source that hands out each class's points in order, after the first `used[i]` of them.

    >>> pools = Pools([[1, 2, 3], [7]])
    >>> pools(0, 2), pools(0, 2), pools(0, 2)
    ((1, 2), (3,), ())
    """

    def __init__(self, sample: SampleLike, *, used: Iterable[int] | None = None) -> None:
        self.sample = sample if isinstance(sample, Sample) else Sample(sample)
        self.classes = self.sample.classes
        count = len(self.classes)
        self._used = [0] * count if used is None else list(inputs.vector(used, "used", count, 0))

    def __call__(self, i: int, count: int) -> tuple[Any, ...]:
        start = self._used[inputs.class_index(i, len(self._used))]
        points = self.sample[i][start : start + inputs.whole(count, "count", least=0)]
        self._used[i] += len(points)
        return points

    def __repr__(self) -> str:
        return f"Pools({self.sample!r}, used={tuple(self._used)})"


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


