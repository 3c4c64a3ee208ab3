"""How long a default `verify` takes, for two efficient subjects and an exhaustive one.

Run it with `python -m tests.benchmarks.verify [--seed N]`. Each must conform.
"""

import os
import resource
import sys
from pathlib import Path
from time import perf_counter

from xsrm_ref.conformance import Command, verify

ROOT = Path(__file__).parents[2]
SUBJECTS = {
    "efficient.py": ROOT / "tests" / "conformance" / "efficient.py",
    "xsrm.js": Command(["node", ROOT / "docs" / "examples" / "xsrm.js"]),
    "numpy_xsrm.py": ROOT / "docs" / "examples" / "numpy_xsrm.py",
}


def main(seed):
    print(f"{'':16}{'checks':>7}{'inputs':>8}{'wall, s':>9}{'ours, s':>9}{'its, s':>8}{'MB':>6}")
    for name, subject in SUBJECTS.items():
        start, before = perf_counter(), os.times()
        report = verify(subject, seed=seed)
        wall = perf_counter() - start
        spent = [now - then for now, then in zip(os.times(), before)]
        if not report:
            sys.exit(str(report))
        inputs = sum(result.cases for result in report.results)
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024  # Of all so far.
        times = f"{wall:9.1f}{sum(spent[:2]):9.1f}{sum(spent[2:4]):8.1f}"
        print(f"{name:16}{len(report.results):7}{inputs:8,}{times}{peak:6}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[-1]) if "--seed" in sys.argv else 0)
