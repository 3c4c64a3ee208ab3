"""A user's classifier, whose answers must be classes."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from itertools import accumulate, pairwise, repeat
from numbers import Integral, Real
from operator import ne
from typing import Any

from xsrm_ref.inputs.columns import plain
from xsrm_ref.inputs.containers import unpack
from xsrm_ref.inputs.labels import pass_for_indices
from xsrm_ref.inputs.rows import heading
from xsrm_ref.inputs.text import brief
from xsrm_ref.paper.loss import Classifier, Vector

_Reading = Callable[[Any, Any], int]
"""Gives the class index for an answer. An error names the point, which is the second argument."""


def predictions(
    classifier: Classifier, points: Sequence[Any], classes: int | Sequence[Hashable]
) -> list[int]:
    """The class index of each point. Given the labels, a user's classifier may answer with those.

    A classifier that has the method `classify_all(points)` is asked only once. One that has a
    `heading` is refused the rows of a table with other columns.
    """
    return _indices(classifier, points, classes, _answers(classifier, points))


def mistakes(classifier: Classifier, points: Sequence[Any], m: Vector) -> list[bytes]:
    """For each class, a byte for each of its mᵢ points in turn: 1 for a wrong answer, else 0."""
    answers, spans = _answers(classifier, points), enumerate(pairwise(accumulate(m, initial=0)))
    with suppress(TypeError, ValueError):  # Small integers need no look at each answer in Python.
        if not (codes := bytes(answers)).translate(None, bytes(range(len(m)))):
            return [
                codes[a:b].translate((b"\1" * i + b"\0").ljust(256, b"\1")) for i, (a, b) in spans
            ]
    answers = _indices(classifier, points, len(m), answers)
    return [bytes(map(ne, repeat(i), answers[a:b])) for i, (a, b) in spans]


def _answers(classifier: Classifier, points: Sequence[Any]) -> Sequence[Any]:
    if isinstance(names := getattr(classifier, "heading", None), tuple):
        heading(points, "points", names)
    at_once = getattr(_checked(classifier), "classify_all", None)
    answers = unpack(at_once(points), "its answers") if at_once else list(map(classifier, points))
    if len(answers) != len(points):
        raise ValueError(f"classifier gave {len(answers)} answers for {len(points)} points")
    return answers


def _indices(
    classifier: Classifier,
    points: Sequence[Any],
    classes: int | Sequence[Hashable],
    answers: Sequence[Any],
) -> list[int]:
    read = _reading(classifier, range(classes) if isinstance(classes, int) else classes, answers)
    kinds = set(map(type, answers))
    if len(kinds) != 1 or not (isinstance(answers[0], Real | str) or _is_boolean(answers[0])):
        return list(map(read, answers, points))
    index, place = {}, 0  # Equal answers of one such type are read once.
    for y in dict.fromkeys(answers):  # In the order of their first places.
        index[y] = read(y, points[place := answers.index(y, place)])
    unchanged = kinds == {int} and list(index) == list(index.values())
    return list(answers if unchanged else map(index.__getitem__, answers))


def checked_classifier(classifier: Classifier, classes: Sequence[Hashable]) -> Classifier:
    """The classifier as the paper takes it: each answer is a class index, or else an error."""
    read = _reading(_checked(classifier), classes, ())
    return lambda x: read(classifier(x), x)


def classify(classifier: Classifier, x: Any, classes: int) -> int:
    """c(x), which must be a class index."""
    return _index(classifier(x), x, classes)


def _checked(classifier: Classifier) -> Classifier:
    if not callable(classifier):
        raise TypeError(f"classifier must be a function of one point, not {brief(classifier)}")
    return classifier


def _reading(
    classifier: Classifier, classes: Sequence[Hashable], answers: Iterable[Any]
) -> _Reading:
    """As indices, as labels, or as either where no answer could mean two classes."""

    def as_index(answer: Any, x: Any) -> int:
        return _index(answer, x, len(classes))

    if str(getattr(classifier, "__module__", "")).startswith("xsrm_ref."):
        return as_index  # As all the classifiers of this package do.
    places, unclear = {label: i for i, label in enumerate(classes)}, pass_for_indices(classes)

    def place(answer: Any) -> int | None:
        try:
            return places.get(answer if type(answer) is int else plain(answer))
        except TypeError:  # It cannot be hashed.
            return None

    def as_label(answer: Any, x: Any) -> int:
        if (i := place(answer)) is None:
            raise ValueError(
                f"classifier gave {brief(answer)} for the point {brief(x)}, "
                f"not one of the labels {brief(tuple(classes))} that it gives elsewhere"
            )
        return i

    def as_either(answer: Any, x: Any) -> int:
        if (i := place(answer)) is None:
            return as_index(answer, x)
        if classes[i] in unclear:
            raise ValueError(
                f"classifier gave {brief(answer)}, which could be a class index or one of the "
                f"labels {brief(tuple(classes))}: let it give indices, and pass the classes "
                "without their labels, as in sample.points"
            )
        return i

    for answer in answers if unclear else ():
        if place(answer) is None:
            return as_index
        if not _is_index(answer, len(classes)):
            return as_label
    return as_either


def _index(answer: Any, x: Any, classes: int) -> int:
    if not _is_index(answer, classes):
        raise ValueError(
            f"classifier gave {brief(answer)} for the point {brief(x)}, "
            f"not a class index from 0 to {classes - 1}"
        )
    return int(answer)


def _is_index(answer: Any, classes: int) -> bool:
    is_integer = type(answer) is int or isinstance(answer, Integral)
    return (is_integer or _is_boolean(answer)) and 0 <= answer < classes


def _is_boolean(answer: Any) -> bool:
    return type(answer).__name__ in ("bool", "bool_")
