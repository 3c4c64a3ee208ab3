"""The size of a largest shattered set.

A shattered set parts the hypotheses into 2^d groups by their pattern on it. A further point keeps
it shattered exactly when it splits every group. Groups are bit masks over the sorted hypotheses.
"""

from bisect import bisect_left
from collections.abc import Iterable

from xsrm_ref import limits

_BITS = 5000  # To try a point on a group takes 9/8 steps, and as much again for so many hypotheses.
_HALVE, _ENDS = 6, 8  # It takes as long as so many tries to halve a group, or to find its ends.


def largest_shattered(hypotheses: Iterable[int], size: int) -> int:
    """The VC dimension of distinct hypotheses, given as bit masks over `size` points."""
    budget = limits.Budget("STEPS", "shattering needs more steps", "use a smaller domain")
    masks = sorted(hypotheses)
    table = "".join([format(mask, f"0{size}b") for mask in reversed(masks)])
    holders = [int(table[place::size], 2) for place in reversed(range(size))]
    best, steps = 0, 9 / 8 * (1 + len(masks) / _BITS)

    def splitting(groups: list[int], points: list[int], needed: int) -> list[int]:
        """The points that split every group, or none if fewer than `needed` do."""
        tries = 0
        for group in groups:
            # All its members agree above the highest point at which its first and last differ.
            first, last = (group & -group).bit_length() - 1, group.bit_length() - 1
            points = points[: bisect_left(points, (masks[first] ^ masks[last]).bit_length())]
            tries += _ENDS + len(points)
            points = [x for x in points if 0 != holders[x] & group != group]
            if len(points) < needed:
                break
        budget.spend(int(tries * steps))
        return points if len(points) >= needed else []

    def halved(groups: list[int], x: int, needed: int) -> list[int]:
        """Smallest first, or none if some half is too small for `needed` more halvings."""
        halves: list[tuple[int, int]] = []  # With their sizes.
        for group in groups:
            outside = group ^ (inside := group & holders[x])
            halves += (inside.bit_count(), inside), (outside.bit_count(), outside)
            if too_small := not (halves[-1][0] >> needed and halves[-2][0] >> needed):
                break
        budget.spend(int(_HALVE * (len(halves) // 2 + 1) * steps))
        return [] if too_small else [half for _, half in sorted(halves)]

    def extend(groups: list[int], points: list[int], depth: int) -> None:
        """The groups are those of a shattered set of `depth` points, which these points extend."""
        nonlocal best
        for place, x in enumerate(points):
            best = max(best, depth + 1)
            if len(points) - place <= (needed := best - depth):
                return
            if halves := halved(groups, x, needed):
                extend(halves, splitting(halves, points[place + 1 :], needed), depth + 1)

    everything = [(1 << len(masks)) - 1]
    distinct = sorted({own: x for x, own in enumerate(holders)}.values())
    try:
        extend(everything, splitting(everything, distinct, 1), 0)
    except limits.LimitError as error:
        raise limits.LimitError(
            f"{error}. The best so far is a shattered set of size {best}, and none is larger "
            f"than {len(masks).bit_length() - 1}"
        ) from None
    return best
