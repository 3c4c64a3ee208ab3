"""`xsrm-ref allocate`: how many examples of each class a budget should buy."""

import argparse
import json
from collections.abc import Sequence
from typing import Any

from xsrm_ref import display, inputs
from xsrm_ref.experiments.budget import Advice, allocate
from xsrm_ref.experiments.estimates import constant_for_doubles


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--priors", nargs="+", required=True, metavar="P", help="such as 0.5 0.3 1/5")
    add("--k", "--complexities", nargs="+", required=True, help="the VC dimension of each class")
    add("--budget", type=int, required=True, metavar="N", help="the number of new examples")
    add("--held", nargs="+", metavar="M", help="the examples of each class already held")
    add("--classes", nargs="+", metavar="NAME", help="names to print (default: 0 1 ...)")
    add("--floor", type=int, default=3, metavar="N", help="least examples a class (default: 3)")
    add("--const", default="1", metavar="C", help="the factor of the penalty (default: 1)")
    add("--ties", type=int, default=10, metavar="N", help="most optima to list (default: 10)")
    add("--json", action="store_true", help="print JSON")


def execute(options: argparse.Namespace) -> int:
    priors = _words(options.priors)
    names = list(range(len(priors))) if options.classes is None else _words(options.classes)
    if len(set(names)) != len(names) or len(names) != len(priors):
        raise ValueError(f"--classes must give {len(priors)} different names, one for each prior")
    ties = inputs.whole(options.ties, "--ties")
    advice = allocate(
        options.budget,
        _integers(options.k, "--k"),
        priors,
        held=options.held and _integers(options.held, "--held"),
        floor=options.floor,
        const=constant_for_doubles(options.const),
    )
    report = _report(advice, names, options.budget, ties)
    print(json.dumps(report) if options.json else _text(report))
    return 0


def _words(words: list[str]) -> list[Any]:
    """`a,b,c` means `a b c`."""
    return words[0].split(",") if len(words) == 1 else words


def _integers(words: list[str], name: str) -> list[int]:
    try:
        return [int(word) for word in _words(words)]
    except ValueError:
        raise ValueError(f"{name} must be integers, not {' '.join(words)!r}") from None


def _report(advice: Advice, names: Sequence[object], budget: int, ties: int) -> dict[str, Any]:
    optima = advice.optima
    return {
        "classes": names,
        "priors": [str(p) for p in optima.priors],
        "k": optima.k,
        "held": advice.held,
        "budget": budget,
        "plans": {
            policy: vars(plan) | {"bound": float(plan.bound)}
            for policy, plan in advice.plans.items()
        },
        "optima_count": optima.count,
        "optima": [m for _, m in zip(range(ties), optima, strict=False)],
        "next": [name for i, name in enumerate(names) if i in advice.next_classes],
    }


def _text(report: dict[str, Any]) -> str:
    holds = any(report["held"])
    rows = [["policy", "collect", *["m"] * holds, "bound", "budget to match"]]
    for policy, plan in report["plans"].items():
        sizes = [display.vector(plan[key]) for key in ["collect", *["m"] * holds]]
        rows.append([policy, *sizes, f"{plan['bound']:#.7g}", str(plan["budget_to_match"])])
    heading = display.classes_and_priors(report["classes"], report["priors"])
    lines = [
        f"{heading} and k = {display.vector(report['k'])}",
        f"Budget: {report['budget']} new examples"
        + f", on top of {display.vector(report['held'])}" * holds,
        "",
        display.table(rows),
        "",
    ]
    if (count := report["optima_count"]) == 1:
        lines.append("The optimum is unique.")
    else:
        lines.append(f"{count} values of m tie for the optimum:")
        lines += [f"  {display.vector(m)}" for m in report["optima"]]
        if rest := count - len(report["optima"]):
            lines.append(f"  and {rest} more (see --ties)")
    if holds:
        lines.append(f"Collect next from: {display.listed(report['next'])}")
    return "\n".join(lines)
