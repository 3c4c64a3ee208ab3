"""§3, Definitions 1 and 2: increasing sample-size sequences.

As printed, no finite prefix can refute either definition, since each only asks that some T exist.
So a prefix m(0), m(1), … is checked against a stated witness. "Increasing" for T means never
falling: for Δ < M no strictly increasing integer T exists.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Any

from xsrm_ref import checks
from xsrm_ref.checks import Number, Vector

Prefix = Iterable[Iterable[int]]
Bound = Callable[[int], Any]
"""The function T of Definition 1(b), for N = 1, 2, …"""


@dataclass(frozen=True)
class Verdict:
    """True if the prefix passes. Otherwise m(`step`) is the first vector that breaks `clause`."""

    holds: bool
    step: int | None = None
    clause: str | None = None
    reason: str | None = None

    def __bool__(self) -> bool:
        return self.holds


@dataclass(frozen=True)
class Witness:
    """The tightest witness for a prefix.

    `bounds` holds the greatest integers T(1), T(2), … that Definition 1(b) allows, and `const` is
    the least constant of Definition 2 for that T. `stall` is the most steps for which T keeps one
    value. It shows a starved class, which Definition 2 overlooks if T never rises by exactly 1.
    """

    bounds: tuple[int, ...]
    const: int
    stall: int

    def T(self, N: int) -> int:
        """T(N), for the N that the prefix decides."""
        if not 1 <= N <= len(self.bounds):
            raise ValueError(f"N is {N}, but the prefix decides T(1) to T({len(self.bounds)})")
        return self.bounds[N - 1]


def check_increasing(prefix: Prefix, T: Bound) -> Verdict:
    """Definition 1: (a) at each n some mⱼ grows and none shrinks; (b) n > N gives mᵢ(n) > T(N).

    >>> check_increasing([(3, 3), (4, 3), (5, 3), (6, 3)], lambda N: N + 1).reason
    'class 1 has 3 examples, not more than T(2) = 3'
    """
    return _first_failure(_vectors(prefix), T, None)


def check_generating(prefix: Prefix, T: Bound, const: Number) -> Verdict:
    """Definition 2: Definition 1 holds with T, and T(N′) = T(N) + 1 gives |N′ - N| ≤ const."""
    return _first_failure(_vectors(prefix), T, checks.constant(const, zero_allowed=True))


def tightest_witness(prefix: Prefix) -> Witness:
    """The greatest T and then the least const that a prefix allows. It must satisfy 1(a).

    >>> tightest_witness([(3, 3), (4, 3), (4, 4), (5, 4), (5, 5), (6, 5)])
    Witness(bounds=(3, 3, 4, 4), const=3, stall=2)
    """
    m = _vectors(prefix)
    if not (verdict := _first_failure(m, lambda N: -1, None)):
        raise ValueError(f"prefix has no witness: at step {verdict.step}, {verdict.reason}")
    bounds = tuple(min(vector) - 1 for vector in m[2:])
    plateaus = [(value, len(list(steps))) for value, steps in groupby(bounds)]
    spans = [a + b - 1 for (low, a), (high, b) in pairwise(plateaus) if high == low + 1]
    return Witness(bounds, max(spans, default=0), max((a for _, a in plateaus), default=0))


def _first_failure(m: list[Vector], T: Bound, const: Any) -> Verdict:
    first_at: dict[Any, int] = {}  # The least N with each value of T.
    previous = None
    for n in range(1, len(m)):
        for i, (before, after) in enumerate(zip(m[n - 1], m[n])):
            if after < before:
                return Verdict(False, n, "1(a)", f"class {i} shrinks from {before} to {after}")
        if m[n] == m[n - 1]:
            return Verdict(False, n, "1(a)", "no class grows")
        if n == 1:
            continue
        # Neither m nor T falls, so N = n - 1 is the hardest case for m(n).
        N, least = n - 1, min(m[n])
        bound = T(N)
        if previous is not None and bound < previous:
            return Verdict(False, n, "1(b)", f"T falls from {previous} to T({N}) = {bound}")
        if not least > bound:
            reason = (
                f"class {m[n].index(least)} has {least} examples, not more than T({N}) = {bound}"
            )
            return Verdict(False, n, "1(b)", reason)
        previous = bound
        first_at.setdefault(bound, N)
        below = first_at.get(bound - 1, N)
        if const is not None and N - below > const:
            reason = f"T({N}) = T({below}) + 1, and {N} - {below} is more than const = {const}"
            return Verdict(False, n, "2", reason)
    return Verdict(True)


def _vectors(prefix: Prefix) -> list[Vector]:
    m: list[Vector] = []
    for n, vector in enumerate(checks.items(prefix, "prefix")):
        m.append(checks.vector(vector, f"prefix[{n}]", len(m[0]) if m else None, least=0))
    if not m:
        raise ValueError("prefix is empty")
    return m
