"""All that the search over k asks of a structure. docs/solvers.md has the glossary and the lemmas.

A classifier is made of pieces, each with one class: runs of the line, or leaves of a tree. Its
gain is the weight of the points that it labels rightly. Class i spends 2 for each piece. If the
levels are 1, 2, 3, …, the class of the last piece spends 1 less. kᵢ is what the class spends, or
the least level if that is more.
"""

from collections.abc import Sequence
from operator import mul
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from xsrm_ref.paper.loss import Vector

if TYPE_CHECKING:
    from xsrm_ref.solvers.select.frontier import Frontier

States = dict[int, tuple[int, Any]]
"""For each packed vector of what the classes spend, the greatest gain and a witness of it."""


class Priced(NamedTuple):
    """The classifier of greatest value, which is its gain less its prices, plus its rebate."""

    value: int
    counts: Vector
    witness: Any
    steps: int = 0
    """The work of finding it, as `limits.STEPS` counts work."""
    last: int | None = None
    """The class that has the last piece, if any has."""
    runner_up: int = 0
    """The greatest value with another last class, or with a last piece that holds no point."""


class Model(Protocol):
    """One sample in one structure. `best` and `sweep` break ties by one fixed order."""

    @property
    def most(self) -> Sequence[int]:
        """For each class, a number of pieces that no classifier need exceed."""

    @property
    def stakes(self) -> Sequence[int] | None:
        """Each class's whole weight, if its pieces can be given to others that gain no piece."""

    @property
    def allowance(self) -> int:
        """The steps that even an easy sample of this length may need."""

    def best(self, prices: Sequence[int], rebates: Sequence[int]) -> Priced:
        """The best classifier if a piece of class i costs prices[i], less rebates[i] if last."""

    def sweep(self, frontier: "Frontier") -> States:
        """Whole classifiers, built up piece by piece from those that the frontier keeps."""


def dot(prices: Sequence[int], counts: Sequence[int]) -> int:
    return sum(map(mul, prices, counts))
