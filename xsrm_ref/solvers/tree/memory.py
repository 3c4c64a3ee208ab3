"""What a search on a tree leaves to the next, when the sample grows. Only speed depends on it."""

from collections.abc import Iterator, Set

from xsrm_ref.solvers.select.relaxation import Relaxation
from xsrm_ref.solvers.tree.model import Piece, pieces
from xsrm_ref.solvers.tree.nodes import Node, Nodes, Span


class Memory:
    """The latest incumbent, cells and multipliers. A node that was not settled stays so."""

    def __init__(self) -> None:
        self.last: tuple[Relaxation, list[Node], list[int]] | None = None

    def recall(self, relaxation: Relaxation, nodes: Nodes) -> tuple[set[Node], list[int]] | None:
        """Offers that incumbent, and gives the nodes to open and the sums of the multipliers."""
        if not self.last:
            return None
        old, old_cells, totals = self.last
        labels = dict(pieces(old.incumbent[2]))
        spent, gain = [0] * len(nodes.leaves), 0
        for node in _down_to(nodes, labels.keys()):
            if (i := labels.get(node.span)) is not None:
                spent[i] += 2
                gain += dict(node.gains).get(i, 0)
        relaxation.offer(tuple(spent), gain, [Piece(*piece) for piece in labels.items()])
        cells = {cell.span for cell in old_cells}
        opened = {node for node in _down_to(nodes, cells) if node.span not in cells}
        return opened, [total * relaxation.scale.one // old.scale.one for total in totals]


def _down_to(nodes: Nodes, leaves: Set[Span]) -> Iterator[Node]:
    """The nodes of a pruning."""
    stack = [nodes.root]
    while stack:
        yield (node := stack.pop())
        if node.span not in leaves:
            stack += nodes.children(node)
