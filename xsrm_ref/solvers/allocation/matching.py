"""How many steps a rule needs before ε(m,k) is as low as at some other m."""

from collections.abc import Sequence
from itertools import islice

from xsrm_ref.paper.loss import Vector
from xsrm_ref.solvers.allocation.bisection import first
from xsrm_ref.solvers.allocation.curves import Curve
from xsrm_ref.solvers.allocation.enclosed import ZERO, total
from xsrm_ref.solvers.allocation.states import States

HORIZON = 10
"""Where ε may rise with m, a rule may never match. It is followed to this multiple of the total."""


def steps_to_match(states: States, curves: Sequence[Curve], optimum: Vector) -> int | None:
    """The least t with ε(m(t),k) ≤ ε(optimum,k), for steps of one example."""
    start = states.after(0)

    def matches(m: Vector) -> bool:
        # The classes on which the two agree cancel, so that a near tie is cheap to settle.
        differing = [i for i, m_i in enumerate(m) if m_i != optimum[i]]
        here, there = (total([curves[i].value(own[i]) for i in differing]) for own in (m, optimum))
        return not differing or here <= there

    if all(map(_always_falls, curves, start)):
        # A smaller total cannot match: more examples would then beat the optimum.
        return first(lambda t: matches(states.after(t)), sum(optimum) - sum(start))
    walk = islice(states, HORIZON * sum(optimum) - sum(start) + 1)
    return next((t for t, m in enumerate(walk) if matches(m)), None)


def _always_falls(curve: Curve, start: int) -> bool:
    if curve.convex_from is None:
        return False
    return all(curve.gain(m, 1) > ZERO for m in range(start, curve.convex_from))
