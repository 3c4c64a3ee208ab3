"""Reading an implementation's answer into one form, or saying what is wrong with its shape."""

import math
from fractions import Fraction
from typing import NoReturn

from xsrm_ref import inputs
from xsrm_ref.conformance.protocol import Case, Crash, Json, brief


def read_answer(case: Case, answer: Json) -> Json:
    """The answer with whole numbers as `int`, no spare keys, and no cuts that change nothing."""
    classes = len(case.args["priors"])
    match case.op:
        case "epsilon" | "empirical_loss":
            return _number(answer, "the answer")
        case "erm":
            return _classifier(answer, classes, "the answer")
        case "nm":
            return _whole(answer, "the answer")
        case "select":
            return _selection(answer, classes, "the answer")
        case "xsrm":
            steps = enumerate(_list(answer, "the answer"))
            return [_step(step, classes, f"step {n}") for n, step in steps]
        case _:
            return _vector(answer, classes, "the answer")


def _refuse(where: str, wanted: str, value: Json) -> NoReturn:
    raise Crash(f"returned the wrong shape: {where} must be {wanted}, not {brief(value, 120)}")


def _number(value: Json, where: str) -> int | float | Fraction:
    """A NaN or an infinity is a number here: a wrong one, which the judge reports."""
    try:
        number = inputs.rational(value, where) if isinstance(value, str) else value
        if type(number) in (int, float, Fraction):
            float(number)
            return number
    except (ValueError, ArithmeticError):
        pass
    _refuse(where, "a number", value)


def _whole(value: Json, where: str) -> int:
    if type(value) is int or (type(value) is float and value.is_integer()):
        return int(value)
    _refuse(where, "a whole number", value)


def _list(value: Json, where: str) -> list[Json]:
    if not isinstance(value, list):
        _refuse(where, "a list", value)
    return value


def _vector(value: Json, classes: int, where: str) -> list[int]:
    if not isinstance(value, list) or len(value) != classes:
        _refuse(where, f"a list of {classes} whole numbers", value)
    return [_whole(item, f"each entry of {where}") for item in value]


def _fields(value: Json, where: str, *names: str) -> list[Json]:
    if not isinstance(value, dict) or any(name not in value for name in names):
        _refuse(where, f"an object with the keys {', '.join(names)}", value)
    return [value[name] for name in names]


def _classifier(value: Json, classes: int, where: str) -> Json:
    cuts, labels = _fields(value, where, "cuts", "labels")
    cuts = [_number(cut, "a cut") for cut in _list(cuts, "cuts")]
    labels = [_whole(label, "a label") for label in _list(labels, "labels")]
    if len(labels) != len(cuts) + 1:
        _refuse(where, "a classifier with one more label than cuts", value)
    if not all(0 <= label < classes for label in labels):
        _refuse("labels", f"classes from 0 to {classes - 1}", labels)
    pieces = list(zip([-math.inf, *cuts], [*cuts, math.inf], labels, strict=True))
    if not all(left <= right for left, right, _ in pieces):
        _refuse("cuts", "in ascending order", cuts)
    starts: list[Json] = []
    owners: list[int] = []
    for left, right, label in pieces:
        if left < right and owners[-1:] != [label]:
            starts.append(left)
            owners.append(label)
    return {"cuts": starts[1:], "labels": owners}


def _selection(value: Json, classes: int, where: str) -> Json:
    k, classifier = _fields(value, where, "k", "classifier")
    return {
        "k": _vector(k, classes, f"k of {where}"),
        "classifier": _classifier(classifier, classes, f"the classifier of {where}"),
    }


def _step(value: Json, classes: int, where: str) -> Json:
    m, _, _ = _fields(value, where, "m", "k", "classifier")
    return {"m": _vector(m, classes, f"m of {where}"), **_selection(value, classes, where)}
