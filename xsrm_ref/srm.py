"""§2 and §4: empirical risk minimisation over G_k, and the choice of k by equations (1) and (3)."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import product
from typing import Any

from xsrm_ref import checks
from xsrm_ref.checks import Number, Priors, Vector
from xsrm_ref.exact import argmin
from xsrm_ref.loss import Sample, SampleLike, as_sample, empirical_loss
from xsrm_ref.penalty import root, weighted_root
from xsrm_ref.results import Choice, Fit, Selection, TwoCategorySelection
from xsrm_ref.structures.base import Enumerable, Fitted, Structure


def erm(structure: Structure, sample: SampleLike, priors: Priors, k: Iterable[int]) -> Fit | None:
    """ĉ_k (§3): a classifier of least empirical loss in G_k, or None if G_k is empty.

    The components must partition the space, so the search is joint: it does not split by class.

    >>> from xsrm_ref import Thresholds
    >>> erm(Thresholds(), [[1, 2, 5], [3, 4]], (0.5, 0.5), (2, 1))
    Fit(classifier=LineClassifier(cuts=(2.5,), labels=(0, 1)), loss=Fraction(1, 6))
    """
    sample = checked(structure, sample)
    p = checks.priors(priors, sample.classes)
    fitted = structure.fit(sample, p, structure.check_k(k, len(p)))
    return Fit(fitted[1], fitted[0], sample.classes) if fitted else None


def select(
    structure: Structure, sample: SampleLike, priors: Priors, *, const: Number = 1
) -> Selection:
    """ĉ* of equation (3): among all k that minimise L_m(ĉ_k) + ε(m,k), one of least ‖k‖∞.

    No cap on k is needed: a k whose penalty exceeds a value already reached cannot be in F̂. That
    takes mᵢ ≥ 2 and const > 0, since otherwise the penalty is 0 and F̂ is infinite.

    >>> from xsrm_ref import Thresholds
    >>> chosen = select(Thresholds(), [[1, 2, 5], [3, 4]], (0.5, 0.5), const=0.1)
    >>> chosen.k, chosen.classifier
    ((3, 2), LineClassifier(cuts=(2.5, 4.5), labels=(0, 1, 0)))
    """
    sample = checked(structure, sample, least=2)
    p, const = checks.priors(priors, sample.classes), checks.constant(const)
    candidates = structure.search(p, const)(sample.points)
    return selection(candidates, sample.m, p, const, sample.classes)


def select_from_losses(
    losses: Mapping[Vector, Number | None] | Iterable[tuple[Iterable[int], Number | None]],
    m: Iterable[int],
    priors: Priors,
    *,
    const: Number = 1,
) -> Choice:
    """Step (3) alone, on a table from k to the least empirical loss. None marks an empty G_k.

    >>> chosen = select_from_losses({(1, 9): 0, (4, 4): 0}, (9, 9), (0.5, 0.5))
    >>> chosen.minimisers, chosen.k
    (((1, 9), (4, 4)), (4, 4))
    """
    p = checks.priors(priors)
    m, const = checks.vector(m, "m", len(p)), checks.constant(const, zero_allowed=True)
    return step_3(_table(losses, len(p)), m, p, const)


def step_3(
    losses: Mapping[Vector, Fraction], m: Vector, priors: tuple[Fraction, ...], const: Fraction
) -> Choice:
    """Equation (3), for arguments already checked."""
    if not losses:
        raise ValueError("there is no k to choose: every G_k is empty")
    f_hat = tuple(sorted(losses))
    if len(f_hat) > 1:
        f_hat = argmin({k: weighted_root(m, k, priors) * const + losses[k] for k in f_hat})
    least_norm = min(map(max, f_hat))
    admissible = tuple([k for k in f_hat if max(k) == least_norm])
    return Choice(admissible[0], losses[admissible[0]], f_hat, admissible, m, priors, const)


def selection(
    candidates: Mapping[Vector, Fitted],
    m: Vector,
    priors: tuple[Fraction, ...],
    const: Fraction,
    classes: tuple[Hashable, ...],
) -> Selection:
    """Step (3) on empirical minimisers that include those of F̂."""
    choice = step_3({k: loss for k, (loss, _) in candidates.items()}, m, priors, const)
    return Selection(**vars(choice), classifier=candidates[choice.k][1], classes=classes)


def select_two_category(
    structure: Enumerable, sample: SampleLike, *, const: Number = 1
) -> TwoCategorySelection:
    """ĉ* of equation (1) (§2), where m and k are scalars and the loss is the share of errors.

    C_k is class 1's B_k: a boolean classifier is 1 where it predicts class 1.

    >>> from xsrm_ref import Thresholds
    >>> select_two_category(Thresholds(), [[1, 2, 5], [3, 4]], const=0.1).k
    2
    """
    sample, const = checked(built_in(structure), sample), checks.constant(const)
    if len(sample) != 2:
        raise ValueError(f"sample must have two classes for equation (1), not {len(sample)}")
    m = sum(sample.m)
    levels = structure.levels_on(1, m)
    fits = {k: structure.fit_component(sample, k) for k in {levels[0], levels[-1]}}
    values = {k: root(m, k) * const + loss for k, (loss, _) in fits.items()}
    # No level between two others has a smaller loss than the upper one, so most are never fitted.
    gaps = [(0, len(levels) - 1)]
    while gaps:
        low, high = gaps.pop()
        if high - low > 1:
            bound = root(m, levels[low + 1]) * const + fits[levels[high]][0]
            if bound <= min(values.values()):
                k = levels[middle := (low + high) // 2]
                fits[k] = structure.fit_component(sample, k)
                values[k] = root(m, k) * const + fits[k][0]
                gaps += [(middle, high), (low, middle)]
    best = tuple(sorted(argmin(values)))
    loss, classifier = fits[best[0]]
    return TwoCategorySelection(classifier, loss, sample.classes, best[0], values[best[0]], best)


def erm_by_enumeration(
    structure: Enumerable, sample: SampleLike, priors: Priors, k: Iterable[int]
) -> Fit | None:
    """`erm` by its definition, for a finite structure: try every member of G_k."""
    sample = checked(built_in(structure), sample)
    p = checks.priors(priors, sample.classes)
    members = structure.classifiers(structure.check_k(k, len(p)))
    fits = (Fit(c, empirical_loss(c, sample, p), sample.classes) for c in members)
    return min(fits, key=lambda fit: fit.loss, default=None)


def select_by_enumeration(
    structure: Enumerable, sample: SampleLike, priors: Priors, *, const: Number = 1
) -> Selection:
    """`select` by its definition, for a finite structure: try every member of every G_k."""
    sample = checked(built_in(structure), sample, least=2)
    p, const = checks.priors(priors, sample.classes), checks.constant(const)
    # The largest k comes first, so that a structure too large to enumerate is refused at once.
    levels = [structure.levels_on(i, len(structure.domain))[::-1] for i in range(len(p))]
    fits = {k: erm_by_enumeration(structure, sample, p, k) for k in product(*levels)}
    candidates = {k: (fit.loss, fit.classifier) for k, fit in fits.items() if fit}
    return selection(candidates, sample.m, p, const, sample.classes)


def checked(structure: Structure, sample: SampleLike, least: int = 1) -> Sample:
    """A sample on which the structure is defined, with `least` points or more in each class."""
    sample = as_sample(sample, least)
    check_structure(structure, len(sample))
    points = [structure.check_points(own, f"sample[{i}]") for i, own in enumerate(sample)]
    unchanged = all(a is b for a, b in zip(points, sample))
    return sample if unchanged else Sample(points, sample.classes)


def check_structure(structure: Structure, classes: int) -> None:
    """Refuses anything but a structure for this many classes."""
    if not isinstance(structure, Structure):
        raise TypeError(
            "structure must be an instance of xsrm_ref.Structure, such as Thresholds(), "
            f"not {structure!r}"
        )
    structure.check_classes(classes)


def built_in(structure: Enumerable) -> Enumerable:
    """Refuses a structure that is known only by its levels and its ERM."""
    if not isinstance(structure, Enumerable):
        raise TypeError(
            f"structure must be Thresholds(), Intervals() or a FiniteStructure, not {structure!r}"
        )
    return structure


def _table(losses: Any, classes: int) -> dict[Vector, Fraction]:
    rows: Sequence[Any] = (
        list(losses.items()) if hasattr(losses, "items") else checks.items(losses, "losses")
    )
    table: dict[Vector, Fraction | None] = {}
    for row in rows:
        if len(pair := checks.items(row, "each row of losses")) != 2:
            raise ValueError(f"each row of losses must be a pair (k, loss), not {row!r}")
        k = checks.vector(pair[0], "losses: k", classes)
        if k in table:
            raise ValueError(f"losses has k = {k} twice")
        loss = table[k] = None if pair[1] is None else checks.rational(pair[1], f"losses[{k}]")
        if loss is not None and not 0 <= loss <= 1:
            raise ValueError(f"losses[{k}] must lie between 0 and 1, not {pair[1]!r}")
    return {k: loss for k, loss in table.items() if loss is not None}
