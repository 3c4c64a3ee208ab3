"""A structure as the protocol sees it: its points, and its classifiers as JSON data."""

import math
from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import Any

import xsrm_ref as xr
from xsrm_ref import limits
from xsrm_ref.conformance.operations.shared import shapes
from xsrm_ref.conformance.transport.data import Crash, Json, brief, plain
from xsrm_ref.paper.loss import Classifier
from xsrm_ref.structures import STRUCTURES, LineStructure

CUSTOM = "custom"


class Space(ABC):
    structure: xr.Structure

    @abstractmethod
    def points(self, sample: Json) -> Json:
        """The sample of a request, as the structure takes it."""

    @abstractmethod
    def labellings(self, sample: Json) -> int:
        """The number of ways to label the points that the structure must tell apart."""

    @abstractmethod
    def read(self, value: Json, classes: int, where: str = shapes.ANSWER) -> Json:
        """An implementation's classifier in one form. A wrong shape is a `Crash`."""

    @abstractmethod
    def classifier(self, data: Json) -> Classifier:
        """The function that the data stands for."""

    @abstractmethod
    def write(self, classifier: Any) -> Json:
        """The oracle's classifier as data."""

    @abstractmethod
    def _needs(self, data: Json, classes: int) -> Sequence[int | None]:
        """The least level that holds each component of the classifier, if any does."""

    def is_small(self, sample: Json, most: int) -> bool:
        """Whether trying every labelling on every point takes at most so many steps."""
        points = sum(map(len, sample))
        return points <= most and points * self.labellings(sample) <= most

    def loss(self, data: Json, sample: Json, priors: Json) -> Fraction:
        return xr.empirical_loss(self.classifier(data), self.points(sample), priors)

    def agrees(self, data: Json, other: Classifier, sample: Json) -> bool:
        """Whether two classifiers label the sample alike, and so have the same loss."""
        own = self.classifier(data)
        return all(own(x) == other(x) for x in set().union(*self.points(sample)))

    def outside(self, data: Json, k: list[int]) -> str:
        """Why the classifier is not in G_k, or nothing if it is."""
        if not all(0 < k_i < 2**53 and self.structure.is_level(i, k_i) for i, k_i in enumerate(k)):
            return f"k = {brief(k)} is not a level of the structure"
        needed = self._needs(data, len(k))
        for i, least in enumerate(needed):
            if least is None:
                return f"the classifier is not in G_k: no hypothesis of class {i} has its points"
            if least > k[i]:
                return f"the classifier is not in G_k: it needs k = {brief(needed)}, not {brief(k)}"
        return ""


class Line(Space):
    """A classifier is `{"cuts": [...], "labels": [...]}`."""

    structure: LineStructure

    def __init__(self, structure: LineStructure) -> None:
        self.structure = structure

    def points(self, sample: Json) -> Json:
        return sample

    def labellings(self, sample: Json) -> int:
        return int(len(sample) ** min(64, len(set().union(*sample))))

    def read(self, value: Json, classes: int, where: str = shapes.ANSWER) -> Json:
        """Without the cuts that change nothing."""
        cuts, labels = shapes.fields(value, where, "cuts", "labels")
        cuts = [shapes.as_double(shapes.number(cut, "a cut")) for cut in shapes.array(cuts, "cuts")]
        labels = shapes.labels(labels, classes)
        if len(labels) != len(cuts) + 1:
            shapes.refuse(where, "a classifier with one more label than cuts", value)
        pieces = list(zip([-math.inf, *cuts], [*cuts, math.inf], labels, strict=True))
        if not all(left <= right for left, right, _ in pieces):
            shapes.refuse("cuts", "in ascending order", cuts)
        starts: list[Json] = []
        owners: list[int] = []
        for left, right, label in pieces:
            if left < right and owners[-1:] != [label]:
                starts.append(left)
                owners.append(label)
        return {"cuts": starts[1:], "labels": owners}

    @staticmethod
    def classifier(data: Json) -> xr.LineClassifier:
        return xr.LineClassifier(data["cuts"], data["labels"])

    def write(self, classifier: xr.LineClassifier) -> Json:
        return {
            "cuts": list(map(shapes.as_double, classifier.cuts)),
            "labels": list(classifier.labels),
        }

    def _needs(self, data: Json, classes: int) -> Sequence[int]:
        return self.structure.complexity(self.classifier(data), classes)


LINES = {name: Line(structure) for name, structure in STRUCTURES.items()}


class Custom(Space):
    """The user's own classes. A classifier is `{"labels": [...]}`, one for each domain point."""

    structure: xr.FiniteStructure

    def __init__(self, structure: object) -> None:
        if not isinstance(structure, xr.FiniteStructure):
            raise TypeError(f"structure must be a FiniteStructure, not {type(structure).__name__}")
        self.structure = structure
        self._levels: dict[int, dict[frozenset[Any], int]] = {}
        try:
            self.domain = [plain(x) for x in structure.domain]
            self._points = dict(zip(map(_key, self.domain), structure.domain))
        except (Crash, TypeError):
            self._points = {}
        if len(self._points) < len(structure.domain):
            raise ValueError(
                "the points of structure go to the implementation as JSON, so they must be "
                "numbers, strings or tuples of those, and differ there too"
            )

    @cached_property
    def class_counts(self) -> tuple[int, ...]:
        """The least two numbers of classes for which the structure has any classifier."""
        served = []
        for classes in range(2, limits.CLASSES + 1):
            with suppress(ValueError):
                self.structure.check_classes(classes)
                served.append(classes)
        usable = tuple([n for n in served[:2] if not self.is_empty(self.top(n))])
        if not usable:
            raise ValueError("structure has no well-defined classifier of two or three classes")
        return usable

    def top(self, classes: int) -> list[int]:
        return [max(self.structure.levels(i)) for i in range(classes)]

    def is_empty(self, k: list[int]) -> bool:
        return next(self.structure.classifiers(k), None) is None

    def points(self, sample: Json) -> Json:
        # A point outside the domain is left for the structure to refuse.
        return [[self._points.get(_key(x), x) for x in group] for group in sample]

    def labellings(self, sample: Json) -> int:
        return int(len(sample) ** len(self.domain))

    def read(self, value: Json, classes: int, where: str = shapes.ANSWER) -> Json:
        labels = shapes.labels(shapes.fields(value, where, "labels")[0], classes)
        if len(labels) != len(self.domain):
            shapes.refuse("labels", f"one for each of the {len(self.domain)} points", labels)
        return {"labels": labels}

    def classifier(self, data: Json) -> Classifier:
        return dict(zip(self.structure.domain, data["labels"])).__getitem__

    def write(self, classifier: Classifier) -> Json:
        return {"labels": [classifier(x) for x in self.structure.domain]}

    def _needs(self, data: Json, classes: int) -> Sequence[int | None]:
        labelled = list(zip(self.structure.domain, data["labels"]))
        parts = [frozenset(x for x, label in labelled if label == i) for i in range(classes)]
        return [self._least_levels(i).get(part) for i, part in enumerate(parts)]

    def _least_levels(self, i: int) -> dict[frozenset[Any], int]:
        if i not in self._levels:
            levels = reversed(tuple(self.structure.levels(i)))
            self._levels[i] = {b: k for k in levels for b in self.structure.hypotheses(i, k)}
        return self._levels[i]


def _key(point: Json) -> Hashable:
    return tuple(map(_key, point)) if isinstance(point, list) else point
