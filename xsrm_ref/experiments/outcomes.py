"""What a comparison finds, and its tables."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Literal

from xsrm_ref import display, inputs
from xsrm_ref.experiments.estimates import Estimate, estimate
from xsrm_ref.experiments.policies import DEFAULT_RULES, Policy
from xsrm_ref.experiments.trials import Trial
from xsrm_ref.paper.loss import Vector

Measure = Literal["loss", "criterion", "bound"]

MEASURES = {"loss": "loss", "criterion": "criterion", "bound": "criterion"}
"""What each name of a measure stands for."""


@dataclass(frozen=True)
class Outcome:
    """One policy after `n` steps, with a trial for each seed."""

    policy: str
    n: int
    trials: tuple[Trial, ...] = field(repr=False)

    @property
    def total(self) -> int:
        """The number of examples, which is the same for every policy and seed."""
        return sum(self.trials[0].m)

    @property
    def m(self) -> tuple[float, ...]:
        """The mean sample-size vector."""
        sizes = zip(*(trial.m for trial in self.trials), strict=True)
        return tuple(sum(own) / len(own) for own in sizes)

    @property
    def criterion(self) -> Estimate:
        """The mean of the empirical loss plus the penalty."""
        return estimate([trial.criterion for trial in self.trials])

    bound = criterion

    @property
    def loss(self) -> Estimate:
        """The mean true loss or, on recorded data, test loss."""
        return estimate([trial.loss for trial in self.trials])

    @property
    def ran_out(self) -> int:
        """The number of seeds on which the policy asked for a class whose pool was used up."""
        return sum(bool(trial.ran_out) for trial in self.trials)

    def found(self, k: Vector) -> int:
        """The number of seeds on which k̂ is this k."""
        return sum(trial.k == k for trial in self.trials)

    def minus(self, other: "Outcome", measure: Measure = "loss") -> Estimate:
        """The mean of this loss or criterion less the other's, paired by seed."""
        name = inputs.named(MEASURES, measure, "measure")
        pairs = zip(self.trials, other.trials, strict=True)
        return estimate([getattr(a, name) - getattr(b, name) for a, b in pairs])


@dataclass(frozen=True)
class Comparison(display.Shown):
    """`outcomes[policy]` holds an outcome for each number of steps, ascending.

    `comparison[policy]` is the policy's last outcome. `k_star` is None unless it is known, and
    `test_sizes` unless the data are recorded.
    """

    outcomes: dict[str, tuple[Outcome, ...]] = field(repr=False)
    steps: tuple[int, ...]
    seeds: range
    classes: tuple[Hashable, ...]
    priors: tuple[Fraction, ...] = field(repr=False)
    policies: dict[str, Policy] = field(repr=False)
    k_star: Vector | None = field(repr=False)
    test_sizes: Vector | None = field(repr=False)
    _settings: str = field(repr=False)

    def __getitem__(self, policy: str) -> Outcome:
        return self.outcomes[policy][-1]

    @property
    def baseline(self) -> str:
        """The policy that tables and pictures pair the others with: "xsrm", or else the first."""
        return "xsrm" if "xsrm" in self.outcomes else next(iter(self.outcomes))

    @property
    def loss_name(self) -> str:
        """Which loss the outcomes hold."""
        return "test loss" if self.test_sizes else "true loss"

    @cached_property
    def _names(self) -> dict[str, str]:
        return dict(zip(self.outcomes, display.labels(self.outcomes)))

    def _blocks(self) -> Iterator[display.Block]:
        known = f" and k* = {display.vector(self.k_star)}" if self.k_star else ""
        yield display.classes_and_priors(self.classes, self.priors) + known
        stride = f" by {self.seeds.step}" if self.seeds.step != 1 else ""
        seeds = f"Seeds {self.seeds[0]} to {self.seeds[-1]}{stride} with {self._settings}"
        base = self.policies[self.baseline]
        named_in_full = all(
            policy == Policy(DEFAULT_RULES.get(name, ""), base.penalty, base.const)
            for name, policy in self.policies.items()
        )
        penalty = "" if base.penalty == "paper" else f", penalty {display.name(base.penalty)}"
        yield f"{seeds}, const {display.short(base.const)}{penalty}" if named_in_full else seeds
        if self.test_sizes:
            yield f"Each seed holds out {display.vector(self.test_sizes)} points to test on"
        yield "Means, with 95% confidence intervals; the last column is paired by seed"
        if not named_in_full:
            yield from ["", self._policy_table()]
        for outcomes in zip(*self.outcomes.values()):
            yield from ["", f"n = {outcomes[0].n}: {outcomes[0].total} examples"]
            yield self._outcome_table(dict(zip(self.outcomes, outcomes)))
        if any(self[policy].ran_out for policy in self.outcomes):
            yield from [
                "",
                "ran out: the seeds on which a pool was used up, so another class came next",
            ]

    def _policy_table(self) -> display.Block:
        rows = [
            [
                self._names[name],
                display.name(p.rule),
                display.name(p.penalty),
                display.short(p.const),
            ]
            for name, p in self.policies.items()
        ]
        return [["policy", "rule", "penalty", "const"], *rows]

    def _outcome_table(self, outcomes: dict[str, Outcome]) -> display.Block:
        rows = [self._row(outcome, outcomes[self.baseline]) for outcome in outcomes.values()]
        return [list(rows[0]), *(list(row.values()) for row in rows)]

    def _row(self, outcome: Outcome, base: Outcome) -> dict[str, str]:
        places = 2 + len(str(outcome.total))  # A true loss is of the order of 1 / total.

        def interval(value: Estimate, sign: str = "") -> str:
            return f"{value.mean:{sign}.{places}f} +- {value.margin:.{places}f}"

        row = {"policy": self._names[outcome.policy], "m": display.vector(map(round, outcome.m))}
        if self.k_star:
            row["k^ = k*"] = f"{outcome.found(self.k_star)}/{len(self.seeds)}"
        if self.test_sizes:
            row["ran out"] = f"{outcome.ran_out}/{len(self.seeds)}"
        row["criterion"] = interval(outcome.criterion)
        row[self.loss_name] = interval(outcome.loss)
        paired = "" if outcome is base else interval(outcome.minus(base), "+")
        return row | {f"loss - {self._names[base.policy]}'s": paired}
