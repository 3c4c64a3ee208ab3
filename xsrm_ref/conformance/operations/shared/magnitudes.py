"""Arguments of the penalty that grow along one dimension, for the operations without points."""

from dataclasses import dataclass, replace
from fractions import Fraction

from xsrm_ref.conformance.operations.shared.builder import normalised
from xsrm_ref.conformance.operations.shared.climbs import (
    EVERY_BIT,
    GAP_BITS,
    GRADUAL,
    SOME_BITS,
    Climb,
    Rung,
    up_to,
)


@dataclass(frozen=True)
class Setting:
    m: list[int]
    k: list[int]
    priors: list[Fraction]
    const: Fraction
    gap: Fraction
    """By how much, relatively, the best answer leads."""


def near(b: Rung, bits: int) -> int:
    """A whole number from 2^bits to a quarter more."""
    quarter = (1 << bits) // 4
    return (1 << bits) + b.choice((0, 1, b.pick(0, quarter), b.pick(0, quarter)))


def _ordinary(b: Rung, classes: int = 0) -> Setting:
    classes = classes or b.pick(2, 3)
    m, k = b.vector(classes, 4, (30, 200)), b.vector(classes, 1, (9,))
    priors = normalised([b.pick(1, 9) for _ in m])
    gap = b.variant(Fraction(1, 2**10), Fraction(1, 2**22), Fraction(1, 2**5))
    return Setting(m, k, priors, b.const(), gap)


def _classes(b: Rung) -> Setting:
    return replace(_ordinary(b, b.size), gap=Fraction(1, 2**6))


def _large_m(b: Rung) -> Setting:
    """All classes are large, or some are far smaller, so that a wrap-around meets none."""
    setting = _ordinary(b)
    bits = [b.pick(b.choice((b.size, max(1, b.size - 6))), b.size) for _ in setting.m[1:]]
    return replace(setting, m=[near(b, n) for n in b.shuffled([b.size, *bits])])


def _large_k(b: Rung) -> Setting:
    setting = _ordinary(b)
    bits = [b.size, *(b.pick(max(0, b.size - 6), b.size) for _ in setting.k[1:])]
    return replace(setting, k=[near(b, n) for n in b.shuffled(bits)])


def _rare(b: Rung) -> Setting:
    """The common class has so many examples that the rare ones still count."""
    setting, common = _ordinary(b), b.pick(0, 1)
    weights = [b.pick(4, 8) for _ in setting.m]
    weights[common], setting.m[common] = 2 ** (b.size + 3), near(b, b.size * 2 // 3 + 4)
    return replace(setting, priors=normalised(weights))


def _const(b: Rung) -> Setting:
    const = Fraction(near(b, 8), 2**8) * Fraction(2) ** b.variant(b.size, -b.size)
    return replace(_ordinary(b), const=const, gap=Fraction(1, 8))


def _gap(b: Rung) -> Setting:
    return replace(_ordinary(b), gap=Fraction(1, 2**b.size))


CLASSES = Climb("classes", "{:,} classes", (*up_to(GRADUAL, 999), 1000), _classes, draws=2)
M = Climb("m", "m = 2^{}", EVERY_BIT, _large_m, draws=6)
K = Climb("k", "k = 2^{}", EVERY_BIT[:40], _large_k, draws=3)
PRIORS = Climb("priors", "priors of 2^-{}", EVERY_BIT[:48], _rare, draws=3)
CONST = Climb("const", "const = 2^±{}", (*SOME_BITS, 64, 100), _const, draws=4)
GAP = Climb("gap", "gaps of 2^-{}", GAP_BITS, _gap, draws=8)
