"""The dynamic programme over run counts, pruned by prices on the budgets."""

from collections.abc import Sequence

from xsrm_ref import limits
from xsrm_ref.solvers.line.viterbi import WAY_OUT, Labelling, Line, Trail

States = dict[int, tuple[int, Trail]]
"""The best partial labelling for each vector of run counts, packed in mixed radix."""

Window = Sequence[tuple[int, int]]
"""For each entry, the least and greatest run count of its class that is worth trying."""


class RunTable:
    """Labellings in which class i has at most `budgets[i]` runs, and its discount if it is last.

    A state's value is its gain less the price of its runs. Budget left unspent is worth nothing,
    so a final gain is at most the value, plus the best priced continuation, plus the price of all
    the budgets. If the priced runs and the budgets differ in parity, some budget is unspent and
    the bound falls by a price. That matters, because runs inside other runs come in pairs.
    """

    def __init__(self, line: Line, budgets: dict[int, int], prices: Sequence[int]) -> None:
        self._line, self._budgets, self.prices = line, budgets, prices
        self._allowance = sum([prices[i] * budget for i, budget in budgets.items()])
        self._through, self._onwards = self._outlook()
        self.reach = self._onwards[0][0] + self._allowance
        """No labelling within the budgets gains more."""
        self._units = [0] * line.classes
        unit = 2 * sum(budgets.values()) + 4  # The lowest digit counts the priced runs.
        for i, budget in budgets.items():
            self._units[i], unit = unit, unit * (budget + 2)

    def best(self, target: int, window: Window | None = None) -> Labelling | None:
        """The best labelling in the window, if it gains `target`; otherwise a worse one or None."""
        line, needed = self._line, target - self._allowance
        closed: States = {0: (0, None)}  # Labellings after which a new run may start.
        ending: list[States] = [{} for _ in self.prices]  # Those whose last run is of class i.
        pending: list[tuple[int, tuple[int, Trail]]] = []
        for entry, opens, i, gain in line.entries:
            if opens:
                for counts, state in pending:
                    if counts not in closed or state[0] > closed[counts][0]:
                        closed[counts] = state
                closed, pending = _viable(closed, self._onwards[entry], needed), []
            through, price, unit = self._through[entry], self.prices[i], self._units[i]
            budget = self._budgets.get(i, 0)
            radix, fewest, most = budget + 2, 0, budget + line.discounts[i]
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
            self._afford(len(closed) + len(states))
        return self._finish(ending)

    def _finish(self, ending: list[States]) -> Labelling | None:
        """A best labelling keeps its last run to the end of the line, so it is among these."""
        digits = [(self.prices[i], self._units[i], b + 2) for i, b in self._budgets.items()]
        best, most = None, -1
        for i, states in enumerate(ending):
            for counts, (value, trail) in states.items():
                gain = value + sum([price * (counts // u % radix) for price, u, radix in digits])
                if gain > most:
                    best, most = (value + self._line.discounts[i] * self.prices[i], trail), gain
        return None if best is None else self._line.labelling(*best)

    def _outlook(self) -> tuple[list[tuple[int, int]], list[tuple[int, int]]]:
        """For each entry and each parity so far, the most that can be added from there on: by a
        run that is open and takes the entry, and by a new run at the entry or after it."""
        line, prices = self._line, self.prices
        unspent = min(filter(None, prices), default=0)
        full = sum([budget for i, budget in self._budgets.items() if prices[i]])
        staying = []
        for price, discount in zip(prices, line.discounts):
            odd = (full + (discount if price else 0)) % 2
            staying.append(
                (discount * price - odd * unspent, discount * price - (1 - odd) * unspent)
            )
        through, onwards = [], []
        best = after = (-line.gain - 3 * max(prices),) * 2
        for _, opens, i, gain in reversed(line.entries):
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

    def _afford(self, states: int) -> None:
        if states * self._line.classes > limits.STATES:
            cause = "ERM at this k needs more states"
            raise limits.refusal("STATES", cause, f"lower k, or {WAY_OUT}")
        self._line.budget.spend(10 * states)


def _viable(states: States, outlook: tuple[int, int], needed: int) -> States:
    least = needed - outlook[0], needed - outlook[1]
    return {counts: state for counts, state in states.items() if state[0] >= least[counts & 1]}
