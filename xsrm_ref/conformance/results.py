"""What a check finds, and how that reads."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from xsrm_ref.conformance.protocol import OPERATIONS, Case, Json, brief, plain

REPORT_VERSION = 1
STATUSES = ("passed", "failed", "crashed", "unsupported", "known", "stale")
BAD = ("failed", "crashed", "stale")
NOTHING_CHECKED = "nothing was checked: the implementation offers none of the chosen operations"


@dataclass(eq=False)
class Failure(Exception):
    """One call that went wrong. A crash has no answer and no allowed answers."""

    case: Case
    reason: str
    answer: Json = None
    allowed: str | None = None
    lost: bool = False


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

    def __str__(self) -> str:
        heading = f"{self.status.upper()} {self.name}"
        if self.status == "stale":
            return (
                f"{heading}: it passes, so remove it from the known failures ({brief(self.known)})"
            )
        if self.failure is None:
            return heading
        wrong = self.failure.allowed is not None
        rows = {
            "problem": self.failure.reason if wrong else f"the subject {self.failure.reason}",
            "paper": OPERATIONS[self.operation].section,
            "hunts": wrong and self.hunts,
            "input": json.dumps(self.failure.case.args),
            "answer": wrong and brief(self.failure.answer, 2000),
            "allowed": self.failure.allowed,
            "mistake": self.diagnosis,
            "reproduce": self.reproduce,
        }
        return "\n".join([heading, *(f"  {key + ':':11}{row}" for key, row in rows.items() if row)])

    def as_json(self) -> Json:
        names = ("name", "operation", "hunts", "status", "cases", "declined", "known")
        data = {name: getattr(self, name) for name in names}
        data["failure"] = self.failure and {
            "problem": self.failure.reason,
            "paper": OPERATIONS[self.operation].section,
            "input": self.failure.case.args,
            # JSON has no NaN or infinity, so such an answer is reported by its name.
            "answer": json.loads(json.dumps(plain(self.failure.answer)), parse_constant=str),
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
        groups = {op: [r for r in self.results if r.operation == op] for op in OPERATIONS}
        table = [f"{op:20}{_tally(results)}" for op, results in groups.items() if results]
        notes = [f"KNOWN {r.name}: {brief(r.known)}" for r in self.results if r.status == "known"]
        notes += [str(result) for result in self.results if result.status == "stale"]
        notes += [printed_note(self.printed)] if self.printed else []
        blocks = ["\n".join(table), *_details(groups.values()), "\n".join(notes), repr(self)]
        return "\n\n".join(block for block in blocks if block)

    def as_json(self) -> Json:
        return {
            "format": "xsrm-report",
            "version": REPORT_VERSION,
            "conforms": self.conforms,
            "settings": self.settings,
            "counts": self.counts,
            "checks": [result.as_json() for result in self.results],
        }


def printed_note(printed: str) -> str:
    return f"NOTE the subject prints on standard output, which is hidden; first: {brief(printed)}"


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
