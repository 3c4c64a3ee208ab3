"""Running checks on one subject."""

import json
import shlex
from contextlib import suppress
from dataclasses import replace

from xsrm_ref.conformance import frozen
from xsrm_ref.conformance.catalogue import Check, Options
from xsrm_ref.conformance.judges import Wrong, judge
from xsrm_ref.conformance.mistakes import Evidence, diagnose, weigh
from xsrm_ref.conformance.protocol import Case, Crash, Hang, Json, Lost, Unsupported
from xsrm_ref.conformance.relations import Change, essence, unnamed
from xsrm_ref.conformance.results import Failure, Result
from xsrm_ref.conformance.shapes import read_answer
from xsrm_ref.conformance.subjects import Subject

HANGS_IN_A_ROW = 2


class Session:
    """Remembers what is broken, so that one fault costs one message and little time."""

    def __init__(self, subject: Subject, options: Options) -> None:
        self.subject, self.options = subject, options
        self._offered: dict[str, bool] = {}
        self._blocked: dict[str, Failure] = {}
        self._hangs: list[Failure] = []
        self._weighed: dict[str, Evidence] = {}
        self._cases = self._declined = 0

    def run(self, check: Check, *, smoke: bool = True) -> Result:
        offered = not smoke or self.offers(check.op)
        self._cases = self._declined = 0
        failure = None
        try:
            if offered:
                check.run(self)
        except Failure as found:
            failure = found
        status = "passed" if self._cases else "unsupported"
        known = self.options.known.get(check.name) or self.options.known.get(check.op, "")
        if failure:
            status = "known" if known else "crashed" if failure.allowed is None else "failed"
        elif self._cases and check.name in self.options.known:
            status = "stale"
        counts = self._cases, self._declined
        result = Result(check.name, check.op, check.hunts, status, *counts, failure, known=known)
        if failure is None:
            return result
        if status == "failed":
            diagnosis = diagnose(failure.case, failure.answer, self._evidence(check.op))
            result = replace(result, diagnosis=diagnosis)
        return replace(result, reproduce=self._reproduce(failure.case))

    def offers(self, op: str) -> bool:
        """Whether the operation takes its plainest calls. A crash there stops all its checks."""
        if op not in self._offered:
            self._offered[op] = False
            for case in self._named(op)[0].cases:
                try:
                    self._ask(case)
                except Unsupported:
                    continue
                except Failure as failure:
                    self._blocked[op] = failure
                self._offered[op] = True
        return self._offered[op]

    def examine(self, case: Case) -> None:
        """Raises `Failure` unless the paper allows the subject's answer."""
        with suppress(Unsupported):
            _judge(case, self._ask(case))

    def compare(self, case: Case, change: Change) -> None:
        """Raises `Failure` if the change alters the answer, unless both answers are allowed."""
        changed, names = change
        with suppress(Unsupported):
            before, after = self._ask(case), self._ask(changed)
            if essence(case, before, unnamed(case)[1]) != essence(changed, after, names):
                _judge(case, before)
                _judge(changed, after)

    def _ask(self, case: Case) -> Json:
        if len(self._hangs) >= HANGS_IN_A_ROW:
            self._blocked.setdefault(case.op, self._hangs[0])
        if case.op in self._blocked:
            raise self._blocked[case.op].with_traceback(None)
        hangs, self._hangs = self._hangs, []
        try:
            answer = read_answer(case, self.subject.call(case.op, case.args, self.options.timeout))
        except Unsupported:
            self._declined += 1
            raise
        except Crash as crash:
            failure = Failure(case, str(crash), lost=isinstance(crash, Lost))
            if isinstance(crash, Hang):
                self._blocked[case.op], self._hangs = failure, [*hangs, failure]
            raise failure from None
        self._cases += 1
        return answer

    def _named(self, op: str) -> tuple[frozen.Hunt, ...]:
        return frozen.named(op, self.options.rule, self.options.exact)

    def _evidence(self, op: str) -> Evidence:
        if op not in self._weighed:
            seen = []
            for case in (case for hunt in self._named(op) for case in hunt.cases):
                with suppress(Unsupported, Failure):
                    seen.append((case, self._ask(case)))
            self._weighed[op] = weigh(seen)
        return self._weighed[op]

    def _reproduce(self, case: Case) -> str:
        """A shell line if one can name the subject, and otherwise a line of Python."""
        request: Json = {"op": case.op, "args": case.args}
        if case.exact:
            request["exact"] = True
        if not self.subject.words:
            rule = "" if case.rule == "paper" else f", rule={case.rule!r}"
            return f"print(xsrm_ref.conformance.verify(implementation, case={request!r}{rule}))"
        words = ["xsrm-ref", "verify", *self.subject.words]
        words += [] if case.rule == "paper" else ["--rule", case.rule]
        return shlex.join([*words, "--case", json.dumps(request)])


def _judge(case: Case, answer: Json) -> None:
    try:
        judge(case, answer)
    except Wrong as wrong:
        raise Failure(case, wrong.reason, answer, wrong.allowed) from None
