"""§1 and §4: a problem with known densities, its true loss, and its Bayes complexity k*."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import Any

from xsrm_ref import inputs
from xsrm_ref.experiments.densities import Density, Discrete, PiecewiseUniform
from xsrm_ref.experiments.draws import Draws
from xsrm_ref.inputs import Priors, Sample
from xsrm_ref.inputs.labels import Reordered
from xsrm_ref.paper import bayes
from xsrm_ref.paper.loss import Classifier, Vector, loss
from xsrm_ref.structures import LineStructure, Structure
from xsrm_ref.structures.base import checked_sample


@dataclass(frozen=True)
class BayesComplexities:
    """F* = {k : L(c*_k) = 0} (§4): every vector of levels at or above one of `minimal`."""

    structure: Structure
    minimal: tuple[Vector, ...]

    def __contains__(self, k: Any) -> bool:
        k = inputs.vector(k, "k", len(self.minimal[0]) if self.minimal else None)
        above = any(all(map(int.__le__, least, k)) for least in self.minimal)
        return above and all(self.structure.is_level(i, k_i) for i, k_i in enumerate(k))

    def __bool__(self) -> bool:
        return bayes.assumption_1(self.minimal)


@dataclass(frozen=True, init=False)
class Problem:
    """Class densities f₀ … f_{M-1} with their priors. `densities` may be a mapping by label.

    >>> from xsrm_ref import LineClassifier, Thresholds
    >>> problem = Problem([PiecewiseUniform([(0, 1)]), PiecewiseUniform([(1, 2)])], (0.5, 0.5))
    >>> problem.true_loss(LineClassifier([1.25], [0, 1])), problem.k_star(Thresholds())
    (Fraction(1, 8), (2, 1))
    """

    densities: tuple[Density, ...]
    priors: tuple[Fraction, ...]
    classes: tuple[Hashable, ...]

    def __init__(
        self, densities: Iterable[Density] | Mapping[Any, Density], priors: Priors
    ) -> None:
        if isinstance(densities, Mapping):
            classes = inputs.ordered(inputs.column(list(densities), "the labels of densities"))
            classes = classes if classes == tuple(densities) else Reordered(classes)
            members = [densities[label] for label in classes]
        else:
            members = inputs.items(densities, "densities")
            classes = tuple(range(len(members)))
        if set(map(type, members)) not in ({PiecewiseUniform}, {Discrete}):
            raise TypeError("densities must be all PiecewiseUniform or all Discrete")
        object.__setattr__(self, "densities", tuple(members))
        object.__setattr__(self, "priors", inputs.priors(priors, classes))
        object.__setattr__(self, "classes", tuple(classes))

    def source(self, seed: int = 0, *, used: Iterable[int] | None = None) -> Draws:
        """A seeded source. Class i's points depend only on the seed, not on how they are asked for.

        With `used`, it starts after that many points of each class.
        """
        draws = Draws(self.classes, self.densities, inputs.whole(seed, "seed", least=0))
        if used is not None:
            for i, count in enumerate(inputs.vector(used, "used", len(self.classes), least=0)):
                draws(i, count)
        return draws

    def sample(self, m: Iterable[int], seed: int = 0) -> Sample:
        """The first mᵢ points of each class from `source(seed)`."""
        draws, m = self.source(seed), inputs.vector(m, "m", len(self.classes), least=0)
        return Sample([draws(i, m_i) for i, m_i in enumerate(m)], self.classes)

    def class_losses(self, classifier: Classifier) -> tuple[Fraction, ...]:
        """The class-conditional losses Lᵢ(c) of §1."""
        count = len(self.classes)
        return tuple(1 - f.accuracy(classifier, i, count) for i, f in enumerate(self.densities))

    def true_loss(self, classifier: Classifier) -> Fraction:
        """L(c) = Σ pᵢ Lᵢ(c) of §1."""
        return loss(self.priors, self.class_losses(classifier))

    @property
    def bayes_loss(self) -> Fraction:
        """L*: the loss of answering, at each x, the class with the greatest pᵢ fᵢ(x)."""
        cells = self._cells(()).values()
        return 1 - sum((max(self.priors[i] * f for i, f in c.items()) for c in cells), Fraction())

    def f_star(self, structure: Structure) -> BayesComplexities:
        """F* (§4). It is empty where Assumption 1 fails."""
        on_a_line = isinstance(structure, LineStructure)
        if isinstance(self.densities[0], PiecewiseUniform) and not on_a_line:
            raise TypeError(
                f"densities on the line need Thresholds or Intervals, not {structure!r}"
            )
        # A classifier has true loss 0 exactly when it is right at one point of each cell.
        cells = self._cells(getattr(structure, "grid", None) or ())
        support = [[x for x, cell in cells.items() if i in cell] for i in range(len(self.classes))]
        return BayesComplexities(structure, structure.perfect(checked_sample(structure, support)))

    def satisfies_assumption_1(self, structure: Structure) -> bool:
        """Assumption 1 (§4): L* = 0, and some classifier in the structure attains it."""
        return bool(self.f_star(structure))

    def k_star(self, structure: Structure) -> Vector:
        """k* (§4): the member of F* of least ‖k‖∞, and the lexicographically least of those."""
        if not (f_star := self.f_star(structure)):
            cause = (
                f"the Bayes loss is {self.bayes_loss}" if self.bayes_loss else "no G_k has loss 0"
            )
            raise ValueError(f"k* does not exist, because Assumption 1 fails: {cause}")
        return bayes.k_star(f_star.minimal)[0]

    def _cells(self, grid: Iterable[Any]) -> dict[Any, dict[int, Fraction]]:
        """The parts of the space where every density is constant and no grid point cuts.

        Each is named by its first point, and holds its probability under each class that has any.
        """
        cells: dict[Any, dict[int, Fraction]] = defaultdict(lambda: defaultdict(Fraction))
        pieces = [piece for f in self.densities for piece in getattr(f, "pieces", ())]
        edges = sorted({*grid, *(end for piece in pieces for end in piece)}) if pieces else []
        for i, f in enumerate(self.densities):
            if isinstance(f, Discrete):
                parts = list(zip(f.points, f.masses))
            else:
                parts = [(low, f.probability(low, high)) for low, high in pairwise(edges)]
            for x, mass in parts:
                if mass:
                    cells[x][i] += mass
        return cells
