"""Every m with a given total that minimises Σ aᵢ f(mᵢ), where f(m) = √(ln m / m).

f is convex only from 4: f(1) = 0 < f(2) = f(4) < f(3). Three facts reduce the rest to convex
problems, which the divisor method solves.

1. Two classes never both sit where f is strictly concave, at 3 or 4, above the floor: moving one
   example between them gains in one of the two directions.
2. A class with a larger aᵢ never has a larger f(mᵢ), or swapping them would gain.
3. So some heaviest classes have 5 or more, the next may have 4, and the others stay at the floor.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import accumulate, groupby

from xsrm_ref.exact import Exact, argmin
from xsrm_ref.solvers.cutoff import Priorities, gain
from xsrm_ref.solvers.divisor import Offer, apportion
from xsrm_ref.solvers.orbits import Orbit

Vector = tuple[int, ...]

_LARGE = 5
_ERROR = 1e-10  # Far above the relative error of a sum of a thousand positive doubles.


def optima(
    total: int,
    floor: int,
    squares: Sequence[Fraction],
    gains: Priorities,
    value: Callable[[Vector], Exact],
) -> list[Orbit]:
    """The argmin set as disjoint orbits. `squares` holds each aᵢ², and `value` is the objective."""
    order = sorted(range(len(squares)), key=squares.__getitem__, reverse=True)
    groups = tuple(tuple(group) for _, group in groupby(order, squares.__getitem__))
    surplus = total - floor * len(order)
    rivals: list[tuple[Vector, list[Vector]]]  # An allocation, and all that are known to tie.
    if floor == 1 or surplus <= 1 or (floor, surplus) == (2, 2):
        # One class takes the whole surplus. At floor 1, f(x + y - 1) < f(x) + f(y) for x, y ≥ 2.
        takers = [groups[0], groups[-1]] if (floor, surplus) != (2, 2) else groups
        lone = [tuple(floor + surplus * (i == g[0]) for i in range(len(order))) for g in takers]
        rivals = [(m, [m]) for m in lone]
    elif floor >= 4:
        rivals = [_convex(gains, groups, dict.fromkeys(order, floor), {}, total)]
    else:
        rivals = list(_layouts(total, floor, order, groups, gains))
    tied = dict(rivals)
    best = argmin({m: value(m) for m in tied}) if len(tied) > 1 else tied
    return list(
        {
            Orbit(groups, tuple(tuple(sorted([m[i] for i in group])) for group in groups)): None
            for winner in best
            for m in tied[winner]
        }
    )


def _layouts(
    total: int, floor: int, order: list[int], groups: tuple[Vector, ...], gains: Priorities
) -> Iterator[tuple[Vector, list[Vector]]]:
    """The optimum of each layout of fact 3 that a Lagrangian bound does not rule out."""
    weights = [gains.weights[i] for i in order]
    surplus = total - floor * len(order)
    # At floor 2, a class at 4 does better to give two examples away, since f(2) = f(4).
    bounds = {
        (large, fours): 0.0
        for large in range(1, len(order) + 1)
        for fours in range(1 + (floor == 3 and large < len(order)))
        if large * (_LARGE - floor) + fours <= surplus
    }
    least, layout = math.inf, (min(len(order), max(1, surplus // 8)), 0)
    while True:
        del bounds[layout]
        large, fours = layout
        small = dict.fromkeys(order[large:], floor) | dict.fromkeys(order[large:][:fours], 4)
        m, tied = _convex(gains, groups, dict.fromkeys(order[:large], _LARGE), small, total)
        value = sum([a * _f(m[i]) for a, i in zip(weights, order, strict=True)])
        if value <= least * (1 + _ERROR):
            least = min(least, value)
            yield m, tied
        # Charge `price` for each example and drop the constraint on the total.
        price = max([a * gain(m[i], 1) for a, i in zip(weights[:large], order, strict=False)])
        if_large = [
            a * _f(m[i]) + price * m[i] for a, i in zip(weights[:large], order, strict=False)
        ]
        if_large += [_least_charged(a, price) for a in weights[large:]]
        if_small = [a * _f(floor) + price * floor for a in weights]
        heads = [*accumulate(if_large, initial=0.0)]
        tails = [*accumulate(if_small[::-1], initial=0.0)][::-1]
        for (j, four), bound in bounds.items():
            charged = heads[j] + tails[j + four] + (four and weights[j] * _f(4) + price * 4)
            bounds[j, four] = max(bound, charged * (1 - _ERROR) - price * total)
        bounds = {key: bound for key, bound in bounds.items() if bound <= least * (1 + _ERROR)}
        if not bounds:
            return
        layout = min(bounds, key=bounds.__getitem__)


def _convex(
    gains: Priorities,
    groups: tuple[Vector, ...],
    starts: dict[int, int],
    fixed: dict[int, int],
    total: int,
) -> tuple[Vector, list[Vector]]:
    """An optimum in which only the classes in `starts` grow, and one member of each tied orbit."""
    sizes = apportion(gains, starts, total - sum(starts.values()) - sum(fixed.values()))
    m = tuple([sizes.get(i) or fixed[i] for i in range(len(gains.weights))])
    taken = [Offer(gains, i, size - 1, 0) for i, size in sizes.items() if size > starts[i]]
    if not taken:
        return m, [m]
    # The steps whose gain equals the cut-off may go to any of the classes that offer one.
    cutoff = max(taken)
    have = {offer.i for offer in taken if offer.compare(cutoff) == 0}
    could = {i for i, size in sizes.items() if Offer(gains, i, size, 0).compare(cutoff) == 0}
    choices: list[list[int]] = [[]]
    for group in groups:
        if tied := [i for i in group if i in have or i in could]:
            choices = [chosen + tied[:n] for chosen in choices for n in range(len(tied) + 1)]
    return m, [
        tuple([m_i - (i in have) + (i in chosen) for i, m_i in enumerate(m)])
        for chosen in map(set, choices)
        if len(chosen) == len(have)
    ]


def _f(m: float) -> float:
    return math.sqrt(math.log(m) / m)


def _least_charged(a: float, price: float) -> float:
    """The least a·f(m) + price·m over m ≥ 5, to well within `_ERROR`."""
    low, high = _LARGE - 1, _LARGE
    while a * gain(high, 1) > price:
        low, high = high, 2 * high
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if a * gain(middle, 1) > price else (low, middle)
    return a * _f(high) + price * high
