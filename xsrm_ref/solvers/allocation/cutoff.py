"""Where the priorities of all classes meet: real sizes, and step counts that are nearly right."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeVar

from xsrm_ref.exact import Exact

N = TypeVar("N", float, Fraction)
S = TypeVar("S", int, float)

_SMOOTH = 6  # From here on both priorities are close to a power of m.
_ROUNDS = 10_000  # A few are enough, except near the peak of the score.
_BEYOND_DOUBLES = 1e14


def score(m: float, step: int) -> float:
    """f(m)/m in doubles, where f(m) = √(ln m / m)."""
    return math.sqrt(math.log(m) / m) / m


def gain(m: float, step: int) -> float:
    """f(m) - f(m + step) in doubles, where it is positive. Subtracting would cancel."""
    log, growth, after = math.log(m), math.log1p(step / m), m + step
    squares = (step / m * log - growth) / after
    return squares / (math.sqrt(log / m) + math.sqrt((log + growth) / after))


class Priorities(NamedTuple):
    """Class i's priority at size m: `weights[i] * shape(m, step)`, or exactly `exact(i, m)`."""

    weights: Sequence[float]
    shape: Callable[[float, int], float]
    exact: Callable[[int, int], Exact]
    step: int


def level(
    weights: Sequence[float],
    shape: Callable[[float], float],
    floors: Sequence[float],
    spare: float,
    accuracy: float = 0.0,
) -> list[float]:
    """Real sizes that add `spare` to the floors and, above them, equalise weight × shape.

    The shape is m^(-3/2) times a factor that varies slowly. Freezing that factor gives sizes in
    closed form, and each round gains about a factor 3 ln m in accuracy.
    """
    sizes = [floor + spare / len(floors) for floor in floors]
    for _ in range(_ROUNDS):
        shares = [x * (w * shape(x)) ** (2 / 3) for w, x in zip(weights, sizes)]
        previous, sizes = sizes, _fill(shares, floors, spare)
        if all(abs(x - y) <= accuracy + 1e-15 * x for x, y in zip(sizes, previous)):
            break
    return sizes


def _fill(shares: Sequence[N], floors: Sequence[N], spare: N) -> list[N]:
    """max(floor, c·share) for each class, with the c that adds `spare` to the floors in all."""
    free = list(range(len(shares)))
    while True:
        c = sum([floors[i] for i in free], spare) / sum([shares[i] for i in free])
        above = [i for i in free if c * shares[i] >= floors[i]]
        if len(above) in (0, len(free)):
            return [max(floor, c * share) for floor, share in zip(floors, shares)]
        free = above


def estimate(rule: Priorities, starts: dict[int, int], t: int) -> dict[int, int]:
    """The number of steps that each class takes, to within a few."""
    if t <= len(starts):
        return dict.fromkeys(starts, 0)
    step, spare = rule.step, t * rule.step

    def shape(x: float) -> float:
        m = _offered_at(x, step)
        return float(rule.shape(m, step) * max(1, m / x) ** 1.5)

    weights, floors = [rule.weights[i] for i in starts], [float(m) for m in starts.values()]
    sizes = [round(x) for x in level(weights, shape, floors, spare, step / 4)]
    if max(sizes) > _BEYOND_DOUBLES * step:
        for _ in range(len(str(max(sizes)))):  # Each step gains several digits.
            previous, sizes = sizes, _newton_step(rule, starts, spare, sizes)
            if all(abs(x - y) <= 1000 * step for x, y in zip(sizes, previous)):
                break
    pairs = zip(starts.items(), sizes)
    return {i: max(0, (x - start + step // 2) // step) for (i, start), x in pairs}


def _offered_at(x: S, step: int) -> S | int:
    """Where a step whose middle is x starts, or the least size at which a power law fits."""
    return max(x - step // 2, _SMOOTH, step // 2)


def _newton_step(
    rule: Priorities, starts: dict[int, int], spare: int, sizes: list[int]
) -> list[int]:
    """Sizes past the reach of doubles, from the exact ratio of each priority to the cut-off."""
    at = [_offered_at(x, rule.step) for x in sizes]
    digits = len(str(max(sizes))) + 3
    values = [Fraction(rule.exact(i, m).digits(digits)) for i, m in zip(starts, at)]
    floors = [Fraction(start) for start in starts.values()]
    cutoff = values[max(range(len(sizes)), key=lambda j: (sizes[j] > floors[j], sizes[j]))]
    shares = []
    for x, m, value in zip(sizes, at, values):
        x, ratio, power = max(x, m), value / cutoff, 1 / (1.5 - 0.5 / math.log(m))
        if 0.5 < ratio < 2:
            shares.append(x + x * Fraction(math.expm1(power * math.log1p(ratio - 1))))
        else:
            shares.append(x * Fraction(float(ratio) ** power))
    return [round(x) for x in _fill(shares, floors, Fraction(spare))]
