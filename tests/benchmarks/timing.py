"""CPU times, and the rows that report them."""

import math
import sys
import time
import tracemalloc


def timed(function, *args, **options):
    """The least CPU time of up to five calls, which stop after 0.3 s, and the result."""
    times = []
    while len(times) < 5 and sum(times) < 0.3:
        forget()
        start = time.process_time()
        result = function(*args, **options)
        times.append(time.process_time() - start)
    return min(times), result


def forget():
    """Empties the package's caches, so that a repeated call is as slow as a first one."""
    for name, module in list(sys.modules.items()):
        if name.startswith("xsrm_ref"):
            for value in vars(module).values():
                if hasattr(value, "cache_clear"):
                    value.cache_clear()


def agree(ours, theirs):
    if not (ours == theirs or math.isclose(float(ours), theirs, abs_tol=1e-9)):
        raise SystemExit(f"the answers differ: {ours} and {theirs}")


def ratio(job, pairs, goal, *, at_most=False):
    """Prints the mean times, the ratio of the totals, and the range of the single ratios."""
    ours, theirs = (sum(times) / len(pairs) for times in zip(*pairs, strict=True))
    each = [a / b if at_most else b / a for a, b in pairs]
    value = ours / theirs if at_most else theirs / ours
    met = "met" if (value <= goal if at_most else value >= goal) else "MISSED"
    print(
        f"{job:<56}{1e3 * ours:>10.3f}{1e3 * theirs:>10.2f}{value:>9.1f}  "
        f"({min(each):.1f} to {max(each):.1f})  goal {'<=' if at_most else '>='} {goal}: {met}",
        flush=True,
    )


def alone(job, seconds, note=""):
    print(f"{job:<56}{1e3 * seconds:>10.3f}  {note}", flush=True)


def peak_megabytes(function, *args):
    tracemalloc.start()
    function(*args)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6
