"""Every property that a named penalty declares to the solvers, on the whole half-line."""

from dataclasses import fields
from types import SimpleNamespace

import pytest
import sympy

from tests.paper.machine.calculus import falls_from, k, m, positive
from xsrm_ref.paper.penalty import PENALTIES, Penalty


class Positive:
    """A number that has no subtraction, and meets no negative constant."""

    def __add__(self, other):
        return self if isinstance(other, Positive) or other > 0 else NotImplemented

    __radd__ = __mul__ = __rmul__ = __truediv__ = __rtruediv__ = __add__


def any_arithmetic(formula, _):
    math = SimpleNamespace(sqrt=lambda x: x, log=lambda x: x)
    try:
        return isinstance(formula(Positive(), Positive(), math), Positive)
    except TypeError:
        return False


def rises_with_k(formula, _):
    epsilon = formula(m, k, sympy)
    # With ln m as a positive symbol, the limit is taken for all m ≥ 2 at once.
    at_any_m = epsilon.subs(sympy.log(m), sympy.Dummy(positive=True))
    return positive(epsilon.diff(k), 2) and sympy.limit(at_any_m, k, sympy.oo) == sympy.oo


def concave_in_k(formula, _):
    return positive(-formula(m, k, sympy).diff(k, 2), 2, or_zero=True)


def falls_slowly(formula, _):
    total = m * formula(m, k, sympy)
    return falls_from(1, -total, total.diff(m))


def convex_from(formula, start):
    epsilon = formula(m, k, sympy)
    gain = epsilon - epsilon.subs(m, m + 1)
    return falls_from(start, epsilon, -epsilon.diff(m)) and falls_from(
        start, gain, epsilon.diff(m, 2)
    )


PROOFS = {
    # The proof of each field, and a declaration that it must reject.
    "formula": (rises_with_k, lambda m, k, math: k / (k + 1) / m, True),
    "any_arithmetic": (any_arithmetic, lambda m, k, math: k / (m - 1), True),
    "concave_in_k": (concave_in_k, lambda m, k, math: k * math.sqrt(k) / m, True),
    "falls_slowly": (falls_slowly, lambda m, k, math: k * math.log(m) / (m * m), True),
    "convex_from": (convex_from, PENALTIES["paper"].formula, 3),
}


@pytest.mark.parametrize("name", PENALTIES)
@pytest.mark.parametrize("field", [field.name for field in fields(Penalty)])
def test_each_declared_property_is_proved(field, name):
    assert field in PROOFS, "a new property of Penalty needs its proof here"
    (proof, *_), penalty = PROOFS[field], PENALTIES[name]
    declared = getattr(penalty, field)
    assert not declared or proof(penalty.formula, declared)


@pytest.mark.parametrize("field", PROOFS)
def test_a_false_declaration_is_not_proved(field):
    proof, formula, declared = PROOFS[field]
    assert not proof(formula, declared)
