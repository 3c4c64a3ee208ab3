"""F̂ for one sample, and again and again as the sample grows."""

import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any

from xsrm_ref import limits
from xsrm_ref.paper.loss import Priors, Vector
from xsrm_ref.paper.penalty import Penalty
from xsrm_ref.solvers.refusal import unfinished
from xsrm_ref.solvers.scale import Scale
from xsrm_ref.solvers.select.cover import Cover, Node
from xsrm_ref.solvers.select.history import History, headroom
from xsrm_ref.solvers.select.model import Model
from xsrm_ref.solvers.select.pricing import Pricing
from xsrm_ref.solvers.select.relaxation import Box, Relaxation
from xsrm_ref.solvers.select.strategy import Strategy

Narrow = Callable[[Relaxation, Box], list[Box] | None]
"""A structure's own argument for parts of a box that hold every minimiser, if it has one."""


class Selector:
    """The search over k, for a structure whose levels are stride, 2·stride, …"""

    def __init__(
        self,
        priors: Priors,
        const: Fraction,
        penalty: Penalty,
        stride: int,
        narrow: Narrow | None = None,
    ) -> None:
        self._priors, self._const, self._penalty = priors, const, penalty
        self._stride, self._narrow = stride, narrow
        self._history: History | None = None
        self._headroom = 0.0

    def candidates(
        self, m: Sequence[int], build: Callable[[list[int]], Model]
    ) -> dict[Vector, tuple[Fraction, Any]]:
        """Some k, all of F̂ among them, each with its least loss and a witness of that loss.

        `build` makes the model of the sample from the weight of a point of each class.
        """
        scale = Scale(m, self._priors, self._const, self._penalty)
        model = build(scale.weights)
        relaxation = Relaxation(model, scale, self._stride, self._penalty.concave_in_k)
        cover, pricing = Cover(relaxation), Pricing(relaxation, self._headroom)
        history = self._history
        if history and history.lasts(relaxation):
            self._search(relaxation, cover, pricing, history.reopened(relaxation, m))
            history.last_steps = relaxation.work.steps
        else:
            self._search_afresh(relaxation, cover, pricing, m)
        if self._history:
            self._history.keep(relaxation, cover.waiting + cover.solved)
        return {
            k: (Fraction(scale.one - gain, scale.one), witness)
            for k, (gain, witness) in cover.candidates().items()
        }

    def _search_afresh(
        self, relaxation: Relaxation, cover: Cover, pricing: Pricing, m: Sequence[int]
    ) -> None:
        self._history, whole = None, relaxation.whole()
        parts = self._narrow(relaxation, whole) if self._narrow else None
        lasting = self._headroom > 0 and parts is None
        if lasting:  # The sample needs room to grow.
            whole = tuple([(0, high + high // 4) for _, high in whole])
        for box in parts or [whole]:
            cover.add(Node(0, box, list(map(pricing.chord, relaxation.classes, box))))
        self._search(relaxation, cover, pricing, [])
        if lasting:
            self._history = History(whole, m, relaxation.work.steps)
        if self._penalty.falls_slowly:
            self._headroom = headroom(relaxation, m)

    def _search(
        self, relaxation: Relaxation, cover: Cover, pricing: Pricing, more: Iterable[Node]
    ) -> None:
        strategy = Strategy(relaxation, cover, pricing)
        try:
            strategy.exhaust()
            for node in more:
                cover.add(node)
                strategy.exhaust()
        except limits.LimitError as error:
            lowest = min([cover.bound, *(node.bound for node in cover.waiting)])
            gap = 1 - max(0, lowest) / relaxation.ceiling
            if self._history:
                gap = max(gap, -math.expm1(-max(0.0, self._history.gap(relaxation))))
            raise unfinished(error, relaxation.level(relaxation.incumbent), gap) from None
