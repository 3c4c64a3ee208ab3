"""What rounding may cost an implementation in doubles, and the choices that this leaves open."""

from collections.abc import Mapping
from fractions import Fraction

import xsrm_ref as xr
from xsrm_ref.exact import Exact
from xsrm_ref.inputs import Number, Priors
from xsrm_ref.oracle.nm import scores
from xsrm_ref.paper.loss import Vector
from xsrm_ref.paper.penalty import PENALTIES, epsilon

TOLERANCE = Fraction(1, 10**12)
"""Relative to the numbers that are compared: some 4,500 units in the last place of a double."""


def margin(size: Exact | Fraction | int, exact: bool) -> Exact | Fraction:
    """How far from the best a value may be, if it was computed from numbers of this size."""
    return Fraction(0) if exact else size * TOLERANCE


def ceiling(least: Exact, exact: bool) -> Exact:
    """The greatest penalised loss that passes for the least. A loss may come from 1 − accuracy."""
    return least + margin(least if least > 1 else 1, exact)


def allowed_queries(
    m: Vector, k: Vector, priors: Priors, *, step: int, rule: str, exact: bool
) -> list[int]:
    """The classes that Procedure NM may choose."""
    values = scores(m, k, priors, step=step, rule=rule)
    size = top = max(values)
    if rule == "exact":  # A gain is a difference, so it has the rounding error of its two terms.
        size = xr.epsilon(m, k, priors) + xr.epsilon([m_i + step for m_i in m], k, priors)
    lowest = top - margin(size, exact)
    return [j for j, value in enumerate(values) if value >= lowest]


def allowed_rows(
    losses: Mapping[Vector, Fraction], m: Vector, priors: Priors, *, const: Number, exact: bool
) -> list[Vector]:
    """The k that step (3) may choose from a table.

    Rounding can split a tie either way, and then the least-‖k‖∞ rule has nothing to decide.
    """
    chosen = xr.select_from_losses(losses, m, priors, const=const)
    if exact:
        return list(chosen.admissible)
    highest = ceiling(chosen.penalised_loss, exact)
    values = {
        k: epsilon(m, k, chosen.priors, PENALTIES["paper"]) * chosen.const + losses[k]
        for k in losses
    }
    return sorted(k for k, value in values.items() if value <= highest)


def table_fault(
    k: Vector, losses: Mapping[Vector, Fraction], m: Vector, priors: Priors, const: Number
) -> str:
    """Why step (3) does not choose this k from the table."""
    if k not in losses:
        return f"k = {list(k)} is not a row of the table"
    least = xr.select_from_losses(losses, m, priors, const=const).penalised_loss
    return selection_fault(k, xr.epsilon(m, k, priors, const=const) + losses[k], least)


def selection_fault(k: Vector, penalised: Exact, least: Exact) -> str:
    """Why step (3) does not choose this k, which has this penalised loss."""
    if penalised == least:
        return f"k = {list(k)} ties for the least penalised loss, but breaks the least-‖k‖∞ rule"
    return f"k = {list(k)} has the penalised loss {excess(penalised, least)}"


def excess(value: Exact, least: Exact) -> str:
    return f"{float(value):.6g}, which is {float(value - least):.3g} above the least"
