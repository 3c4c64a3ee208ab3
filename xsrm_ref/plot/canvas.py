"""What all the pictures share."""

from collections.abc import Hashable, Iterable, Sequence
from colorsys import hsv_to_rgb
from typing import Any

from matplotlib.axes import Axes

from xsrm_ref import display

BESIDE = {"loc": "center left", "bbox_to_anchor": (1, 0.5), "frameon": False}
_ROWS, _COLUMNS = 20, 2  # A larger legend would leave the picture no room.


def axes(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot  # It chooses a backend, which a caller's own Axes does not need.

    return pyplot.figure(layout="constrained").add_subplot()


def colour(i: int) -> Any:
    """matplotlib's own ten, and then hues that step by the golden ratio, and so never repeat."""
    return f"C{i}" if i < 10 else hsv_to_rgb(i * 0.6180339887 % 1, 0.85, (0.9, 0.55)[i % 2])


def legend(ax: Axes, handles: Sequence[Any], labels: Sequence[str], **place: Any) -> None:
    if len(labels) > _ROWS * _COLUMNS:
        return
    place["ncol"] = 1 + (len(labels) - 1) // _ROWS
    blank = [" "] * len(labels)  # Before 3.10, a legend drops a label that starts with "_".
    for text, label in zip(ax.legend(handles, blank, **place).get_texts(), labels, strict=True):
        text.set_text(label)


def literal(labels: Iterable[Hashable]) -> list[str]:
    """Labels as text that matplotlib does not read as mathematics."""
    return [text.replace("$", r"\$") for text in display.labels(labels)]
