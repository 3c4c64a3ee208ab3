"""§1: class-conditional densities fᵢ whose probabilities are exact fractions."""

import math
import sys
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from random import Random
from typing import Any

from xsrm_ref import inputs
from xsrm_ref.experiments.boxes import Runs, volume
from xsrm_ref.experiments.masses import masses_of, points_with_masses
from xsrm_ref.inputs import Number, brief, column, hashable
from xsrm_ref.inputs.boxes import Box, Side, checked_box, checked_side
from xsrm_ref.paper.loss import Classifier
from xsrm_ref.structures import LineClassifier

Masses = Iterable[Number] | Mapping[Any, Number]


class _Mixture:
    """Parts with their probabilities."""

    masses: tuple[Fraction, ...]

    def _choose(self, random: Random) -> int:
        """A part, with its probability to within 2⁻⁵³.

        Draws call only `random()`, whose stream for a seed Python keeps from release to release.
        """
        return bisect_right(self._edges, random.random())

    @cached_property
    def _edges(self) -> list[float]:
        return [float(edge) for edge in accumulate(self.masses[:-1])]


class Uniform(_Mixture):
    """A mixture of uniform densities on boxes. On the line a box has one side."""

    boxes: tuple[Box, ...]

    @property
    def dimensions(self) -> int:
        """The d of R^d."""
        return len(self.boxes[0])

    def mass(self, sizes: Iterable[Fraction]) -> Fraction:
        """The probability of a set that has so much volume in each box."""
        parts = [height * size for height, size in zip(self._heights, sizes) if size]
        return sum(parts, Fraction())

    @cached_property
    def span(self) -> Side:
        """The least and the greatest end, along the first coordinate."""
        return min(box[0][0] for box in self.boxes), max(box[0][1] for box in self.boxes)

    @cached_property
    def _heights(self) -> list[Fraction]:
        return [mass / volume(box) for box, mass in zip(self.boxes, self.masses)]

    @cached_property
    def _doubles(self) -> list[list[tuple[float, float]]]:
        return [[_first_and_last_double(*side) for side in box] for box in self.boxes]


@dataclass(frozen=True, init=False)
class PiecewiseUniform(Uniform):
    """A mixture of uniform densities on intervals [low, high), which may overlap.

    Piece j has probability `masses[j]`, by default in proportion to its length. An end is a point
    on the line, taken exactly as given, or a string such as "1/3".

    >>> PiecewiseUniform([(0, 1), (2, 5)]).probability(0.5, 3)
    Fraction(3, 8)
    """

    pieces: tuple[Side, ...]
    masses: tuple[Fraction, ...]

    def __init__(self, pieces: Iterable[Iterable[Number]], masses: Masses | None = None) -> None:
        sides = tuple(
            checked_side(piece, f"pieces[{j}]")
            for j, piece in enumerate(inputs.items(pieces, "pieces"))
        )
        boxes = tuple([(side,) for side in sides])
        masses = masses_of(sides, pieces, _by_volume(boxes) if masses is None else masses, "pieces")
        vars(self).update(pieces=sides, boxes=boxes, masses=masses)

    def probability(self, low: Any, high: Any) -> Fraction:
        """The probability of [low, high). The ends may be infinite."""
        total = Fraction()
        for (a, b), height in zip(self.pieces, self._heights):
            if (start := max(a, low)) < (stop := min(b, high)):
                total += height * (Fraction(stop) - Fraction(start))
        return total

    def draw(self, random: Random) -> float:
        """One point, as a double that lies inside its piece."""
        ((first, last),) = self._doubles[self._choose(random)]
        return _between(first, last, random)


@dataclass(frozen=True, init=False)
class UniformBoxes(Uniform):
    """A mixture of uniform densities on boxes in R^d, which may overlap.

    A box lists [low, high) for each coordinate, as `PiecewiseUniform` lists its pieces. Box j has
    probability `masses[j]`, by default in proportion to its volume.

    >>> UniformBoxes([[(0, 1), (0, 1)], [(1, 2), (0, 3)]]).masses
    (Fraction(1, 4), Fraction(3, 4))
    """

    boxes: tuple[Box, ...]
    masses: tuple[Fraction, ...]

    def __init__(
        self, boxes: Iterable[Iterable[Iterable[Number]]], masses: Masses | None = None
    ) -> None:
        read = tuple(
            checked_box(box, f"boxes[{j}]") for j, box in enumerate(inputs.items(boxes, "boxes"))
        )
        for j, box in enumerate(read):
            if len(box) != len(read[0]):
                raise ValueError(
                    f"boxes[{j}] has {len(box)} sides, but boxes[0] has {len(read[0])}"
                )
        masses = masses_of(read, boxes, _by_volume(read) if masses is None else masses, "boxes")
        vars(self).update(boxes=read, masses=masses)

    def draw(self, random: Random) -> tuple[float, ...]:
        """One point, as doubles that lie inside its box."""
        return tuple([_between(*ends, random) for ends in self._doubles[self._choose(random)]])


@dataclass(frozen=True, init=False)
class Discrete(_Mixture):
    """Probabilities on finitely many points of any kind.

    `points` holds equally likely points, or their masses by point: a mapping, a `Counter` or a
    pandas `value_counts()`.

    >>> Discrete({"a": 0.25, "b": "3/4"}).masses
    (Fraction(1, 4), Fraction(3, 4))
    """

    points: tuple[Any, ...]
    masses: tuple[Fraction, ...]

    def __init__(
        self, points: Mapping[Any, Number] | Iterable[Any], masses: Masses | None = None
    ) -> None:
        if masses is None:
            points, masses = points_with_masses(points) or (points, None)
        elif isinstance(points, Mapping):
            raise TypeError("give the masses either in the mapping or as masses, not both")
        support = tuple(map(hashable, column(points, "points")))
        masses = [Fraction(1, len(support)) for _ in support] if masses is None else masses
        vars(self).update(points=support, masses=masses_of(support, points, masses, "points"))

    def draw(self, random: Random) -> Any:
        """One point."""
        return self.points[self._choose(random)]


Density = PiecewiseUniform | UniformBoxes | Discrete


def accuracies(densities: Sequence[Uniform], classifier: Classifier) -> list[Fraction]:
    """For each class i, the probability under its density that the classifier answers i."""
    on_the_line, found = densities[0].dimensions == 1, []
    if isinstance(classifier, LineClassifier) and on_the_line:
        _check_labels(classifier.labels, len(densities))
        for f, runs in zip(densities, _runs(classifier, densities)):
            found.append(f.mass([runs.length_in(*side) for (side,) in f.boxes]))
    elif hasattr(classifier, "regions"):
        for i, f in enumerate(densities):
            regions = [list(classifier.regions(box)) for box in f.boxes]
            _check_labels([label for own in regions for _, label in own], len(densities))
            right = [sum([_volume(box) for box, y in own if y == i], Fraction()) for own in regions]
            found.append(f.mass(right))
    else:
        raise TypeError(
            f"classifier must {'be a LineClassifier or ' * on_the_line}have the method "
            f"regions(box), as a pruning has, for its true loss to be exact: "
            f"it is {brief(classifier)}"
        )
    return found


def _runs(classifier: LineClassifier, densities: Sequence[Uniform]) -> Iterator[Runs]:
    """Where the classifier gives each answer, between the first and the last end."""
    first, last = min([f.span[0] for f in densities]), max([f.span[1] for f in densities])
    start, stop = bisect_right(classifier.cuts, first), bisect_left(classifier.cuts, last)
    ends = [first, *(Fraction(cut) for cut in classifier.cuts[start:stop]), last]
    places: list[list[int]] = [[] for _ in densities]
    for j, label in enumerate(classifier.labels[start : stop + 1]):
        places[label].append(j)
    return (Runs((ends[j], ends[j + 1]) for j in own) for own in places)


def _volume(region: Iterable[Sequence[Any]]) -> Fraction:
    """A user's classifier may give the ends of its regions as any numbers."""
    return volume([(Fraction(low), Fraction(high)) for low, high in region])


def _by_volume(boxes: Sequence[Box]) -> list[Fraction]:
    volumes = list(map(volume, boxes))
    total = sum(volumes)
    return [own / total for own in volumes]


def _check_labels(labels: Iterable[Any], classes: int) -> None:
    for label in set(labels).difference(range(classes)):
        raise ValueError(f"classifier has the label {label!r}, which is no class")


def _first_and_last_double(low: Fraction, high: Fraction) -> tuple[float, float]:
    if max(abs(low), abs(high)) > sys.float_info.max:
        raise ValueError("cannot draw from a piece that reaches past the largest double")
    first, last = float(low), float(high)
    first = first if first >= low else math.nextafter(first, math.inf)
    last = last if last < high else math.nextafter(last, -math.inf)
    if first > last:
        raise ValueError(f"cannot draw from the piece at {first}: it holds no double")
    return first, last


def _between(first: float, last: float, random: Random) -> float:
    u = random.random()
    return min(max((1 - u) * first + u * last, first), last)
