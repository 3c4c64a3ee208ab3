"""A climb: inputs that grow along one dimension, with everything else kept small."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product
from typing import Any, Generic, NamedTuple, TypeVar

from xsrm_ref.conformance.operations.shared.builder import Builder, seeded
from xsrm_ref.conformance.operations.shared.terms import Terms

T = TypeVar("T")

# Each ladder passes the powers of two and of ten, where integers, buffers and batches give out.
GRADUAL = (*range(2, 27), 28, 30, 33, 36, 40, 45, 52, 64, 80, 101, 130, 180, 260, 360)
GRADUAL += (520, 730, 1030, 1450, 2060, 4100, 8200, 16_400, 33_000, 66_000)
"""For a dimension in which an exhaustive search is exponential."""

DOUBLING = (4, 8, 16, 33, 64, 100, 129, 256, 512, 1000, 1025, 2048, *(4100 << j for j in range(5)))

EVERY_BIT = tuple(range(1, 53))
"""Exponents of two, for a number that an implementation may count up to."""

GAP_BITS = (4, 8, 12, 16, 20, 24, 27, 30, 32, 34, 36, 38)
"""A gap of 2⁻³⁸ is just above the default tolerance."""

SOME_BITS = (*GAP_BITS, 44, 48, 51, 52)

_JUST_BELOW = 1 - Fraction(1, 2**24)

COSTLY = 2000
"""Above this size the two structures share one input, and take one side of its edge each."""


def up_to(ladder: Sequence[int], top: int) -> tuple[int, ...]:
    return tuple([size for size in ladder if size <= top])


@dataclass(frozen=True)
class Rung(Builder):
    """The builder of one input of a climb."""

    size: int = 0
    structure: str = ""
    draw: int = 0
    """Counts the inputs of one size, so that they can take turns among variants."""
    tidy: bool = False
    """Points are left in order, so that they can be written down compactly."""

    def variant(self, *options: T) -> T:
        return options[self.draw % len(options)]

    def disordered(self, items: Sequence[T]) -> list[T]:
        """As they are, reversed, or mostly in an order of chance."""
        order = 0 if self.tidy else self.pick(0, 3)
        if order < 2:
            return list(items[:: 1 - 2 * order])
        return sorted(items, key=lambda _: self.pick(0, 1 << 40))

    def either_side(self, edge: Fraction, gap: Fraction) -> list[Fraction]:
        """A value just below the edge and one just above."""
        sides = [edge * (1 - gap), edge * (1 + gap)]
        if self.size > COSTLY and len(structures := self.terms.structures) == len(sides):
            return [sides[structures.index(self.structure)]]
        return sides


@dataclass(frozen=True)
class Climb(Generic[T]):
    """`build` gives the inputs of one size, or a problem from which operations make theirs."""

    name: str
    unit: str
    """How a size reads, as a format string."""
    ladder: Sequence[int]
    build: Callable[[Rung], T]
    draws: int = 1
    patience: int = 1
    """A factor on the time allowed, where a slow answer does not betray a large memory."""
    exported: int = 0
    """The size that the vector file holds, if any."""
    custom: bool = False
    """For the user's own structure, in place of the line."""

    @property
    def check(self) -> str:
        return f"climb-{self.name}"

    def through(
        self, convert: Callable[[Rung, T], Iterable[Any]], top: int = 0, **changes: Any
    ) -> "Climb[Any]":
        """The climb of an operation that makes its inputs from this one's, up to the size `top`."""
        changes |= {
            "ladder": up_to(self.ladder, top or self.ladder[-1]),
            "build": lambda b: convert(b, self.build(b)),
        }
        return replace(self, **changes)

    def rungs(
        self, size: int, structures: Sequence[str], terms: Terms, seed: str, rounds: int = 1
    ) -> Iterator[Rung]:
        """The builders of one size. Nothing but these arguments decides what they build."""
        for structure, draw in product(structures, range(self.draws * rounds)):
            pick = seeded(f"{seed} {self.name} {size} {draw} {structure if size <= COSTLY else ''}")
            yield Rung(pick, terms=terms, size=size, structure=structure, draw=draw)


class Cost(NamedTuple):
    """What an answer costs, as a linear function of one argument t."""

    fixed: Fraction
    slope: Fraction


def edge(best: Callable[[Fraction], Cost], low: Fraction, high: Fraction) -> Fraction | None:
    """The least t from `low` to `high` at which the best answer changes, if it does.

    Just below and just above it, a small error anywhere in the two rival answers picks the wrong
    one. So these inputs need every point to be counted, and every term to be right.
    """
    first, rival = best(low), best(high)
    while first.slope > rival.slope:
        t = (rival.fixed - first.fixed) / (first.slope - rival.slope)
        if t <= low:  # A tie at `low` itself.
            return low
        third = best(t * _JUST_BELOW)  # At t itself, a great many answers may tie.
        if third.slope <= rival.slope or third.slope >= first.slope:
            return t
        rival = third
    return None
