"""Argmin and argmax as the paper means them: whole sets."""

import operator
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any, TypeVar

T = TypeVar("T")


def argmin(items: Iterable[T], key: Callable[[T], Any]) -> tuple[T, ...]:
    """Every item whose key is the least, in the order given."""
    return _extreme(items, key, operator.lt)


def argmax(items: Iterable[T], key: Callable[[T], Any]) -> tuple[T, ...]:
    """Every item whose key is the greatest, in the order given."""
    return _extreme(items, key, operator.gt)


def _extreme(
    items: Iterable[T], key: Callable[[T], Any], beats: Callable[[Any, Any], bool]
) -> tuple[T, ...]:
    rest = iter(items)
    winners = list(islice(rest, 1))
    best = None
    for item in rest:
        if best is None:  # An item without a rival wins, whatever its key.
            best = key(winners[0])
        value = key(item)
        if beats(value, best):
            winners, best = [item], value
        elif value == best:
            winners.append(item)
    return tuple(winners)
