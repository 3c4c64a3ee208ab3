"""Arguments that hold one value for each class.

Whatever has keys or an index is read by label, and a plain sequence by position. Where the two
readings could differ and nothing says which is meant, the call is refused.
"""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from xsrm_ref.inputs.columns import column
from xsrm_ref.inputs.containers import category_order, items, keyed
from xsrm_ref.inputs.distributions import probabilities
from xsrm_ref.inputs.labels import (
    InClassOrder,
    Labels,
    Reordered,
    are_indices,
    as_written,
    check_class_count,
    has_labels,
    in_class_order,
    ordered,
)
from xsrm_ref.inputs.numbers import Number, wholes
from xsrm_ref.inputs.text import brief
from xsrm_ref.paper.loss import Vector

Priors = Iterable[Number] | Mapping[Any, Number]
Counts = Iterable[int] | Mapping[Any, int]


class PerClass:
    """All the per-class arguments of one call, each put in the order of `classes`.

    The classes are the known ones, or else those that the arguments' keys name, or else 0 … M-1.
    """

    def __init__(self, known: Labels | None = None, /, **arguments: Any) -> None:
        self._given = {name: _Argument.read(value, name) for name, value in arguments.items()}
        self.classes = _classes_named_by([*self._given.values()]) if known is None else known
        self._labelled = has_labels(self.classes)

    def values(self, name: str) -> list[Any]:
        """One argument, with its members unchecked."""
        return self._given[name].in_order(self.classes)

    def priors(self) -> tuple[Fraction, ...]:
        """The argument `priors`. A `Counter` or a `value_counts()` stands for its proportions."""
        result = probabilities(self.values("priors"), "priors", self._given["priors"].is_tally)
        return in_class_order(result, self.classes) if self._labelled else result

    def vector(self, name: str, least: int = 1) -> Vector:
        """One argument as integers, each at least `least`. A tally may leave out its zeros."""
        values = self._given[name].in_order(self.classes, zeros_allowed=least <= 0)
        result = wholes(values, name, least)
        return in_class_order(result, self.classes) if self._labelled else result


def priors(values: Priors, classes: Labels | None = None) -> tuple[Fraction, ...]:
    """The priors, where they are the only per-class argument."""
    return PerClass(classes, priors=values).priors()


def vector(values: Any, name: str, classes: Labels | int | None = None, least: int = 1) -> Vector:
    """One integer for each class, where the classes or their number are already known."""
    known = tuple(range(classes)) if isinstance(classes, int) else classes
    return PerClass(known, **{name: values}).vector(name, least)


@dataclass(slots=True)
class _Argument:
    """One argument as it was given. Only a vector that this package returned has `own_classes`."""

    name: str
    values: list[Any]
    own_classes: Labels = ()
    keys: Labels | None = None
    categories: Sequence[Hashable] = ()
    is_tally: bool = False
    may_omit_zeros: bool = False
    fields: Labels = ()
    """Those of a named tuple. They are labels only if the classes have them."""

    @classmethod
    def read(cls, value: Any, name: str) -> "_Argument":
        entries = keyed(value, name, "CLASSES")
        values = items(value, name, "CLASSES") if entries is None else entries.values
        check_class_count(len(values), name)
        if entries is None:
            own = value.classes if isinstance(value, InClassOrder) else ()
            return cls(name, values, own, fields=getattr(value, "_fields", ()))
        keys = column(entries.keys, f"the labels of {name}")
        omits = entries.is_tally or not isinstance(value, Mapping)  # As `groupby().size()` does.
        return cls(name, values, (), keys, category_order(entries.keys), entries.is_tally, omits)

    def in_order(self, classes: Labels, zeros_allowed: bool = False) -> list[Any]:
        if not classes:
            raise ValueError(f"{self.name} is empty: there must be at least one class")
        keys, own = self.keys, self.own_classes or self.fields
        if own and set(own) == set(classes) and has_labels(classes):
            keys = own
        elif keys is None or (self.has_default_index() and set(keys).isdisjoint(classes)):
            return self._by_position(classes)
        return self._by_label(keys, classes, zeros_allowed and self.may_omit_zeros)

    def has_default_index(self) -> bool:
        """Whether the keys may be mere positions, as in a Series that was given no index."""
        return bool(self.keys) and not self.is_tally and are_indices(self.keys or ())

    def _by_position(self, classes: Labels) -> list[Any]:
        name, values = self.name, self.values
        if len(values) != len(classes):
            named = f": {brief(tuple(classes))}" if has_labels(classes) else ""
            raise ValueError(
                f"{name} has {len(values)} entries, but there are {len(classes)} classes{named}"
            )
        if isinstance(classes, Reordered) and values.count(values[0]) < len(values):
            raise ValueError(
                f"{name} could follow the order in which the labels were written, or the sorted "
                f"order {brief(tuple(classes))}: give {name} by label too"
            )
        return values

    def _by_label(self, keys: Labels, classes: Labels, fill: bool) -> list[Any]:
        found = dict(zip(keys, self.values))
        strangers = found.keys() - set(classes)
        if self.may_omit_zeros:  # It may also list the unused categories of its column.
            strangers = {key for key in strangers if found[key] != 0}
        if len(found) < len(keys) or strangers or not (fill or found.keys() >= set(classes)):
            raise ValueError(
                f"{self.name} must have one entry for each of the classes {brief(list(classes))}, "
                f"but its keys are {brief(list(keys))}"
            )
        return [found.get(label, 0) for label in classes]


def _classes_named_by(arguments: list[_Argument]) -> Labels:
    with_keys = [argument for argument in arguments if argument.keys]
    if not with_keys:
        named = [argument.fields for argument in arguments if argument.fields]
        if any(fields != named[0] and set(fields) == set(named[0]) for fields in named):
            return Reordered(sorted(named[0], key=str))
        return tuple(range(len(arguments[0].values)))
    fullest = max(with_keys, key=lambda each: (len(each.values), not each.has_default_index()))
    classes = ordered(fullest.keys or ())
    orders = [order for each in with_keys for order in (each.keys or (), each.categories)]
    for argument in arguments:
        if set(argument.own_classes) == set(classes):  # The answer keeps that vector's order.
            return as_written(argument.own_classes, *orders)
    return as_written(classes, *orders)
