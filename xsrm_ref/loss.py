"""§1: samples, priors and the empirical loss."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from numbers import Integral
from reprlib import repr as brief
from typing import Any

from xsrm_ref import checks
from xsrm_ref.checks import Priors, Vector
from xsrm_ref.points import column

Classifier = Callable[[Any], int]
"""The paper's c: it maps a point to a class in 0 … M-1."""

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
            labels = _classes(written, classes)
            if classes is None and labels != written:
                labels = checks.Reordered(labels)
            groups = [by_label.get(label, ()) for label in labels]
        else:
            groups = checks.items(points, "sample")
            labels = points.classes if isinstance(points, Sample) else tuple(range(len(groups)))
            labels = labels if classes is None else _classes((), classes)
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
        groups: dict[Hashable, list[Any]] = {label: [] for label in _classes(ys, classes)}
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


def class_losses(classifier: Classifier, sample: SampleLike) -> tuple[Fraction, ...]:
    """The class-wise empirical losses L_{i,mᵢ}(c) of §1: the share of each class that c misses."""
    sample = as_sample(sample)
    classifier = _by_index(classifier, sample.classes)
    return tuple(
        Fraction(sum(classify(classifier, x, len(sample)) != i for x in points), len(points))
        for i, points in enumerate(sample)
    )


def empirical_loss(classifier: Classifier, sample: SampleLike, priors: Priors) -> Fraction:
    """The empirical loss L_m(c) = Σ pᵢ L_{i,mᵢ}(c) of §1.

    >>> empirical_loss(lambda x: int(x > 2), [[1, 2, 3], [4]], (0.6, 0.4))
    Fraction(1, 5)
    """
    sample = as_sample(sample)
    return weighted(checks.priors(priors, sample.classes), class_losses(classifier, sample))


def weighted(priors: Sequence[Fraction], losses: Iterable[Fraction]) -> Fraction:
    """Σ pᵢ Lᵢ."""
    return sum((p * loss for p, loss in zip(priors, losses)), Fraction())


def classify(classifier: Classifier, x: Any, classes: int) -> int:
    """c(x), which must be a class."""
    answer: Any = classifier(x)
    is_index = type(answer) is int or isinstance(answer, Integral)
    if not (is_index or type(answer).__name__ in ("bool", "bool_")) or not 0 <= answer < classes:
        raise ValueError(
            f"classifier gave {brief(answer)} for the point {brief(x)}, "
            f"not a class index from 0 to {classes - 1}"
        )
    return int(answer)


def as_sample(sample: SampleLike, least: int = 1) -> Sample:
    """A `Sample` with at least `least` points in each class."""
    sample = sample if isinstance(sample, Sample) else Sample(sample)
    for i, m_i in enumerate(sample.m):
        if m_i < least:
            name = class_name(i, sample.classes)
            found = "only 1 point" if m_i else "no points: it is empty"
            raise ValueError(f"sample: {name} has {found}, and each class needs at least {least}")
    return sample


def _by_index(classifier: Classifier, classes: Sequence[Hashable]) -> Classifier:
    """Lets a classifier answer with the user's labels, if none can be mistaken for an index."""
    index: dict[Hashable, int] = {label: i for i, label in enumerate(classes)}
    if not index.keys().isdisjoint(range(len(classes))):
        return classifier
    return lambda x: index.get(y, y) if isinstance(y := classifier(x), Hashable) else y


def _shuffled(first: Any, second: Any) -> bool:
    """Whether these are pandas indexes that pair rows otherwise than their positions do."""
    are_indexes = hasattr(first, "equals") and hasattr(second, "equals")
    return are_indexes and not first.equals(second) and set(first) == set(second)


def class_name(i: int, classes: Sequence[Hashable]) -> str:
    """A class as messages name it: its index, and the user's label if that differs."""
    return f"class {i}" if classes[i] == i else f"class {i} ({classes[i]!r})"


def _classes(labels: Sequence[Any], given: Iterable[Hashable] | None) -> tuple[Hashable, ...]:
    """The distinct labels in the given order, or else sorted."""
    try:
        present = dict.fromkeys(labels)
    except TypeError:
        raise TypeError("labels must be hashable, such as numbers, strings or tuples") from None
    if given is not None:
        classes = column(checks.items(given, "classes"), "classes")
        if len(set(classes)) < len(classes):
            raise ValueError(f"classes has a label twice: {brief(classes)}")
        for stranger in (label for label in present if label not in classes):
            raise ValueError(f"labels[{labels.index(stranger)}] is {stranger!r}, not in classes")
        return classes
    try:
        return tuple(sorted(present))
    except TypeError:
        if len(set(map(type, present))) > 1:
            raise TypeError(
                f"labels mix types that cannot be sorted, {brief(list(present))}: "
                "correct them, or give their order as classes=[...]"
            ) from None
        return tuple(sorted(present, key=repr))
