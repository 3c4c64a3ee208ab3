"""§2-3: boolean classifiers. On a finite domain, one is the set of points where it is 1."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from reprlib import repr as brief
from typing import Any

from xsrm_ref import checks, limits
from xsrm_ref.loss import Classifier, classify
from xsrm_ref.points import column, hashable
from xsrm_ref.solvers.shattering import largest_shattered

Hypothesis = frozenset[Any]
HypothesisLike = Iterable[Any] | Callable[[Any], object]
"""The points where a boolean classifier is 1, or the boolean function itself."""


def components(classifier: Classifier, classes: int) -> tuple[Callable[[Any], bool], ...]:
    """The component classifiers c₀ … c_{M-1} of §3: cᵢ(x) is true when c(x) = i."""

    def component(i: int) -> Callable[[Any], bool]:
        return lambda x: classify(classifier, x, classes) == i

    return tuple(map(component, range(checks.whole(classes, "classes"))))


def is_well_defined(parts: Iterable[HypothesisLike], domain: Iterable[Any]) -> bool:
    """Whether at each point of the domain exactly one of the boolean classifiers is 1 (§3).

    >>> is_well_defined([{1}, {2, 3}], [1, 2, 3]), is_well_defined([{1, 2}, {2, 3}], [1, 2, 3])
    (True, False)
    """
    places = Domain(domain)
    masks = [places.mask(part, f"parts[{i}]") for i, part in enumerate(parts)]
    return all(sum(mask >> place & 1 for mask in masks) == 1 for place in range(len(places.points)))


def vc_dimension(hypotheses: Iterable[HypothesisLike], domain: Iterable[Any]) -> int:
    """The size of a largest subset of the domain on which the class takes every pattern (§2).

    >>> vc_dimension([set(), {3}, {2, 3}, {1, 2, 3}], [1, 2, 3])
    1
    """
    places = Domain(domain)
    return largest_shattered(places.masks(hypotheses, "hypotheses"), len(places.points))


def partitions(
    classes: Sequence[Collection[Hypothesis]], domain: Hypothesis
) -> Iterator[tuple[Hypothesis, ...]]:
    """The well-defined members of the product of the classes: G_k within C_k (§3)."""
    budget = limits.Budget("ENUMERATION", "G_k has more candidates", "use a smaller k or domain")
    last = set(classes[-1])

    def extend(
        chosen: tuple[Hypothesis, ...], free: Hypothesis
    ) -> Iterator[tuple[Hypothesis, ...]]:
        if len(chosen) < len(classes) - 1:
            budget.spend(len(classes[len(chosen)]))
            for b in classes[len(chosen)]:
                if b <= free:
                    yield from extend((*chosen, b), free - b)
        elif free in last:
            yield (*chosen, free)

    return extend((), domain)


class Domain:
    """A finite set of points in a fixed order, so that a subset is a bit mask."""

    def __init__(self, points: Iterable[Any]) -> None:
        self.points: tuple[Hashable, ...] = tuple(map(hashable, column(points, "domain")))
        self._places = {point: place for place, point in enumerate(self.points)}
        if not self.points:
            raise ValueError("domain is empty")
        for place, point in enumerate(self.points):
            if self._places[point] != place:
                raise ValueError(f"domain has the point {brief(point)} twice")

    def place(self, point: Any, name: str) -> int:
        """The index of a point."""
        try:
            return self._places[point]
        except (KeyError, TypeError):
            place = self._places.get(hashable(point))
        if place is None:
            raise ValueError(f"{name}: the point {brief(point)} is not in the domain")
        return place

    def mask(self, hypothesis: HypothesisLike, name: str) -> int:
        """The mask of one boolean classifier."""
        if callable(hypothesis):
            return sum([1 << place for place, x in enumerate(self.points) if hypothesis(x)])
        if not isinstance(hypothesis, Iterable):
            raise TypeError(
                f"{name} must be a set of points or a function, not {brief(hypothesis)}"
            )
        return sum({1 << self.place(point, name) for point in hypothesis})

    def masks(self, hypotheses: Iterable[HypothesisLike], name: str) -> list[int]:
        """The distinct masks of a class, ascending."""
        budget = limits.Budget("ENUMERATION", f"{name} has more hypotheses", "use a smaller class")
        masks = set()
        for place, hypothesis in enumerate(hypotheses):
            budget.spend(1)
            masks.add(self.mask(hypothesis, f"{name}[{place}]"))
        if not masks:
            raise ValueError(f"{name} is empty")
        return sorted(masks)

    def subset(self, mask: int) -> Hypothesis:
        """The points of a mask."""
        return frozenset([x for place, x in enumerate(self.points) if mask >> place & 1])
