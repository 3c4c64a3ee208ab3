"""A line of progress on a terminal."""

import sys
from typing import Self


class Progress:
    """Keeps one line of a terminal up to date. `with` clears it at the end, or at an error."""

    def __init__(self, unit: str) -> None:
        self._unit, self._shown = unit, ""

    def __call__(self, done: int, count: int) -> None:
        if done < count and sys.stderr.isatty():
            self._shown = f"{done} of {count} {self._unit} "
            print(f"\r{self._shown}", end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        """Frees the line for other output."""
        if self._shown:
            print(f"\r{' ' * len(self._shown)}\r", end="", file=sys.stderr, flush=True)
            self._shown = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()
