"""What follows from a structure's levels and its ERM alone."""

from collections.abc import Mapping
from fractions import Fraction
from itertools import islice, product
from typing import TYPE_CHECKING

from xsrm_ref import inputs, limits
from xsrm_ref.inputs import Sample
from xsrm_ref.paper import srm
from xsrm_ref.paper.loss import Classifier, Vector, Zeta, empirical_loss
from xsrm_ref.paper.penalty import Penalty
from xsrm_ref.solvers.levels.search import LevelSearch
from xsrm_ref.structures.listing import Listing, checked_levels

if TYPE_CHECKING:
    from xsrm_ref.structures.base import Fitted, Search, Structure


def fit(
    structure: "Structure", sample: Sample, priors: tuple[Fraction, ...], k: Vector
) -> "Fitted | None":
    """`erm` with its loss. The sample knows the classes by index, as the priors do."""
    classifier = structure.erm(sample, priors, k)
    return None if classifier is None else _scored(classifier, "erm", sample, priors)


def search(
    structure: "Structure", priors: tuple[Fraction, ...], const: Fraction, penalty: Penalty
) -> "Search":
    """A search over all k. It stops where the penalty alone exceeds the best value so far."""
    levels = [checked_levels(structure, i) for i in range(len(priors))]
    solver: LevelSearch[Classifier] = LevelSearch(levels, priors, const, penalty)

    def candidates(points: Zeta) -> "Mapping[Vector, Fitted]":
        sample = Sample(points)
        return solver.candidates(sample.m, lambda k: fit(structure, sample, priors, k))

    return candidates


def search_two_category(
    structure: "Structure", sample: Sample, const: Fraction, penalty: Penalty
) -> "Mapping[int, Fitted]":
    """The same search for equation (1), where all the examples count as one class."""
    sample = Sample(sample.points)
    erm_component = getattr(structure, "erm_component", None)
    if erm_component is None:
        erm_component = Listing(structure, sample, instead="erm_component(sample, k)").erm_component

    def fit_component(k: Vector) -> "Fitted":
        return _scored(erm_component(sample, *k), "erm_component", sample, srm.shares(sample.m))

    levels = [checked_levels(structure, 1)]
    solver: LevelSearch[Classifier] = LevelSearch(levels, [Fraction(1)], const, penalty)
    return {k: found for (k,), found in solver.candidates((sum(sample.m),), fit_component).items()}


def perfect(structure: "Structure", sample: Sample) -> tuple[Vector, ...]:
    """The minimal k without an error, by trying each k that is not above one already found."""
    uniform = (Fraction(1, len(sample)),) * len(sample)
    budget = limits.Budget("ERM_CALLS", "F* needs more vectors k", "use fewer levels")
    minimal: list[Vector] = []
    for k in product(*[_finitely_many(structure, i) for i in range(len(sample))]):
        budget.spend(1)
        if not any(all(map(int.__le__, smaller, k)) for smaller in minimal):
            fitted = structure.fit(sample, uniform, k)
            minimal += [k] if fitted and not fitted[0] else []
    return tuple(minimal)


def _finitely_many(structure: "Structure", i: int) -> list[int]:
    levels = list(islice(checked_levels(structure, i), limits.ERM_CALLS + 1))
    if len(levels) > limits.ERM_CALLS:
        raise TypeError(
            f"the levels of {structure!r} do not end, so F* and k* need its method perfect(sample)"
        )
    return levels


def _scored(
    classifier: Classifier, method: str, sample: Sample, priors: tuple[Fraction, ...]
) -> "Fitted":
    if not callable(classifier):
        raise TypeError(f"structure.{method} must return a callable or None, not {classifier!r}")
    checked = inputs.checked_classifier(classifier, sample.classes)
    return empirical_loss(checked, sample.points, priors), classifier
