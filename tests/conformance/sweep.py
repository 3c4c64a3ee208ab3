"""The long proof that `verify` works, and the table of docs/conformance.md.

python -m tests.conformance.sweep seeds   # both examples and every mutant, on 50 seeds
python -m tests.conformance.sweep table   # rewrites the table
"""

import argparse
import sys

from tests.conformance.mutants import EDITS, EXAMPLES, mutant
from xsrm_ref.conformance import Command, verify
from xsrm_ref.conformance.catalogue import Options, choose_checks
from xsrm_ref.conformance.results import Failure
from xsrm_ref.conformance.session import Session
from xsrm_ref.conformance.subjects import InProcess

PAGE = EXAMPLES.parent / "conformance.md"
HEADER = (
    "| Mistake | Frozen checks that catch it | Hypothesis checks that catch it |\n|---|---|---|\n"
)
SEEDED = ("random", "reordered", "renamed", "stretched")
SEEDS = 50


def catching(name, wanted=lambda check: True, **options):
    """The checks that fail a mutant, as they are found."""
    settings = Options(shrink=False, **options)
    session = Session(InProcess(mutant(name)), settings)
    for check in choose_checks(settings):
        short = check.name.split("/")[1]
        try:
            if wanted(short):
                check.run(session)
        except Failure:
            yield short


def cell(name, seeded):
    op = name.split("/")[0]
    return ", ".join(catching(name, lambda check: (check in SEEDED) == seeded, only=op))


def write_table():
    rows = [f"| `{name}` | {cell(name, False)} | {cell(name, True)} |\n" for name in EDITS]
    text = PAGE.read_text(encoding="utf-8").partition(HEADER)[0]
    PAGE.write_text(text + HEADER + "".join(rows), encoding="utf-8")


def sweep_seeds():
    faults = []
    for seed in range(SEEDS):
        for subject in EXAMPLES / "numpy_xsrm.py", Command(["node", EXAMPLES / "xsrm.js"]):
            report = verify(subject, seed=seed)
            if report.counts["passed"] < len(report.results):
                faults.append(f"false alarm on seed {seed}:\n{report}")
        for name in EDITS:
            for only in (), name.split("/")[0]:
                if not any(catching(name, seed=seed, only=only)):
                    faults.append(f"{name} passes on seed {seed} with only={only!r}")
    print(
        *faults, f"{SEEDS} seeds, 2 examples, {len(EDITS)} mutants: {len(faults)} faults", sep="\n"
    )
    sys.exit(bool(faults))


if __name__ == "__main__":
    jobs = {"seeds": sweep_seeds, "table": write_table}
    parser = argparse.ArgumentParser()
    parser.add_argument("job", choices=jobs)
    jobs[parser.parse_args().job]()
