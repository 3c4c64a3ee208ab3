"""Valid inputs for each operation, built from a source of whole numbers.

Hypothesis is one such source, and a seeded generator is another. Lower picks give simpler inputs.
Priors, losses and constants come out as fraction strings.
"""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TypeVar

from xsrm_ref.conformance.protocol import OPERATIONS, Args, Json

T = TypeVar("T")
Pick = Callable[[int, int], int]
"""Gives a whole number between two bounds, both included."""


@dataclass(frozen=True)
class Scale:
    """How large the inputs are."""

    sites: tuple[int, ...]  # Distinct points in a sample of 2, 3, … classes.
    searched: tuple[int, ...]  # Likewise in `select` and `xsrm`, which repeat ERM for every k.
    spare: tuple[int, ...]  # Examples to allocate above the floor, likewise.
    points: int  # Points of one class in a sample, or after the initial ones in a pool.
    classes: int  # Classes where no search is needed.
    rows: int  # Rows in a table of losses.


# A naive subject tries at most 256 labellings or 1,000 allocations, or else 20,000 of either.
SMALL = Scale(sites=(7, 5, 4), searched=(6, 4), spare=(300, 30, 9), points=6, classes=4, rows=8)
LARGE = Scale(
    sites=(13, 9, 7, 6),
    searched=(13, 8, 6),
    spare=(5000, 130, 26, 10),
    points=20,
    classes=8,
    rows=40,
)


@dataclass(frozen=True)
class Builder:
    """Each method builds one value of the protocol."""

    pick: Pick
    scale: Scale = SMALL

    @classmethod
    def seeded(cls, seed: str, scale: Scale = SMALL) -> "Builder":
        uniform = random.Random(seed).random  # The one method whose sequence Python keeps fixed.
        return cls(lambda low, high: low + int(uniform() * (high - low + 1)), scale)

    def arguments(self, op: str) -> Args:
        built = getattr(self, f"_{op}")()
        return dict(zip(OPERATIONS[op].arguments, built, strict=True))

    def choice(self, options: Sequence[T]) -> T:
        return options[self.pick(0, len(options) - 1)]

    def shuffled(self, items: Sequence[T]) -> list[T]:
        left = list(items)
        return [left.pop(self.pick(0, len(left) - 1)) for _ in items]

    def priors(self, classes: int) -> list[str]:
        """Often equal, because ties need that."""
        equal = self.pick(0, 3) == 0
        weights = [1 if equal else self.choice((1, 2, 3, 4, 5, 9, 20)) for _ in range(classes)]
        return [str(Fraction(weight, sum(weights))) for weight in weights]

    def const(self) -> str:
        """Mostly small, or a few points would always select the least k."""
        return self.choice(("1", "1/2", "1/4", "1/10", "1/50", "3/2", "1/3"))

    def vector(self, classes: int, least: int, limits: Sequence[int]) -> list[int]:
        most = self.choice(limits)
        return [self.pick(least, most) for _ in range(classes)]

    def sample(self, classes: int, least: int) -> list[list[float]]:
        """Few distinct points, so that repeats and conflicting labels are common."""
        sites = self.scale.sites[: classes - 1][-1]
        start, spacing = self.choice(((0.0, 1.0), (-3.0, 1.0), (-0.5, 0.25), (0.1, 0.7)))
        return [
            [start + spacing * self.pick(0, sites - 1) for _ in range(size)]
            for size in self.vector(classes, least, [max(least, self.scale.points)])
        ]

    def classifier(self, classes: int, points: Sequence[float]) -> Json:
        """Cuts fall on points as often as beside them."""
        count = self.pick(0, self.scale.points)
        cuts = sorted({self.choice(points) + self.choice((0.0, 0.125)) for _ in range(count)})
        return {"cuts": cuts, "labels": self.vector(len(cuts) + 1, 0, [classes - 1])}

    def line_classes(self) -> int:
        return self.pick(2, len(self.scale.sites) + 1)

    def _line(self, least: int) -> tuple[str, list[list[float]], list[str]]:
        structure, classes = self.choice(("thresholds", "intervals")), self.line_classes()
        return structure, self.sample(classes, least), self.priors(classes)

    def _searched_line(self, least: int) -> tuple[str, list[list[float]], list[str]]:
        return Builder(self.pick, replace(self.scale, sites=self.scale.searched))._line(least)

    def _epsilon(self) -> Json:
        classes = self.pick(2, self.scale.classes)
        m, k = self.vector(classes, 1, (9, 100, 10**6)), self.vector(classes, 1, (4, 50))
        return m, k, self.priors(classes), self.const()

    def _empirical_loss(self) -> Json:
        classes = self.line_classes()
        sample = self.sample(classes, 1)
        points = [x for group in sample for x in group]
        return self.classifier(classes, points), sample, self.priors(classes)

    def _erm(self) -> Json:
        structure, sample, priors = self._line(1)
        sites = self.scale.sites[len(sample) - 2]
        if structure == "thresholds":
            return structure, sample, priors, self.vector(len(sample), 1, (2, 3, sites))
        runs = self.vector(len(sample), 1, (1, 2, sites // 2))
        return structure, sample, priors, [2 * r for r in runs]

    def _select_from_losses(self) -> Json:
        """Each loss nearly cancels its penalty, so that every row is in the contest."""
        classes = self.pick(2, self.scale.classes)
        priors, const = self.priors(classes), self.const()
        m = self.vector(classes, 2, (9, 100, 10**4))
        m = self.choice(([m[0]] * classes, m))
        rows = range(self.pick(1, self.scale.rows // 2))
        ks = [tuple(self.vector(classes, 1, (3, 9))) for _ in rows]
        ks = self.shuffled(sorted({*ks, *(k[::-1] for k in ks)}))
        weights = [
            Fraction(const) * Fraction(p) * _f(m_i) for p, m_i in zip(priors, m, strict=True)
        ]
        penalties = [math.fsum(w * math.sqrt(k[i]) for i, w in enumerate(weights)) for k in ks]
        unit = self.choice((1, 10, 100, 10**4))
        losses = [Fraction(round(min(1, max(penalties) - x) * unit), unit) for x in penalties]
        return [[list(k), str(loss)] for k, loss in zip(ks, losses, strict=True)], m, priors, const

    def _select(self) -> Json:
        return *self._searched_line(2), self.const()

    def _nm(self) -> Json:
        """Mostly near equal scores, where a run spends its time and small mistakes show."""
        classes = self.pick(2, self.scale.classes)
        m, k = self.vector(classes, 1, (9, 100, 10**4)), self.vector(classes, 1, (1, 4, 16))
        priors = self.priors(classes)
        if self.pick(0, 3):
            a = [Fraction(p) * math.sqrt(k_i) for p, k_i in zip(priors, k, strict=True)]
            score = min(a) * _f(m[0] + 1) / (m[0] + 1)
            m = [_size_at(score / a_i) + self.pick(0, 1) for a_i in a]
        return m, k, priors

    def _optimal_allocation(self) -> Json:
        classes, floor = self.pick(2, len(self.scale.spare) + 1), self.choice((3, 1, 2, 4, 7))
        spare = self.pick(0, self.choice((9, self.scale.spare[classes - 2])))
        k = self.vector(classes, 1, (1, 4, 16))
        return classes * floor + spare, k, self.priors(classes), floor

    def _xsrm(self) -> Json:
        initial, step = self.choice((2, 3, 4)), self.choice((1, 1, 2, 3))
        structure, pools, priors = self._searched_line(initial + self.pick(0, 2))
        return structure, pools, priors, self.const(), initial, step


def _f(m: float) -> float:
    return math.sqrt(math.log(m) / m)


def _size_at(score: float) -> int:
    """Roughly the m at which f(m)/m has fallen to this score."""
    m = 3.0
    for _ in range(12):
        m = max(2.0, (math.sqrt(math.log(m)) / score) ** (2 / 3))
    return round(m)
