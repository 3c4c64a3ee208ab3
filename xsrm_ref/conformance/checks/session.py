"""Running checks on one subject."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from xsrm_ref.conformance.checks import frozen, reproduce
from xsrm_ref.conformance.checks.caller import Caller
from xsrm_ref.conformance.checks.catalogue import Check
from xsrm_ref.conformance.checks.diagnosis import Evidence
from xsrm_ref.conformance.checks.options import Options
from xsrm_ref.conformance.checks.replay import Replayer
from xsrm_ref.conformance.checks.results import Failure, Result
from xsrm_ref.conformance.operations.shared.base import Case, Operation
from xsrm_ref.conformance.transport.data import Json, Unsupported
from xsrm_ref.conformance.transport.subjects import Subject

HANGS_IN_A_ROW = 2
STATE = "it keeps state between calls: started afresh it answers this right, but not after {}"
CHANCE = (
    "it does not repeat itself: started afresh it answers this right, even after the same calls"
)


class Session:
    """Remembers what is broken, so that one fault costs one message and little time.

    `source` is the file that holds the user's own calls, if any.
    """

    def __init__(self, subject: Subject, options: Options, source: str = "") -> None:
        self.subject, self.options, self._source = subject, options, source
        self._caller = Caller(subject, options.timeout)
        self._replayer = Replayer(subject, options.timeout)
        self._offered: dict[Operation, bool] = {}
        self._blocked: dict[Operation, Failure] = {}
        self._hangs: list[Failure] = []
        self._evidence: dict[Operation, Evidence] = {}
        self._explained: dict[Failure, Result] = {}
        self._stateful: dict[Operation, Result] = {}
        self._sizes: dict[str, int] = {}
        self._cases = self._declined = 0
        self._climbing = False

    def run(self, check: Check, *, smoke: bool = True) -> Result:
        offered = not smoke or self.offers(check.op)
        failure = reach = None
        self._climbing = check.climbs or check.name == check.op.name
        if check.climbs and offered and not self._caller.calls:
            self._warm_up(check.op)
        self._cases = self._declined = 0
        try:
            reach = check.run(self._examine) if offered else None
        except Failure as found:
            failure, reach = found, found.reach if check.climbs else None
        self._climbing = False
        if reach:
            self._sizes[check.name] = reach.failed_at or reach.size
        status = "passed" if self._cases else "unsupported"
        known = self.options.known.get(check.name) or self.options.known.get(check.op.name, "")
        if failure:
            status = "known" if known else "crashed" if failure.allowed is None else "failed"
        elif self._cases and check.name in self.options.known:
            status = "stale"
        counts = self._cases, self._declined
        result = Result(check.name, check.op.name, check.hunts, status, *counts, failure)
        result = replace(result, known=known, reach=reach)
        return self._explain(result, failure) if failure else result

    def offers(self, op: Operation) -> bool:
        """Whether the operation takes its plainest calls. A crash there stops all its checks."""
        if op not in self._offered:
            self._offered[op] = False
            for case in frozen.named(op, self.options.terms)[0].cases:
                try:
                    self._ask(case)
                except Unsupported:
                    continue
                except Failure as failure:
                    self._blocked[op] = failure
                self._offered[op] = True
        return self._offered[op]

    def close(self) -> None:
        self._replayer.close()
        self.subject.close()

    def _warm_up(self, op: Operation) -> None:
        """The start of a process must not pass for a slow answer."""
        with suppress(Unsupported, Failure):
            self._ask(frozen.named(op, self.options.terms)[0].cases[0])

    def _examine(self, case: Case) -> float:
        answer = self._ask(case)
        self._caller.judge(case, answer)
        return self.subject.seconds

    def _ask(self, case: Case) -> Json:
        if len(self._hangs) >= HANGS_IN_A_ROW:
            self._blocked.setdefault(case.op, self._hangs[0])
        if case.op in self._blocked:
            blocked = self._blocked[case.op]
            blocked.exhausted = False  # It excuses no climb.
            raise blocked.with_traceback(None)
        hangs, self._hangs = self._hangs, []
        try:
            answer = self._caller.ask(case)
        except Unsupported:
            self._declined += 1
            raise
        except Failure as failure:
            if failure.hung and not self._climbing:
                self._blocked[case.op], self._hangs = failure, [*hangs, failure]
            raise
        self._cases += 1
        return answer

    def _explain(self, result: Result, failure: Failure) -> Result:
        """With the diagnosis and the line that reproduces it. State is traced once an operation."""
        op = failure.case.op
        model = self._explained.get(failure) or self._stateful.get(op)
        if model is None:
            model = self._explained[failure] = self._investigate(result, failure)
            if model.after:
                self._stateful[op] = model
        fields = ("failure", "diagnosis", "reproduce", "after")
        return replace(result, **{name: getattr(model, name) for name in fields})

    def _investigate(self, result: Result, failure: Failure) -> Result:
        op, diagnosis = failure.case.op, ""
        after = () if result.status == "known" else self._replayer.calls_needed(failure)
        if after is None:
            diagnosis = CHANCE
        elif after:
            calls = f"the {len(after):,} calls shown" if after[1:] else "the call shown"
            diagnosis = STATE.format(calls)
        elif result.status == "failed":
            if op not in self._evidence:
                self._evidence[op] = Evidence(op, self.options.terms, self._ask)
            diagnosis = self._evidence[op].diagnose(failure.case, failure.answer)
        line = self._line(result, failure, after or ())
        return replace(result, diagnosis=diagnosis, reproduce=line, after=after or ())

    def _line(self, result: Result, failure: Failure, after: Sequence[Case]) -> str:
        """The calls themselves if they are short, and otherwise what makes them again."""
        options, words = self.options, self.subject.words
        case = reproduce.as_case([*after, failure.case], options)
        if len(json.dumps(case)) <= reproduce.LONGEST or result.name.endswith("/case"):
            too_long = self._source and len(json.dumps(case)) > reproduce.LONGEST
            return reproduce.line(words, options, case=self._source if too_long else case)
        only = [options.only] if isinstance(options.only, str) else list(options.only)
        again = {"seed": options.seed, "thorough": options.thorough}
        if after:
            by_clock = not isinstance(options.sizes, int)
            sizes = self._sizes if by_clock and self._sizes else options.sizes
            return reproduce.line(words, options, **again, only=only, sizes=sizes)
        size = failure.reach and failure.reach.failed_at
        only = [result.name]
        return reproduce.line(words, options, **again, only=only, sizes=size)
