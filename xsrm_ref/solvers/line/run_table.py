"""The dynamic programme over run counts, pruned by prices on the budgets."""

from collections.abc import Sequence

from xsrm_ref.solvers.erm.budgets import BudgetSearch, Fit
from xsrm_ref.solvers.line.viterbi import Line, Trail
from xsrm_ref.solvers.select.model import States, dot

Window = Sequence[tuple[int, int]]
"""For each entry, the least and greatest run count of its class that is worth trying."""


class RunTable:
    """The best partial labelling for each vector of run counts, which is packed in mixed radix.

    A state's value is its gain less the price of its runs. Budget left unspent is worth nothing,
    so a final gain is at most the value, plus the best priced continuation, plus the price of all
    the budgets. If the priced runs and the budgets differ in parity, some budget is unspent and
    the bound falls by a price. That matters, because runs inside other runs come in pairs.
    """

    def __init__(self, line: Line, search: BudgetSearch, prices: Sequence[int]) -> None:
        self._entries, self._search, self._prices = line.entries, search, prices
        self._budgets = budgets = search.budgets
        self._allowance = sum([prices[i] * budget for i, budget in budgets.items()])
        self._through, self._onwards = self._outlook()
        self.bound = self._onwards[0][0] + self._allowance
        """No labelling within the budgets gains more."""
        self._units = [0] * len(prices)
        unit = 2 * sum(budgets.values()) + 4  # The lowest digit counts the priced runs.
        for i, budget in budgets.items():
            self._units[i], unit = unit, unit * (budget + 2)

    def fill(self, target: int, window: Window | None = None) -> None:
        """Offers the search the best labelling in the window, at least if that gains `target`."""
        needed = target - self._allowance
        closed: States = {0: (0, None)}  # Labellings after which a new run may start.
        ending: list[States] = [{} for _ in self._prices]  # Those whose last run is of class i.
        pending: list[tuple[int, tuple[int, Trail]]] = []
        for entry, opens, i, gain in self._entries:
            if opens:
                for counts, state in pending:
                    if counts not in closed or state[0] > closed[counts][0]:
                        closed[counts] = state
                closed, pending = _viable(closed, self._onwards[entry], needed), []
            through, price, unit = self._through[entry], self._prices[i], self._units[i]
            budget = self._budgets.get(i, 0)
            radix, fewest, most = budget + 2, 0, budget + self._search.odd[i]
            if window:
                fewest, most = window[entry][0], min(most, window[entry][1])
            if unit and fewest > 0:  # This class is past the last chance to catch up.
                closed = {c: s for c, s in closed.items() if c // unit % radix >= fewest - 1}
            states = _viable(ending[i], through, needed)
            for counts, (value, trail) in closed.items():
                counts, value = counts + unit + (price > 0), value - price
                if value + through[counts & 1] < needed or (unit and counts // unit % radix > most):
                    continue
                if counts not in states or value > states[counts][0]:
                    states[counts] = value, (entry, trail)
            ending[i] = states = {c: (value + gain, trail) for c, (value, trail) in states.items()}
            if unit and most > budget:  # A run past the budget must be the last of the line.
                pending += [each for each in states.items() if each[0] // unit % radix <= budget]
            else:
                pending += states.items()
            self._search.work.hold(len(closed) + len(states))
            self._search.work.spend(10 * (len(closed) + len(states)))
        self._finish(ending)

    def _finish(self, ending: list[States]) -> None:
        """A best labelling keeps its last run to the end of the line, so it is among these."""
        for last, states in enumerate(ending):
            for counts, (value, trail) in states.items():
                use = [0] * len(ending)
                for i, budget in self._budgets.items():
                    use[i] = counts // self._units[i] % (budget + 2)
                gain = value + dot(self._prices, use)
                use[last] -= self._search.odd[last]
                self._search.offer(Fit(gain, use, trail))

    def _outlook(self) -> tuple[list[tuple[int, int]], list[tuple[int, int]]]:
        """For each entry and each parity so far, the most that can be added from there on: by a
        run that is open and takes the entry, and by a new run at the entry or after it."""
        prices = self._prices
        unspent = min(filter(None, prices), default=0)
        full = sum([budget for i, budget in self._budgets.items() if prices[i]])
        staying = []
        for price, discount in zip(prices, self._search.odd):
            odd = (full + (discount if price else 0)) % 2
            staying.append(
                (discount * price - odd * unspent, discount * price - (1 - odd) * unspent)
            )
        through, onwards = [], []
        best = after = (-self._search.one - 3 * max(prices),) * 2
        for _, opens, i, gain in reversed(self._entries):
            even, odd = max(staying[i][0], after[0]) + gain, max(staying[i][1], after[1]) + gain
            staying[i] = even, odd
            if price := prices[i]:
                even, odd = odd - price, even - price
            best = max(best[0], even), max(best[1], odd)
            through.append(staying[i])
            onwards.append(best)
            if opens:
                after = best
        return through[::-1], onwards[::-1]


def _viable(states: States, outlook: tuple[int, int], needed: int) -> States:
    least = needed - outlook[0], needed - outlook[1]
    return {counts: state for counts, state in states.items() if state[0] >= least[counts & 1]}
