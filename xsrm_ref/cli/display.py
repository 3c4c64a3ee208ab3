"""Tables and numbers for a terminal. All that the commands themselves write is ASCII."""

import sys
from collections.abc import Hashable, Iterable, Sequence
from fractions import Fraction

from xsrm_ref.tools.text import printable


def listed(values: Iterable[object]) -> str:
    """The values with commas between them."""
    return ", ".join(map(printable, values))


def vector(values: Iterable[object]) -> str:
    """The values in parentheses."""
    return f"({listed(values)})"


def classes_and_priors(classes: Sequence[Hashable], priors: Sequence[Fraction]) -> str:
    """The line that says in which order every vector lists the classes."""
    return f"Classes {vector(classes)} with priors {vector(priors)}"


def row(cells: Sequence[str], widths: Sequence[int]) -> str:
    """One line of a table."""
    return "  ".join(cell.ljust(width) for cell, width in zip(cells, widths, strict=True)).rstrip()


def table(rows: Sequence[Sequence[str]]) -> str:
    """The rows, with each column as wide as its longest cell."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(row(cells, widths) for cells in rows)


def show_progress(done: int, count: int) -> None:
    """Keeps one line of a terminal up to date, and clears it at the end."""
    if sys.stderr.isatty():
        line = f"{done} of {count} seeds "
        print("\r" + (line if done < count else " " * len(line) + "\r"), end="", file=sys.stderr)
        sys.stderr.flush()
