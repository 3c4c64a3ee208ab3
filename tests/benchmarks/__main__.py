"""Times the package beside the baselines and checks that the answers agree.

python -m tests.benchmarks [JOB ...] [--seeds SEED ...]
"""

import argparse
import pkgutil
from importlib import import_module

from tests import benchmarks

MODULES = [
    import_module(f"tests.benchmarks.{module.name}")
    for module in pkgutil.iter_modules(benchmarks.__path__)
    if not module.name.startswith("_")
]
JOBS = {job.__name__: job for module in MODULES for job in getattr(module, "JOBS", ())}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks")
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"any of: {', '.join(JOBS)}")
    parser.add_argument("--seeds", type=int, nargs="+", default=[101, 102, 103])
    options = parser.parse_args()
    if unknown := set(options.jobs) - set(JOBS):
        parser.error(f"unknown job: {', '.join(sorted(unknown))}")
    print(f"{'':<56}{'ours, ms':>10}{'other, ms':>10}{'ratio':>9}")
    for name in options.jobs or JOBS:
        JOBS[name](options.seeds)
