"""What a check finds, and how that reads."""

import textwrap
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from xsrm_ref.conformance.operations import OPERATIONS
from xsrm_ref.conformance.operations.shared.base import Case
from xsrm_ref.conformance.transport.data import Json, brief, plain

REPORT_VERSION = 1
STATUSES = ("passed", "failed", "crashed", "unsupported", "known", "stale")
BAD = ("failed", "crashed", "stale")
NOTHING_CHECKED = "nothing was checked: the implementation offers none of the chosen operations"
SHOWN = 2000  # Characters of an input or an answer.
_INDENT = 20


@dataclass(frozen=True)
class Reach:
    """The greatest size of a climb at which every answer was right, and why it went no further."""

    unit: str
    size: int
    ended: str
    failed_at: int = 0

    def __str__(self) -> str:
        note = "" if self.ended in ("top", "fixed") else f" ({self.ended})"
        return self.unit.format(self.size) + note


@dataclass(eq=False)
class Failure(Exception):
    """One call that went wrong. A crash has no answer and no allowed answers."""

    case: Case
    reason: str
    answer: Json = None
    allowed: str | None = None
    lost: bool = False
    hung: bool = False
    exhausted: bool = False
    earlier: Sequence[Case] = field(default=(), repr=False)
    """The calls that the subject had had since it started."""
    reach: Reach | None = None


@dataclass(frozen=True)
class Result:
    """The outcome of one check: `status` is one of `STATUSES`."""

    name: str
    operation: str
    hunts: str
    status: str
    cases: int = 0
    declined: int = 0
    failure: Failure | None = None
    diagnosis: str = ""
    reproduce: str = ""
    known: str = ""
    reach: Reach | None = None
    after: Sequence[Case] = ()
    """The earlier calls without which the failure does not show."""

    def __str__(self) -> str:
        heading = f"{self.status.upper()} {self.name}"
        if self.status == "stale":
            return (
                f"{heading}: it passes, so remove it from the known failures ({brief(self.known)})"
            )
        if self.failure is None:
            return f"{heading}: up to {self.reach}" if self.reach else heading
        failure, wrong = self.failure, self.failure.allowed is not None
        purpose = f"made to catch this, though other mistakes fail it too: {self.hunts}"
        rows = {
            "problem": failure.reason if wrong else f"the subject {failure.reason}",
            "paper": failure.case.op.section,
            "size": failure.reach and failure.reach.unit.format(failure.reach.failed_at),
            "check": wrong and not self.hunts.startswith("Any") and self.hunts and purpose,
            "after": self.after and brief(requests(self.after), SHOWN),
            "input": brief(failure.case.args, SHOWN),
            "answer": wrong and brief(failure.answer, SHOWN),
            "allowed": failure.allowed,
            "mistake": self.diagnosis,
            "reproduce": self.reproduce,
        }
        return "\n".join([heading, *(f"  {key + ':':11}{row}" for key, row in rows.items() if row)])

    def as_json(self) -> Json:
        names = ("name", "operation", "hunts", "status", "cases", "declined", "known")
        data = {name: getattr(self, name) for name in names}
        data["reached"] = self.reach and {
            "size": self.reach.size,
            "text": self.reach.unit.format(self.reach.size),
            "ended": self.reach.ended,
        }
        data["failure"] = self.failure and {
            "problem": self.failure.reason,
            "paper": self.failure.case.op.section,
            "after": requests(self.after),
            "input": self.failure.case.args,
            "answer": plain(self.failure.answer),
            "allowed": self.failure.allowed,
            "mistake": self.diagnosis or None,
            "reproduce": self.reproduce,
        }
        return data


@dataclass(frozen=True, repr=False)
class Report:
    """The results of a `verify`. It is true if the implementation conforms."""

    results: tuple[Result, ...]
    settings: dict[str, Json]
    printed: str = ""

    @property
    def counts(self) -> dict[str, int]:
        """The number of checks of each status."""
        counter = Counter(result.status for result in self.results)
        return {status: counter[status] for status in STATUSES}

    @property
    def sizes(self) -> dict[str, int]:
        """The value of the option `sizes` that repeats each climb, with any failure on it."""
        return {r.name: r.reach.failed_at or r.reach.size for r in self.results if r.reach}

    @property
    def checked(self) -> bool:
        return self.counts["unsupported"] < len(self.results)

    @property
    def conforms(self) -> bool:
        return self.checked and not any(self.counts[status] for status in BAD)

    def __bool__(self) -> bool:
        return self.conforms

    def __repr__(self) -> str:
        verdict = "conforms" if self.conforms else "does not conform"
        shown = [
            f"{n} {status}" for status, n in self.counts.items() if n or status in STATUSES[:4]
        ]
        return f"{verdict if self.checked else NOTHING_CHECKED} ({', '.join(shown)})"

    def __str__(self) -> str:
        notes = [f"KNOWN {r.name}: {brief(r.known)}" for r in self.results if r.status == "known"]
        notes += [str(result) for result in self.results if result.status == "stale"]
        notes += [printed_note(self.printed)] if self.printed else []
        details = _details(_by_operation(self.results).values())
        blocks = [summary(self.results), *details, "\n".join(notes), repr(self)]
        return "\n\n".join(block for block in blocks if block)

    def as_json(self) -> Json:
        return {
            "format": "xsrm-report",
            "version": REPORT_VERSION,
            "conforms": self.conforms,
            "settings": self.settings,
            "counts": self.counts,
            "sizes": self.sizes,
            "checks": [result.as_json() for result in self.results],
        }


def requests(cases: Iterable[Case]) -> list[Json]:
    return [{"op": case.op.name, "args": case.args} for case in cases]


def printed_note(printed: str) -> str:
    return f"NOTE the subject prints on standard output, which is hidden; first: {brief(printed)}"


def summary(results: Iterable[Result]) -> str:
    """For each operation, the sizes that were reached and the tally of its checks."""
    rows = []
    for op, own in _by_operation(results).items():
        reached = [str(result.reach) for result in own if result.reach and result.reach.size]
        parts = [f"up to {reached[0]}", *reached[1:]] if reached else []
        phrases = [f"{part};" for part in parts[:-1]] + [f"{part}:" for part in parts[-1:]]
        unbroken = [phrase.replace(" ", "\0") for phrase in (*phrases, _tally(own))]
        lines = textwrap.wrap(" ".join(unbroken), 100 - _INDENT, break_on_hyphens=False)
        rows.append(f"{op:{_INDENT}}" + ("\n" + " " * _INDENT).join(lines).replace("\0", " "))
    return "\n".join(rows)


def _by_operation(results: Iterable[Result]) -> dict[str, list[Result]]:
    groups: dict[str, list[Result]] = {op: [] for op in OPERATIONS}
    for result in results:
        groups[result.operation].append(result)
    return {op: own for op, own in groups.items() if own}


def _tally(results: list[Result]) -> str:
    counts = ", ".join(
        f"{n} {status}" for status, n in Report(tuple(results), {}).counts.items() if n
    )
    declined = sum(result.declined for result in results)
    return counts + (f"; {declined} inputs declined as unsupported" if declined else "")


def _details(groups: Iterable[list[Result]]) -> list[str]:
    """For each operation its smallest wrong answer and its smallest crash, with no cause twice."""
    blocks: dict[str, str] = {}
    for results in groups:
        for status in ("failed", "crashed"):
            found = [(r, r.failure) for r in results if r.status == status and r.failure]
            if not found:
                continue
            first, failure = min(found, key=lambda pair: (not pair[0].diagnosis, pair[1].case.size))
            others = [result.name for result, other in found if other is not failure]
            also = f"\n  {'also:':11}{', '.join(others)}" if others else ""
            blocks.setdefault(
                failure.reason if status == "crashed" else first.name, f"{first}{also}"
            )
    return list(blocks.values())
