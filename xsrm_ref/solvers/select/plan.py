"""What one search of a run advises the next. Only speed depends on this module, never an answer."""

from collections.abc import Callable
from dataclasses import dataclass

from xsrm_ref.paper.loss import Vector
from xsrm_ref.solvers.select.pricing import FEW
from xsrm_ref.solvers.select.relaxation import Relaxation

LONG_STEP = 12  # Points.
_REST = 3  # Once passes have done badly, they rest for this many times as long as they took.
_STEPS_PER_CLASS = 3000  # The fallback seldom needs these and half of the sample's allowance.


@dataclass
class Plan:
    """As it starts, it is that of a single search."""

    offer: Callable[[Relaxation], None] | None = None
    """Makes the last search's classifier an incumbent."""
    headroom: float = 0.0
    counts: Vector = ()
    fell_back: bool = False
    _credit: int = 0
    _hard_steps: int = 0  # The least that a hard search has lately taken. It fades.
    _points: int = 0

    @property
    def is_hard(self) -> bool:
        """Whether to turn to the fallback without trying a plain sweep."""
        return self._credit > 0

    def move_to(self, points: int) -> None:
        """After a long step, what was hard may be easy, and old multipliers mislead."""
        if points > self._points + LONG_STEP:
            self._credit = 0
        self._points = points

    def note(self, relaxation: Relaxation, fell_back: bool) -> None:
        """Learns from a search that has ended."""
        steps, classes = relaxation.work.steps, len(relaxation.classes)
        self.counts, self.fell_back = relaxation.counts(), fell_back
        usual = relaxation.model.allowance // 2 + _STEPS_PER_CLASS * classes
        if self.is_hard:
            self._credit, self._hard_steps = self._credit - steps, min(self._hard_steps, steps)
        elif classes > FEW and (fell_back or steps > usual):
            if steps > self._hard_steps:
                self._credit, self._hard_steps = _REST * steps, 100 * steps
            else:
                self._hard_steps -= self._hard_steps // 16
