"""Whether the paper allows an answer. No judge compares with one chosen answer: ties are open."""

import math
from collections.abc import Callable, Iterable
from itertools import islice

import xsrm_ref as xr
from xsrm_ref import inputs
from xsrm_ref.conformance import tolerance
from xsrm_ref.conformance.oracle import as_classifier, as_data, as_structure, least_loss
from xsrm_ref.conformance.protocol import Case, Json, brief
from xsrm_ref.conformance.tolerance import margin
from xsrm_ref.conformance.trace import as_table
from xsrm_ref.paper.nm import equation_4

LISTED = 12


class Wrong(Exception):
    """The paper does not allow the answer."""

    def __init__(self, reason: str, allowed: str) -> None:
        super().__init__(reason, allowed)
        self.reason, self.allowed = reason, allowed


def judge(case: Case, answer: Json) -> None:
    """Raises `Wrong` unless the answer, as `read_answer` gives it, is allowed."""
    _JUDGES[case.op](case, answer, **case.args)


def accepts(case: Case, answer: Json) -> bool:
    try:
        judge(case, answer)
    except Wrong:
        return False
    return True


def selection_at(case: Case, m: Iterable[int]) -> Case:
    """The `select` case that a run meets when its sample has the sizes m."""
    args = {name: case.args[name] for name in ("structure", "priors", "const")}
    args["sample"] = [pool[:m_i] for pool, m_i in zip(case.args["pools"], m, strict=True)]
    return Case("select", args, case.rule, case.exact)


def successors(case: Case, m: list[int], k: list[int]) -> list[list[int] | None]:
    """Each m that may follow in a run, by equation (4). None stands for the end of the run."""
    pools, priors, step = case.args["pools"], case.args["priors"], case.args["step"]
    queries = tolerance.allowed_queries(
        tuple(m), tuple(k), priors, step=step, rule=case.rule, exact=case.exact
    )
    filled = [j for j in queries if m[j] + step <= len(pools[j])]
    following: list[list[int] | None] = [list(equation_4(tuple(m), j, step)) for j in filled]
    return following if filled == queries else [*following, None]


def _epsilon(case: Case, answer: Json, m: Json, k: Json, priors: Json, const: Json) -> None:
    value = xr.epsilon(m, k, priors, const=const)
    if case.exact:  # No answer can equal an irrational number.
        if float(answer) != float(value):
            raise Wrong("the penalty differs", f"{value}, the nearest double")
    elif not value - margin(value, False) <= answer <= value + margin(value, False):
        raise Wrong("the penalty differs", f"{value}, up to rounding")


def _empirical_loss(case: Case, answer: Json, classifier: Json, sample: Json, priors: Json) -> None:
    loss = xr.empirical_loss(as_classifier(classifier), sample, priors)
    finite = math.isfinite(answer)
    if not finite or abs(inputs.rational(answer, "loss") - loss) > margin(1, case.exact):
        rounded = "" if case.exact else f" = {float(loss)}, up to rounding"
        raise Wrong("the loss differs", f"{loss}{rounded}")


def _erm(case: Case, answer: Json, structure: Json, sample: Json, priors: Json, k: Json) -> None:
    fit = least_loss(structure, sample, priors, k)
    loss = xr.empirical_loss(as_classifier(answer), sample, priors)
    reason = _outside(structure, answer, k)
    if not reason and loss > fit.loss + margin(1, case.exact):
        reason = f"the classifier has the loss {loss}, and the least in G_k is {fit.loss}"
    if reason:
        example = brief(as_data(fit.classifier))
        raise Wrong(reason, f"any classifier in G_k with the loss {fit.loss}, such as {example}")


def _select_from_losses(
    case: Case, answer: Json, losses: Json, m: Json, priors: Json, const: Json
) -> None:
    table = as_table(losses)
    rows = tolerance.allowed_rows(table, m, priors, const=const, exact=case.exact)
    if tuple(answer) not in rows:
        raise Wrong(tolerance.table_fault(tuple(answer), table, m, priors, const), either(rows))


def _select(
    case: Case, answer: Json, structure: Json, sample: Json, priors: Json, const: Json
) -> None:
    chosen = xr.select(as_structure(structure), sample, priors, const=const)
    k = tuple(answer["k"])
    reason = _outside(structure, answer["classifier"], answer["k"])
    if not reason:
        loss = xr.empirical_loss(as_classifier(answer["classifier"]), sample, priors)
        if k == chosen.k and loss == chosen.loss:
            return
        penalty = xr.epsilon([len(points) for points in sample], k, priors, const=const)
        in_reach = penalty + loss <= tolerance.ceiling(chosen.penalised_loss, case.exact)
        if in_reach and (k in chosen.admissible or not case.exact):
            return
        least = least_loss(structure, sample, priors, k).loss
        if loss > least:
            reason = f"the classifier has the loss {loss}, and the least in G_k is {least}"
        else:
            reason = tolerance.selection_fault(k, penalty + loss, chosen.penalised_loss)
    ks = either(chosen.admissible if case.exact else chosen.minimisers)
    example = brief({"k": chosen.k, "classifier": as_data(chosen.classifier)})
    raise Wrong(reason, f"k = {ks}, with any classifier of least loss in G_k, such as {example}")


def _nm(case: Case, answer: Json, m: Json, k: Json, priors: Json) -> None:
    queries = tolerance.allowed_queries(m, k, priors, step=1, rule=case.rule, exact=case.exact)
    if answer not in queries:
        reason = f"class {answer} does not have the greatest score under the {case.rule} rule"
        raise Wrong(reason if 0 <= answer < len(m) else f"{answer} is no class", either(queries))


def _optimal_allocation(
    case: Case, answer: Json, total: Json, k: Json, priors: Json, floor: Json
) -> None:
    best = xr.optimal_allocations(total, k, priors, floor=floor)
    if sum(answer) != total:
        reason = f"m sums to {sum(answer)}, not to {total}"
    elif min(answer) < floor:
        reason = f"m goes below the floor of {floor}"
    elif tuple(answer) in best:
        return
    elif (value := xr.epsilon(answer, k, priors)) > best.value + margin(best.value, case.exact):
        reason = f"m has the penalty {tolerance.excess(value, best.value)}"
    else:
        return
    raise Wrong(reason, either(best))


def _xsrm(case: Case, answer: Json, pools: Json, initial: Json, **_: Json) -> None:
    """Follows the implementation's own choices, so that each legal one opens its own future."""
    options: list[list[int] | None] = [[initial] * len(pools)]
    for n, step in enumerate([*answer, None]):
        if (step and step["m"]) not in options:
            found = f"step {n} has m = {step['m']}" if step else f"the run ends before step {n}"
            cause = f", after m = {answer[n - 1]['m']} and k = {answer[n - 1]['k']}" if n else ""
            wanted = [f"m = {m} at step {n}" if m else f"the end before step {n}" for m in options]
            raise Wrong(found + cause, " or ".join(wanted))
        if step:
            try:
                judge(selection_at(case, step["m"]), step)
            except Wrong as wrong:
                where = f"at step {n}, with m = {step['m']}"
                raise Wrong(f"{where}: {wrong.reason}", f"{where}: {wrong.allowed}") from None
            options = successors(case, step["m"], step["k"])


def _outside(name: str, classifier: Json, k: list[int]) -> str:
    """Why the classifier is not in G_k, or nothing if it is."""
    structure = as_structure(name)
    if not all(k_i < 2**53 and structure.is_level(i, k_i) for i, k_i in enumerate(k)):
        return f"k = {k} is not a level of the {name} structure"
    needed = structure.complexity(as_classifier(classifier), len(k))
    if any(least > k_i for least, k_i in zip(needed, k, strict=True)):
        return f"the classifier is not in G_k: it needs k = {list(needed)}, and k is {k}"
    return ""


def either(answers: Iterable[Json]) -> str:
    """Allowed answers, in words."""
    shown = [brief(answer) for answer in islice(answers, LISTED + 1)]
    return " or ".join(shown[:LISTED]) + (" or others" if shown[LISTED:] else "")


_JUDGES: dict[str, Callable[..., None]] = {
    "epsilon": _epsilon,
    "empirical_loss": _empirical_loss,
    "erm": _erm,
    "select_from_losses": _select_from_losses,
    "select": _select,
    "nm": _nm,
    "optimal_allocation": _optimal_allocation,
    "xsrm": _xsrm,
}
