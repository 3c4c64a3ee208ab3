"""Where the priorities of all classes meet: real sizes, and step counts that are nearly right."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, TypeVar

from xsrm_ref.exact import Exact

N = TypeVar("N", float, Fraction)

_SMOOTH = 6  # From here on both priorities are close to a power of m.
_ROUNDS = 80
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
    total: float,
    accuracy: float,
    rounds: int,
) -> list[float]:
    """Real sizes, none below its floor, that sum to `total` and equalise weight × shape.

    The shape is m^(-3/2) times a factor that varies slowly. Freezing that factor gives sizes in
    closed form, and each round gains about a factor 3 ln m in accuracy.
    """
    sizes = [total / len(weights)] * len(weights)
    for _ in range(rounds):
        shares = [x * (w * shape(x)) ** (2 / 3) for w, x in zip(weights, sizes, strict=True)]
        previous, sizes = sizes, _fill(shares, floors, total)
        if all(abs(x - y) <= accuracy + 1e-15 * x for x, y in zip(sizes, previous, strict=True)):
            break
    return sizes


def _fill(shares: Sequence[N], floors: Sequence[N], total: N) -> list[N]:
    """max(floor, c·share) for each class, with the c that makes the sum `total`."""
    free = list(range(len(shares)))
    while True:
        held = sum([floors[i] for i in set(range(len(shares))).difference(free)])
        c = (total - held) / sum([shares[i] for i in free])
        above = [i for i in free if c * shares[i] >= floors[i]]
        if len(above) in (0, len(free)):
            return [max(floor, c * share) for floor, share in zip(floors, shares, strict=True)]
        free = above


def estimate(rule: Priorities, starts: dict[int, int], t: int) -> dict[int, int]:
    """The number of steps of each class, to within a few."""
    if t <= len(starts):
        return dict.fromkeys(starts, 0)
    step, floors = rule.step, list(starts.values())
    total = sum(floors) + t * step
    weights = [rule.weights[i] for i in starts]

    def shape(x: float) -> float:  # A step is taken about half a step before its end.
        m = max(x - step / 2, _SMOOTH, step / 2)
        return float(rule.shape(m, step) * max(1, m / x) ** 1.5)

    sizes: Sequence[Any]
    sizes = level(weights, shape, [float(m) for m in floors], float(total), step / 4, _ROUNDS)
    if total > _BEYOND_DOUBLES * step:
        sizes = _polish(rule, starts, total, [Fraction(x) for x in sizes])
    return {
        i: max(0, round((x - start) / step))
        for (i, start), x in zip(starts.items(), sizes, strict=True)
    }


def _polish(
    rule: Priorities, starts: dict[int, int], total: int, sizes: list[Fraction]
) -> list[Fraction]:
    """Newton steps past the reach of doubles, on the exact ratios of the priorities."""
    floors = [Fraction(start) for start in starts.values()]
    digits = len(str(total)) + 3
    for _ in range(_ROUNDS):
        at = [max(_SMOOTH, int(x) - rule.step // 2) for x in sizes]
        values = [
            Fraction(rule.exact(i, m).digits(digits)) for i, m in zip(starts, at, strict=True)
        ]
        _, cutoff = max(
            zip(
                [(x > floor, x) for x, floor in zip(sizes, floors, strict=True)],
                values,
                strict=True,
            )
        )
        shares = []
        for x, m, value in zip(sizes, at, values, strict=True):
            ratio, power = value / cutoff, 1 / (1.5 - 0.5 / math.log(m))
            near = 0.5 < ratio < 2
            factor = (
                1 + Fraction(math.expm1(power * math.log1p(ratio - 1)))
                if near
                else Fraction(float(ratio) ** power)
            )
            shares.append(x * factor)
        previous, sizes = (
            sizes,
            [Fraction(round(x)) for x in _fill(shares, floors, Fraction(total))],
        )
        # One such step leaves an error of under a thousandth of its own length.
        if all(abs(x - y) <= 1000 * rule.step for x, y in zip(sizes, previous, strict=True)):
            break
    return sizes
