"""How many examples of each class to collect: Principle 1, beside the simpler policies."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from xsrm_ref import inputs
from xsrm_ref.exact import Exact
from xsrm_ref.inputs import Counts, Number, Priors, Sample
from xsrm_ref.oracle.nm import nm_choices
from xsrm_ref.oracle.trajectory import Allocations, nm_state, optimal_allocations
from xsrm_ref.paper.loss import Vector
from xsrm_ref.paper.penalty import PENALTIES, epsilon
from xsrm_ref.solvers.allocation.shares import fixed_shares, in_shares


@dataclass(frozen=True)
class Plan:
    """One way to spend a budget. `m` is the examples held plus `collect`, and `bound` is ε(m,k).

    `budget_to_match` is the least budget at which this policy's bound is at most the optimal one.
    """

    collect: Vector
    m: Vector
    bound: Exact
    budget_to_match: int


@dataclass(frozen=True)
class Advice:
    """`plans` has the keys "optimal", "nm", "nm-exact", "uniform" and "proportional".

    `optima` holds every m that ties with the optimal plan's. `next_classes` holds the labels of the
    classes below the floor or, if there are none, of those that Procedure NM would query now.
    """

    plans: dict[str, Plan]
    optima: Allocations
    next_classes: tuple[Hashable, ...]
    classes: tuple[Hashable, ...]
    held: Vector


def allocate(
    budget: int,
    k: Counts,
    priors: Priors,
    *,
    held: Counts | Sample | None = None,
    floor: int = 3,
    const: Number = 1,
) -> Advice:
    """Splits `budget` new examples between classes of complexity k, on top of those `held`.

    Every policy first brings each class up to `floor`. That is 3 or more, since below 3 a further
    example raises ε.

    >>> plans = allocate(1000, (2, 8, 7), (0.8, 0.1, 0.1)).plans
    >>> plans["optimal"].collect, plans["uniform"].budget_to_match
    ((583, 214, 203), 1195)
    """
    if isinstance(held, Sample):
        given, sizes = inputs.PerClass(held.classes, priors=priors, k=k), held.m
    elif held is None:
        given = inputs.PerClass(priors=priors, k=k)
        sizes = (0,) * len(given.classes)
    else:
        given = inputs.PerClass(priors=priors, k=k, held=held)
        sizes = given.vector("held", least=0)
    classes, p, levels = given.classes, given.priors(), given.vector("k")
    budget, floor = inputs.whole(budget, "budget", 0), inputs.whole(floor, "floor", 3)
    const = inputs.constant(const)

    start = tuple([max(m_i, floor) for m_i in sizes])
    if (spare := budget + sum(sizes) - sum(start)) < 0:
        raise ValueError(
            f"budget is {budget}, but it takes {budget - spare} to bring each class up to {floor}"
        )
    optima = optimal_allocations(sum(start) + spare, levels, p, floor=start)

    def plan(m: Vector, shortfall: int) -> Plan:
        collect = tuple([m_i - own for m_i, own in zip(m, sizes, strict=True)])
        return Plan(
            collect, m, epsilon(m, levels, p, PENALTIES["paper"]) * const, budget + shortfall
        )

    plans = {"optimal": plan(optima.first, 0)}
    for name, policy in _policies(start, levels, p).items():
        plans[name] = plan(policy(spare), _to_match(policy, optima, spare) - spare)
    urgent = [i for i, m_i in enumerate(sizes) if m_i < floor] or nm_choices(sizes, levels, p)
    return Advice(plans, optima, tuple([classes[i] for i in urgent]), classes, sizes)


def _policies(
    start: Vector, k: Vector, priors: tuple[Fraction, ...]
) -> dict[str, Callable[[int], Vector]]:
    """Each maps a number of examples past `start` to m."""
    return {
        "nm": partial(nm_state, start, k, priors),
        "nm-exact": partial(nm_state, start, k, priors, rule="exact"),
        **{name: partial(in_shares, start, s) for name, s in fixed_shares(priors).items()},
    }


def _to_match(policy: Callable[[int], Vector], optima: Allocations, spare: int) -> int:
    """The least count at which the policy reaches the optimum's ε. Each example lowers its ε."""

    def matches(count: int) -> bool:
        return epsilon(policy(count), optima.k, optima.priors, PENALTIES["paper"]) <= optima.value

    low, high = spare - 1, spare
    while not matches(high):
        low, high = high, high + 2 * (high - low)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if matches(middle) else (middle, high)
    return high
