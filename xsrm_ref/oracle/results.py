"""What ERM and step (3) return."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

from xsrm_ref.exact import Exact
from xsrm_ref.inputs import classify, column
from xsrm_ref.paper.loss import Classifier, Vector
from xsrm_ref.paper.penalty import Penalty, epsilon


@dataclass(frozen=True)
class Fit:
    """An empirical minimiser ĉ_k and its empirical loss."""

    classifier: Classifier
    loss: Fraction
    classes: tuple[Hashable, ...] = field(repr=False)

    def predict(self, points: Iterable[Any]) -> list[Hashable]:
        """The user's label for each point. The classifier itself gives class indices."""
        labels = []
        for place, x in enumerate(column(points, "points")):
            try:
                labels.append(self.classes[classify(self.classifier, x, len(self.classes))])
            except (TypeError, ValueError) as error:
                kind = TypeError if isinstance(error, TypeError) else ValueError
                raise kind(f"points[{place}]: {error}") from error
        return labels


@dataclass(frozen=True)
class Choice:
    """Step (3). `minimisers` is F̂, `admissible` is its members of least ‖k‖∞, and `k` is the
    first of those. Both sets are tuples in lexicographic order."""

    k: Vector
    loss: Fraction
    minimisers: tuple[Vector, ...]
    admissible: tuple[Vector, ...]
    m: Vector
    priors: tuple[Fraction, ...] = field(repr=False)
    const: Fraction = field(repr=False)
    _penalty: Penalty = field(repr=False, compare=False)

    @cached_property
    def penalty(self) -> Exact:
        """ε(m,k̂)."""
        return epsilon(self.m, self.k, self.priors, self._penalty) * self.const

    @cached_property
    def penalised_loss(self) -> Exact:
        """The empirical loss plus ε(m,k̂)."""
        return self.penalty + self.loss


@dataclass(frozen=True)
class Selection(Fit, Choice):
    """Step (3) on a sample: the choice of k̂, with the classifier ĉ*."""


@dataclass(frozen=True)
class TwoCategorySelection(Fit):
    """Equation (1). `minimisers` holds every k that attains the minimum, and `k` is the least."""

    k: int
    penalised_loss: Exact
    minimisers: tuple[int, ...]
