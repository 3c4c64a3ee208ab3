"""§1: class-conditional densities fᵢ whose probabilities are exact fractions."""

import math
import sys
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from random import Random
from reprlib import repr as brief
from typing import Any

from xsrm_ref import inputs
from xsrm_ref.inputs import Number, classify, column, hashable, real
from xsrm_ref.paper.loss import Classifier
from xsrm_ref.structures import LineClassifier


@dataclass(frozen=True, init=False)
class PiecewiseUniform:
    """A mixture of uniform densities on intervals [low, high), which may overlap.

    Piece j has probability `masses[j]`, by default in proportion to its length. An end is a point
    on the line, taken exactly as given, or a string such as "1/3".

    >>> PiecewiseUniform([(0, 1), (2, 5)]).probability(0.5, 3)
    Fraction(3, 8)
    """

    pieces: tuple[tuple[Fraction, Fraction], ...]
    masses: tuple[Fraction, ...]

    def __init__(
        self, pieces: Iterable[Iterable[Number]], masses: Iterable[Number] | None = None
    ) -> None:
        ends = [_piece(p, f"pieces[{j}]") for j, p in enumerate(inputs.items(pieces, "pieces"))]
        if masses is None:
            length = sum(high - low for low, high in ends)
            masses = [(high - low) / length for low, high in ends]
        object.__setattr__(self, "pieces", tuple(ends))
        object.__setattr__(self, "masses", _masses(masses, len(ends), "pieces"))

    def probability(self, low: Any, high: Any) -> Fraction:
        """The probability of [low, high). The ends may be infinite."""
        total = Fraction()
        for (a, b), mass in zip(self.pieces, self.masses):
            if (start := max(a, low)) < (stop := min(b, high)):
                total += mass * (Fraction(stop) - Fraction(start)) / (b - a)
        return total

    def accuracy(self, classifier: Classifier, i: int, classes: int) -> Fraction:
        """The probability that the classifier answers i."""
        if not isinstance(classifier, LineClassifier):
            raise TypeError(f"classifier must be a LineClassifier here, not {brief(classifier)}")
        if max(classifier.labels) >= classes:
            raise ValueError(
                f"classifier has the label {max(classifier.labels)}, which is no class"
            )
        ends = (-math.inf, *classifier.cuts, math.inf)
        runs = [j for j, label in enumerate(classifier.labels) if label == i]
        return sum((self.probability(ends[j], ends[j + 1]) for j in runs), Fraction())

    def draw(self, random: Random) -> float:
        """One point, as a double that lies inside its piece."""
        first, last = self._doubles[self._chooser(random)]
        u = random.random()
        return min(max((1 - u) * first + u * last, first), last)

    @cached_property
    def _chooser(self) -> "_Chooser":
        return _Chooser(self.masses)

    @cached_property
    def _doubles(self) -> list[tuple[float, float]]:
        """The first and last double of each piece."""
        result = []
        for low, high in self.pieces:
            if max(abs(low), abs(high)) > sys.float_info.max:
                raise ValueError("cannot draw from a piece that reaches past the largest double")
            first, last = float(low), float(high)
            first = first if first >= low else math.nextafter(first, math.inf)
            last = last if last < high else math.nextafter(last, -math.inf)
            if first > last:
                raise ValueError(f"cannot draw from the piece at {first}: it holds no double")
            result.append((first, last))
        return result


@dataclass(frozen=True, init=False)
class Discrete:
    """Probabilities on finitely many points of any kind: a mapping, or equally likely points.

    >>> Discrete({"a": 0.25, "b": "3/4"}).masses
    (Fraction(1, 4), Fraction(3, 4))
    """

    points: tuple[Any, ...]
    masses: tuple[Fraction, ...]

    def __init__(
        self, points: Mapping[Any, Number] | Iterable[Any], masses: Iterable[Number] | None = None
    ) -> None:
        if isinstance(points, Mapping):
            if masses is not None:
                raise TypeError("give the masses either in the mapping or as masses, not both")
            masses = list(points.values())
            points = list(points)
        support = tuple(map(hashable, column(points, "points")))
        masses = [Fraction(1, len(support)) for _ in support] if masses is None else masses
        object.__setattr__(self, "points", support)
        object.__setattr__(self, "masses", _masses(masses, len(support), "points"))

    def accuracy(self, classifier: Classifier, i: int, classes: int) -> Fraction:
        """The probability that the classifier answers i."""
        atoms = zip(self.points, self.masses)
        return sum((mass for x, mass in atoms if classify(classifier, x, classes) == i), Fraction())

    def draw(self, random: Random) -> Any:
        """One point."""
        return self.points[self._chooser(random)]

    @cached_property
    def _chooser(self) -> "_Chooser":
        return _Chooser(self.masses)


Density = PiecewiseUniform | Discrete


class _Chooser:
    """Draws an index with the given probabilities, each to within 2⁻⁵³.

    It calls only `random()`, whose stream for a seed Python keeps from release to release.
    """

    def __init__(self, masses: Sequence[Fraction]) -> None:
        self._edges = [float(edge) for edge in accumulate(masses[:-1])]

    def __call__(self, random: Random) -> int:
        return bisect_right(self._edges, random.random())


def _piece(piece: Any, name: str) -> tuple[Fraction, Fraction]:
    ends = [x if isinstance(x, str) else real(x, name) for x in inputs.items(piece, name)]
    exact = [Fraction(x) if isinstance(x, float) else inputs.rational(x, name) for x in ends]
    if len(exact) != 2 or exact[0] >= exact[1]:
        raise ValueError(f"{name} must be a pair (low, high) with low < high, not {brief(piece)}")
    return exact[0], exact[1]


def _masses(masses: Iterable[Number], count: int, name: str) -> tuple[Fraction, ...]:
    values = inputs.items(masses, "masses")
    if not count or len(values) != count:
        raise ValueError(f"there are {count} {name} and {len(values)} masses: give one or more")
    return inputs.probabilities(values, "masses")
