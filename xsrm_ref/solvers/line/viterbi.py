"""The line as a model for the search over k: its best labelling when each run has a price."""

from collections.abc import Sequence
from itertools import groupby

from xsrm_ref.solvers.line.outlooks import Outlooks
from xsrm_ref.solvers.line.runs import Runs, Trail, all_starts
from xsrm_ref.solvers.line.sweep import sweep
from xsrm_ref.solvers.select.frontier import Frontier
from xsrm_ref.solvers.select.model import Priced, States

_NONE = -1


class Line:
    """One sample, in which a point of class i gains weights[i] if it is labelled i."""

    def __init__(self, runs: Runs, weights: Sequence[int]) -> None:
        self.entries = runs.entries(weights)
        self.classes, self.most = runs.classes, runs.counts
        self.allowance = 500 * len(self.entries)
        self.stakes = [weight * m_i for weight, m_i in zip(weights, runs.m)]

    def best(self, prices: Sequence[int], rebates: Sequence[int]) -> Priced:
        """Viterbi's algorithm. Gains are positive, so a class matters only at its own entries."""
        never = -max(prices) - 1
        values = [never] * len(prices)  # For each class, the best labelling that ends in its run.
        last_start = [_NONE] * len(prices)  # The entry at which that run starts.
        start_before = [_NONE] * len(self.entries)  # Links as integers spare the garbage collector.
        best, best_start = 0, _NONE
        for entry, opens, i, gain in self.entries:
            if opens:  # A run can start only between cells.
                before, before_start = best, best_start
            value, restarted = values[i], before - prices[i]
            if restarted > value:
                value, last_start[i], start_before[entry] = restarted, entry, before_start
            values[i] = value = value + gain
            if value > best:
                best, best_start = value, last_start[i]
        finals = [value + rebate for value, rebate in zip(values, rebates)]
        last = finals.index(max(finals))
        # A last run that holds no point may hold one later, so its value must be bounded too.
        emptied = [best - price + r for v, price, r in zip(values, prices, rebates) if v < best]
        runner_up = max([never, *finals[:last], *finals[last + 1 :], *emptied])
        counts, run_starts, entry = [0] * len(prices), [], last_start[last]
        while entry != _NONE:
            counts[self.classes[entry]] += 1
            run_starts.append(entry)
            entry = start_before[entry]
        steps = 2 * len(self.entries)
        return Priced(finals[last], tuple(counts), (*run_starts, None), steps, last, runner_up)

    def sweep(self, frontier: Frontier) -> States:
        return sweep(Outlooks(self.entries, self.stakes, frontier), frontier, self.classes)


def starts(trail: Trail, classes: Sequence[int]) -> list[int]:
    """The entries at which the label changes, from left to right, given each entry's class."""
    return [next(run) for _, run in groupby(reversed(all_starts(trail)), key=classes.__getitem__)]
