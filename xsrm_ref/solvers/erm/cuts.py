"""Further budgets, which every classifier within the others keeps, but a mixture does not.

Take a set of budgets, and give each node a *potential* of 0 or 1. To an arc's use of the set, add
its head's potential and subtract its tail's. On a path within the budgets, these sum to at most the
set's total, plus the potential of the end, less that of node 0. Halve each and round down: that is
a *cut*. Any set and any potentials give a true cut, so their choice affects only time.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any

from xsrm_ref.solvers.erm.budgets import Arc, Budgeted
from xsrm_ref.solvers.erm.flow import Flow, excesses
from xsrm_ref.solvers.erm.network import Network
from xsrm_ref.solvers.erm.parity import changes, is_odd, odd_sets, ones, potentials

BROKEN = 0.95  # A flow breaks a cut if the shares that are rounded down sum to less than 1.
_CUTS_PER_BUDGET = 3  # In one round.


def add_cuts(
    problem: Budgeted[Any], network: Network, core: list[Arc], flow: Flow
) -> tuple[list[Arc], Flow]:
    """Adds cuts that the flow breaks, and drops idle ones. Returns both sets of arcs anew."""
    budgets, prices, size = network.budgets, network.prices, len(problem.budgets)
    problem.spend(40 * len(flow) + 30 * len(budgets))
    overs = excesses(flow, budgets)
    idle = {i: -over for i, over in enumerate(overs) if over < -0.01 and prices[i] <= 1}
    main = {arc[0]: arc for arc in sorted(flow, key=flow.__getitem__)}
    # An arc, or a unit of unused budget, is rounded down if the set is odd in its change.
    shares, (each, left) = (
        {1 << i: spare for i, spare in idle.items()},
        changes(flow, main, budgets),
    )
    for change, share in zip(each, flow.values()):
        if change and share > 0.001:
            shares[change] = shares.get(change, 0) + share
    if not (sets := _broken_sets(problem, shares, left, len(budgets))):
        return core, flow
    members = [0] * len(budgets)  # For each budget, the new cuts whose sets have it.
    for cut, chosen in enumerate(sets):
        for i in chosen:
            members[i] |= 1 << cut
    ahead = potentials(network.firsts | main, members)
    kept = [i for i in range(len(budgets)) if i < size or i not in idle]
    places = {i: place for place, i in enumerate(kept)}
    places |= {~i: ~place for i, place in places.items()}

    @cache
    def lifted(uses: tuple[int, ...], rises: int, falls: int) -> tuple[int, ...]:
        sums: defaultdict[int, int] = defaultdict(int)
        terms = [(members[i], 1) if i >= 0 else (members[~i], -1) for i in uses]
        for cuts, term in (rises, 1), (falls, -1), *terms:
            for cut in ones(cuts):
                sums[len(kept) + cut] += term
        new = [places[i] for i in uses if i in places]
        for i, whole in sums.items():
            new += [i if whole > 0 else ~i] * abs(whole // 2)
        problem.spend(50 + 15 * len(uses) + 10 * len(sums))
        return tuple(new)

    def lift(arcs: Iterable[Arc]) -> Iterator[Arc]:
        for tail, head, gain, uses, piece in arcs:
            flips = ahead[tail] ^ (after := ahead[head])
            yield tail, head, gain, lifted(uses, flips & after, flips & ~after), piece

    problem.spend(10 * (len(network.arcs) + len(core)))
    network.arcs = list(lift(network.arcs))
    network.in_cuts.update([i for i in range(size) if members[i]])
    network.prices = [prices[i] for i in kept] + [0] * len(sets)
    network.budgets = [budgets[i] for i in kept] + [
        (sum([budgets[i] for i in chosen]) - (ahead[0] >> cut & 1)) // 2
        for cut, chosen in enumerate(sets)
    ]
    return list(lift(core)), dict(zip(lift(flow), flow.values()))


def _broken_sets(
    problem: Budgeted[Any], shares: Mapping[int, float], left: int, size: int
) -> list[list[int]]:
    """Sets that are odd in what is left, and in changes that have a small share in all."""
    near: list[set[int]] = [set() for _ in range(size)]
    for change in shares:
        for i in ones(change):
            near[i].add(change)
    order, rounded = sorted(shares, key=shares.__getitem__, reverse=True), {}
    for chosen in set(odd_sets(problem, order, left, [1 + len(own) for own in near])):
        met = set[int]().union(*[near[i] for i in ones(chosen)])
        problem.spend(10 * chosen.bit_count() + 3 * len(met))
        rounded[chosen] = sum([shares[change] for change in met if is_odd(chosen, change)])
    sets, times = [], [0] * size
    for chosen in sorted(rounded, key=lambda chosen: rounded[chosen] + chosen.bit_count() / 100):
        own = list(ones(chosen))
        if rounded[chosen] < BROKEN and max([times[i] for i in own]) < _CUTS_PER_BUDGET:
            sets.append(own)
            for i in own:
                times[i] += 1
    return sets
