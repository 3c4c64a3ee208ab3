"""The user's labels, and the order that turns them into the classes 0 … M-1."""

from collections.abc import Hashable, Iterable, Sequence
from reprlib import repr as brief
from typing import Any

from xsrm_ref.inputs.columns import column, items

Labels = tuple[Hashable, ...]


class Reordered(Labels):
    """Sorted labels that the user wrote in another order, so that "the first class" is unclear."""


def class_name(i: int, classes: Sequence[Hashable]) -> str:
    """A class as messages name it: its index, and the user's label if that differs."""
    return f"class {i}" if classes[i] == i else f"class {i} ({classes[i]!r})"


def ordered(labels: Sequence[Any], given: Iterable[Hashable] | None = None) -> Labels:
    """The distinct labels in the given order, or else sorted."""
    try:
        present = dict.fromkeys(labels)
    except TypeError:
        raise TypeError("labels must be hashable, such as numbers, strings or tuples") from None
    if given is not None:
        classes = column(items(given, "classes"), "classes")
        if len(set(classes)) < len(classes):
            raise ValueError(f"classes has a label twice: {brief(classes)}")
        for stranger in (label for label in present if label not in classes):
            raise ValueError(f"labels[{labels.index(stranger)}] is {stranger!r}, not in classes")
        return classes
    try:
        return tuple(sorted(present))
    except TypeError:
        if len(set(map(type, present))) > 1:
            raise TypeError(
                f"labels mix types that cannot be sorted, {brief(list(present))}: "
                "correct them, or give their order as classes=[...]"
            ) from None
        return tuple(sorted(present, key=repr))
