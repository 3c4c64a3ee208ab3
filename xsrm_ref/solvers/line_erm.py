"""ERM on the line with a budget of complexity for each class.

A dynamic programme counts the runs of each class. Prices on the budgets bound what any partial
labelling can still reach, so that only those near the best are kept.
"""

import math
from collections.abc import Sequence
from fractions import Fraction

from xsrm_ref import limits
from xsrm_ref.solvers.runs import Runs
from xsrm_ref.solvers.scale import point_weights
from xsrm_ref.solvers.viterbi import WAY_OUT, Labelling, Line, Trail

_FINE = 32  # Prices are in units of 2⁻³² of the unit of loss.
_ROUNDS = 24
_SMALL = 3000  # A table this small is filled sooner than good prices are found.

States = dict[int, tuple[int, Trail]]
"""The best partial labelling for each vector of run counts, packed in mixed radix."""


def least_loss(
    runs: Runs, discount: int, priors: Sequence[Fraction], k: Sequence[int]
) -> tuple[Fraction, Labelling]:
    """The least empirical loss over G_k, and a labelling that has it."""
    weights, one = point_weights(runs.m, priors)
    line = Line(runs.entries([w << _FINE for w in weights]), len(k), discount, one << _FINE)
    most = [2 * runs.classes.count(i) for i in range(len(k))]
    best = _Search(line, list(map(min, k, most)), most).solve(weights)
    return 1 - Fraction(best.value, line.gain), best


class _Search:
    def __init__(self, line: Line, k: list[int], most: list[int]) -> None:
        self._line, self._k = line, k
        self._binding = [i for i in range(len(k)) if k[i] < most[i]]
        self._best = Labelling([], [], 0)  # The best within the budgets; its value is its gain.

    def solve(self, weights: Sequence[int]) -> Labelling:
        # Prices too low to outweigh any error find the simplest of the labellings that err least.
        prices = [1] * len(weights)
        reach = self._relax(prices)[0]
        if self._best.starts:
            return self._best
        if (
            len(self._line.entries) * math.prod(self._k[i] // 2 + 1 for i in self._binding)
            <= _SMALL
        ):
            self._fill(prices, 0)
            return self._best
        reach, prices = self._find_prices(weights)
        gap = (reach - self._best.value) >> 8
        # Aim high first: few states can reach a high target, and a hit proves itself optimal.
        while reach >> _FINE > self._best.value >> _FINE:
            gap = 4 * gap + 1
            target = max(reach - gap, self._best.value + 1)
            self._fill(prices, target)
            reach = target - 1
        return self._best

    def _relax(self, prices: Sequence[int]) -> tuple[int, list[int]]:
        """An upper bound on the gain within the budgets, and what the priced optimum spends."""
        labelling = self._line.best(prices)
        self._offer(labelling, prices)
        return labelling.value + _dot(prices, self._k), labelling.spent

    def _offer(self, labelling: Labelling, prices: Sequence[int]) -> None:
        gain = labelling.value + _dot(prices, labelling.spent)
        if gain > self._best.value and all(labelling.spent[i] <= self._k[i] for i in self._binding):
            self._best = labelling._replace(value=gain)

    def _find_prices(self, weights: Sequence[int]) -> tuple[int, list[int]]:
        """A low bound and its prices. Each price follows its class's demand in shrinking steps."""
        prices = [0] * len(weights)
        for i in self._binding:
            prices[i] = weights[i] << _FINE
        factors, last = [4.0] * len(prices), [0] * len(prices)
        tried = []
        for _ in range(_ROUNDS):
            reach, spent = self._relax(prices)
            tried.append((reach, prices.copy()))
            if reach >> _FINE <= self._best.value >> _FINE:
                break
            for i in self._binding:
                direction = (spent[i] > self._k[i]) - (spent[i] < self._k[i])
                if direction * last[i] < 0:
                    factors[i] = math.sqrt(factors[i])
                last[i] = direction or last[i]
                prices[i] = prices[i] * round(factors[i] ** direction * 2**_FINE) >> _FINE
        return min(tried)

    def _fill(self, prices: Sequence[int], target: int) -> None:
        """Finds the best labelling within the budgets, if its gain is at least `target`."""
        line, k = self._line, self._k
        needed = target - _dot(prices, k)
        units, unit = [0] * len(k), 1
        for i in self._binding:
            units[i], unit = unit, unit * (k[i] // 2 + 2)
        closed: States = {0: (0, None)}  # Labellings after which a new run may start.
        ending: list[States] = [{} for _ in k]  # Those whose last run is of class i.
        pending: list[tuple[int, tuple[int, Trail]]] = []
        outlook = zip(line.entries, *_outlook(line, prices), strict=True)
        for (entry, opens, i, gain), through, onwards in outlook:
            if opens:
                for counts, state in pending:
                    if counts not in closed or state[0] > closed[counts][0]:
                        closed[counts] = state
                closed = {c: state for c, state in closed.items() if state[0] + onwards >= needed}
                pending = []
            unit, radix, price = units[i], k[i] // 2 + 2, 2 * prices[i]
            states = {c: state for c, state in ending[i].items() if state[0] + through >= needed}
            for counts, (value, trail) in closed.items():
                value -= price
                if value + through < needed:
                    continue
                if unit and 2 * (counts // unit % radix + 1) - line.discount > k[i]:
                    continue
                counts += unit
                if counts not in states or value > states[counts][0]:
                    states[counts] = value, (entry, trail)
            ending[i] = states = {c: (value + gain, trail) for c, (value, trail) in states.items()}
            # With an odd budget the last run is affordable only as the last of the line.
            pending += [s for s in states.items() if not unit or 2 * (s[0] // unit % radix) <= k[i]]
            self._afford(len(closed) + len(states))
        # A best labelling keeps its last run to the end of the line, so it is still here.
        for price, states in zip(prices, ending, strict=True):
            for value, trail in states.values():
                self._offer(line.labelling(value + line.discount * price, trail), prices)

    def _afford(self, states: int) -> None:
        if states * self._line.classes > limits.STATES:
            raise limits.refusal(
                "STATES", "ERM at this k needs more states", f"lower k, or {WAY_OUT}"
            )
        self._line.budget.spend(4 * states)


def _outlook(line: Line, prices: Sequence[int]) -> tuple[list[int], list[int]]:
    """For each entry, the most that can be added from it on, budgets aside: by a run that is
    already open and takes the entry, and by a new run at the entry or after it."""
    through, onwards = [], []
    staying = [line.discount * price for price in prices]
    best = after = -line.gain - 2 * max(prices)
    for _, opens, i, gain in reversed(line.entries):
        staying[i] = max(staying[i], after) + gain
        best = max(best, staying[i] - 2 * prices[i])
        through.append(staying[i])
        onwards.append(best)
        if opens:
            after = best
    return through[::-1], onwards[::-1]


def _dot(prices: Sequence[int], amounts: Sequence[int]) -> int:
    return sum([price * amount for price, amount in zip(prices, amounts, strict=True)])
