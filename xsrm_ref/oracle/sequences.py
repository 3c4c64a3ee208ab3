"""Definitions 1 and 2 on a user's prefix m(0), m(1), …"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby, pairwise

from xsrm_ref import inputs
from xsrm_ref.inputs import Counts, Number
from xsrm_ref.paper.loss import Vector
from xsrm_ref.paper.sequences import Bound, Breach, definition_1a, definition_1b, definition_2

Prefix = Iterable[Counts]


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
    m = _vectors(prefix)
    return _verdict(definition_1a(m), definition_1b(m, T))


def check_generating(prefix: Prefix, T: Bound, const: Number) -> Verdict:
    """Definition 2: Definition 1 holds with T, and T(N′) = T(N) + 1 gives |N′ - N| ≤ const."""
    m, const = _vectors(prefix), inputs.constant(const, zero_allowed=True)
    return _verdict(definition_1a(m), definition_1b(m, T), definition_2(m, T, const))


def tightest_witness(prefix: Prefix) -> Witness:
    """The greatest T and then the least const that a prefix allows. It must satisfy 1(a).

    >>> tightest_witness([(3, 3), (4, 3), (4, 4), (5, 4), (5, 5), (6, 5)])
    Witness(bounds=(3, 3, 4, 4), const=3, stall=2)
    """
    m = _vectors(prefix)
    if not (verdict := _verdict(definition_1a(m))):
        raise ValueError(f"prefix has no witness: at step {verdict.step}, {verdict.reason}")
    bounds = tuple(min(vector) - 1 for vector in m[2:])
    plateaus = [(value, len(list(steps))) for value, steps in groupby(bounds)]
    spans = [a + b - 1 for (low, a), (high, b) in pairwise(plateaus) if high == low + 1]
    return Witness(bounds, max(spans, default=0), max((a for _, a in plateaus), default=0))


def _verdict(*clauses: Iterable[Breach]) -> Verdict:
    """The earliest breach of any clause."""
    firsts = [breach for clause in clauses if (breach := next(iter(clause), None))]
    return Verdict(False, *min(firsts)) if firsts else Verdict(True)


def _vectors(prefix: Prefix) -> list[Vector]:
    rows = {f"prefix[{n}]": row for n, row in enumerate(inputs.items(prefix, "prefix"))}
    if not rows:
        raise ValueError("prefix is empty")
    given = inputs.PerClass(**rows)
    return [given.vector(name, least=0) for name in rows]
