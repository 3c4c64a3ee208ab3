"""The minimal vectors k with a property that every greater k shares, such as having no error."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cache
from operator import le

from xsrm_ref import limits
from xsrm_ref.paper.loss import Vector
from xsrm_ref.solvers.vectors import replaced


def minimal(levels: Sequence[Sequence[int]], has: Callable[[Vector], bool]) -> list[Vector]:
    """All of them, ascending. Each that is not yet found lies at or below one of the corners."""
    budget = limits.Budget("ERM_CALLS", "F* needs more vectors k", "use fewer levels")
    has = cache(has)
    corners = {tuple([own[-1] for own in levels])} if all(levels) else set()
    found = []
    while corners:
        budget.spend(1)
        if not has(corner := min(corners)):
            corners.remove(corner)
            continue
        found.append(k := _descend(corner, levels, has))
        # Any other minimal vector is below k in some class.
        above = {corner for corner in corners if all(map(le, k, corner))}
        budget.spend(len(above) * len(k))
        corners -= above
        for i, own in enumerate(levels):
            if rank := bisect_left(own, k[i]):
                corners |= {replaced(corner, i, own[rank - 1]) for corner in above}
    return sorted(found)


def _descend(k: Vector, levels: Sequence[Sequence[int]], has: Callable[[Vector], bool]) -> Vector:
    """A minimal vector at or below k, which has the property."""

    def least(i: int, k: Vector) -> int:
        own = levels[i]
        return own[bisect_left(own, True, 0, own.index(k[i]), key=lambda x: has(replaced(k, i, x)))]

    for i in range(len(k)):
        k = replaced(k, i, least(i, k))
    return k
