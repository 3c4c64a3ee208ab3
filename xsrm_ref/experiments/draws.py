"""Known densities as a source."""

from collections.abc import Sequence
from random import Random
from typing import Any

from xsrm_ref import inputs, limits
from xsrm_ref.experiments.densities import Density
from xsrm_ref.inputs import Labels


class Draws:
    """A problem's source, with a stream of its own for each class."""

    def __init__(self, classes: Labels, densities: Sequence[Density], seed: int) -> None:
        self.classes, self._densities = classes, densities
        self._streams = [Random(f"{seed}/{i}") for i in range(len(self.classes))]

    def __call__(self, i: int, count: int) -> list[Any]:
        density = self._densities[inputs.class_index(i, len(self.classes))]
        if inputs.whole(count, "count", least=0) > limits.POINTS:
            raise limits.refusal("POINTS", f"count is {count:,}", "draw fewer points")
        return [density.draw(self._streams[i]) for _ in range(count)]
