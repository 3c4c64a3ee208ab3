"""Calls that follow one another and differ in one respect. The oracle judges each of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from xsrm_ref.conformance.operations.shared.base import POINTS, Case, Operation
from xsrm_ref.conformance.operations.shared.builder import Builder
from xsrm_ref.conformance.operations.shared.terms import Terms
from xsrm_ref.conformance.requests import written
from xsrm_ref.conformance.transport.data import Json

# Each is strictly increasing in doubles on the points and cuts that the builder makes.
MAPS: tuple[Callable[[float], float], ...] = (
    lambda x: x - 100,
    lambda x: x * x * x,
    lambda x: x * 1e-12,
    lambda x: x * 1e12,
    lambda x: 1e9 + x,
    lambda x: 1 / (16 - x),
)


@dataclass(frozen=True)
class Relation:
    name: str
    hunts: str
    needs: tuple[str, ...]
    """An operation must take one of these arguments."""
    change: Callable[[Case, Builder], Case]
    custom: bool = False
    """It suits the user's own structure too."""

    def suits(self, op: Operation, terms: Terms) -> bool:
        takes = any(name in op.arguments for name in self.needs)
        return takes and (self.custom or not op.is_custom(terms))


def renamed(case: Case, names: Sequence[int]) -> Case:
    """The case in which class i is the former class names[i]."""
    args = dict(case.args)
    for key in args.keys() & {"m", "k", "priors", *POINTS}:
        args[key] = [args[key][name] for name in names]
    if "losses" in args:
        args["losses"] = [[[k[name] for name in names], loss] for k, loss in args["losses"]]
    if "classifier" in args:
        labels = [names.index(label) for label in args["classifier"]["labels"]]
        args["classifier"] = {**args["classifier"], "labels": labels}
    return case.changed(**args)


def _reorder(case: Case, b: Builder) -> Case:
    if "losses" in case.args:
        return case.changed(losses=b.shuffled(case.args["losses"]))
    if "sample" in case.args:
        return case.changed(sample=[b.shuffled(xs) for xs in case.args["sample"]])
    first = case.args["initial"]  # Later points arrive in an order that matters.
    return case.changed(pools=[b.shuffled(xs[:first]) + xs[first:] for xs in case.args["pools"]])


def _rename(case: Case, b: Builder) -> Case:
    return renamed(case, b.shuffled(range(case.classes)[::-1]))


def _stretch(case: Case, b: Builder) -> Case:
    return case.moved(b.choice(MAPS))


def _vary(case: Case, b: Builder) -> Case:
    """One argument changes. Its lengths, and mostly its sum and its set of values, stay."""
    name = b.choice(case.op.arguments)
    varied = {**case.args, name: _varied(name, case, b)}
    return case.changed(**written(varied, case.terms.exact))


def _varied(name: str, case: Case, b: Builder) -> Json:
    value = case.args[name]
    match name:
        case "structure":  # Every k is a level of the thresholds.
            return case.terms.structures[0] if "k" in case.args else b.choice(case.terms.structures)
        case "const":
            return Fraction(value) * b.choice((Fraction(1, 8), Fraction(8)))
        case "classifier":
            return {**value, "labels": [(label + 1) % case.classes for label in value["labels"]]}
        case "losses":
            return [[k, row[1]] for (k, _), row in zip(value, b.shuffled(value))]
        case "sample" | "pools":
            points = iter(b.shuffled([x for group in value for x in group]))
            return [[next(points) for _ in group] for group in value]
        case "total" | "step":
            return value + 1
        case "floor" | "initial":
            return value - 1 if value > 2 else value
        case "k" if case.op.is_custom(case.terms):
            return case.terms.custom and case.terms.custom.top(case.classes)
    return [*value[1:], value[0]]


RELATIONS = (
    Relation(
        "reordered",
        "An answer that depends on the order of the points, or of the rows of a table.",
        (*POINTS, "losses"),
        _reorder,
        custom=True,
    ),
    Relation(
        "renamed", "An answer that depends on the numbering of the classes.", ("priors",), _rename
    ),
    Relation(
        "stretched",
        "An answer that changes under a strictly increasing map of the line.",
        POINTS,
        _stretch,
    ),
    Relation(
        "varied",
        "An answer that is kept from the call before, though one argument has changed.",
        ("priors",),
        _vary,
        custom=True,
    ),
)
