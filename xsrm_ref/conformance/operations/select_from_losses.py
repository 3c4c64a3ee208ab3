"""`select_from_losses`: step (3) on a table of least empirical losses."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cache
from typing import Any

import xsrm_ref as xr
from xsrm_ref.conformance.operations.shared import magnitudes, mistakes, shapes
from xsrm_ref.conformance.operations.shared.base import Operation, Wrong, either, excess
from xsrm_ref.conformance.operations.shared.builder import Builder
from xsrm_ref.conformance.operations.shared.climbs import DOUBLING, Climb, Rung, up_to
from xsrm_ref.conformance.operations.shared.terms import Terms, slack
from xsrm_ref.conformance.transport.data import Json, brief, plain
from xsrm_ref.exact import Exact
from xsrm_ref.formats.trace import as_table
from xsrm_ref.inputs import PenaltyLike
from xsrm_ref.paper.loss import Vector


class Table:
    """Step (3) on one table, and the rows that rounding leaves open."""

    def __init__(
        self,
        losses: Mapping[Vector, Fraction],
        penalty: PenaltyLike,
        tolerance: Fraction,
        **args: Json,
    ) -> None:
        self._losses, self._tolerance = losses, tolerance
        self._args = {**args, "penalty": penalty}
        self._chosen = xr.select_from_losses(losses, **self._args)

    def fault(self, k: Vector) -> str:
        """Why step (3) does not choose this k, or nothing if it may."""
        if k in self._chosen.admissible:
            return ""
        if k not in self._losses:
            return f"k = {brief(k)} is not a row of the table"
        value = xr.epsilon(k=k, **self._args) + self._losses[k]
        return choice_fault(k, value, self._chosen.penalised_loss, self._tolerance)

    def allowed(self) -> list[Vector]:
        return sorted(k for k in self._losses if not self.fault(k))


def choice_fault(k: Vector, value: Exact, least: Exact, tolerance: Fraction, terms: int = 1) -> str:
    """Why step (3) does not choose a k that is not admissible, unless rounding excuses it.

    Rounding can split a tie either way, and then the least-‖k‖∞ rule has nothing to decide.
    """
    if tolerance and value <= least + slack(tolerance, least, terms):
        return ""
    if value == least:
        return f"k = {brief(k)} ties for the least penalised loss, but breaks the least-‖k‖∞ rule"
    return f"k = {brief(k)} has the penalised loss {excess(value, least)}"


def _table(terms: Terms, losses: Json, **args: Json) -> Table:
    return Table(as_table(losses), terms.penalty, terms.tolerance, **args)


def solve(terms: Terms, **args: Json) -> Json:
    return xr.select_from_losses(**args, penalty=terms.penalty).k


def judge(terms: Terms, answer: Json, **args: Json) -> None:
    table = _table(terms, **args)
    if reason := table.fault(tuple(answer)):
        raise Wrong(reason, either(table.allowed()))


def allowed(terms: Terms, **args: Json) -> Json:
    return {"answers": plain(_table(terms, **args).allowed())}


def build(b: Builder) -> tuple[Any, ...]:
    """Each loss nearly cancels its penalty, so that every row is in the contest."""
    classes = b.pick(2, b.scale.classes)
    priors, const = b.priors(classes), b.const()
    m = b.vector(classes, 2, (9, 100, 10**4))
    m = b.choice(([m[0]] * classes, m))
    drawn = [tuple(b.vector(classes, 1, (3, 9))) for _ in range(b.pick(1, b.scale.rows // 2))]
    ks = b.shuffled(sorted({*drawn, *(k[::-1] for k in drawn)}))
    unit = b.choice((1, 10, 100, 10**4))
    savings = [min(Fraction(1), const * x) for x in _savings(b, m, ks, priors)]
    losses = [[list(k), Fraction(round(x * unit), unit)] for k, x in zip(ks, savings)]
    return losses, m, priors, const


def _savings(b: Builder, m: Json, ks: Sequence[Vector], priors: Json) -> list[Fraction]:
    """By how much the penalty of each k, at const = 1, is below the greatest."""
    term = cache(lambda i, k_i: float(priors[i] * b.epsilon(m[i], k_i)))
    penalties = [sum(Fraction(term(i, k_i)) for i, k_i in enumerate(k)) for k in ks]
    greatest = max(penalties)
    return [Fraction(greatest - x) for x in penalties]


def _contest(b: Rung, setting: magnitudes.Setting, ks: Sequence[Vector], winner: int) -> list[Any]:
    """All rows nearly tie, so that an error in any term lets another row win."""
    savings = _savings(b, setting.m, ks, setting.priors)
    # Under a large const the losses could not make up for the penalties.
    const = min(setting.const, Fraction(float(1 / (2 * max(savings)))))
    lead = const * max(savings) * setting.gap
    losses = [const * x + lead * (1 + Fraction(b.pick(0, 8), 8)) for x in savings]
    losses[winner] = const * savings[winner]
    rows = [[list(k), Fraction(float(loss))] for k, loss in zip(ks, losses)]
    consts = {const, setting.const}
    return [(rows, setting.m, setting.priors, each) for each in sorted(consts)]


def _few_rows(b: Rung, setting: magnitudes.Setting) -> list[Any]:
    drawn = [tuple(b.pick(1, k_i + 3) for k_i in setting.k) for _ in range(6)]
    ks = b.shuffled(sorted({*drawn, tuple(setting.k), tuple(k_i + 1 for k_i in setting.k)}))
    return _contest(b, setting, ks, b.pick(0, len(ks) - 1))


def _many_rows(b: Rung) -> list[Any]:
    """The winner is the last row, or the first, in a table that is sorted by k or not."""
    side = b.pick(1, 40)
    ks = [(1 + j % side, 1 + j // side) for j in range(b.size)]
    m, priors = b.vector(2, 500, (5000,)), b.priors(2)
    setting = magnitudes.Setting(m, [], priors, Fraction(1, 8), Fraction(1, 2**12))
    ks, winner = b.variant((ks, -1), (b.disordered(ks), b.choice((0, b.size * 7 // 8))))
    return _contest(b, setting, ks, winner)[:1]


def _lookalikes(b: Rung) -> list[Any]:
    """Rows that share the winner's key, if k is packed in this base or its digits are joined."""
    ks = [(1, b.size + 1), (b.size + 1, 1), (2, 1), (1, 2), (1, 1)]
    setting = magnitudes.Setting([50, 90], [], b.priors(2), Fraction(1, 8), Fraction(1, 16))
    return _contest(b, setting, *b.variant((ks, 0), (ks, 1), (ks[::-1], -1), (ks[::-1], -2)))[:1]


_BASES = sorted({*range(2, 41), 50, *(10**j for j in range(10)), *(2**j for j in range(33))})[1:]

OPERATION = Operation(
    "select_from_losses",
    "§5, step (3)",
    ("losses", "m", "priors", "const"),
    solve,
    lambda case, answer: shapes.vector(answer, case.classes),
    judge,
    allowed,
    build,
    climbs=(
        Climb("rows", "{:,} rows", up_to(DOUBLING, 4100), _many_rows, draws=2, exported=129),
        Climb("keys", "keys in base {:,}", _BASES, _lookalikes, draws=4, exported=10),
        magnitudes.CLASSES.through(_few_rows, 130, exported=80),
        magnitudes.M.through(_few_rows, draws=3, exported=40),
        magnitudes.K.through(_few_rows, exported=33),
        magnitudes.PRIORS.through(_few_rows, 36, exported=20),
        magnitudes.CONST.through(_few_rows, exported=24),
        magnitudes.GAP.through(_few_rows, exported=30),
    ),
    mistakes=(*mistakes.IN_THE_PENALTY, mistakes.UNWEIGHTED, mistakes.EQUAL_PRIORS),
)
