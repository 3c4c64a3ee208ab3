"""Signs of SymPy expressions in m and k, over all real m ≥ start and k ≥ 1.

ln m becomes an unknown of its own, and each constant an unknown within its certified enclosure.
That only widens the claim, and leaves polynomial inequalities, which z3 decides.
"""

from functools import cache, reduce
from operator import add, mul

import sympy
import z3
from mpmath import iv

from tests.paper.machine.prover import decide

m, k = sympy.symbols("m k", positive=True)
_FOLDS = {sympy.Add: add, sympy.Mul: mul, sympy.Pow: pow}


def _interval(constant):
    if constant.is_Rational:
        return iv.mpf(constant.p) / constant.q
    parts = map(_interval, constant.args)
    return iv.log(*parts) if constant.func is sympy.log else reduce(_FOLDS[constant.func], parts)


def enclosure(constant):
    """Two rationals around the constant, by interval arithmetic."""
    scaled = _interval(sympy.sympify(constant)) * 10**9
    return sympy.Rational(int(scaled.a) - 1, 10**9), sympy.Rational(int(scaled.b) + 1, 10**9)


def between(low, constant, high):
    """Whether the constant lies strictly between two fractions."""
    least, greatest = enclosure(constant)
    return bool(sympy.Rational(low) < least and greatest < sympy.Rational(high))


class _Polynomials:
    """Translates expressions for z3, and collects what is known of the unknowns."""

    def __init__(self, start):
        self.terms = {m: z3.Real("m"), k: z3.Real("k"), sympy.log(m): z3.Real("ln m")}
        least_log = max(0, enclosure(sympy.log(start))[0])
        bounds = zip(self.terms.values(), (start, 1, least_log))
        self.known = [unknown >= z3.RealVal(str(least)) for unknown, least in bounds]

    def __call__(self, expression):
        if expression not in self.terms:
            self.terms[expression] = self._translate(expression)
        return self.terms[expression]

    def _translate(self, expression):
        if expression.is_Rational:
            return z3.RealVal(str(expression))
        if expression.is_number:
            constant, (low, high) = z3.Real(str(expression)), map(self, enclosure(expression))
            self.known += [low <= constant, constant <= high]
            return constant
        if not expression.is_Pow:
            return reduce(_FOLDS[expression.func], map(self, expression.args))
        base, exponent = expression.args
        factor = {1: self, 2: self._root}[exponent.q](base)
        power = reduce(mul, [factor] * abs(exponent.p))
        return power if exponent > 0 else 1 / power

    def _root(self, base):
        square, root = self(base), z3.Real(f"sqrt({base})")
        # Otherwise the root's equation would silently narrow the domain.
        assert self.proves(square >= 0), f"{base} can be negative"
        self.known += [root >= 0, root * root == square]
        return root

    def proves(self, claim):
        assert decide(*self.known) == "sat", "the hypotheses have no model"
        return {"unsat": True, "sat": False}[decide(*self.known, z3.Not(claim))]


def positive(expression, start, *, or_zero=False):
    """Whether z3 proves the sign. "Unknown" raises."""
    translate = _Polynomials(start)
    value = translate(sympy.factor(expression))
    return translate.proves(value >= 0 if or_zero else value > 0)


def refuted(expression, at):
    """The control: the expression is negative at m = `at` and k = 1, and the prover notices."""
    negative = enclosure(expression.subs({m: at, k: 1}))[1] < 0
    return bool(negative) and not positive(expression, at, or_zero=True)


@cache
def falls_from(start, expression, descent):
    """Whether the expression falls strictly on the integers from `start` on.

    It does wherever `descent` stays positive. The few integers before that are taken one by one.
    """
    for x in range(start, start + 3):
        if x > 1 and positive(descent, x):
            return True
        if not positive(expression.subs(m, x) - expression.subs(m, x + 1), x):
            break
    return False


def identical(left, right):
    return sympy.simplify(left - right) == 0
