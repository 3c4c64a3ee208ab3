"""Whether a failure shows on a subject that starts afresh, and which earlier calls it needs."""

from collections.abc import Sequence
from contextlib import closing, suppress

from xsrm_ref.conformance.checks.caller import Caller
from xsrm_ref.conformance.checks.results import Failure
from xsrm_ref.conformance.operations.shared.base import Case
from xsrm_ref.conformance.transport.data import Unsupported
from xsrm_ref.conformance.transport.subjects import Subject

RESTARTS = 30
"""Spent at most on finding the fewest calls."""


class Replayer:
    """Starting a subject is slow. So while its failures stand alone, one copy confirms them all."""

    def __init__(self, subject: Subject, timeout: float) -> None:
        self._subject, self._timeout = subject, timeout
        self._witness: Caller | None = None

    def calls_needed(self, failure: Failure) -> Sequence[Case] | None:
        """The earlier calls that bring the failure about, or None if it does not repeat."""
        if not failure.earlier or failure.hung:
            return ()
        if (
            self._witness
            and self._witness.calls[-1:]
            and self._witness.calls[-1].op is not failure.case.op
        ):
            self.close()
        self._witness = self._witness or Caller(self._subject.fresh(), self._timeout)
        try:
            if _fails(self._witness, [], failure.case):
                return ()
            self.close()
            return self._fewest(failure)
        except ValueError:  # A module that only this process can import.
            return ()

    def close(self) -> None:
        if self._witness:
            self._witness.subject.close()
            self._witness = None

    def _fewest(self, failure: Failure) -> Sequence[Case] | None:
        restarts = 0

        def shows(calls: Sequence[Case]) -> bool:
            nonlocal restarts
            restarts += 1
            with closing(self._subject.fresh()) as subject:
                return _fails(Caller(subject, self._timeout), calls, failure.case)

        every = failure.earlier
        related = [case for case in every if case.op is failure.case.op]
        calls = next(filter(shows, ([], every[-1:], related, every)), None)
        while calls and len(calls) > 1 and restarts < RESTARTS:
            middle = len(calls) // 2
            if not (half := next(filter(shows, (calls[middle:], calls[:middle])), None)):
                break
            calls = half
        return calls


def _fails(caller: Caller, earlier: Sequence[Case], case: Case) -> bool:
    for call in earlier:
        with suppress(Unsupported, Failure):
            caller.ask(call)
    try:
        with suppress(Unsupported):
            caller.judge(case, caller.ask(case))
    except Failure:
        return True
    return False
