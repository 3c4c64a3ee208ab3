"""ERM and F̂ over explicit finite classes. A hypothesis is a bit mask over the domain."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import accumulate

from xsrm_ref import limits
from xsrm_ref.paper.loss import Vector
from xsrm_ref.paper.penalty import Penalty
from xsrm_ref.solvers.scale import Scale, point_weights

Levels = Mapping[int, int]
"""The least level of each hypothesis of one class."""

Counts = Mapping[int, int]
"""How often each place in the domain occurs in one class's sample."""


def least_loss(
    levels: Sequence[Levels], everything: int, counts: Sequence[Counts], priors: Sequence[Fraction]
) -> tuple[Fraction, Vector] | None:
    """The least loss of a partition into one hypothesis for each class, and that partition."""
    weights, one = point_weights([sum(own.values()) for own in counts], priors)
    costs = [_losses(*each) for each in zip(levels, counts, weights)]
    search, best = _Partitions(costs, everything), None
    for cost, masks in search:
        best, search.ceiling = (cost, masks), cost - 1
    return None if best is None else (Fraction(best[0], one), best[1])


def candidates(
    levels: Sequence[Levels],
    everything: int,
    counts: Sequence[Counts],
    priors: Sequence[Fraction],
    const: Fraction,
    penalty: Penalty,
) -> dict[Vector, tuple[Fraction, Vector]]:
    """Some k, all of F̂ among them, each with a partition and its loss: the least, if k is in F̂."""
    scale = Scale([sum(own.values()) for own in counts], priors, const, penalty)
    losses = [_losses(*each) for each in zip(levels, counts, scale.weights)]
    costs = []
    for i, own in enumerate(levels):
        penalties = {k_i: scale.term(i, k_i) for k_i in set(own.values())}
        costs.append({mask: losses[i][mask] + penalties[k_i] for mask, k_i in own.items()})
    found: dict[Vector, tuple[int, int, Vector]] = {}
    search = _Partitions(costs, everything)
    for cost, masks in search:
        k = tuple([own[mask] for own, mask in zip(levels, masks)])
        if k not in found or cost < found[k][0]:
            loss = sum([own[mask] for own, mask in zip(losses, masks)])
            found[k] = cost, loss, masks
            search.ceiling = min(search.ceiling, loss + scale.over(k))
    return {
        k: (Fraction(loss, scale.one), masks)
        for k, (cost, loss, masks) in found.items()
        if cost <= search.ceiling
    }


def _losses(hypotheses: Levels, counts: Counts, weight: int) -> dict[int, int]:
    """The weight of the class's points that each hypothesis misses."""
    losses = dict.fromkeys(hypotheses, 0)
    for bit in range(max(counts.values()).bit_length()):  # One binary digit of the counts a pass.
        places = sum([1 << place for place, count in counts.items() if count >> bit & 1])
        unit = weight << bit
        losses = {mask: loss + unit * (places & ~mask).bit_count() for mask, loss in losses.items()}
    return losses


class _Partitions:
    """Yields each partition whose cost is at most `ceiling`, which the caller lowers as it goes."""

    def __init__(self, costs: Sequence[dict[int, int]], everything: int) -> None:
        self._costs, self._everything = costs, everything
        self.ceiling = sum(max(own.values()) for own in costs)

    def __iter__(self) -> Iterator[tuple[int, Vector]]:
        *firsts, last = self._costs
        budget = limits.Budget("STEPS", "the search of G_k needs more steps", "use smaller classes")
        ranked = [sorted(zip(own.values(), own)) for own in firsts]
        cheapest = [min(own.values()) for own in self._costs]
        least_after = [*accumulate(cheapest[:0:-1], initial=0)][::-1]
        stack: list[tuple[int, int, Vector]] = [(0, self._everything, ())]
        while stack:
            cost, free, masks = stack.pop()
            i = len(masks)
            room = self.ceiling - cost - least_after[i]
            if i < len(firsts):
                affordable = ranked[i][: bisect_left(ranked[i], (room + 1,))]
                budget.spend(10 + len(affordable))
                fitting = [(c, mask) for c, mask in reversed(affordable) if mask & free == mask]
                stack += [(cost + c, free ^ mask, (*masks, mask)) for c, mask in fitting]
            elif free in last and last[free] <= room:  # The last class takes whatever is left.
                yield cost + last[free], (*masks, free)
