"""Where the priorities of all classes meet: real sizes, and whole ones that are nearly right."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction

from xsrm_ref.solvers.allocation.ladders import Ladder

Smooth = Callable[[float, int], float]
"""A priority at a real size and a step size."""

_DOUBLES = 1e-14  # The relative accuracy that sizes in doubles reach.
_ROUNDS = 30  # A round gains two digits or more on a large size, and a bit on a small one.
_NUDGE = 2.0**-24  # Over this share of x, an exponent comes out to about seven digits.


def guess(ladders: Sequence[Ladder], t: int) -> list[int]:
    """The sizes after t steps, usually to within a few steps."""
    if ladders[0].curve.convex_from is None:
        return [ladder.start for ladder in ladders]
    sizes = _smooth_sizes(ladders, t)
    # The smooth priority does not show that a class is held back by an early step without gain.
    growing = [i for i, m in enumerate(sizes) if ladders[i].priority(m).rough > 0]
    if len(growing) == len(ladders):
        return sizes
    sizes = [ladder.start for ladder in ladders]
    if growing:
        for i, m in zip(growing, _smooth_sizes([ladders[i] for i in growing], t)):
            sizes[i] = m
    else:  # Each priority has stopped falling, so the class that loses least takes every step.
        i = max(range(len(ladders)), key=lambda i: ladders[i].priority(sizes[i]))
        sizes[i] += t * ladders[i].step
    return sizes


def level(
    priorities: Sequence[Smooth], step: int, floors: Sequence[float], spare: float, rounds: int
) -> list[float]:
    """Real sizes that add `spare` to the floors and, above them, have equal priorities.

    Each round takes every priority for one power of the size, which gives sizes in closed form.
    It stops when no size moves by a quarter of a step.
    """
    sizes = [floor + spare / len(floors) for floor in floors]
    for _ in range(rounds):
        largest = max(sizes)
        power = 1 / _exponent(priorities[sizes.index(largest)], largest, step)
        shares = [x * priority(x, step) ** power for priority, x in zip(priorities, sizes)]
        previous, sizes = sizes, _fill(shares, floors, spare)
        if all(abs(x - y) <= step / 4 + _DOUBLES * x for x, y in zip(sizes, previous)):
            break
    return sizes


def _smooth_sizes(ladders: Sequence[Ladder], t: int) -> list[int]:
    step, convex_from = ladders[0].step, ladders[0].curve.convex_from or 0
    sizes = [ladder.start for ladder in ladders]
    total = sum(sizes) + t * step
    floors = [max(start, convex_from + step) for start in sizes]  # Priorities are smooth from here.
    if total <= sum(floors):
        return sizes
    priorities = [ladder.smooth for ladder in ladders]
    real = level(priorities, step, [*map(float, floors)], total - sum(floors), _ROUNDS)
    large = []
    for i, x in enumerate(real):
        if x > float(floors[i]):
            sizes[i] += round((x - sizes[i]) / step) * step
            large += [i] if _DOUBLES * x > step else []
    if large:
        _refine(ladders, sizes, large, total)
    return sizes


def _refine(ladders: Sequence[Ladder], sizes: list[int], large: list[int], total: int) -> None:
    """Newton's method for the sizes that doubles cannot hold, on the exact priorities."""
    step, digits = ladders[0].step, len(str(total)) + 2
    # A priority that is too high by the share δ asks for δ × reach more examples.
    reach = [sizes[i] / _exponent(ladders[i].smooth, sizes[i], step) for i in large]
    for _ in range(_ROUNDS):
        values = [Fraction(ladders[i].priority(sizes[i]).exact().digits(digits)) for i in large]
        if min(values) <= 0:
            return
        asked = [own * float(value / values[0] - 1) for own, value in zip(reach, values)]
        rise = (sum(asked) - (total - sum(sizes))) / sum(reach)  # Of the common priority.
        moves = [round((own - rise * r) / step) for own, r in zip(asked, reach)]
        for i, move in zip(large, moves):
            sizes[i] = max(ladders[i].start, sizes[i] + move * step)
        if max(map(abs, moves)) * _NUDGE < 1 / 4:
            return


def _exponent(priority: Smooth, x: float, step: int) -> float:
    """The e for which the priority goes as x⁻ᵉ here. Below 1 it would make a round overshoot."""
    return max(1, math.log(priority(x, step) / priority(x + _NUDGE * x, step)) / _NUDGE)


def _fill(shares: Sequence[float], floors: Sequence[float], spare: float) -> list[float]:
    """max(floor, c·share) for each class, with the c that adds `spare` to the floors in all."""
    free = list(range(len(shares)))
    while True:
        c = sum([floors[i] for i in free], spare) / sum([shares[i] for i in free])
        above = [i for i in free if c * shares[i] >= floors[i]]
        if len(above) in (0, len(free)):
            return [max(floor, c * share) for floor, share in zip(floors, shares)]
        free = above
