"""The leaves that a minimiser may have, by the classwise bound and by a pass (Lemma 12)."""

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from xsrm_ref.solvers.select.frontier import Frontier
from xsrm_ref.solvers.tree.layout import Layout, surplus_within, weight
from xsrm_ref.solvers.tree.model import TreeModel
from xsrm_ref.solvers.tree.nodes import Node


class Option(NamedTuple):
    """A node's span as a leaf of one class. `before` is the sum of the multipliers to its left."""

    start: int
    stop: int
    label: int
    gain: int
    surplus: int
    before: int


def options(
    model: TreeModel,
    layout: Layout,
    totals: list[int],
    tolls: list[int],
    slack: int,
    frontier: Frontier,
) -> Iterator[Option]:
    """In the order for ties, those that raise the classwise bound by no more than the slack.

    A leaf of class i raises it by at least tolls[i], less the leaf's surplus. A cell's multiplier
    is spread over its weight. Each level rounds that by less than 1, so a node's depth is a margin.
    """
    nodes, prices, needed = model.nodes, frontier.prices, frontier.needed
    by_toll = sorted(range(len(tolls)), key=tolls.__getitem__)
    before = {cell.span[0]: total for cell, total in zip(layout.cells, totals)}
    before[nodes.root.span[1]] = totals[-1]

    def may_split(node: Node) -> bool:
        """Within a cell, two of the classes that are present must have a leaf."""
        if node in layout.opened:
            return True
        start, stop = node.span
        fee, whole = before[stop] - before[start], weight(node)
        rises = [max(0, tolls[i] - surplus_within(gain, whole, fee)) for i, gain in node.gains]
        if sum(sorted(rises)[:2]) > slack + 2 * node.depth:
            return False
        left, _ = nodes.children(node)
        before[left.span[1]] = before[start] + fee * weight(left) // whole
        return True

    for node, outlook, _ in model.contenders(prices, needed, may_split):
        (start, stop), gains = node.span, dict(node.gains)
        fee = before[stop] - before[start]
        room = slack + node.depth - fee
        labels = {i for i, gain in node.gains if tolls[i] - gain <= room}
        labels.update(takewhile(lambda i: tolls[i] <= room, by_toll))  # noqa: B023
        frontier.spend(70 + 6 * len(gains) + 15 * len(labels))
        for i in sorted(labels):
            if (gain := gains.get(i, 0)) - prices[i] + outlook >= needed:
                yield Option(start, stop, i, gain, gain - fee, before[start])
