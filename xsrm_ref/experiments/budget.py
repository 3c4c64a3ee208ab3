"""How many examples of each class to collect: Principle 1, beside the simpler policies."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from xsrm_ref import display, inputs
from xsrm_ref.exact import Exact
from xsrm_ref.inputs import Counts, Number, PenaltyLike, Priors, Sample, in_class_order
from xsrm_ref.oracle.nm import nm_choices
from xsrm_ref.oracle.trajectory import Allocations
from xsrm_ref.paper.loss import Vector
from xsrm_ref.paper.nm import RULES
from xsrm_ref.paper.penalty import epsilon
from xsrm_ref.solvers.allocation.curves import check_values, convex_from, curves
from xsrm_ref.solvers.allocation.matching import steps_to_match
from xsrm_ref.solvers.allocation.optima import optimal_orbits
from xsrm_ref.solvers.allocation.states import States

TIES = 10
"""How many tied optima an `Advice` shows."""


@dataclass(frozen=True)
class Plan:
    """One way to spend a budget. `m` is the examples held plus `collect`.

    `bound` is the criterion ε(m,k). `budget_to_match` is the least budget at which this policy's
    criterion is at most the optimal one. Under a penalty of your own it is None if ten times the
    examples are not enough, or ten times the greatest budget that `PENALTY_VALUES` allows.
    """

    collect: Vector
    m: Vector
    bound: Exact
    budget_to_match: int | None


@dataclass(frozen=True)
class Advice(display.Shown):
    """`plans` has the keys "optimal", "nm", "nm-exact", "uniform" and "proportional".

    `optima` holds every m that ties with the optimal plan's. `next_classes` holds the labels of the
    classes below the floor or, if there are none, of those that Procedure NM would query now.
    """

    plans: dict[str, Plan]
    optima: Allocations
    next_classes: tuple[Hashable, ...]
    classes: tuple[Hashable, ...]
    held: Vector

    def blocks(self, ties: int, rest: str) -> Iterator[display.Block]:
        """The report, with so many tied optima. `rest` says where to find the others."""
        optima, holds = self.optima, any(self.held)
        heading = display.classes_and_priors(self.classes, optima.priors)
        yield f"{heading} and k = {display.vector(optima.k)}"
        on_top = f", on top of {display.vector(self.held)}" if holds else ""
        yield f"Budget: {sum(self.plans['optimal'].collect)} new examples{on_top}"
        yield ""
        yield self._table(["collect", "m"] if holds else ["collect"])
        yield ""
        if optima.count == 1:
            yield "The optimum is unique."
        else:
            yield f"{optima.count} values of m tie for the optimum:"
            yield from (f"  {display.vector(m)}" for _, m in zip(range(ties), optima))
            if optima.count > ties:
                yield f"  and {optima.count - ties} more (see {rest})"
        if holds:
            names = dict(zip(self.classes, display.labels(self.classes)))
            yield f"Collect next from: {display.listed(map(names.get, self.next_classes))}"

    def _blocks(self) -> Iterator[display.Block]:
        return self.blocks(TIES, ".optima")

    def _table(self, vectors: list[str]) -> list[list[str]]:
        rows = [["policy", *vectors, "criterion", "budget to match"]]
        for policy, plan in self.plans.items():
            sizes = [display.vector(getattr(plan, name)) for name in vectors]
            needed = "not found" if plan.budget_to_match is None else str(plan.budget_to_match)
            rows.append([policy, *sizes, f"{plan.bound:#.7g}", needed])
        return rows


def allocate(
    budget: int,
    k: Counts,
    priors: Priors,
    *,
    held: Counts | Sample | None = None,
    floor: int = 3,
    const: Number = 1,
    penalty: PenaltyLike = "paper",
    rule: str = "paper",
) -> Advice:
    """Splits `budget` new examples between classes of complexity k, on top of those `held`.

    Every policy first brings each class up to `floor`. That is 3 or more, since below 3 a further
    example raises the paper's ε. The plan "nm" and `next_classes` follow `rule`.

    >>> plans = allocate(1000, (2, 8, 7), (0.8, 0.1, 0.1)).plans
    >>> plans["optimal"].collect, plans["uniform"].budget_to_match
    ((583, 214, 203), 1195)
    """
    given, held = _per_class(k, priors, held)
    classes, p, k = inputs.settled(given.classes), given.priors(), given.vector("k")
    budget, floor = inputs.whole(budget, "budget", 0), inputs.whole(floor, "floor", 3)
    const, formula, rule = inputs.constant(const), inputs.penalty(penalty), inputs.rule_name(rule)

    start = tuple([max(m_i, floor) for m_i in held])
    if (to_floor := sum(start) - sum(held)) > budget:
        raise ValueError(
            f"budget is {budget}, but it takes {to_floor} to bring each class up to {floor}"
        )
    if not convex_from(formula):  # Each policy will be followed step by step.
        check_values((budget - to_floor) * len(k))
    orbits = optimal_orbits(sum(held) + budget, k, p, formula, start)
    optima = Allocations(k, p, classes, orbits, formula)

    def plan(m: Vector, needed: int | None) -> Plan:
        collect = in_class_order([m_i - own for m_i, own in zip(m, held)], classes)
        return Plan(collect, in_class_order(m, classes), epsilon(m, k, p, formula) * const, needed)

    plans, terms = {"optimal": plan(optima.first, budget)}, curves(k, p, formula)
    rules = {"nm": rule, "nm-exact": "exact", "uniform": "uniform", "proportional": "proportional"}
    for policy, name in rules.items():
        states = States(start, k, p, RULES[name], formula, 1)
        steps = steps_to_match(states, terms, optima.first)
        needed = None if steps is None else to_floor + steps
        plans[policy] = plan(states.after(budget - to_floor), needed)

    below_floor = [i for i, m_i in enumerate(held) if m_i < floor]
    urgent = below_floor or nm_choices(held, k, p, rule=rule, penalty=formula)
    return Advice(plans, optima, tuple([classes[i] for i in urgent]), classes, held)


def _per_class(
    k: Counts, priors: Priors, held: Counts | Sample | None
) -> tuple[inputs.PerClass, Vector]:
    """The per-class arguments, and the number of examples held of each class."""
    if isinstance(held, Sample):
        given = inputs.PerClass(held.classes, priors=priors, k=k)
        return given, in_class_order(held.m, given.classes)
    if held is None:
        given = inputs.PerClass(priors=priors, k=k)
        return given, in_class_order([0] * len(given.classes), given.classes)
    given = inputs.PerClass(priors=priors, k=k, held=held)
    return given, given.vector("held", least=0)
