"""§3: explicit nested classes over any finite domain."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from reprlib import repr as brief
from typing import Any

from xsrm_ref import inputs
from xsrm_ref.inputs import Sample
from xsrm_ref.paper.loss import Vector
from xsrm_ref.paper.penalty import Penalty
from xsrm_ref.paper.srm import shares
from xsrm_ref.paper.structures import Points
from xsrm_ref.solvers.finite import partitions
from xsrm_ref.solvers.finite.shattering import largest_shattered
from xsrm_ref.structures.base import BuiltIn, Fitted, Search
from xsrm_ref.structures.domain import Domain, FiniteClassifier, HypothesisLike

Chain = Iterable[Iterable[HypothesisLike]]
"""One nested structure Sᵢ: its classes, smallest first."""


class FiniteStructure(BuiltIn, built_in=True):
    """Nested classes of boolean classifiers, indexed by their VC dimensions. G_k may be empty.

    Give either `classes`, one chain that all pattern classes share, or `per_class`, one for each.
    A boolean classifier is the set of points where it is 1, or a function.

    >>> singletons = [set(), {"a"}, {"b"}]
    >>> FiniteStructure(["a", "b"], [singletons, [*singletons, {"a", "b"}]]).levels(0)
    (1, 2)
    """

    def __init__(
        self,
        domain: Iterable[Any],
        classes: Chain | None = None,
        *,
        per_class: Iterable[Chain] | None = None,
    ) -> None:
        if (classes is None) == (per_class is None):
            raise TypeError("give exactly one of classes and per_class")
        self._domain = Domain(domain)
        self._everything = (1 << len(self._domain.points)) - 1
        self._shared = per_class is None
        chains = [classes] if self._shared else inputs.items(per_class, "per_class")
        self._chains = [
            self._read(chain, "classes" if self._shared else f"per_class[{i}]")
            for i, chain in enumerate(chains)
        ]

    def __repr__(self) -> str:
        levels = [self.levels(i) for i in range(len(self._chains))]
        return f"FiniteStructure({len(self.domain)} points, levels {', '.join(map(str, levels))})"

    @property
    def domain(self) -> tuple[Any, ...]:
        return self._domain.points

    def levels(self, i: int) -> Vector:
        return tuple(sorted(set(self._chain(i).values())))

    def last_level(self, i: int) -> int:
        return max(self._chain(i).values())

    def check_classes(self, classes: int) -> None:
        if not self._shared and classes != len(self._chains):
            raise ValueError(f"structure has chains for {len(self._chains)} classes, not {classes}")

    def check_points(self, points: tuple[Any, ...], name: str) -> tuple[Any, ...]:
        place = self._domain.place
        return tuple([self.domain[place(x, f"{name}[{j}]")] for j, x in enumerate(points)])

    def hypotheses(self, i: int, k_i: int) -> tuple[Points, ...]:
        return tuple(map(self._domain.subset, self._up_to(i, self.check_level(i, k_i))))

    def classifier(self, labels: Sequence[int]) -> FiniteClassifier:
        return FiniteClassifier(tuple(labels), self._domain)

    def erm(
        self, sample: Sample, priors: tuple[Fraction, ...], k: Vector
    ) -> FiniteClassifier | None:
        fitted = FiniteStructure.fit(self, sample, priors, k)  # A subclass's `fit` calls `erm`.
        return fitted[1] if fitted else None

    def fit(
        self, sample: Sample, priors: tuple[Fraction, ...], k: Vector
    ) -> tuple[Fraction, FiniteClassifier] | None:
        return self._fit([self._up_to(i, k_i) for i, k_i in enumerate(k)], sample, priors)

    def erm_component(self, sample: Sample, k: int) -> FiniteClassifier:
        ones = self._up_to(1, k)
        zeros = {self._everything ^ mask: k for mask in ones}
        fitted = self._fit([zeros, ones], sample, shares(sample.m))
        assert fitted  # Any hypothesis and its complement are well defined.
        return fitted[1]

    def search(self, priors: tuple[Fraction, ...], const: Fraction, penalty: Penalty) -> Search:
        chains = [self._chain(i) for i in range(len(priors))]
        counts: list[Counter[int]] = [Counter() for _ in priors]

        def candidates(points: Sequence[Sequence[Any]]) -> Mapping[Vector, Fitted]:
            for known, own in zip(counts, points):
                known.update(self._counts(own[known.total() :]))
            found = partitions.candidates(chains, self._everything, counts, priors, const, penalty)
            return {k: (loss, self._from_masks(masks)) for k, (loss, masks) in found.items()}

        return candidates

    def _read(self, chain: Any, name: str) -> dict[int, int]:
        """The least level of each hypothesis of one chain."""
        least: dict[int, int] = {}
        level = 0
        for j, hypotheses in enumerate(inputs.items(chain, name)):
            masks = self._domain.masks(hypotheses, f"{name}[{j}]")
            if lost := least.keys() - masks:
                raise ValueError(
                    f"{name} is not nested: {name}[{j}] lacks the hypothesis "
                    f"{brief(set(self._domain.subset(min(lost))))} of {name}[{j - 1}]"
                )
            previous, level = level, largest_shattered(masks, len(self.domain))
            if level <= previous:
                raise ValueError(
                    f"{name}[{j}] has VC dimension {level}, but the dimension is its index k and "
                    f"must be above {previous}: keep only the largest class of each dimension"
                )
            least = dict.fromkeys(masks, level) | least
        if not least:
            raise ValueError(f"{name} is empty")
        return least

    def _chain(self, i: int) -> dict[int, int]:
        return self._chains[0 if self._shared else i]

    def _up_to(self, i: int, k_i: int) -> dict[int, int]:
        return {mask: level for mask, level in self._chain(i).items() if level <= k_i}

    def _counts(self, points: Sequence[Any]) -> dict[int, int]:
        return {self._domain.place(x, "sample"): n for x, n in Counter(points).items()}

    def _fit(
        self, chains: list[dict[int, int]], sample: Sample, priors: tuple[Fraction, ...]
    ) -> tuple[Fraction, FiniteClassifier] | None:
        counts = [self._counts(own) for own in sample]
        found = partitions.least_loss(chains, self._everything, counts, priors)
        return (found[0], self._from_masks(found[1])) if found else None

    def _from_masks(self, masks: Vector) -> FiniteClassifier:
        places = range(len(self.domain))
        return self.classifier([i for j in places for i, b in enumerate(masks) if b >> j & 1])
