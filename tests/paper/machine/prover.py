"""One proof by z3, with its controls. No answer depends on the clock or on earlier proofs."""

import z3

EFFORT = 5_000_000
"""In z3's own count of operations, a hundred times what any proof needs. More is "unknown"."""


def decide(*formulas):
    """Returns "sat", "unsat" or "unknown"."""
    context = z3.Context()
    goal = z3.Goal(ctx=context)
    goal.add(z3.And(*formulas).translate(context))
    # z3's default solver is avoided: it moves between methods on wall-clock time-outs.
    polynomial = z3.Probe("is-qfnra", context)(goal)
    solver = z3.Tactic("qfnra-nlsat", context).solver() if polynomial else z3.SimpleSolver(context)
    solver.set(rlimit=EFFORT)
    solver.add(goal.as_expr())
    return str(solver.check())


def prove(claim, *, given, but_not, example=()):
    """Proves `claim` from `given`, and refutes the stronger claim `but_not`.

    `example` narrows the search for the controls' models. The proof does not see it.
    """
    assert decide(*given, z3.Not(claim)) == "unsat", "the claim is not proved"
    assert decide(*given, *example) == "sat", "no model of the hypotheses was found"
    assert decide(*given, *example, z3.Not(but_not)) == "sat", "the control is not refuted"


def greater(x, y):
    return z3.If(x > y, x, y)


def lesser(x, y):
    return z3.If(x < y, x, y)
