"""The sample ζ, with the user's labels."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from numbers import Integral
from typing import Any

from xsrm_ref.inputs.columns import column, plain
from xsrm_ref.inputs.containers import category_order, items, keyed, unpack
from xsrm_ref.inputs.labels import (
    Labels,
    as_written,
    check_class_count,
    class_name,
    in_class_order,
    ordered,
    pass_for_indices,
)
from xsrm_ref.inputs.rows import Incomplete, heading
from xsrm_ref.inputs.text import brief
from xsrm_ref.paper.loss import Vector

SampleLike = Iterable[Iterable[Any]] | Mapping[Any, Iterable[Any]]


@dataclass(frozen=True, init=False, repr=False)
class Sample:
    """The paper's ζ: the points of each class. `classes[i]` is the user's label for class i.

    >>> sample = Sample.from_labelled([0.5, 2.5, 1.5], ["oak", "ash", "oak"])
    >>> sample.classes, sample.m, sample["oak"]
    (('ash', 'oak'), (1, 2), (0.5, 1.5))
    """

    points: tuple[tuple[Any, ...], ...]
    classes: tuple[Hashable, ...]

    def __init__(self, points: SampleLike, classes: Iterable[Hashable] | None = None) -> None:
        if hasattr(type(points), "columns"):
            raise TypeError("sample is a table: use Sample.from_labelled(points, labels)")
        if (entries := keyed(points, "sample", "CLASSES")) is not None:
            written = column(entries.keys, "the sample's labels")
            labels = ordered(written, classes)
            if classes is None:
                labels = as_written(labels, written, category_order(entries.keys))
            if len(by_label := dict(zip(written, entries.values))) < len(written):
                raise ValueError(
                    "sample has a label twice: use Sample.from_labelled(points, labels)"
                )
            groups = [by_label.get(label, ()) for label in labels]
        else:
            groups = items(points, "sample", "CLASSES")
            labels = points.classes if isinstance(points, Sample) else tuple(range(len(groups)))
            labels = labels if classes is None else ordered((), classes)
        check_class_count(len(groups), "sample")
        if len(labels) != len(groups):
            raise ValueError(f"classes has {len(labels)} labels for {len(groups)} classes")
        columns = [column(group, f"sample[{i}]") for i, group in enumerate(groups)]
        object.__setattr__(self, "points", tuple(columns))
        object.__setattr__(self, "classes", labels)

    @classmethod
    def from_labelled(
        cls,
        points: Iterable[Any],
        labels: Iterable[Any],
        classes: Iterable[Hashable] | None = None,
        *,
        missing: bool = False,
    ) -> "Sample":
        """The sample of the examples (xⱼ, yⱼ). Unless given, `classes` is the labels, sorted.

        With `missing`, a row may lack some entries, for a structure that can place such a row.
        """
        if isinstance(points, set | frozenset) or isinstance(labels, set | frozenset):
            raise TypeError("a set has no order by which to pair points with labels: pass lists")
        xs, ys = column(points, "points", missing), column(labels, "labels")
        if len(xs) != len(ys):
            raise ValueError(f"there are {len(xs)} points but {len(ys)} labels")
        if _misaligned(getattr(points, "index", None), getattr(labels, "index", None)):
            raise ValueError(
                "points and labels have indexes that differ but share some rows: "
                "align them, or pass arrays to pair them by position"
            )
        order = ordered(ys, classes)
        order = as_written(order, category_order(labels)) if classes is None else order
        groups: dict[Hashable, list[Any]] = {label: [] for label in order}
        for x, y in zip(xs, ys):
            groups[y].append(x)
        check_class_count(len(order), "labels")
        return cls.unchecked(groups.values(), order)

    @classmethod
    def unchecked(cls, points: Iterable[Iterable[Any]], classes: Labels | None = None) -> "Sample":
        """A sample of points and labels that have been read already."""
        self = object.__new__(cls)
        own = tuple(map(tuple, points))
        vars(self).update(points=own, classes=classes or tuple(range(len(own))))
        return self

    @property
    def m(self) -> Vector:
        """The sample-size vector."""
        return in_class_order(map(len, self.points), self.classes)

    @property
    def frequencies(self) -> dict[Hashable, Fraction]:
        """Each class's share of the points, by label.

        These estimate the priors only if the examples were drawn without regard to their class.
        A sample that XSRM or any other rule has queried does not have the true frequencies.

        >>> Sample({"ash": [1], "oak": [2, 3, 4]}).frequencies
        {'ash': Fraction(1, 4), 'oak': Fraction(3, 4)}
        """
        if not (total := sum(self.m)):
            raise ValueError("the sample is empty, so it has no frequencies")
        return {label: Fraction(m_i, total) for label, m_i in zip(self.classes, self.m)}

    @property
    def heading(self) -> tuple[str, ...]:
        """The names of the columns, if the points are rows of a table that has names."""
        names: tuple[str, ...] = ()
        for i, own in enumerate(self.points):
            names = heading(own, f"sample[{i}]", names)
        return names

    def extended(
        self, label: Hashable, points: Iterable[Any], *, missing: bool = False
    ) -> "Sample":
        """This sample with more points of the class that has this label.

        A row may lack some entries with `missing`, or if a row of the sample already does.
        """
        try:
            new = column(points := unpack(points, "points"), "points", missing)
        except ValueError:
            if not any(isinstance(x, Incomplete) for own in self.points for x in own):
                raise
            new = column(points, "points", missing=True)
        groups = list(self.points)
        groups[self._index(label)] += new
        return Sample.unchecked(groups, self.classes)

    def __len__(self) -> int:
        return len(self.points)

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        return iter(self.points)

    def __getitem__(self, key: Any) -> tuple[Any, ...]:
        """The points of the class with this index or, if it is no index, this label."""
        if isinstance(key, slice) or (type(key) is int and 0 <= key < len(self.points)):
            return self.points[key]
        key = plain(key)
        if isinstance(key, Integral):
            is_label = key in self.classes and not pass_for_indices(self.classes)
            if not is_label and -len(self) <= int(key) < len(self):
                return self.points[int(key)]
            if not is_label:
                raise IndexError(
                    f"sample[{brief(key)}]: an integer here is a class index, below {len(self)}; "
                    "for a label, write sample[sample.classes.index(label)]"
                )
        return self.points[self._index(key)]

    def _index(self, label: Hashable) -> int:
        if (label := plain(label)) not in self.classes:
            classes = brief(tuple(self.classes))
            raise ValueError(f"label {brief(label)} is not one of the classes {classes}")
        return self.classes.index(label)

    def __repr__(self) -> str:
        return f"Sample(m={self.m}, classes={self.classes})"


def as_sample(sample: SampleLike, least: int = 1) -> Sample:
    """A `Sample` with at least `least` points in each class."""
    sample = sample if isinstance(sample, Sample) else Sample(sample)
    for i, m_i in enumerate(map(len, sample.points)):
        if m_i < least:
            name = class_name(i, sample.classes)
            found = "only 1 point" if m_i else "no points: it is empty"
            raise ValueError(f"sample: {name} has {found}, and each class needs at least {least}")
    return sample


def _misaligned(first: Any, second: Any) -> bool:
    """Whether these are pandas indexes that pair rows otherwise than their positions do."""
    are_indexes = hasattr(first, "equals") and hasattr(second, "equals")
    return are_indexes and not first.equals(second) and not set(first).isdisjoint(second)
