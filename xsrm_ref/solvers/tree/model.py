"""The best pruning at given prices, and the sweep over all that come near it.

Both break ties by one order: a leaf before a split, a lower class before a higher, and the left
child's choice before the right child's.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from xsrm_ref.solvers.select.frontier import Frontier
from xsrm_ref.solvers.select.model import Priced, States
from xsrm_ref.solvers.tree.nodes import Node, Nodes, Span

_STEPS_PER_NODE, _STEPS_PER_PAIR = 16, 12


class Piece(NamedTuple):
    """A leaf of a pruning. A witness is one of these, or an iterable of witnesses."""

    span: Span
    label: int


def pieces(witness: Any) -> Iterator[Piece]:
    """The leaves of a witness."""
    stack = [witness]
    while stack:
        if isinstance(part := stack.pop(), Piece):
            yield part
        else:
            stack += part


class TreeModel:
    """One sample in one tree. Only the nodes that could repay a split are ever visited."""

    stakes = None

    def __init__(self, nodes: Nodes, most: int) -> None:
        self.nodes = nodes
        self.most = [most] * len(nodes.leaves)
        self.allowance = 500 * sum(map(len, nodes.leaves))

    def best(self, prices: Sequence[int], rebates: Sequence[int]) -> Priced:
        """The pruning of greatest gain, less `prices[i]` for each leaf of class i."""
        values, labels = self._pass(prices)
        counts, witness, stack = [0] * len(prices), [], [self.nodes.root]
        while stack:
            node = stack.pop()
            if node in labels:
                counts[labels[node]] += 1
                witness.append(Piece(node.span, labels[node]))
            else:
                stack += self.nodes.children(node)
        steps = _STEPS_PER_NODE * len(values) + 2 * sum([len(node.gains) for node in values])
        return Priced(values[self.nodes.root], tuple(counts), witness, steps)

    def _pass(self, prices: Sequence[int]) -> tuple[dict[Node, int], dict[Node, int]]:
        """The best value of each node visited, and the class of those that are best as a leaf."""
        least = min(prices)
        cheapest = prices.index(least)
        values, labels = {}, {}
        nodes, splits = [self.nodes.root], []
        for node in nodes:
            value, label, paying = -least, cheapest, 0
            for i, gain in node.gains:
                net = gain - prices[i]
                paying += net > 0
                if net > value or (net == value and i < label):
                    value, label = net, i
            values[node], labels[node] = value, label
            # A split can do better only if two classes each gain more than one leaf costs them.
            if paying > 1 and not node.settled:
                children = self.nodes.children(node)
                nodes += children
                splits.append((node, children))
        for node, (left, right) in reversed(splits):
            if (value := values[left] + values[right]) > values[node]:
                values[node] = value
                del labels[node]
        return values, labels

    def sweep(self, frontier: Frontier) -> States:
        """The states of the root, made from those of its descendants."""
        done: list[States] = []
        classes = len(self.most)
        contenders = list(self.contenders(frontier.prices, frontier.needed))
        for node, outlook, is_split in reversed(contenders):
            states = _as_a_leaf(node, frontier, frontier.needed - outlook)
            if is_split:
                left, right = done.pop(), done.pop()
                frontier.spend(max(_STEPS_PER_PAIR, classes) * len(left) * len(right))
                _add_sums(states, left, right)
            kept = frontier.prune(states, outlook)
            done.append({state: found for state, found in states.items() if state in kept})
        return done[0]

    def values(self, prices: Sequence[int]) -> dict[Node, int]:
        """The best value of each node that a pass visits."""
        return self._pass(prices)[0]

    def contenders(
        self, prices: Sequence[int], needed: int, may_split: Callable[[Node], bool] = bool
    ) -> Iterator[tuple[Node, int, bool]]:
        """In preorder, each node that a minimiser may have, its outlook, and if it may be split."""
        values, least = self.values(prices), min(prices)
        stack = [(self.nodes.root, 0)]
        while stack:
            node, outlook = stack.pop()
            is_split = False
            if not node.settled and may_split(node):
                left, right = self.nodes.children(node)
                for child in left, right:
                    if child not in values:  # The pass has shown that it is best as a leaf.
                        values[child] = max([-least, *[g - prices[i] for i, g in child.gains]])
                is_split = values[left] + values[right] + outlook >= needed
                if is_split:
                    stack += (right, outlook + values[left]), (left, outlook + values[right])
            yield node, outlook, is_split


def _as_a_leaf(node: Node, frontier: Frontier, needed: int) -> States:
    """The node as one leaf, of each class that leaves it the value needed."""
    gains = dict(node.gains)
    return {
        frontier.units[i]: (gains.get(i, 0), Piece(node.span, i))
        for i, price in enumerate(frontier.prices)
        if gains.get(i, 0) - price >= needed
    }


def _add_sums(states: States, left: States, right: States) -> None:
    """Adds each left state joined to each right one. All three are in the order for ties."""
    for left_state, (left_gain, left_witness) in left.items():
        for right_state, (right_gain, right_witness) in right.items():
            state, gain = left_state + right_state, left_gain + right_gain
            if state in states:
                if states[state][0] >= gain:
                    continue
                del states[state]  # Its new witness comes later in the order.
            states[state] = gain, (left_witness, right_witness)
