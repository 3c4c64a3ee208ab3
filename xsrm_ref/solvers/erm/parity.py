"""Sets of budgets that some paths cannot use up, because their use of a set has the wrong parity.

A set is the bits of an integer, and so is any other vector modulo 2. An arc's *change* is what it
does to the parities, against the first arcs from its two ends. A set is *odd* in a vector if they
share an odd number of bits. Any set gives a true bound, so this file affects only time.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, partial, reduce
from operator import itemgetter, xor
from typing import Any

from xsrm_ref.solvers.erm.budgets import Arc, Budgeted


def ones(bits: int) -> Iterator[int]:
    while bits:
        yield (top := bits.bit_length() - 1)
        bits ^= 1 << top


def is_odd(chosen: int, vector: int) -> int:
    return (chosen & vector).bit_count() & 1


def parity(members: Sequence[int], uses: tuple[int, ...]) -> int:
    """Of the use of each set, where `members` has the sets of each budget."""
    return reduce(xor, [members[i if i >= 0 else ~i] for i in uses], 0)


def potentials(firsts: Mapping[int, Arc], members: Sequence[int]) -> dict[int, int]:
    """The parity of each set's use, on the path of first arcs from each node. The end has 0."""
    ahead, of_use = defaultdict[int, int](int), cache(partial(parity, members))
    for tail, head, _, uses, _ in sorted(firsts.values(), key=itemgetter(0), reverse=True):
        ahead[tail] = ahead[head] ^ of_use(uses)
    return ahead


def changes(
    arcs: Iterable[Arc], firsts: Mapping[int, Arc], budgets: Sequence[int]
) -> tuple[list[int], int]:
    """The change of each arc, and what the path of first arcs leaves of the budgets."""
    units = [1 << i for i in range(len(budgets))]
    ahead, of_use = potentials(firsts, units), cache(partial(parity, units))
    left = ahead[0] ^ sum([unit for unit, budget in zip(units, budgets) if budget % 2])
    return [ahead[tail] ^ ahead[head] ^ of_use(uses) for tail, head, _, uses, _ in arcs], left


def odd_sets(
    problem: Budgeted[Any], order: Iterable[int], left: int, spreads: list[int]
) -> Iterator[int]:
    """Sets that are odd in what is left, each even in all the changes up to some point, or further.

    This is Gaussian elimination. Its pivot has the least spread, which keeps the other sets local.
    """
    sets = {i: 1 << i for i in range(len(spreads))}  # A basis of those that are even so far.
    holders = list(sets.values())  # For each budget, the sets that have it.
    for change in order:
        if not left:  # It has become the sets that are odd in it.
            return
        hit = reduce(xor, [holders[i] for i in ones(change)])
        problem.spend(20 + 15 * (change.bit_count() + hit.bit_count()))
        if hit:
            yield from [sets[j] for j in ones(hit & left)]
            pivot = sets.pop(least := min(ones(hit), key=spreads.__getitem__))
            for j in ones(hit ^ 1 << least):
                sets[j], spreads[j] = sets[j] ^ pivot, spreads[j] + spreads[least]
            for i in ones(pivot):
                holders[i] ^= hit
            left ^= hit * (left >> least & 1)
    yield from [sets[j] for j in ones(left)]
