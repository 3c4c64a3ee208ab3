"""Arguments that hold one value for each class.

Whatever has keys or an index is read by label, and a plain sequence by position. Where the two
readings could differ and nothing says which is meant, the call is refused.
"""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from reprlib import repr as brief
from typing import Any

from xsrm_ref import limits
from xsrm_ref.inputs.columns import column, items
from xsrm_ref.inputs.labels import Labels, Reordered, ordered
from xsrm_ref.inputs.numbers import Number, probabilities, whole
from xsrm_ref.paper.loss import Vector

Priors = Iterable[Number] | Mapping[Any, Number]
Counts = Iterable[int] | Mapping[Any, int]


class PerClass:
    """All the per-class arguments of one call, each put in the order of `classes`.

    The classes are the known ones, or else the sorted keys of the first argument that has keys,
    or else 0 … M-1.
    """

    def __init__(self, known: Labels | None = None, /, **arguments: Any) -> None:
        classes = _classes_named_by(arguments) if known is None else known
        self._values: dict[str, list[Any]] = {}
        for name, argument in arguments.items():
            self._values[name] = values = _in_order(argument, name, classes)
            classes = tuple(range(len(values))) if classes is None else classes
        self.classes: Labels = tuple(classes or ())

    def values(self, name: str) -> list[Any]:
        """One argument, with its members unchecked."""
        return self._values[name]

    def priors(self) -> tuple[Fraction, ...]:
        """The argument `priors`."""
        return probabilities(self._values["priors"], "priors")

    def vector(self, name: str, least: int = 1) -> Vector:
        """One argument as integers, each at least `least`."""
        return tuple([whole(x, f"{name}[{i}]", least) for i, x in enumerate(self._values[name])])


def priors(values: Priors, classes: Labels | None = None) -> tuple[Fraction, ...]:
    """The priors, where they are the only per-class argument."""
    return PerClass(classes, priors=values).priors()


def vector(values: Any, name: str, classes: Labels | int | None = None, least: int = 1) -> Vector:
    """One integer for each class, where the classes or their number are already known."""
    known = tuple(range(classes)) if isinstance(classes, int) else classes
    return PerClass(known, **{name: values}).vector(name, least)


def _classes_named_by(arguments: dict[str, Any]) -> Labels | None:
    written = [
        column(list(argument.keys()), f"the labels of {name}")
        for name, argument in arguments.items()
        if hasattr(argument, "keys")
    ]
    if not written:
        return None
    classes = ordered(written[0])
    return classes if all(own == classes for own in written) else Reordered(classes)


def _in_order(argument: Any, name: str, classes: Labels | None) -> list[Any]:
    """The values of one argument, in the order of the classes."""
    labelled = hasattr(argument, "keys")
    values = _by_label(argument, name, classes or ()) if labelled else items(argument, name)
    if classes is not None and len(values) != len(classes):
        raise ValueError(f"{name} has {len(values)} entries, but there are {len(classes)} classes")
    if not values:
        raise ValueError(f"{name} is empty: there must be at least one class")
    if len(values) > limits.CLASSES:
        raise limits.refusal("CLASSES", f"{name} has {len(values):,} classes", "merge some")
    if isinstance(classes, Reordered) and not labelled and values.count(values[0]) < len(values):
        raise ValueError(
            f"{name} could follow the order in which the labels were written, or the sorted order "
            f"{brief(tuple(classes))}: give {name} by label too"
        )
    return values


def _by_label(mapping: Any, name: str, classes: Labels) -> list[Any]:
    keys = list(mapping.keys())
    wanted = list(classes)
    if keys == list(range(len(wanted))) and set(keys).isdisjoint(wanted):
        wanted = keys  # Plain positions, as in a Series without an index.
    if len(keys) != len(wanted) or set(keys) != set(wanted):
        raise ValueError(
            f"{name} must have one entry for each of the classes {brief(wanted)}, "
            f"but its keys are {brief(keys)}"
        )
    return [mapping[key] for key in wanted]
