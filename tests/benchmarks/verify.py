"""How long a default `verify` of the NumPy example takes, and how much of that is the oracle's.

Run it with `python -m tests.benchmarks.verify`.
"""

import subprocess
import sys
from pathlib import Path
from statistics import median
from time import perf_counter
from unittest.mock import patch

from xsrm_ref.conformance import session, verify
from xsrm_ref.conformance.commands import Module

SUBJECT = str(Path(__file__).parents[2] / "docs" / "examples" / "numpy_xsrm.py")
RUNS = 5


class Stopwatch:
    """A function that adds up the time spent in it."""

    def __init__(self, function):
        self.function, self.seconds = function, 0.0

    def __call__(self, *args):
        start = perf_counter()
        try:
            return self.function(*args)
        finally:
            self.seconds += perf_counter() - start


def whole_command():
    """Seconds from the start of the interpreter to its exit."""
    start = perf_counter()
    command = [sys.executable, "-m", "xsrm_ref", "verify", SUBJECT]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return perf_counter() - start


def main():
    # All of judging counts as the oracle's. One run only, so that its caches are cold.
    subject = Module(SUBJECT)
    subject.call = Stopwatch(subject.call)
    run = Stopwatch(verify)
    with patch.object(session, "judge", Stopwatch(session.judge)) as oracle:
        report = run(subject)
    if not report:
        sys.exit(str(report))
    print(f"{len(report.results)} checks, {sum(r.cases for r in report.results):,} inputs")
    print(
        f"xsrm-ref verify, median of {RUNS}: {median(whole_command() for _ in range(RUNS)):.2f} s"
    )
    print(f"verify() alone: {run.seconds:.2f} s, of which")
    rest = run.seconds - oracle.seconds - subject.call.seconds
    for name, seconds in (
        ("oracle", oracle.seconds),
        ("subject", subject.call.seconds),
        ("suite", rest),
    ):
        print(f"  {name:8}{seconds:5.2f} s {seconds / run.seconds:4.0%}")


if __name__ == "__main__":
    main()
