"""§3: the structure S = S₀ × … × S_{M-1}, where each Sᵢ is a chain of nested classes B_k."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import takewhile
from typing import Any

from xsrm_ref import checks
from xsrm_ref.checks import Vector
from xsrm_ref.loss import Classifier, Sample, empirical_loss
from xsrm_ref.solvers.levels import LevelSearch
from xsrm_ref.structures.components import Hypothesis, partitions

Fitted = tuple[Fraction, Classifier]
"""An empirical loss and a classifier that has it."""

Search = Callable[[Sequence[Sequence[Any]]], Mapping[Vector, Fitted]]
"""Maps the points of each class to some k, among them all of F̂ with their empirical minimisers.
From one call to the next, each class may only gain points at its end."""


class Structure(ABC):
    """Nested hypothesis classes. To supply your own, define `levels` and `erm`."""

    @abstractmethod
    def levels(self, i: int) -> Iterable[int]:
        """The VC dimensions kᵢ of class i's nested classes, ascending. They may go on for ever."""

    @abstractmethod
    def erm(self, sample: Sample, priors: tuple[Fraction, ...], k: Vector) -> Classifier | None:
        """A classifier of least empirical loss in G_k, or None if G_k is empty."""

    def is_level(self, i: int, k_i: int) -> bool:
        """Whether class i has a class B_k of this index."""
        return k_i in takewhile(lambda level: level <= k_i, self._checked_levels(i))

    def check_k(self, k: Iterable[int], classes: int | None = None) -> Vector:
        """k as a vector of levels."""
        k = checks.vector(k, "k", classes)
        self.check_classes(len(k))
        return tuple([self._level(i, k_i, f"k[{i}]") for i, k_i in enumerate(k)])

    def check_classes(self, classes: int) -> None:  # noqa: B027 (most structures serve any M)
        """Refuses a number of classes that the structure does not serve."""

    def check_points(self, points: tuple[Any, ...], name: str) -> tuple[Any, ...]:
        """The points of one class, if the structure is defined on them."""
        return points

    def fit(self, sample: Sample, priors: tuple[Fraction, ...], k: Vector) -> Fitted | None:
        """`erm` with its loss."""
        sample = Sample(sample.points)  # `erm` knows the classes by index, as the priors do.
        classifier = self.erm(sample, priors, k)
        if classifier is None:
            return None
        if not callable(classifier):
            raise TypeError(f"structure.erm must return a callable or None, not {classifier!r}")
        return empirical_loss(classifier, sample, priors), classifier

    def search(self, priors: tuple[Fraction, ...], const: Fraction) -> Search:
        """A search over all k. It stops where the penalty alone exceeds the best value so far."""
        levels = [self._checked_levels(i) for i in range(len(priors))]
        solver: LevelSearch[Classifier] = LevelSearch(levels, priors, const)

        def candidates(points: Sequence[Sequence[Any]]) -> Mapping[Vector, Fitted]:
            sample = Sample(points)
            return solver.candidates(sample.m, lambda k: self.fit(sample, priors, k))

        return candidates

    def _level(self, i: int, k_i: int, name: str = "k_i") -> int:
        if not self.is_level(i, k_i):
            raise ValueError(f"{name} is {k_i}, which is not a level of {self!r}")
        return k_i

    def _checked_levels(self, i: int) -> Iterator[int]:
        last = 0
        for level in self.levels(i):
            last = checks.whole(level, f"the next of structure.levels({i})", least=last + 1)
            yield last


class Enumerable(Structure):
    """A built-in structure. Where its domain is finite, B_k and G_k can be listed."""

    @property
    @abstractmethod
    def domain(self) -> tuple[Any, ...]:
        """One point for each part of the space that the classes can tell apart."""

    @abstractmethod
    def hypotheses(self, i: int, k_i: int) -> tuple[Hypothesis, ...]:
        """Class i's B_k: each boolean classifier as the points of the domain where it is 1."""

    @abstractmethod
    def classifier(self, labels: Sequence[int]) -> Classifier:
        """The classifier that gives the points of the domain these classes."""

    @abstractmethod
    def levels_on(self, i: int, points: int) -> Sequence[int]:
        """The levels up to one that holds all that any level can do on this many points."""

    @abstractmethod
    def fit_component(self, sample: Sample, k: int) -> Fitted:
        """For two categories (§2): the member of class 1's B_k that errs on the fewest points."""

    @abstractmethod
    def perfect(self, sample: Sample) -> tuple[Vector, ...]:
        """The minimal k at which some classifier makes no error on the sample, ascending."""

    def classifiers(self, k: Iterable[int]) -> Iterator[Classifier]:
        """G_k by its definition (§3): the well-defined members of B_k₀ × … × B_k_{M-1}."""
        domain = self.domain
        classes = [self.hypotheses(i, k_i) for i, k_i in enumerate(self.check_k(k))]
        for parts in partitions(classes, frozenset(domain)):
            owner = {x: i for i, part in enumerate(parts) for x in part}
            yield self.classifier([owner[x] for x in domain])
