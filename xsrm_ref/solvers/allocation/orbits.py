"""Sets of allocations that are closed under swapping interchangeable classes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import factorial, prod
from typing import NamedTuple

from xsrm_ref.paper.loss import Vector


class Orbit(NamedTuple):
    """Every allocation that gives the classes of `groups[g]` the sizes `sizes[g]`, in any order.

    Both are ascending within a group.
    """

    groups: tuple[Vector, ...]
    sizes: tuple[Vector, ...]

    def size(self) -> int:
        return prod(
            factorial(len(own)) // prod(map(factorial, Counter(own).values())) for own in self.sizes
        )

    def distance(self, m: Sequence[int]) -> int:
        """The least ℓ₁ distance from m. Matching in sorted order is optimal on a line."""
        return sum(
            abs(size - m_i)
            for group, own in zip(self.groups, self.sizes)
            for size, m_i in zip(own, sorted([m[i] for i in group]))
        )

    def members(self) -> Iterator[Vector]:
        """The allocations in lexicographic order."""
        places = sorted((i, g) for g, group in enumerate(self.groups) for i in group)
        group_of = [g for _, g in places]
        m: list[int] = []
        unused = [list(own) for own in self.sizes]
        while True:
            m += [unused[g].pop(0) for g in group_of[len(m) :]]
            yield tuple(m)
            # Raise the last place that can take a larger unused size, by as little as possible.
            while m:
                size = m.pop()
                own = unused[group_of[len(m)]]
                larger = next((other for other in own if other > size), None)
                own.append(size)
                own.sort()
                if larger is not None:
                    own.remove(larger)
                    m.append(larger)
                    break
            else:
                return
