"""Taking a subject up one climb, for as long as it keeps pace."""

from collections.abc import Callable, Sequence
from typing import Any

from xsrm_ref.conformance.checks.options import Options
from xsrm_ref.conformance.checks.results import Failure, Reach
from xsrm_ref.conformance.operations.shared.base import Case, Operation
from xsrm_ref.conformance.operations.shared.climbs import Climb
from xsrm_ref.conformance.requests import make_case
from xsrm_ref.conformance.transport.data import Unsupported
from xsrm_ref.limits import LimitError

SLOW = 0.5
"""Seconds that the answers of one size are expected to take at most. Memory takes time to fill,
so this also bounds the memory of an exhaustive search."""

ALLOWANCE = 1.0
"""Seconds of the subject's time, after which a climb starts no further size."""

EXHAUSTIVE = 32
"""Up to this size the subject may be trying every labelling, so no climb has more patience."""

THOROUGH = 3
_STEEP = 5
_NOISE = 0.001  # Seconds below which a time says nothing about growth.

Examine = Callable[[Case], float]
"""Judges one answer and gives its time. It raises `Failure` or `Unsupported`."""


def ascend(op: Operation, climb: Climb[Any], options: Options, examine: Examine) -> Reach:
    """How far the subject got. A wrong answer or a crash is a `Failure`, which carries that too."""
    terms, fixed = options.terms, options.size(f"{op.name}/{climb.check}")
    rounds = THOROUGH if options.thorough else 1
    structures, reached, times = op.structures(terms), 0, list[list[float]]()
    for size in climb.ladder:
        if fixed is not None and size > fixed:
            return Reach(climb.unit, reached, "fixed")
        patience = rounds * (climb.patience if size > EXHAUSTIVE else 1)
        if fixed is None and is_too_slow(times, patience):
            return Reach(climb.unit, reached, "slow")
        answered: list[tuple[str, float]] = []
        try:
            for rung in climb.rungs(size, structures, terms, f"{options.seed} {op.name}", rounds):
                for values in climb.build(rung):
                    if not (case := make_case(op, op.named(values), terms)):
                        return Reach(climb.unit, reached, "precision")
                    try:
                        answered.append((rung.structure, examine(case)))
                    except Unsupported:
                        if reached:
                            return Reach(climb.unit, reached, "declined")
        except Failure as failure:
            if failure.exhausted and fixed is None:
                return Reach(climb.unit, reached, "slow" if failure.hung else "out of room")
            failure.reach = Reach(climb.unit, reached, "failed", size)
            raise
        except LimitError:
            return Reach(climb.unit, reached, "the oracle's limit")
        if not answered:
            return Reach(climb.unit, reached, "declined")
        # A structure that is declined from the start is left out from here on.
        structures, reached = tuple(dict(answered)), size
        times.append([seconds for _, seconds in answered])
    return Reach(climb.unit, reached, "top")


def is_too_slow(times: Sequence[Sequence[float]], patience: float) -> bool:
    """Whether the next size is expected to be slow, given the time of each answer at each size."""
    first, second, last = map(_typical, [[0.0], [0.0], [0.0], *times][-3:])
    before, now = second / first, last / second
    # Inputs of one size differ by chance, so a gentle growth counts once it has shown twice.
    growth = now if now > _STEEP else max(1, min(before, now))
    totals = [sum(each) for each in times] or [0]
    overhead = min(totals)  # What any answer costs is no reason to stop.
    expected, spent = totals[-1] * growth - overhead, sum(totals) - overhead * len(totals)
    return expected > SLOW * patience or spent > ALLOWANCE * patience


def _typical(times: Sequence[float]) -> float:
    """The median, but not the slowest of two: that may have met a pause."""
    return max(_NOISE, sorted(times)[max(0, min(len(times) // 2, len(times) - 2))])
