"""The tree that halves the coordinates of a box in turn. It is never written out."""

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property

from xsrm_ref import inputs
from xsrm_ref.inputs import Real
from xsrm_ref.inputs.boxes import Box
from xsrm_ref.solvers.tree.nodes import Span
from xsrm_ref.structures.prunings.space import Point, Space
from xsrm_ref.structures.prunings.tree import Branch, Split


def simplest(x: Fraction) -> Real:
    """x as a float, if a float equals it. That reads better and compares faster."""
    return float(x) if abs(x) < 2**53 and float(x) == x else x


@dataclass(frozen=True)
class Dyadic:
    """A leaf's number has one binary digit for each cut on its path, 1 for a step to the right."""

    box: Box
    depth: int
    space: Space

    @property
    def leaves(self) -> int:
        """The number of leaves."""
        return 1 << self.depth

    @property
    def root(self) -> Span:
        """The node that holds every leaf."""
        return 0, self.leaves

    def branch(self, node: Span) -> Branch[Span]:
        """The node's split and its children, or None for a leaf."""
        first, last = node
        if last - first == 1:
            return None
        middle, d = self.middle(node), len(self.box)
        path = format(middle, f"0{self.depth}b").rstrip("0")
        feature = (len(path) - 1) % d
        digits, (low, high) = path[feature::d], self.box[feature]
        cut = low + (high - low) * Fraction(int(digits, 2), 1 << len(digits))
        return Split(feature, simplest(cut)), (first, middle), (middle, last)

    def middle(self, node: Span) -> int:
        """The first leaf of the node's right child."""
        return sum(node) // 2

    def leaf(self, x: Point) -> int:
        """The number of the leaf that holds x. The outer cells reach beyond the box."""
        path, d = bytearray(self.depth), len(self.box)
        for feature, (factor, shift, divisor, last, layout) in enumerate(self._axes):
            value = x[feature]
            if type(value) is Decimal:  # Its exponent may ask for a billion digits.
                value = inputs.rational(value, "a coordinate")
            top, bottom = value.as_integer_ratio()
            cell = (top * factor - shift * bottom) // (divisor * bottom)
            cell = 0 if cell < 0 else last if cell > last else cell
            path[feature::d] = format(cell, layout).encode()
        return int(path or "0", 2)

    @cached_property
    def _axes(self) -> list[tuple[int, int, int, int, str]]:
        """For each feature that is cut, integers with cell = ⌊(x·factor - shift) / divisor⌋."""
        axes = []
        for feature, (low, high) in enumerate(self.box[: self.depth]):
            cuts = len(range(feature, self.depth, len(self.box)))
            (a, b), (c, d) = low.as_integer_ratio(), (high - low).as_integer_ratio()
            axes.append((b * d << cuts, a * d << cuts, b * c, (1 << cuts) - 1, f"0{cuts}b"))
        return axes

    def __repr__(self) -> str:
        sides = ", ".join(f"({simplest(low)}, {simplest(high)})" for low, high in self.box)
        return f"<dyadic tree of depth {self.depth} on [{sides}]>"
