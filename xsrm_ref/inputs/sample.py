"""The sample ζ, with the user's labels."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from reprlib import repr as brief
from typing import Any

from xsrm_ref.inputs.columns import column, items
from xsrm_ref.inputs.labels import Reordered, class_name, ordered
from xsrm_ref.paper.loss import Vector

SampleLike = Iterable[Iterable[Any]] | Mapping[Any, Iterable[Any]]


@dataclass(frozen=True, init=False, repr=False)
class Sample:
    """The paper's ζ: the points of each class. `classes[i]` is the user's label for class i.

    >>> sample = Sample.from_labelled([0.5, 2.5, 1.5], ["oak", "ash", "oak"])
    >>> sample.classes, sample.m, sample[1]
    (('ash', 'oak'), (1, 2), (0.5, 1.5))
    """

    points: tuple[tuple[Any, ...], ...]
    classes: tuple[Hashable, ...]

    def __init__(self, points: SampleLike, classes: Iterable[Hashable] | None = None) -> None:
        if hasattr(points, "columns"):
            raise TypeError("sample is a table: use Sample.from_labelled(points, labels)")
        if hasattr(points, "keys"):
            by_label: Any = points
            written = column(list(by_label.keys()), "the sample's labels")
            labels = ordered(written, classes)
            if classes is None and labels != written:
                labels = Reordered(labels)
            groups = [by_label.get(label, ()) for label in labels]
        else:
            groups = items(points, "sample")
            labels = points.classes if isinstance(points, Sample) else tuple(range(len(groups)))
            labels = labels if classes is None else ordered((), classes)
        if len(labels) != len(groups):
            raise ValueError(f"classes has {len(labels)} labels for {len(groups)} classes")
        columns = [column(group, f"sample[{i}]") for i, group in enumerate(groups)]
        object.__setattr__(self, "points", tuple(columns))
        object.__setattr__(self, "classes", labels)

    @classmethod
    def from_labelled(
        cls, points: Iterable[Any], labels: Iterable[Any], classes: Iterable[Hashable] | None = None
    ) -> "Sample":
        """The sample of the examples (xⱼ, yⱼ). Unless given, `classes` is the labels, sorted."""
        xs, ys = column(points, "points"), column(labels, "labels")
        if len(xs) != len(ys):
            raise ValueError(f"there are {len(xs)} points but {len(ys)} labels")
        if _shuffled(getattr(points, "index", None), getattr(labels, "index", None)):
            raise ValueError(
                "points and labels have the same index in different orders: "
                "align them, or pass arrays to pair them by position"
            )
        groups: dict[Hashable, list[Any]] = {label: [] for label in ordered(ys, classes)}
        for x, y in zip(xs, ys):
            groups[y].append(x)
        return cls(list(groups.values()), list(groups))

    @property
    def m(self) -> Vector:
        """The sample-size vector."""
        return tuple(map(len, self.points))

    def extended(self, label: Hashable, points: Iterable[Any]) -> "Sample":
        """This sample with more points of the class that has this label."""
        if label not in self.classes:
            raise ValueError(f"label {label!r} is not one of the classes {brief(self.classes)}")
        groups = list(self.points)
        groups[self.classes.index(label)] += column(points, "points")
        return Sample(groups, self.classes)

    def __len__(self) -> int:
        return len(self.points)

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        return iter(self.points)

    def __getitem__(self, i: int) -> tuple[Any, ...]:
        return self.points[i]

    def __repr__(self) -> str:
        return f"Sample(m={self.m}, classes={self.classes})"


def as_sample(sample: SampleLike, least: int = 1) -> Sample:
    """A `Sample` with at least `least` points in each class."""
    sample = sample if isinstance(sample, Sample) else Sample(sample)
    for i, m_i in enumerate(sample.m):
        if m_i < least:
            name = class_name(i, sample.classes)
            found = "only 1 point" if m_i else "no points: it is empty"
            raise ValueError(f"sample: {name} has {found}, and each class needs at least {least}")
    return sample


def _shuffled(first: Any, second: Any) -> bool:
    """Whether these are pandas indexes that pair rows otherwise than their positions do."""
    are_indexes = hasattr(first, "equals") and hasattr(second, "equals")
    return are_indexes and not first.equals(second) and set(first) == set(second)
