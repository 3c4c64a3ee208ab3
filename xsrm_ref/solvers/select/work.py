"""The limits on one search. A step is about one arithmetic operation on an entry of a list."""

from xsrm_ref import limits

_WAY_OUT = "use fewer classes or points, a coarser grid or tree, or raise the limit"
FREE_PASSES = 300  # Over a sample, which a search by ERM may make however long that is.
_DOZEN = 12
_STEPS_PER_CLASS = 150  # What a search does with the result of one pass.


class Work:
    """Counts steps against `limits.STEPS`, and states against `limits.STATES`."""

    def __init__(self, classes: int, advice: str, rate: float = 1) -> None:
        """Each step counts `rate` times against the limit."""
        self._classes, self._way_out = classes, f"{advice}, or {_WAY_OUT}"
        self.steps = self._free = 0
        self._rate = rate

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps * self._rate > limits.STEPS and self.steps > self._free:
            raise limits.refusal("STEPS", "the exact search needs more steps", self._way_out)

    def allow(self, steps: int) -> None:
        """The limit is on the difficulty of a sample, not on its length, which needs this many.

        A search among few classes nearly always ends, so it is allowed more.
        """
        self._free = steps * max(_DOZEN, self._classes) // self._classes

    def count_pass(self, steps: int) -> None:
        self.spend(steps + _STEPS_PER_CLASS * self._classes)

    def hold(self, states: int) -> None:
        """A sweep may hold this many states for each class."""
        if states * self._classes > limits.STATES:
            raise limits.refusal("STATES", "the exact search needs more states", self._way_out)

    def list_ties(self, ties: int) -> None:
        """Each has an entry for each class."""
        if ties * self._classes > limits.ENUMERATION:
            cause = f"at least {ties:,} classifiers tie, with {ties * self._classes:,} entries of k"
            raise limits.refusal("ENUMERATION", cause, "unequal priors break such ties")


class OutOfTime(Exception):
    """One way to close a box has had its share of the steps."""


class Share(Work):
    """Some of a search's steps, for a part that can be given up."""

    def __init__(self, whole: Work, steps: float) -> None:
        super().__init__(whole._classes, "")
        self._whole, self._most = whole, steps

    def spend(self, steps: int) -> None:
        self._whole.spend(steps)
        self.steps += steps
        if self.steps > self._most:
            raise OutOfTime

    def hold(self, states: int) -> None:
        self._whole.hold(states)
