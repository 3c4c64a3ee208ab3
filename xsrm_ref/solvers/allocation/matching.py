"""How many steps a rule needs before ε(m,k) is as low as at some other m."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from itertools import islice

from xsrm_ref import limits
from xsrm_ref.paper.loss import Vector
from xsrm_ref.solvers.allocation.bisection import first
from xsrm_ref.solvers.allocation.curves import Curve
from xsrm_ref.solvers.allocation.enclosed import ZERO, Enclosed, multiple, total
from xsrm_ref.solvers.allocation.states import States

HORIZON = 10
"""Where ε may rise with m, a rule may never match. It is followed to this multiple of the total."""

_SECANTS = 20  # A few come near, and then each gains up to the digits of a double.
_IN_DOUBLES = 10**14  # Past so many steps, doubles no longer show the fall of one.


def steps_to_match(states: States, curves: Sequence[Curve], optimum: Vector) -> int | None:
    """The least t with ε(m(t),k) ≤ ε(optimum,k), for steps of one example."""
    start = states.after(0)

    def excess(m: Vector) -> Enclosed:
        # The classes on which the two agree cancel, so that a near tie is cheap to settle.
        differing = [i for i, m_i in enumerate(m) if m_i != optimum[i]]
        here, there = (total([curves[i].value(own[i]) for i in differing]) for own in (m, optimum))
        return multiple(here, 1, minus=there) if differing else ZERO

    if all(map(_always_falls, curves, start)):
        # A smaller total cannot match: more examples would then beat the optimum.
        return _root(cache(lambda t: excess(states.after(t))), sum(optimum) - sum(start))
    # Doubles show at once that most states lie above the optimum.
    roughs, target = [curve.rough for curve in curves], total([*map(Curve.value, curves, optimum)])
    above = target.rough + 4 * target.error
    most = min(HORIZON * sum(optimum) - sum(start), HORIZON * limits.PENALTY_VALUES // len(start))
    for t, m in enumerate(islice(states, most + 1)):
        if not above < math.fsum([f(m_i) for f, m_i in zip(roughs, m)]) and excess(m) <= ZERO:
            return t
    return None


def _root(excess: Callable[[int], Enclosed], low: int) -> int:
    """The least t ≥ low at which a falling excess is at most 0. Secants only say where to start."""

    @cache
    def height(t: int) -> float:
        return excess(t).rough if t < _IN_DOUBLES else float(excess(t).exact())

    if excess(low) <= ZERO:
        return low
    old, t = low, low + 1 + low // 1000
    for _ in range(_SECANTS):
        if t == old or not (slope := (height(t) - height(old)) / (t - old)) < 0:
            break
        old, t = t, min(max(low, t - round(height(t) / slope)), HORIZON * t)
    if excess(t) > ZERO:
        return first(lambda later: excess(later) <= ZERO, t + 1)
    return t + 1 - first(lambda back: excess(max(low, t - back)) > ZERO, 1)


def _always_falls(curve: Curve, start: int) -> bool:
    if curve.convex_from is None:
        return False
    return all(curve.gain(m, 1) > ZERO for m in range(start, curve.convex_from))
