"""Tables and numbers for a terminal. All that the commands themselves write is ASCII."""

from collections.abc import Hashable, Iterable, Sequence
from fractions import Fraction


def printable(value: object) -> str:
    r"""`str(value)` on one line, with control characters escaped.

    >>> print(printable("é\n\x1b[2J"))
    é\n\x1b[2J
    """
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(value))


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
