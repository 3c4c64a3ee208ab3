"""A line of progress on a terminal."""

import sys


def show_progress(done: int, count: int) -> None:
    """Keeps one line of a terminal up to date, and clears it at the end."""
    if sys.stderr.isatty():
        line = f"{done} of {count} seeds "
        print("\r" + (line if done < count else " " * len(line) + "\r"), end="", file=sys.stderr)
        sys.stderr.flush()
