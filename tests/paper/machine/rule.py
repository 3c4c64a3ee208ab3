"""Procedure NM at a fixed k, with nothing known of the score except that it falls.

The invariant is written once. z3 proves it of `ABSTRACT`, and the tests evaluate it on real runs.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import z3


class Rule(NamedTuple):
    every_pair: Callable  # The quantifier over two classes.
    score: Callable  # Of a class and a size.
    start: Callable  # m(0), as a function of the class.
    step: Any


def invariant(rule, m, beats=None):
    """Each class is at its start, or the score of its last query beats every present score."""
    every_pair, score, start, step = rule
    beats = beats or (lambda i, x, j, y: score(i, x) >= score(j, y))
    return every_pair(
        lambda i, j: (
            (m(i) == start(i)) | ((m(i) - step >= start(i)) & beats(i, m(i) - step, j, m(j)))
        )
    )


Class = z3.DeclareSort("Class")  # Any number of classes.
i, j = z3.Consts("i j", Class)
_i, _j = z3.Consts("any_i any_j", Class)


def every(claim):
    return z3.ForAll(_i, claim(_i))


def every_pair(claim):
    return z3.ForAll([_i, _j], claim(_i, _j))


def vector(name):
    return z3.Function(name, Class, z3.RealSort())


def curves(name):
    """One unknown function of the size for each class."""
    return z3.Function(name, Class, z3.RealSort(), z3.RealSort())


x, y, step = z3.Reals("x y step")
score, start = curves("score"), vector("start")
ABSTRACT = Rule(every_pair, score, start, step)


def falls(curve):
    """Strictly, from each class's start on. Straight lines extend a sequence to such a curve."""
    return z3.ForAll(
        [_i, x, y], z3.Implies((start(_i) <= x) & (x < y), curve(_i, x) > curve(_i, y))
    )


def is_line(curve, shift=0):
    """A falling curve for the controls' models."""
    return z3.ForAll([_i, x], curve(_i, x) == vector("height")(_i) - x - shift)


TWO_CLASSES = every(lambda c: (c == i) | (c == j))
