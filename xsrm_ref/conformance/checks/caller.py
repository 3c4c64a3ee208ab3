"""Putting cases to one subject, and remembering which it has had."""

from xsrm_ref.conformance.checks.results import Failure
from xsrm_ref.conformance.operations.shared.base import Case, Wrong
from xsrm_ref.conformance.transport.data import Crash, Hang, Json, Lost
from xsrm_ref.conformance.transport.subjects import Subject


class Caller:
    def __init__(self, subject: Subject, timeout: float) -> None:
        self.subject, self._timeout = subject, timeout
        self.calls: list[Case] = []
        """Since the subject last started."""

    def ask(self, case: Case) -> Json:
        """The subject's answer, in one form. Raises `Unsupported`, or a `Failure` for a crash."""
        self.calls.append(case)
        try:
            return case.op.read(case, self.subject.call(case.op.name, case.args, self._timeout))
        except Crash as crash:
            kind = isinstance(crash, Lost), isinstance(crash, Hang), crash.exhausted
            failure = Failure(case, str(crash), None, None, *kind, earlier=self.calls[:-1])
            if failure.lost:
                self.calls = []
            raise failure from None

    def judge(self, case: Case, answer: Json) -> None:
        """Raises `Failure` unless the paper allows the answer to the latest call."""
        try:
            case.judge(answer)
        except Wrong as wrong:
            raise Failure(
                case, wrong.reason, answer, wrong.allowed, earlier=self.calls[:-1]
            ) from None
