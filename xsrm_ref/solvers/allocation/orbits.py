"""Sets of allocations that are closed under swapping interchangeable classes."""

from bisect import bisect_right, insort
from collections import Counter
from collections.abc import Iterator, Sequence
from math import factorial, prod
from typing import NamedTuple

from xsrm_ref.paper.loss import Vector


class Orbit(NamedTuple):
    """Every allocation that adds `moves[g]` to the classes `groups[g]` of `base`, in any order.

    Both are ascending within a group.
    """

    base: Vector
    groups: tuple[Vector, ...] = ()
    moves: tuple[Vector, ...] = ()

    def size(self) -> int:
        """The number of allocations."""
        return prod(
            factorial(len(own)) // prod(map(factorial, Counter(own).values())) for own in self.moves
        )

    def distance(self, m: Sequence[int]) -> int:
        """The least ℓ₁ distance from m. Matching in sorted order is optimal on a line."""
        left = [m_i - base for m_i, base in zip(m, self.base)]
        for group, own in zip(self.groups, self.moves):
            for i, move in zip(sorted(group, key=left.__getitem__), own):
                left[i] -= move
        return sum(map(abs, left))

    def members(self) -> Iterator[Vector]:
        """The allocations in lexicographic order."""
        places = sorted((i, g) for g, group in enumerate(self.groups) for i in group)
        for moves in _arrangements([g for _, g in places], self.moves):
            m = list(self.base)
            for (i, _), move in zip(places, moves):
                m[i] += move
            yield tuple(m)


def _arrangements(group_of: Sequence[int], moves: Sequence[Vector]) -> Iterator[Vector]:
    """Every way to give each place a move of its group, in lexicographic order."""
    placed: list[int] = []
    unused = [list(own) for own in moves]
    while True:
        placed += [unused[g].pop(0) for g in group_of[len(placed) :]]
        yield tuple(placed)
        # Raise the last place that can take a larger unused move, by as little as possible.
        while placed:
            move = placed.pop()
            own = unused[group_of[len(placed)]]
            insort(own, move)
            if (larger := bisect_right(own, move)) < len(own):
                placed.append(own.pop(larger))
                break
        else:
            return
