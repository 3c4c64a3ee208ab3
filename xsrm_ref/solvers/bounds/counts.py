"""The ways a classifier had to fit one class's sample. Each is a lemma in docs/exactness.md."""

from decimal import Decimal
from typing import NamedTuple

from xsrm_ref.solvers.bounds.upward import UP, choose, power, product


class Certificate(NamedTuple):
    """The class's true loss is at most the u with ways · P[Bin(trials, u) ≤ errors] = α.

    For a given m and any α, this holds of all the structure's classifiers at once, except with
    probability α.
    """

    trials: int
    errors: int
    ways: Decimal


def of_runs(m: int, errors: int, runs: int) -> Certificate:
    """On the line, where `runs` of the class's intervals hold an example of it."""
    if runs == 0:
        return Certificate(m, m, Decimal(1))
    patterns = product(choose(m - errors - 1, runs - 1), choose(errors + runs, runs))
    return Certificate(m, errors + runs, product(patterns, share(runs), share(errors + 1)))


def of_listed(m: int, errors: int, hypotheses: int, levels: int) -> Certificate:
    """In a chain of `levels` classes, where the least that holds it has this many hypotheses."""
    return Certificate(m, errors, product(hypotheses, levels))


def of_fixed_tree(m: int, errors: int, edges: int) -> Certificate:
    """In a tree fixed in advance, where `edges` edges lead to the class's leaves."""
    # The sample may decide which of the two counts for trees is used, so each gets half.
    return Certificate(m, errors, product(_shapes(edges), share(edges + 1), 2))


def of_grown_tree(m: int, errors: int, edges: int, features: int) -> Certificate:
    """In any tree on the first few features. Each edge also names its feature, the example at its
    boundary, and whether missing values take it."""
    cuts = product(power(2 * features * m, edges), share(features))
    ways = product(of_fixed_tree(m, errors, edges).ways, cuts)
    return Certificate(max(m - edges, 0), errors, ways)


def share(n: int) -> int:
    """The case n = 1, 2, … gets one part in this many of a probability. The parts add up to 1."""
    return n * (n + 1)


def _shapes(edges: int) -> Decimal:
    """The binary trees with this many edges, each to the left or the right: a Catalan number."""
    nodes = edges + 1
    return UP.divide(choose(2 * nodes, nodes), nodes + 1)
