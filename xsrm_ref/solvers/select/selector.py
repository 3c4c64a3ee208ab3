"""F̂ for one sample, and again and again as the sample grows."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from heapq import heappop, heappush
from typing import Any

from xsrm_ref import limits
from xsrm_ref.paper.loss import Priors, Vector
from xsrm_ref.paper.penalty import Penalty
from xsrm_ref.solvers.scale import Scale
from xsrm_ref.solvers.select.boxes import BoxSearch, Node
from xsrm_ref.solvers.select.model import Model
from xsrm_ref.solvers.select.pricing import Pricing
from xsrm_ref.solvers.select.relaxation import Box, Relaxation
from xsrm_ref.solvers.select.work import at_most

_LOG_ERROR = 1e-7  # Far above the rounding of a sum of a thousand logarithms.


class Selector:
    """The search over k, for a structure whose levels are stride, 2·stride, …

    Closed boxes are kept, each under the key ln(bound) + Σ ln mᵢ. New points lower no key, so the
    next search opens only those boxes whose key is not above the incumbent's (Lemma 6).
    """

    def __init__(self, priors: Priors, const: Fraction, penalty: Penalty, stride: int) -> None:
        self._priors, self._const, self._penalty, self._stride = priors, const, penalty, stride
        self._closed: list[tuple[float, Box, Sequence[int], list[int]]] = []  # Prices, weights.
        self._covered: list[int] = []  # The counts up to which the closed boxes reach.
        self._most_boxes = 0
        self._headroom = 0.0  # The share by which a bound can be expected to exceed the incumbent.

    def candidates(
        self, m: Sequence[int], build: Callable[[list[int]], Model]
    ) -> dict[Vector, tuple[Fraction, Any]]:
        """Some k, all of F̂ among them, each with its least loss and a witness of that loss.

        `build` makes the model of the sample from the weight of a point of each class.
        """
        scale = Scale(m, self._priors, self._const, self._penalty)
        model, weights = build(scale.weights), scale.weights
        relaxation = Relaxation(model, scale, self._stride, self._penalty.concave_in_k)
        # With less headroom than this, one new point undoes the bounds.
        lasting = self._penalty.falls_slowly and self._headroom * min(m) > 1
        pricing = Pricing(relaxation, self._headroom if lasting else 0.0)
        search = BoxSearch(relaxation, pricing)
        key = partial(_key, sum(map(math.log, m)) - math.log(scale.one))
        afresh = not lasting or self._outgrown(relaxation)
        if afresh:
            box = self._cover(relaxation, lasting)
            prices = [pricing.chord(i, span) for i, span in enumerate(box)]
            self._closed = [(-math.inf, box, prices, weights)]
        try:
            while self._closed and self._closed[0][0] <= key(relaxation.ceiling) + _LOG_ERROR:
                _, box, old_prices, old_weights = heappop(self._closed)
                prices = [p * new // old for p, new, old in zip(old_prices, weights, old_weights)]
                search.exhaust(Node(0, box, prices))
        except limits.LimitError as error:
            keys = [key(node.bound) for node in search.open] + [old[0] for old in self._closed]
            gap = -math.expm1(min(keys) - key(relaxation.ceiling))
            raise limits.LimitError(
                f"{error}. The best so far is k = {relaxation.level(relaxation.incumbent)}, and "
                f"the least criterion is within a gap of {at_most(100 * gap)}% of its own"
            ) from None
        for bound, box, closing_prices in search.closed:
            heappush(self._closed, (key(bound), box, closing_prices, weights))
        if afresh:
            self._most_boxes = 3 * len(self._closed) + 50  # Past that, a fresh cover is cheaper.
            self._headroom = _headroom(relaxation)
        return {
            k: (Fraction(scale.one - gain, scale.one), witness)
            for k, (gain, witness) in search.candidates().items()
        }

    def _cover(self, relaxation: Relaxation, lasting: bool) -> Box:
        """A box that holds every minimiser, with room for a quarter more if it is to last."""
        self._covered = []
        for i, most in enumerate(relaxation.model.most):
            high = bisect_left(range(most + 2), True, 2, key=partial(relaxation.too_many, i)) - 1
            self._covered.append(high + high // 4 if lasting else high)
        return tuple([(0, high) for high in self._covered])

    def _outgrown(self, relaxation: Relaxation) -> bool:
        covers = [relaxation.too_many(i, high + 1) for i, high in enumerate(self._covered)]
        return not all(covers) or len(self._closed) > self._most_boxes


def _key(offset: float, bound: int) -> float:
    return math.log(max(bound, 1)) + offset


def _headroom(relaxation: Relaxation) -> float:
    """A quarter of the cheapest further piece, as a share of the incumbent's criterion."""
    k = relaxation.level(relaxation.incumbent)
    piece = min(cost[k_i + 2] - cost[k_i] for cost, k_i in zip(relaxation.costs, k))
    return min(piece, relaxation.ceiling) / (4 * relaxation.ceiling)
