"""Definition 3: every m with a given total that minimises Σ fᵢ(mᵢ), where fᵢ need not be convex.

1. With each fᵢ replaced by its convex hull, the divisor method finds an optimum. The gain of its
   last step is the multiplier λ. Every class ends at a corner of its hull, except perhaps the one
   that took that step. Put it back to its corner, and call these sizes the base.
2. Each base size minimises fᵢ(m) + λm. The excess at another size is its reduced cost, and the
   optima are the m with the right total whose reduced costs have the least sum.
3. So no class has a size whose reduced cost alone exceeds that sum for some m, the gap. That
   leaves each class a short menu of sizes, and `menus.cheapest` chooses among them.
"""

from collections.abc import Iterator
from itertools import chain, takewhile

from xsrm_ref.paper.loss import Priors, Vector
from xsrm_ref.paper.penalty import Penalty
from xsrm_ref.solvers.allocation.curves import check_values, curves
from xsrm_ref.solvers.allocation.divisor import apportion
from xsrm_ref.solvers.allocation.enclosed import ZERO, Enclosed, multiple
from xsrm_ref.solvers.allocation.ladders import Hull
from xsrm_ref.solvers.allocation.menus import Menu, cheapest, work
from xsrm_ref.solvers.allocation.orbits import Orbit


def optimal_orbits(
    total: int, k: Vector, priors: Priors, penalty: Penalty, floors: Vector
) -> frozenset[Orbit]:
    """The argmin set, as disjoint orbits."""
    if not (surplus := total - sum(floors)):
        return frozenset({Orbit(floors)})
    kinds = list(zip(curves(k, priors, penalty), floors))
    distinct = dict.fromkeys(kinds)
    check_values(sum([surplus for curve, _ in distinct if curve.convex_from is None]))
    shared = {(curve, floor): Hull(curve, floor, floor + surplus) for curve, floor in distinct}
    hulls = [shared[kind] for kind in kinds]

    m, last, following = apportion(hulls, surplus)
    multiplier = last.priority
    if following.priority < multiplier:  # The hulls have one optimum, and they touch the fᵢ there.
        return frozenset({Orbit(m)})

    base = list(m)
    base[last.i] = hulls[last.i].corner_below(m[last.i])
    rest = total - sum(base)
    costs = {pair: _ReducedCosts(*pair, multiplier) for pair in dict.fromkeys(zip(hulls, base))}
    gap = min([own.at(own.base + rest) for own in costs.values()])
    menus = {pair: own.menu(gap) for pair, own in costs.items()}
    return frozenset(cheapest([menus[pair] for pair in zip(hulls, base)], total, gap))


class _ReducedCosts:
    """f(m) + λm for one class, less its least value, which it takes at `base`."""

    def __init__(self, hull: Hull, base: int, multiplier: Enclosed) -> None:
        self._hull, self.base, self._multiplier = hull, base, multiplier

    def at(self, m: int) -> Enclosed:
        if m == self.base or (gain := self._hull.chord(self.base, m)) == self._multiplier:
            return ZERO
        return multiple(self._multiplier, m - self.base, minus=gain)

    def menu(self, gap: Enclosed) -> Menu:
        """The sizes whose reduced cost is at most the gap."""
        if gap is ZERO and not self._offers_the_multiplier():
            return {self.base: ZERO}
        early = ((m, self.at(m)) for m in range(self._hull.start, self._hull.tail))
        return {m: cost for m, cost in chain(early, self._tail(gap)) if cost <= gap}

    def _offers_the_multiplier(self) -> bool:
        steps = range(max(self.base - 1, self._hull.start), self.base + 1)
        return self._multiplier in map(self._hull.priority, steps)

    def _tail(self, gap: Enclosed) -> Iterator[tuple[int, Enclosed]]:
        """The cost is convex in the tail, so the sizes within the gap surround its least."""
        hull, budget, least = self._hull, work(), self.base
        if least < hull.tail:
            least = hull.first_in_tail(lambda m: hull.chord(m, m + 1) <= self._multiplier)
        for sizes in (range(least, hull.cap + 1), range(least - 1, hull.tail - 1, -1)):
            for entry in takewhile(lambda entry: entry[1] <= gap, zip(sizes, map(self.at, sizes))):
                budget.spend(1)
                yield entry
