"""From single classes to sums over any number M ≥ 2 of them, by induction on M.

The numbers dᵢ are the differences between two vectors with the same total, so they sum to 0.
"""

from functools import reduce
from operator import le, lt
from typing import NamedTuple

import pytest
import z3
from z3 import And, Implies

from tests.paper.machine.prover import greater, lesser, prove


class Summary(NamedTuple):
    """What the induction knows of d₁, …, d_M."""

    M: z3.ArithRef
    total: z3.ArithRef
    norm: z3.ArithRef
    least: z3.ArithRef
    greatest: z3.ArithRef

    def plus(self, d):
        M, total, norm, least, greatest = self
        return Summary(M + 1, total + d, norm + z3.Abs(d), lesser(least, d), greater(greatest, d))


def summary(first, *others):
    return reduce(Summary.plus, others, Summary(z3.RealVal(1), first, z3.Abs(first), first, first))


ANY = Summary(*z3.Reals("M total norm least greatest"))
d, d1, d2, bound = z3.Reals("d d1 d2 bound")


def prove_for_every_M(claim, *, invariant, each, but_not):
    """Proves `claim` of all numbers that sum to 0 and satisfy `each`."""
    two, three = summary(d1, d2), summary(d1, d2, d)
    prove(invariant(two), given=[each(d1), each(d2)], but_not=two.total == 0)
    prove(invariant(ANY.plus(d)), given=[invariant(ANY), each(d)], but_not=ANY.plus(d).total == 0)
    prove(
        claim,
        given=[invariant(ANY), ANY.total == 0],
        but_not=but_not,
        example=[*map(each, (d, d1, d2)), *(x == y for x, y in zip(ANY, three))],
    )


def test_one_class_is_ahead_exactly_if_another_is_behind():
    prove_for_every_M(
        (ANY.greatest > 0) == (ANY.least < 0),
        invariant=lambda s: And(
            s.least <= s.greatest,
            Implies(s.least >= 0, s.total >= s.greatest),
            Implies(s.greatest <= 0, s.total <= s.least),
        ),
        each=lambda d: z3.BoolVal(True),
        but_not=ANY.greatest == -ANY.least,
    )


@pytest.mark.parametrize("below", [lt, le], ids=["strictly", "or equal"])
def test_if_no_class_is_ahead_by_b_the_distance_is_within_2_m_minus_1_times_b(below):
    """And none is behind by (M − 1)b. Propositions 7 and 8(b) end with this."""

    def invariant(s):
        # Set a least class aside. The other M − 1 bound both the sum and its positive part.
        others, positive = (s.M - 1) * bound, (s.norm + s.total) / 2
        return And(
            s.M >= 2,
            Implies(s.least > 0, s.total > 0),
            below(s.least, bound),
            below(s.total - s.least, others),
            below(positive - greater(s.least, 0), others),
        )

    def within(b):
        return below(-ANY.least, (ANY.M - 1) * b), below(ANY.norm, 2 * (ANY.M - 1) * b)

    prove_for_every_M(
        And(*within(bound)),
        invariant=invariant,
        each=lambda d: And(below(0, bound), below(d, bound)),
        but_not=z3.Or(*within(0.99 * bound)),
    )
