"""The limits on one search. A step is about one arithmetic operation on an entry of a list."""

from decimal import ROUND_CEILING

from xsrm_ref import limits
from xsrm_ref.exact.enclosure import context
from xsrm_ref.solvers.select.model import Model

_WAY_OUT = "use fewer classes or points, or a grid, or raise the limit"
_FREE_PASSES = 300  # The limit is on the difficulty of a sample, not on its length.
_STEPS_PER_CLASS = 200  # What a search does with the result of one pass.


class Work:
    """Counts steps against `limits.STEPS`, and states against `limits.STATES`."""

    def __init__(self, model: Model) -> None:
        self._classes, self._pass = len(model.most), 2 * sum(model.most)
        self.steps = 0

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > limits.STEPS + _FREE_PASSES * self._pass:
            raise limits.refusal("STEPS", "the exact search needs more steps", _WAY_OUT)

    def count_pass(self) -> None:
        self.spend(self._pass + _STEPS_PER_CLASS * self._classes)

    def hold(self, states: int) -> None:
        """A sweep may hold this many states for each class."""
        if states * self._classes > limits.STATES:
            raise limits.refusal("STATES", "the exact search needs more states", _WAY_OUT)


def at_most(x: float) -> str:
    """A figure for a refusal, rounded up."""
    return f"{context(3, ROUND_CEILING).create_decimal_from_float(max(0.0, x)):g}"
