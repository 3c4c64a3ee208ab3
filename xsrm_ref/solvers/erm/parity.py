"""A set of budgets that the best paths cannot use up, because their use of it has the wrong parity.

Any set gives a true bound, so this file affects only time. A set is packed as a 1 in each field,
and so is a vector modulo 2.
"""

from collections.abc import Sequence

from xsrm_ref.solvers.erm.packing import Link, Packing


def odd_set(links: Sequence[Link], end: int, packing: Packing, prices: Sequence[int]) -> int:
    """The set whose parity costs most to put right, by a detour or by leaving a budget unused."""
    ahead = {end: (0, 0)}  # The value of a best path from each node, and its use modulo 2.
    for tail, head, value, use, _ in reversed(links):
        if (best := ahead.get(head)) and (tail not in ahead or best[0] + value > ahead[tail][0]):
            ahead[tail] = best[0] + value, best[1] ^ use
    unused = (packing.full ^ ahead[0][1]) & packing.ones
    if not unused:
        return 0
    costs = {packing.units[i]: prices[i] for i, _ in packing.counts(packing.ones)}
    needed = {0: ahead[0][0]}  # What a path must add from each node, to be as good as the best.
    for tail, head, value, use, _ in links:
        if tail in needed and (best := ahead.get(head)):
            rest = needed[tail] - value
            needed[head] = min(rest, needed.get(head, rest))
            if change := ahead[tail][1] ^ use ^ best[1]:
                costs[change] = min(rest - best[0], costs.get(change, rest - best[0]))
    return _separating(unused, sorted(costs, key=costs.__getitem__))


def _separating(vector: int, changes: Sequence[int]) -> int:
    """A set in which the vector is odd, and as many of the first changes as possible are even."""
    basis: dict[int, int] = {}  # Gaussian elimination, by leading bit.

    def reduced(bits: int) -> int:
        while bits.bit_length() in basis:
            bits ^= basis[bits.bit_length()]
        return bits

    for change in filter(None, map(reduced, changes)):
        basis[change.bit_length()] = change
        if not (rest := reduced(vector)):
            del basis[change.bit_length()]
            break
        vector = rest
    chosen = 1 << vector.bit_length() - 1
    for lead in sorted(basis):
        chosen ^= ((chosen & basis[lead]).bit_count() & 1) << lead - 1
    return chosen
