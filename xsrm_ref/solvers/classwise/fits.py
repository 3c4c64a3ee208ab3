"""When a search turns to ERM. Only speed and the choice among ties depend on this module.

If the levels are even, a class's first piece is free. With many classes that overlap, a vast number
of classifiers then tie at one k. A sweep would list them all, but ERM needs only one.
"""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from xsrm_ref.paper.loss import Vector
from xsrm_ref.solvers.erm.search import BudgetSearch
from xsrm_ref.solvers.select.cover import Cover
from xsrm_ref.solvers.select.relaxation import Relaxation
from xsrm_ref.solvers.select.work import OutOfTime, Share

Fitted = tuple[Fraction, Any]
"""A loss and a witness of it."""

ERM = Callable[[Vector], BudgetSearch[Any]]
"""Makes the search over G_k, on the same sample."""


class Fits:
    """The empirical minimisers that one search has asked for."""

    def __init__(self, erm: ERM, relaxation: Relaxation, cover: Cover) -> None:
        self._erm, self._relaxation, self._cover = erm, relaxation, cover
        self._solved: dict[Vector, Fitted] = {}
        self._wasted = 0

    def near(self, picked: Sequence[Vector]) -> tuple[Vector, Fitted | None]:
        """The k in the box that is nearest to these counts, and its minimiser if that is found."""
        relaxation, spans = self._relaxation, self._cover.box
        counts = [sorted(own)[(len(own) - 1) // 2] for own in zip(*picked)]  # The medians.
        spent = [2 * min(max(count, low), high) for count, (low, high) in zip(counts, spans)]
        k = relaxation.level(tuple(spent))
        is_only = relaxation.only_level(spans) == k  # Then nothing else is left to do.
        is_due = is_only or 4 * self._wasted < relaxation.work.steps
        is_flat = is_only or sorted(k)[len(k) // 2] == relaxation.stride == 2
        if is_flat and is_due and k not in self._solved:
            self._fit(k, math.inf if is_only else relaxation.work.steps)
        return k, self._solved.get(k)

    def _fit(self, k: Vector, steps: float) -> None:
        """Even if it runs out of steps, it gives an incumbent."""
        relaxation, erm = self._relaxation, self._erm(k)
        erm.work = Share(relaxation.work, steps)
        try:
            erm.search()
            self._solved[k] = erm.fitted()
        except OutOfTime:
            self._wasted += erm.work.steps
        if erm.incumbent.gain >= 0:
            loss, witness = erm.fitted()
            relaxation.offer(k, relaxation.gain(loss), witness)
