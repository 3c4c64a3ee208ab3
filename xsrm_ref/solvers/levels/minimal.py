"""The minimal vectors k at which there is no error. Every greater k shares that property."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from operator import le

from xsrm_ref import limits
from xsrm_ref.paper.bayes import k_star
from xsrm_ref.paper.loss import Vector
from xsrm_ref.solvers.select.work import FREE_PASSES
from xsrm_ref.solvers.vectors import replaced

_WAY_OUT = "use fewer levels"
_FIT, _CLASS = 150, 12  # The steps that a fit takes besides its points, and each of its classes.


def minimal(
    levels: Sequence[Sequence[int]], points: int, least_loss: Callable[[Vector], Fraction | None]
) -> list[Vector]:
    """All of them, ascending, from the loss on so many points. It is None if G_k is empty."""
    steps, found = limits.Budget("STEPS", "F* needs more steps", _WAY_OUT), list[Vector]()
    steps.spend(-FREE_PASSES * points)

    @cache
    def has_no_error(k: Vector) -> bool:
        loss = least_loss(k)
        steps.spend(_FIT + _CLASS * len(k) + (points // 8 if loss is None else points))
        return loss == 0

    try:
        found += _minimal(levels, has_no_error, steps)
    except limits.LimitError as error:
        if not found:
            raise
        best = k_star(sorted(found))[0]
        raise limits.LimitError(f"{error}. The best so far in F* is k = {best}") from None
    return sorted(found)


def _minimal(
    levels: Sequence[Sequence[int]], has: Callable[[Vector], bool], steps: limits.Budget
) -> Iterator[Vector]:
    """Each that is not yet found lies at or below one of the corners."""
    budget = limits.Budget("ERM_CALLS", "F* needs more vectors k", _WAY_OUT)
    corners = {tuple([own[-1] for own in levels])} if all(levels) else set()
    while corners:
        budget.spend(1)
        steps.spend(len(corners) // 2)
        if not has(corner := min(corners)):
            corners.remove(corner)
            continue
        yield (k := _descend(corner, levels, has))
        # Any other minimal vector is below k in some class.
        steps.spend(len(corners) * (6 + len(k) // 8))
        above = {corner for corner in corners if all(map(le, k, corner))}
        budget.spend(len(above) * len(k))
        corners -= above
        for i, own in enumerate(levels):
            if rank := bisect_left(own, k[i]):
                corners |= {replaced(corner, i, own[rank - 1]) for corner in above}


def _descend(k: Vector, levels: Sequence[Sequence[int]], has: Callable[[Vector], bool]) -> Vector:
    """A minimal vector at or below k, which has the property."""

    def least(i: int, k: Vector) -> int:
        own, rank = levels[i], bisect_left(levels[i], k[i])
        return own[bisect_left(own, True, 0, rank, key=lambda x: has(replaced(k, i, x)))]

    for i in range(len(k)):
        k = replaced(k, i, least(i, k))
    return k
