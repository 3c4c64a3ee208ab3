"""The line as a model for the search over k: its best labelling when each run has a price."""

from collections.abc import Sequence
from typing import Any

from xsrm_ref.solvers.line.runs import Runs
from xsrm_ref.solvers.line.sweep import sweep
from xsrm_ref.solvers.select.frontier import Frontier
from xsrm_ref.solvers.select.model import Priced, States

Trail = tuple[int, Any] | None
"""A labelling: the entry at which its last run starts, and the trail before that."""


class Line:
    """One sample, in which a point of class i gains weights[i] if it is labelled i."""

    def __init__(self, runs: Runs, weights: Sequence[int]) -> None:
        self.entries = runs.entries(weights)
        self.classes, self.most = runs.classes, runs.counts
        self.stakes = [weight * m_i for weight, m_i in zip(weights, runs.m)]

    def best(self, prices: Sequence[int], rebates: Sequence[int]) -> Priced:
        """Viterbi's algorithm. Gains are positive, so a class matters only at its own entries."""
        never = -max(prices) - 1
        values = [never] * len(prices)  # For each class, the best labelling that ends in its run.
        trails: list[Trail] = [None] * len(prices)
        best = 0
        best_trail: Trail = None
        for entry, opens, i, gain in self.entries:
            if opens:  # A run can start only between cells.
                before, before_trail = best, best_trail
            value, restarted = values[i], before - prices[i]
            if restarted > value:
                value, trails[i] = restarted, (entry, before_trail)
            values[i] = value = value + gain
            if value > best:
                best, best_trail = value, trails[i]
        finals = [value + rebate for value, rebate in zip(values, rebates)]
        last = finals.index(max(finals))
        # A last run that holds no point may hold one later, so its value must be bounded too.
        emptied = [best - price + r for v, price, r in zip(values, prices, rebates) if v < best]
        runner_up = max([never, *finals[:last], *finals[last + 1 :], *emptied])
        counts, trail = [0] * len(prices), trails[last]
        while trail:
            entry, trail = trail
            counts[self.classes[entry]] += 1
        steps = 2 * len(self.entries)
        return Priced(finals[last], tuple(counts), trails[last], steps, last, runner_up)

    def sweep(self, frontier: Frontier) -> States:
        return sweep(self.entries, list(self.stakes), frontier)


def starts(trail: Trail, classes: Sequence[int]) -> list[int]:
    """The entries at which the label changes, from left to right, given each entry's class."""
    entries: list[int] = []
    while trail:
        entry, trail = trail
        if entries and classes[entries[-1]] == classes[entry]:
            entries.pop()
        entries.append(entry)
    return entries[::-1]
