"""ERM on the line, where a table of run counts closes the gap far sooner than the shared sweep.

With many runs, thousands of count vectors tie at the best prices. The table looks first near the
counts of the best mixture, and its bound knows about parity, which usually proves what it finds.
"""

import math
from contextlib import suppress
from typing import cast

from xsrm_ref.solvers.erm.budgets import GRAIN, BudgetSearch, Fit, Shares
from xsrm_ref.solvers.line.run_table import RunTable, Window
from xsrm_ref.solvers.line.viterbi import Line, starts
from xsrm_ref.solvers.select.frontier import TooWide

_SMALL = 2000  # A table of this many states in all is filled sooner than good prices are found.
_MANY = 10  # With more budgets, prices are slow to find, and the shared sweep is tried without.
_WIDTH = 500  # The states that it may hold. Classes that overlap only locally need fewer.
_RADII = (2, 5)  # How far from the mixture's counts to look, before looking everywhere.


class LineERM(BudgetSearch):
    def search(self, freest: Fit) -> None:
        line = cast(Line, self.model)
        vectors = math.prod(budget + 1 for budget in self.budgets.values())
        if len(line.entries) * vectors <= _SMALL:
            RunTable(line, self, [0] * len(self.odd)).fill(0)
            return
        if len(self.budgets) > _MANY:
            with suppress(TooWide):
                self.sweep([0] * len(self.odd), 0, _WIDTH)
                return
        prices, shares = self.mix(freest)
        table = RunTable(line, self, prices)
        self.bound = min(self.bound, table.bound)
        radii = [radius for radius in _RADII if 2 * radius < max(self.budgets.values())]
        windows: list[Window | None] = [_window(line, shares, radius) for radius in radii]
        for window in windows or [None]:
            for target in self.targets(table.bound):
                table.fill(target, window)
        if radii and self.incumbent.gain + GRAIN <= table.bound:
            table.fill(self.incumbent.gain + GRAIN)


def _window(line: Line, shares: Shares, radius: int) -> Window:
    """At each entry, the run counts of its class that are near the mixture's."""
    starting = [0.0] * len(line.entries)
    for share, fit in shares:
        for start in starts(fit.witness, line.classes):
            starting[start] += float(share)
    counts, window = [0.0] * len(line.most), []
    for entry, _, i, _ in line.entries:
        counts[i] += starting[entry]
        window.append((round(counts[i]) - radius, round(counts[i]) + radius))
    return window
