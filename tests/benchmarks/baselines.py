"""What a user could use instead: a MILP on HiGHS, votelib, and bisection in doubles."""

import math
from fractions import Fraction

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import csr_array, eye, hstack, kron, vstack
from votelib.evaluate.proportional import HighestAverages


def merged_runs(sample, priors):
    """The gain of each class in each cell. Neighbouring values of one class share a cell."""
    sizes = np.array([len(points) for points in sample])
    values, value_of = np.unique(np.concatenate(sample), return_inverse=True)
    counts = np.zeros((len(values), len(sample)))
    np.add.at(counts, (value_of, np.repeat(range(len(sample)), sizes)), 1)
    owner = np.where((counts > 0).sum(axis=1) == 1, counts.argmax(axis=1), -1)
    starts = np.flatnonzero((owner < 0) | (np.diff(owner, prepend=-2) != 0))
    return np.add.reduceat(counts, starts) * np.array(priors, dtype=float) / sizes


def highs(structure, sample, priors, *, const=None, k=None, seconds=None):
    """The least penalised loss given `const`, or the least loss given `k`. None on a time-out.

    x[t, i] says that cell t has class i, y[t, i] that a run of class i starts there, and one z of
    each class picks its level.
    """
    gains = merged_runs(sample, priors)
    cells, classes = gains.shape
    stride = {"Thresholds": 1, "Intervals": 2}[type(structure).__name__]
    if k is None:
        units = [
            const * float(p) * math.sqrt(math.log(len(own)) / len(own))
            for p, own in zip(priors, sample, strict=True)
        ]
        reached = 1 - float(max(priors)) + sum(units) * math.sqrt(stride)
        caps = np.minimum(2 * (gains > 0).sum(axis=0), (reached / np.array(units)) ** 2 + 1)
        levels = [
            (i, level)
            for i, cap in enumerate(caps)
            for level in range(stride, int(cap) + 1, stride)
        ]
        penalties = [units[i] * math.sqrt(level) for i, level in levels]
    else:
        levels, penalties = list(enumerate(k)), [0.0] * classes
    owner = np.array([[i == j for j, _ in levels] for i in range(classes)], dtype=float)
    size = cells * classes

    def rows(height, x=None, y=None, z=None):
        blocks = zip((x, y, z), (size, size, len(levels)), strict=True)
        return hstack([csr_array((height, width) if b is None else b) for b, width in blocks])

    each = eye(classes)
    one_class = rows(cells, x=kron(eye(cells), np.ones((1, classes))))
    one_level = rows(classes, z=owner)
    starts = rows(size, x=kron(eye(cells) - eye(cells, k=-1), each), y=-eye(size))
    budget = rows(
        classes,
        x=-(2 - stride) * kron(eye(1, cells, cells - 1), each),
        y=2 * kron(np.ones((1, cells)), each),
        z=-owner * [level for _, level in levels],
    )
    n = sum(map(len, sample))  # One point then weighs about 1, far above the solver's tolerances.
    result = milp(
        n * np.concatenate([-gains.ravel(), np.zeros(size), penalties]),
        integrality=np.repeat([1, 0, 1], [size, size, len(levels)]),
        bounds=Bounds(0, 1),
        constraints=[
            LinearConstraint(vstack([one_class, one_level]), 1, 1),
            LinearConstraint(vstack([starts, budget]), ub=0),
        ],
        options={"mip_rel_gap": 0, "time_limit": seconds},
    )
    return 1 + result.fun / n if result.status == 0 else None


def score(m):
    return math.sqrt(math.log(m) / m) / m


def gain(m):
    """f(m) - f(m + 1) without cancellation."""
    log, growth = math.log(m), math.log1p(1 / m)
    roots = math.sqrt(log / m) + math.sqrt((log + growth) / (m + 1))
    return (log / m - growth) / (m + 1) / roots


def bisection(total, k, priors, priority, floor):
    """Bisects on the cut-off priority. Each class's own bisection starts from its last bracket."""
    weights = [p * math.sqrt(k_i) for p, k_i in zip(priors, k, strict=True)]
    few, many = [floor] * len(k), [total] * len(k)
    low, high = min(weights) * priority(total), max(weights) * priority(floor)
    for _ in range(200):
        cutoff = math.sqrt(low * high)
        sizes = []
        for a, left, right in zip(weights, few, many, strict=True):
            while left < right:
                middle = (left + right) // 2
                left, right = (
                    (middle + 1, right) if a * priority(middle) > cutoff else (left, middle)
                )
            sizes.append(left)
        if sum(sizes) == total:
            break
        if sum(sizes) > total:
            low, many = cutoff, sizes
        else:
            high, few = cutoff, sizes
    else:  # Some classes tie for the last steps, which go to the lowest.
        tied = [i for i, m in enumerate(few) if m < many[i]][: total - sum(few)]
        sizes = [m + (i in tied) for i, m in enumerate(few)]
    return tuple(sizes)


def highest_averages(t, k, priors, start):
    """NM from a uniform start, as an election in which NM's score gives the divisors."""
    votes = {
        i: round(p * math.sqrt(k_i) * 2**50)
        for i, (p, k_i) in enumerate(zip(priors, k, strict=True))
    }
    seats = HighestAverages(lambda won: Fraction(1 / score(start + won))).evaluate(votes, t)
    return tuple(start + seats.get(i, 0) for i in votes)
