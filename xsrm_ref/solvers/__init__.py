"""The fast exact searches. `paper` says what each answer means; these only find it.

Those that a small selection does not need load on first use.
"""

from typing import TYPE_CHECKING

from xsrm_ref import lazy

if TYPE_CHECKING:
    from xsrm_ref.solvers.classwise.fallback import ByClass as ByClass
    from xsrm_ref.solvers.line.cells import LineCells as LineCells
    from xsrm_ref.solvers.line.erm import LineERM as LineERM
    from xsrm_ref.solvers.tree.cells import TreeCells as TreeCells
    from xsrm_ref.solvers.tree.erm import TreeERM as TreeERM
else:
    __getattr__, __dir__ = lazy.on_demand(
        __name__,
        {
            "ByClass": "classwise.fallback",
            "LineCells": "line.cells",
            "LineERM": "line.erm",
            "TreeCells": "tree.cells",
            "TreeERM": "tree.erm",
        },
    )
