"""The first integer at which a condition holds."""

import sys
from bisect import bisect_left
from collections.abc import Callable


def first(holds: Callable[[int], bool], low: int) -> int:
    """The least n ≥ low with `holds(n)`, which then stays true. It takes 2·log₂(n - low) calls.

    >>> first(lambda n: n * n >= 10**60, 0) == 10**30
    True
    """
    high = low
    while not holds(high):
        low, high = high + 1, high + 2 * (high - low + 1)
    while low < high:  # A range has at most `sys.maxsize` members, so a wide one takes two passes.
        probes = range(low, high, (high - low) // sys.maxsize + 1)
        place = bisect_left(probes, True, key=holds)
        low = probes[place - 1] + 1 if place else low
        high = probes[place] if place < len(probes) else high
    return low
