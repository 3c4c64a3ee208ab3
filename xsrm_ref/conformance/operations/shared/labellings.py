"""Every way to label the distinct points of a small sample on the line."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import groupby, product

import xsrm_ref as xr
from xsrm_ref import inputs
from xsrm_ref.conformance.operations.shared.spaces import LINES
from xsrm_ref.conformance.transport.data import Json
from xsrm_ref.paper.loss import Vector

MOST = 20_000


def distinct_points(sample: Json) -> list[float]:
    return sorted({x for group in sample for x in group})


def can_list(structure: str, sample: Json) -> bool:
    return structure in LINES and LINES[structure].labellings(sample) <= MOST


def labellings(sample: Json, priors: Json) -> Iterator[tuple[Vector, int, int]]:
    """Each labelling of `distinct_points`, with the numerator and denominator of its loss."""
    weights = [p / len(group) for p, group in zip(inputs.priors(priors), sample, strict=True)]
    unit = math.lcm(*(weight.denominator for weight in weights))
    gains = [
        [int(weight * unit) * group.count(x) for weight, group in zip(weights, sample, strict=True)]
        for x in distinct_points(sample)
    ]
    every = product(range(len(sample)), repeat=len(gains))
    for labels, gained in zip(every, product(*gains), strict=True):
        yield labels, unit - sum(gained), unit


def least_k(structure: str, labels: Sequence[int], classes: int) -> Vector:
    """The complexity of the simplest classifier that gives ascending points these labels."""
    runs = [label for label, _ in groupby(labels)]
    simplest = xr.LineClassifier(range(1, len(runs)), runs)
    return LINES[structure].structure.complexity(simplest, classes)


def best_labellings(structure: str, sample: Json, priors: Json, k: Vector, loss: Fraction) -> Json:
    """The labellings that some classifier in G_k gives at this loss."""
    return [
        list(labels)
        for labels, lost, unit in labellings(sample, priors)
        if lost * loss.denominator == unit * loss.numerator
        and all(a <= b for a, b in zip(least_k(structure, labels, len(k)), k, strict=True))
    ]
