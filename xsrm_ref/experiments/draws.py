"""Known densities as a source."""

from collections.abc import Sequence
from random import Random
from typing import Any

from xsrm_ref import inputs, limits
from xsrm_ref.experiments.densities import Density, Discrete
from xsrm_ref.inputs import Counts, Labels
from xsrm_ref.oracle.streams import Streams
from xsrm_ref.paper.loss import Zeta


class Draws(Streams):
    """A problem's source, with a seeded stream for each class."""

    def __init__(
        self, classes: Labels, densities: Sequence[Density], seed: int, used: Counts | None = None
    ) -> None:
        super().__init__(classes, used)
        _check_count(max(self.used), "used")
        self._densities, self._seed = densities, seed
        self._generators: dict[int, tuple[Random, int]] = {}  # Each with the points it has given.
        self._held: dict[int, frozenset[Any]] = {}

    def _points(self, i: int, start: int, count: int) -> list[Any]:
        _check_count(count, "count")
        # The generator is taken out while in use, so that an interrupt leaves none half way.
        generator, place = self._generators.pop(i, (None, 0))
        if generator is None or place > start:
            generator, place = Random(f"{self._seed}/{i}"), 0
        draw = self._densities[i].draw
        for _ in range(start - place):
            draw(generator)
        points = [draw(generator) for _ in range(count)]
        self._generators[i] = generator, start + count
        if i in self._held and not self._held[i].isdisjoint(points):
            raise ValueError(
                f"the source has come to a point of {inputs.class_name(i, self.classes)} that "
                "resume holds: use another seed, or start past those points with used="
            )
        return points

    def go_past(self, held: Zeta) -> None:
        self._held = {}
        super().go_past(held)

    def _avoid(self, held: Zeta) -> None:
        """A continuous density gives no point twice, so an equal point is the same example."""
        guarded = {}
        for i, own in enumerate(held):
            if not isinstance(self._densities[i], Discrete):
                guarded[i] = frozenset(map(inputs.hashable, own))
                for _ in own:
                    if self._points(i, self.used[i], 1)[0] not in guarded[i]:
                        break
                    self.used[i] += 1
        self._held = guarded

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_generators": {}}


def _check_count(count: int, name: str) -> None:
    if count > limits.POINTS:
        raise limits.refusal("POINTS", f"{name} is {count:,}", "draw fewer points")
