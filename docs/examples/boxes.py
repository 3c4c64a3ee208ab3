"""A structure in R²: class 1 lies inside an axis-parallel box, and class 0 outside it.

A box with up to k sides has VC dimension k, and so has its complement. The sides come in the
order left, bottom, right, top, which makes the classes nested.
"""

from collections import Counter
from dataclasses import dataclass
from itertools import product
from math import inf

import xsrm_ref as xr


@dataclass(frozen=True)
class Box:
    left: float
    bottom: float = -inf
    right: float = inf
    top: float = inf

    def __call__(self, point):
        x, y = point
        return int(self.left <= x <= self.right and self.bottom <= y <= self.top)


class Boxes(xr.Structure):
    def levels(self, i):
        return [1, 2, 3, 4]

    def erm(self, sample, priors, k):
        # The two components partition the plane only if they are one box and its complement.
        sides = min(k)
        # The loss is p₁ plus the cost of the points in the box.
        cost = Counter()
        for i, sign in enumerate([1, -1]):
            for point, count in Counter(sample[i]).items():
                cost[point] += sign * priors[i] * count / len(sample[i])
        # Shrinking a box until each side touches a point of class 1 never raises the loss.
        xs, ys = (sorted(set(axis)) for axis in zip(*sample[1], strict=True))
        boxes = [Box(inf), *(Box(*edges) for edges in product(*[xs, ys, xs, ys][:sides]))]
        return min(boxes, key=lambda box: sum(cost[point] for point in cost if box(point)))
