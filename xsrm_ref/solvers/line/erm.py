"""ERM on the line with a budget of runs for each class.

A table of partial labellings, one for each vector of run counts, decides it. Prices on the budgets
bound what each can still reach, so that the table keeps only those near the best. The prices, and
a guess at where the best lies, come from the best mixture of labellings. They affect only speed.
"""

import math
from collections.abc import Sequence
from fractions import Fraction

from xsrm_ref.solvers.line.mixture import Mixture
from xsrm_ref.solvers.line.run_table import RunTable, Window
from xsrm_ref.solvers.line.runs import Runs
from xsrm_ref.solvers.line.viterbi import Labelling, Line, dot
from xsrm_ref.solvers.scale import point_weights

_FINE = 40  # Prices are in units of 2⁻⁴⁰ of the unit of gain.
_SMALL = 2000  # A table this small is filled sooner than good prices are found.
_RADII = (2, 5)
_ROUNDS, _CAUTION = 40, 2


def least_loss(
    runs: Runs, discount: int, priors: Sequence[Fraction], k: Sequence[int]
) -> tuple[Fraction, Labelling]:
    """The least empirical loss over G_k, and a labelling that has it."""
    weights, one = point_weights(runs.m, priors)
    # A run costs 1 here. With thresholds, an odd kᵢ pays for one more if it is the last.
    entries = runs.entries([w << _FINE for w in weights])
    line = Line(entries, 1, [discount * (k_i % 2) for k_i in k], one << _FINE)
    budgets = {i: k_i // 2 for i, k_i in enumerate(k) if k_i // 2 < runs.classes.count(i)}
    best = _Search(line, budgets).solve()
    return 1 - Fraction(best.value, line.gain), best


class _Search:
    def __init__(self, line: Line, budgets: dict[int, int]) -> None:
        self._line, self._budgets = line, budgets
        self._limits = [budgets.get(i, 0) for i in range(line.classes)]
        self._best = Labelling([], [], 0)  # The best within the budgets; its value is its gain.

    def solve(self) -> Labelling:
        # Prices too low to outweigh any error find the simplest of the labellings that err least.
        prices = [1] * self._line.classes
        freest = self._offer(self._line.best(prices), prices)
        if self._best is freest:
            return freest
        if len(self._line.entries) * math.prod(r + 1 for r in self._budgets.values()) <= _SMALL:
            self._fill(RunTable(self._line, self._budgets, [0] * len(prices)), 0)
            return self._best
        prices, shares = self._mix(freest)
        table = RunTable(self._line, self._budgets, prices)
        radii = [radius for radius in _RADII if 2 * radius < max(self._budgets.values())]
        for radius in radii:
            self._climb(table, self._window(shares, radius))
        if not radii:
            self._climb(table, None)
        elif (target := self._best.value + (1 << _FINE)) <= table.reach:
            self._fill(table, target)
        return self._best

    def _mix(self, freest: Labelling) -> tuple[list[int], list[tuple[Fraction, Labelling]]]:
        """The prices that give the lowest bound, and the mixture that attains it."""
        line, budgets = self._line, self._budgets
        _, _, first, _ = line.entries[0]
        gain = sum([gain for _, _, i, gain in line.entries if i == first])
        item = line.labelling(gain, (0, None))  # One run, which every G_k allows.
        mixture = Mixture(list(budgets.values()), item, self._use(item), gain)
        mixture.add(freest, self._use(freest), freest.value)
        lowest, centre, caution = freest.value, [0] * line.classes, _CAUTION
        for _ in range(_ROUNDS * len(budgets)):
            line.budget.spend(len(budgets) ** 3)
            # The mixture's own prices swing widely, so move only part of the way towards them.
            wanted = dict(zip(budgets, mixture.prices()))
            prices = [
                (wanted.get(i, 0) + caution * p) // (1 + caution) for i, p in enumerate(centre)
            ]
            priced = line.best(prices)
            lowest, centre = min(
                (lowest, centre), (priced.value + dot(prices, self._limits), prices)
            )
            item = self._offer(priced, prices)
            if lowest >> _FINE <= self._best.value >> _FINE:
                break
            improved = mixture.add(item, self._use(item), item.value)
            if not (improved or caution):
                break
            caution = _CAUTION if improved else 0
        return centre, mixture.shares()

    def _window(self, shares: list[tuple[Fraction, Labelling]], radius: int) -> Window:
        """At each entry, the run counts of its class that are near the mixture's."""
        starting = [0.0] * len(self._line.entries)
        for share, labelling in shares:
            for start in labelling.starts:
                starting[start] += float(share)
        counts, window = [0.0] * self._line.classes, []
        for entry, _, i, _ in self._line.entries:
            counts[i] += starting[entry]
            window.append((round(counts[i]) - radius, round(counts[i]) + radius))
        return window

    def _climb(self, table: RunTable, window: Window | None) -> None:
        """Aims high first: few states can reach a high target, and a hit is the best there is."""
        target, gap = table.reach + 1, (table.reach - self._best.value) >> 10
        while target > (beaten := self._best.value + (1 << _FINE)):
            target, gap = max(table.reach - gap, beaten), 4 * gap + 1
            self._fill(table, target, window)

    def _fill(self, table: RunTable, target: int, window: Window | None = None) -> None:
        if found := table.best(target, window):
            self._offer(found, table.prices)

    def _offer(self, priced: Labelling, prices: Sequence[int]) -> Labelling:
        """The labelling with its gain for its value. It is kept if it is the best so far."""
        labelling = priced._replace(value=priced.value + dot(prices, priced.spent))
        within = all(labelling.spent[i] <= budget for i, budget in self._budgets.items())
        if within and labelling.value > self._best.value:
            self._best = labelling
        return labelling

    def _use(self, labelling: Labelling) -> list[int]:
        return [labelling.spent[i] for i in self._budgets]
