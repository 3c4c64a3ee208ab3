"""Better prices, cuts and wider sweeps in turn, until the incumbent meets the bound."""

from collections import defaultdict
from fractions import Fraction
from typing import Any

from xsrm_ref import limits
from xsrm_ref.solvers.erm.budgets import GRAIN, Budgeted, M, along
from xsrm_ref.solvers.erm.cuts import add_cuts
from xsrm_ref.solvers.erm.flow import Flow, excesses, settle
from xsrm_ref.solvers.erm.graph import Graph
from xsrm_ref.solvers.erm.network import Network
from xsrm_ref.solvers.erm.prices import FEW, LONG, descend, descent_flow, exact_flow, first_flow
from xsrm_ref.solvers.erm.sweep import Sweep
from xsrm_ref.solvers.refusal import at_most

FIRST_WIDTH = 16
SMALL = 1_000_000  # Until a search has taken these steps, a wider sweep costs less than cuts.
MANY = 50  # With more budgets, their gaps add up to more than a sweep closes without cuts.
STEPS_PER_CUBE = 200  # Exact prices wait until about their cost has been spent: this times M³.
_FINE = 64  # This fraction of a point is a small gap.
_SPARE = 1.5  # A budget of which the flow leaves more is unlikely to be overdrawn.
_READING, _ALLOWED = 25, 100  # Steps for each point: those that reading it took, and the limit.


class BudgetSearch(Budgeted[M]):
    """The search. A structure supplies its passes and its arcs."""

    def solve(self) -> tuple[Fraction, Any]:
        """The least empirical loss over G_k, and a witness of it."""
        self.work.allow(_ALLOWED * self.points)
        try:
            self.work.spend(_READING * self.points)
            self.search()
        except limits.LimitError as error:
            gain = max(0, self.incumbent.gain)
            raise limits.LimitError(
                f"{error}. The best so far has a loss of at most {at_most(1 - gain / self.one)}, "
                f"and a gap of {at_most((self.bound - gain) / self.one)} to the least"
            ) from None
        return self.fitted()

    def fitted(self) -> tuple[Fraction, Any]:
        """The incumbent's loss and witness."""
        return 1 - Fraction(self.incumbent.gain, self.one), self.witness(self.incumbent.pieces)

    def search(self) -> None:
        """Makes the incumbent the best there is."""
        self._counted, self._turn, self._is_mixed = set[int](), 0, False
        flow, size = first_flow(self), len(self.budgets)
        network, depth = None, 8 + size // 2  # In units. Each class adds a little to the gap.
        while not self.solved:
            if self._is_mixture_due():
                self._is_mixed, network = True, None
                flow = exact_flow(self, descend(self, 8 * size))
            elif self._needs_cuts():
                self._cut(Network(self, max(self.better, self.bound - depth * self._unit())), flow)
                depth *= 4
            else:
                network = self._close(network, flow, self._turn, True)
                self._turn += 1
                if self._turn == 2 and size > FEW and not self._needs_cuts() and self.points < LONG:
                    network, flow = None, descent_flow(self, 100)  # Finer prices help wider sweeps.

    def _needs_cuts(self) -> bool:
        """Cuts make more paths tie. They pay if the gap is wide, or falls by whole points."""
        is_wide = self.dual - self.incumbent.gain > 2 * self._unit()
        return self._turn > 0 and self.work.steps >= SMALL and (is_wide or self.point < 8 * GRAIN)

    def _cut(self, network: Network, flow: Flow) -> None:
        """Rounds of cuts and prices. Once they slow down, sweeps get as many steps as they do.

        Prices are settled on a *core* of the arcs, which widens if the others spoil the bound.
        """
        size, reach, owed, is_settled = len(self.budgets), 3 * self._unit() // 4, 0, True
        passes = 6 if size > MANY else 12
        while not self.solved and self.bound >= network.floor:
            start, before, unit = self.work.steps, network.dual, self._unit()
            network.raise_floor(self.better)
            core = network.reaching(max(network.floor, network.dual - reach))
            if is_settled:
                core, flow = add_cuts(self, network, core, flow)
            flow, tried = settle(self, core, network.budgets, network.prices, flow, passes)
            dual, prices = min(tried)
            network.reprice(prices)
            self.tighten(max(network.dual, network.floor - GRAIN))
            missed, fall = network.dual - dual, before - network.dual
            is_settled = missed < max(unit, fall)
            reach = 2 * reach // 3 if 10 * missed < unit else 5 * reach // 4
            reach = min(max(reach, unit // 2), 3 * unit // 2)
            owed += self.work.steps - start
            if owed > 0 and max(fall, 2 * missed) < 2 * unit:
                start, is_far = self.work.steps, network.dual - self.better > (4 + size // 8) * unit
                for turn in [0] * is_far + [self._turn]:
                    self._close(network, flow, turn, 8 * fall < unit)
                owed, self._turn = owed - (self.work.steps - start), self._turn + 1
            if self._is_mixture_due() or not self._needs_cuts():
                return

    def _unit(self) -> int:
        """The size of the losses that matter: a point, unless prices are high or points heavy."""
        heavy = min(max(self.weights) // 4, self.bound - self.incumbent.gain)
        return max(self.point, heavy, sorted(self.prices)[len(self.prices) // 2] // 16)

    def _is_mixture_due(self) -> bool:
        """Prices in doubles cannot close a gap that is tiny beside the heaviest point."""
        is_tiny = _FINE * (self.bound - self.incumbent.gain) < max(self.weights)
        is_paid = self.work.steps > STEPS_PER_CUBE * len(self.budgets) ** 3
        return is_tiny and is_paid and not (self._is_mixed or self.solved)

    def _close(
        self, network: Network | None, flow: Flow, turn: int, is_bold: bool
    ) -> Network | None:
        """Sweeps for lower and lower targets, as long as this turn's width gets anywhere.

        Few states can reach a high target. Turn 0 looks for an incumbent: it takes any better path
        in its graphs, and does not give up early. A budget with no price and much to spare is not
        counted until a sweep overdraws it, since it would only multiply the states that tie.
        With many budgets the targets stay near the dual bound, and nearer unless `is_bold`.
        """
        source = network or self
        # A network that has its own prices or cuts cannot be made anew for a lower target.
        floor = network.floor if network and network.prices is not self.prices else 0
        unit, size, shares = self._unit(), len(self.budgets), defaultdict[Any, float](float)
        for (_, _, _, _, piece), share in flow.items():
            shares[piece] += share * (piece is not None)
        overs = excesses(flow, source.budgets)
        self._counted.update([i for i in range(size) if overs[i] > -_SPARE])
        priced = {i for i, price in enumerate(source.prices) if price > 1}
        gap, width = max(self.point, source.dual - self.bound) // _FINE, FIRST_WIDTH << turn
        slack = (2 + (1 << turn)) * unit if is_bold else 7 * unit // 8
        is_glance = not turn and size > MANY
        while not self.solved and self.bound >= floor:
            target = max(self.better, floor, self.bound - gap + gap % GRAIN)
            start = self.work.steps
            if not network or target < network.floor:
                network = Network(self, target)
            graph = Graph(self, network, target, self._counted | priced)
            self.tighten(max(target - GRAIN, graph.bound))
            if graph.bound >= target or is_glance:
                sweep = Sweep(self, graph, target if turn else self.better, width << bool(turn))
                self.offer(fit := along(path := sweep.best_path(shares), size))
                if sweep.complete:
                    self.tighten(max(target - GRAIN, fit.gain))
                overdrawn = {i for i in range(size) if fit.use[i] > self.budgets[i]}
                if not overdrawn <= self._counted:
                    self._counted |= overdrawn
                    continue
                is_early = self.better < target and 2 * gap < self.point and (path or not turn)
                if not (sweep.complete or is_early):
                    break
                if is_glance and path and source.dual - self.better > 2 * unit:
                    break
            is_dear = 8 * (self.work.steps - start) > SMALL
            gap = 3 * gap // 2 if is_dear and 2 * gap > unit else max(GRAIN, 4 * gap)
            if is_dear and size > MANY and source.dual - self.bound + gap - gap % GRAIN > slack:
                break
        return network
