"""Samples that grow along one dimension, for every operation that takes points."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from xsrm_ref.conformance.operations.shared.builder import normalised
from xsrm_ref.conformance.operations.shared.climbs import (
    DOUBLING,
    GAP_BITS,
    GRADUAL,
    SOME_BITS,
    Climb,
    Rung,
)
from xsrm_ref.conformance.transport.data import Json

HALVES = normalised([1, 1])


@dataclass(frozen=True)
class Problem:
    """A sample and its priors, with what makes a telling input of them."""

    sample: list[list[Json]]
    priors: list[Fraction]
    runs: list[int]
    """The runs that each class is allowed, where k is given."""
    const: Fraction = Fraction(1, 1024)
    """The least const of interest, where k is chosen."""
    gap: Fraction = Fraction(1, 1024)
    """The relative distance from an edge."""


def labelled(b: Rung, labels: Sequence[int], counts: Iterable[int] = ()) -> list[list[float]]:
    """The sample with `counts[j]` points of class `labels[j]` on the j-th of some even sites."""
    start, spacing = b.choice(((0.0, 1.0), (-7.0, 1.0), (-0.5, 0.25), (98.0, 0.125)))
    sample: list[list[float]] = [[] for _ in range(max(labels) + 1)]
    for site, (label, count) in enumerate(zip(labels, counts or [1] * len(labels))):
        sample[label] += [start + spacing * site] * count
    return [b.disordered(own if len(own) > 1 else own * 2) for own in sample]


def _crowded(b: Rung, n: int) -> Problem:
    """One site holds n points of one class, which a few points of the other class contest."""
    crowd, few = b.disordered([0.0] * n + [2.0] * (n // 2 + 1)), [1.0, 0.0, 1.0, 0.0, 1.0]
    sample = b.choice(([crowd, few], [few, crowd]))
    return Problem(sample, HALVES, [2, 2], gap=min(Fraction(1, 1024), Fraction(1, 16 * n)))


def _separable(b: Rung) -> Problem:
    """Four pieces, each of whose cuts must fall in one gap. The last is the very last point."""
    first, second = b.pick(1, b.size // 3), b.pick(1, b.size // 3)
    sample = labelled(b, [0] * first + [1] * second + [0] * (b.size - 1 - first - second))
    sample[1].append(max(sample[0]) + 1)
    small = Fraction(1, 16 * b.size)
    return Problem(b.shuffled(sample), b.priors(2), [2, 2], const=small / 16, gap=small)


def _noisy(b: Rung) -> Problem:
    """A few pieces with one label in six flipped, so that every point has a say in the cuts."""
    cuts = [b.pick(1, b.size) for _ in range(3)] + [b.size - b.size // 12]
    labels = [(sum(cut <= j for cut in cuts) + (b.pick(0, 5) == 0)) % 2 for j in range(b.size - 2)]
    runs = [b.pick(2, 4), b.pick(2, 4)]
    const, gap = Fraction(1, b.choice((3, 8, 24))), Fraction(1, 16 * b.size)
    return Problem(labelled(b, [0, 1, *labels]), b.priors(2), runs, const, gap)


def _cycle(b: Rung, classes: int) -> Problem:
    """The classes take turns. Under a concave penalty each further run costs more than it saves,
    until late, so a search that gives up early, or keeps only its best states, misses the end."""
    sample = labelled(b, [j % classes for j in range(b.size)])
    runs = [max(1, b.size // classes - b.pick(0, 1)) for _ in sample]
    return Problem(sample, normalised([1] * classes), runs)


def _lopsided(b: Rung) -> Problem:
    """Two classes take turns, and a third has a single run. Each class plays each part."""
    often, also, once = b.variant((0, 1, 2), (1, 2, 0), (2, 0, 1))
    labels = [(often, also)[j % 2] for j in range(b.size - 1)]
    labels.insert(b.pick(0, len(labels)), once)
    runs = [labels.count(i) for i in range(3)]
    return Problem(labelled(b, labels), normalised(runs), runs)


def _decoys(b: Rung, classes: int) -> Problem:
    """The runs that pay best all lie at one end, and there are only enough for those."""
    counts = [1] * (b.size // 2) + [b.pick(2, 3) for _ in range(b.size - b.size // 2)]
    labels = [j % classes for j in range(b.size)]
    sample = labelled(b, labels, b.variant(counts, counts[::-1]))
    return Problem(sample, normalised([1] * classes), [max(1, b.size // (2 * classes))] * classes)


def _mixed(b: Rung, classes: int) -> Problem:
    """No pattern: what heuristics and relaxations get wrong by chance."""
    sample: list[list[float]] = [[] for _ in range(classes)]
    for site in range(b.size):
        for _ in range(b.choice((1, 1, 2))):
            b.choice(sample).extend([site - 2.0] * b.choice((1, 1, 2, 3, 5)))
    sample = [b.disordered(own + [b.pick(0, b.size - 1) - 2.0] * (2 - len(own))) for own in sample]
    runs = [b.pick(1, 1 + b.size // (2 * classes)) for _ in sample]
    priors = normalised([b.pick(2, 7) for _ in sample])
    return Problem(sample, priors, runs, Fraction(1, b.choice((2, 3, 5, 12))))


def _rivals(b: Rung) -> Problem:
    """Many classes, each with points all over the line, and hardly more than one run for each."""
    classes = max(min(b.size, 6), b.size // 4)
    problem = _mixed(b, classes)
    return replace(problem, runs=[b.choice((1, 1, 1, 2)) for _ in range(classes)])


def _many_classes(b: Rung) -> Problem:
    """On two sites, of which the last class wins one."""
    sample = [[b.choice((0.0, 1.0)) for _ in range(2)] for _ in range(b.size)]
    weights = [b.pick(1, 3) for _ in sample]
    for i, site in zip((b.pick(0, b.size - 2), b.size - 1), b.shuffled((0.0, 1.0))):
        sample[i], weights[i] = [site] * 2, b.pick(5, 9)
    return Problem(sample, normalised(weights), [1] * b.size)


def _owners(b: Rung) -> Problem:
    """Each class has a site of its own, and one class has two."""
    order = b.disordered(range(b.size))
    sample = labelled(b, [*order, order[0]])
    return Problem(sample, normalised([b.pick(2, 5) for _ in order]), [1] * b.size)


def _alternating(b: Rung, sites: Sequence[float]) -> Problem:
    sample = [b.disordered(sites[::2]), b.disordered(sites[1::2])]
    return Problem(b.shuffled(sample), HALVES, [2, 2])


def _far(b: Rung) -> Problem:
    large = [math.ldexp(1 + j / 4, b.size) for j in range(4)]
    both_signs = [-large[1], -large[0], *large[:2]]
    tiny = [math.ldexp(j - 1, -b.size) for j in range(4)]
    return _alternating(b, b.variant(large, [-x for x in large], both_signs, tiny))


def _close(b: Rung) -> Problem:
    near_one = [1 + math.ldexp(j, -b.size) for j in range(4)]
    whole = [math.ldexp(1, b.size) + j for j in range(4)]
    outlier = [*(math.ldexp(j, -b.size) for j in range(3)), math.ldexp(1, b.size)]
    return _alternating(b, b.variant(near_one, [-x for x in near_one], whole, outlier))


def _rare(b: Rung) -> Problem:
    """Two rare classes contest a site, and nothing but their own small terms decides it."""
    weights = [2 ** (b.size + 3), b.pick(4, 8), b.pick(4, 8)]
    order = b.shuffled(range(3))
    sample = [[1.0, 1.0], [0.0, 2.0, 2.0], [2.0, 3.0]]
    priors = normalised([weights[i] for i in order])
    return Problem([sample[i] for i in order], priors, [2] * 3, gap=Fraction(1, 2))


def _extreme_const(b: Rung) -> Problem:
    """A further run saves so little that only a tiny const lets it pay. Or the const is huge."""
    small = Fraction(1, 2 ** (b.size + 1))
    priors = [Fraction(1, 2) + small, Fraction(1, 2) - small]
    const = b.variant(small / 1024, 1 / small)
    return Problem([[0.0, 2.0], [1.0, 2.0]], priors, [2, 2], const, gap=Fraction(1, 2))


def _scattered(b: Rung, n: int) -> Problem:
    """Each class prefers its own part of the user's domain."""
    assert b.terms.custom
    domain, classes = b.terms.custom.domain, b.variant(*b.terms.custom.class_counts)
    homes = [[b.choice(domain) for _ in range(b.pick(1, len(domain)))] for _ in range(classes)]
    sizes = b.shuffled([n, *(b.pick(2, n) for _ in homes[1:])])
    sample = [[b.choice(home) for _ in range(size)] for home, size in zip(homes, sizes)]
    const = Fraction(1, b.choice((4, 16, 256)))
    return Problem(sample, b.priors(classes), [], const, Fraction(1, 16 * n + 1024))


def _narrow(b: Rung, problem: Problem) -> Problem:
    return replace(problem, gap=Fraction(1, 2**b.size))


_EXPONENTS = (*SOME_BITS[:10], 53, 63, 64, 100, 127, 150, 340, 512, 1000, 1023)

REPEATS = Climb("repeats", "{:,} equal points", DOUBLING, lambda b: _crowded(b, b.size), patience=4)
POINTS = Climb("points", "{:,} distinct points", GRADUAL[2:], _separable, patience=2)
NOISE = Climb("noise", "{:,} noisy points", GRADUAL[2:], _noisy)
RUNS = Climb("runs", "{:,} runs", GRADUAL[2:], lambda b: _cycle(b, 2), patience=2)
CYCLES = Climb("runs-of-3", "{:,} runs of 3 classes", GRADUAL[1:], lambda b: _cycle(b, 3))
LOPSIDED = Climb("lopsided", "{:,} runs of 2 classes in 3", GRADUAL[1:], _lopsided, draws=3)
DECOYS = Climb("decoys", "{:,} runs with decoys", GRADUAL[2:], lambda b: _decoys(b, 2), draws=2)
DECOYS_OF_3 = Climb(
    "decoys-of-3", "{:,} with decoys of 3 classes", GRADUAL[2:], lambda b: _decoys(b, 3), draws=2
)
MIXED_2 = Climb("mixed-2", "{:,} sites of 2 classes", GRADUAL, lambda b: _mixed(b, 2))
MIXED_3 = Climb("mixed-3", "{:,} sites of 3 classes", GRADUAL, lambda b: _mixed(b, 3), draws=2)
MIXED_5 = Climb("mixed-5", "{:,} sites of 5 classes", GRADUAL, lambda b: _mixed(b, 5))
RIVALS = Climb("rivals", "{:,} sites of many classes", GRADUAL, _rivals, draws=2)
CLASSES = Climb("classes", "{:,} classes", GRADUAL, _many_classes)
OWNERS = Climb("owners", "{:,} classes that own a run", GRADUAL, _owners)
RANGE = Climb("range", "points of size 2^±{}", _EXPONENTS, _far, draws=4)
CLOSENESS = Climb("closeness", "points 2^-{} apart", SOME_BITS, _close, draws=4)
PRIORS = Climb("priors", "priors of 2^-{}", GAP_BITS[:-1], _rare)
CONST = Climb("const", "const = 2^±{}", (*range(2, 16), *range(16, 37, 2)), _extreme_const, draws=2)
GAP = Climb("gap", "gaps of 2^-{}", GAP_BITS, lambda b: _narrow(b, _crowded(b, b.pick(5, 9))))

OWN_POINTS = Climb(
    "points", "{:,} points a class", DOUBLING, lambda b: _scattered(b, b.size), 4, custom=True
)
OWN_GAP = Climb("gap", GAP.unit, GAP_BITS, lambda b: _narrow(b, _scattered(b, 9)), 2, custom=True)
