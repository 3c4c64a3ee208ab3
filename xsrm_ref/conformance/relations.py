"""Changes to an input that must leave the answer as it is, ties apart."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from xsrm_ref.conformance.cases import Builder
from xsrm_ref.conformance.judges import selection_at
from xsrm_ref.conformance.labellings import distinct_points
from xsrm_ref.conformance.protocol import OPERATIONS, Case, Json

Change = tuple[Case, Sequence[int]]
"""The changed case, and for each of its classes the index that it had before."""

# Each is strictly increasing in doubles on the points and cuts that the builder makes.
MAPS: tuple[Callable[[float], float], ...] = (
    lambda x: x - 100,
    lambda x: x**3,
    lambda x: x * 1e-12,
    lambda x: x * 1e12,
    lambda x: 1e9 + x,
    lambda x: 4**x,
)


@dataclass(frozen=True)
class Relation:
    name: str
    hunts: str
    operations: tuple[str, ...]
    change: Callable[[Case, Builder], Change]


def renamed(case: Case, names: Sequence[int]) -> Case:
    """The case in which class i is the former class names[i]."""
    args = dict(case.args)
    for key in args.keys() & {"m", "k", "priors", "sample", "pools"}:
        args[key] = [args[key][name] for name in names]
    if "losses" in args:
        args["losses"] = [[[k[name] for name in names], loss] for k, loss in args["losses"]]
    if "classifier" in args:
        labels = [names.index(label) for label in args["classifier"]["labels"]]
        args["classifier"] = {**args["classifier"], "labels": labels}
    return case.changed(**args)


def essence(case: Case, answer: Json, names: Sequence[int]) -> Json:
    """What no relation may alter in an answer: classes by former index, classifiers by labels."""
    match answer:
        case {"cuts": cuts, "labels": labels}:
            points = distinct_points(case.args["sample"])
            return [len(cuts), *(names[labels[bisect_right(cuts, x)]] for x in points)]
        case dict():
            seen = selection_at(case, answer["m"]) if "m" in answer else case
            return {key: essence(seen, part, names) for key, part in answer.items()}
        case [int(), *_]:
            return dict(zip(names, answer, strict=True))
        case list():
            return [essence(case, step, names) for step in answer]
    return dict(enumerate(names)).get(answer) if case.op == "nm" else answer


def unnamed(case: Case) -> Change:
    """The case with its classes as they are."""
    return case, range(len(case.args["priors"]))


def _reorder(case: Case, builder: Builder) -> Change:
    if "losses" in case.args:
        return unnamed(case.changed(losses=builder.shuffled(case.args["losses"])))
    if "sample" in case.args:
        return unnamed(case.changed(sample=[builder.shuffled(xs) for xs in case.args["sample"]]))
    first = case.args["initial"]  # Later points arrive in an order that matters.
    pools = [builder.shuffled(pool[:first]) + pool[first:] for pool in case.args["pools"]]
    return unnamed(case.changed(pools=pools))


def _rename(case: Case, builder: Builder) -> Change:
    names = builder.shuffled(range(len(case.args["priors"]))[::-1])
    return renamed(case, names), names


def _stretch(case: Case, builder: Builder) -> Change:
    move = builder.choice(MAPS)
    key = "pools" if "pools" in case.args else "sample"
    moved = case.changed(**{key: [[move(x) for x in group] for group in case.args[key]]})
    if classifier := case.args.get("classifier"):
        cuts = [move(cut) for cut in classifier["cuts"]]
        moved = moved.changed(classifier={**classifier, "cuts": cuts})
    return unnamed(moved)


_ON_THE_LINE = ("empirical_loss", "erm", "select", "xsrm")
RELATIONS = (
    Relation(
        "reordered",
        "An answer that depends on the order of the points, or of the rows of a table.",
        (*_ON_THE_LINE, "select_from_losses"),
        _reorder,
    ),
    Relation(
        "renamed",
        "An answer that depends on the numbering of the classes.",
        (*OPERATIONS,),
        _rename,
    ),
    Relation(
        "stretched",
        "An answer that changes under a strictly increasing map of the line.",
        _ON_THE_LINE,
        _stretch,
    ),
)
