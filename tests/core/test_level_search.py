"""The search that knows only levels and an ERM."""

from fractions import Fraction as F

from xsrm_ref.paper.penalty import PENALTIES
from xsrm_ref.solvers.levels.search import LevelSearch


def test_an_old_loss_bounds_a_new_one_only_after_shrinking():
    # At k = 1 one error in 2 points becomes one in 200, and k = 1 then wins.
    search = LevelSearch([[1, 2]], [F(1)], F(1, 10), PENALTIES["paper"])
    for m in (2, 200):
        found = search.candidates((m,), lambda k, m=m: (F(2 - k[0], m), None))
    assert found == {(1,): (F(1, 200), None)}
