"""Test vectors as JSON, each with every answer that the paper allows."""

import json
from collections.abc import Iterable, Iterator
from importlib.resources import files

import xsrm_ref as xr
from xsrm_ref.conformance import frozen, tolerance
from xsrm_ref.conformance.judges import selection_at, successors
from xsrm_ref.conformance.labellings import best_labellings, distinct_points
from xsrm_ref.conformance.oracle import Oracle, as_classifier, as_structure, least_loss
from xsrm_ref.conformance.protocol import OPERATIONS, Case, Json, brief, plain
from xsrm_ref.conformance.trace import as_table
from xsrm_ref.inputs import rule_name

VERSION = 1


def vectors(*, only: str | Iterable[str] = (), exact: bool = False, rule: str = "paper") -> Json:
    """The document that `xsrm-ref vectors` writes, for all operations or `only` some."""
    chosen = [only] if isinstance(only, str) else list(only)
    for op in chosen:
        if op not in OPERATIONS:
            raise ValueError(f"only: {brief(op)} is not one of {', '.join(OPERATIONS)}")
    ops = [op for op in OPERATIONS if op in chosen or not chosen]
    return {
        "format": "xsrm-vectors",
        "version": VERSION,
        "rule": rule_name(rule),
        "exact": exact,
        "tolerance": 0.0 if exact else float(tolerance.TOLERANCE),
        "schema": schema(),
        "vectors": [vector for op in ops for vector in _vectors(op, rule, exact)],
    }


def schema() -> Json:
    """The JSON Schema of that document."""
    return json.loads(files("xsrm_ref.conformance").joinpath("vectors.schema.json").read_bytes())


def allowed(case: Case) -> Json:
    """Every allowed answer, in a form that takes a few lines of any language to check."""
    args = case.args
    match case.op:
        case "epsilon":
            value = xr.epsilon(**args)
            return {"value": float(value), "digits": format(value.digits(30), "f")}
        case "empirical_loss":
            loss = xr.empirical_loss(**{**args, "classifier": as_classifier(args["classifier"])})
            return {"value": float(loss), "fraction": str(loss)}
        case "erm":
            return {
                "points": distinct_points(args["sample"]),
                "choices": [_choice(case, args["k"])],
            }
        case "select_from_losses":
            table = {**args, "losses": as_table(args["losses"])}
            return {"answers": plain(tolerance.allowed_rows(**table, exact=case.exact))}
        case "select":
            chosen = xr.select(**{**args, "structure": as_structure(args["structure"])})
            ks = chosen.admissible if case.exact else chosen.minimisers
            choices = [_choice(case, k) for k in ks]
            return {"points": distinct_points(args["sample"]), "choices": choices}
        case "nm":
            queries = tolerance.allowed_queries(**args, step=1, rule=case.rule, exact=case.exact)
            return {"answers": queries}
        case "optimal_allocation":
            return {"answers": plain(iter(xr.optimal_allocations(**args)))}
        case _:
            return {"states": _states(case)}


def _vectors(op: str, rule: str, exact: bool) -> Iterator[Json]:
    for hunt in (*frozen.named(op, rule, exact), frozen.assorted(op, rule, exact)):
        for number, case in enumerate(hunt.cases, 1):
            yield {
                "id": f"{hunt.name}/{number}",
                "hunts": hunt.hunts,
                "paper": OPERATIONS[op].section,
                "op": op,
                "args": json.loads(json.dumps(case.args)),  # A copy: the cases are shared.
                "answer": Oracle(rule).answer(op, case.args),
                "allowed": allowed(case),
            }


def _choice(case: Case, k: Json) -> Json:
    problem = {name: case.args[name] for name in ("structure", "sample", "priors")}
    loss = least_loss(**problem, k=k).loss
    labellings = best_labellings(**problem, k=k, loss=loss)
    return {"k": list(k), "loss": str(loss), "labellings": labellings}


def _states(case: Case) -> list[Json]:
    """Each m that some legal run reaches. The sample, and so all that may follow, depends on m."""
    reached = [[case.args["initial"]] * len(case.args["pools"])]
    states = []
    for m in reached:
        states.append({"m": m, **allowed(selection_at(case, m))})
        for choice in states[-1]["choices"]:
            choice["next"] = successors(case, m, choice["k"])
            reached += [after for after in choice["next"] if after and after not in reached]
    return states
