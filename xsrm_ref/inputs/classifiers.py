"""A user's classifier, whose answers must be classes."""

from collections.abc import Hashable, Sequence
from numbers import Integral
from reprlib import repr as brief
from typing import Any

from xsrm_ref.paper.loss import Classifier


def checked_classifier(classifier: Classifier, classes: Sequence[Hashable]) -> Classifier:
    """The classifier as the paper takes it: each answer is a class index, or else an error."""
    by_index = _by_index(classifier, classes)
    return lambda x: classify(by_index, x, len(classes))


def classify(classifier: Classifier, x: Any, classes: int) -> int:
    """c(x), which must be a class."""
    answer: Any = classifier(x)
    is_index = type(answer) is int or isinstance(answer, Integral)
    if not (is_index or type(answer).__name__ in ("bool", "bool_")) or not 0 <= answer < classes:
        raise ValueError(
            f"classifier gave {brief(answer)} for the point {brief(x)}, "
            f"not a class index from 0 to {classes - 1}"
        )
    return int(answer)


def _by_index(classifier: Classifier, classes: Sequence[Hashable]) -> Classifier:
    """Lets a classifier answer with the user's labels, if none can be mistaken for an index."""
    index: dict[Hashable, int] = {label: i for i, label in enumerate(classes)}
    if not index.keys().isdisjoint(range(len(classes))):
        return classifier
    return lambda x: index.get(y, y) if isinstance(y := classifier(x), Hashable) else y
