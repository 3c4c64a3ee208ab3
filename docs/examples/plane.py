"""A learner in the plane. Class 1 lies in a half-plane, a quadrant or a box, and class 0 outside.

Check it with `xsrm-ref verify plane.py --structure plane.py:STRUCTURE`.
"""

from itertools import product
from math import inf, log, sqrt

import xsrm_ref as xr

XS, YS = range(4), range(3)
DOMAIN = list(product(XS, YS))

# The boxes (left, bottom, right, top) of each VC dimension.
BOXES = {
    1: list(product([*XS, inf], [-inf], [inf], [inf])),
    2: list(product([*XS, inf], YS, [inf], [inf])),
    4: list(product(XS, YS, XS, YS)),
}


def label(box, point):
    (left, bottom, right, top), (x, y) = box, point
    return int(left <= x <= right and bottom <= y <= top)


def chain(i):
    """The nested hypothesis classes of class i, each hypothesis as the set of its points."""
    return [[{x for x in DOMAIN if label(box, x) == i} for box in BOXES[k]] for k in BOXES]


STRUCTURE = xr.FiniteStructure(DOMAIN, per_class=[chain(0), chain(1)])


def fit(sample, priors, k):
    """The least loss among the boxes of dimension k, and a classifier that has it."""

    def loss(box):
        wrong = [sum(label(box, x) != i for x in sample[i]) / len(sample[i]) for i in (0, 1)]
        return priors[0] * wrong[0] + priors[1] * wrong[1]

    best = min(BOXES[k], key=loss)
    return loss(best), {"labels": [label(best, x) for x in DOMAIN]}


def erm(structure, sample, priors, k):
    return fit(sample, priors, min(k))[1]


def select(structure, sample, priors, const):
    def criterion(k):
        terms = [p * sqrt(k * log(len(own)) / len(own)) for p, own in zip(priors, sample)]
        return fit(sample, priors, k)[0] + const * sum(terms)

    k = min(BOXES, key=criterion)
    return {"k": [k, k], "classifier": fit(sample, priors, k)[1]}
