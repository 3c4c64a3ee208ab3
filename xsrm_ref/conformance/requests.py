"""Requests: from built arguments to what is sent, and from a user's JSON to a case."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise

from xsrm_ref import inputs, limits
from xsrm_ref.conformance.operations import OPERATIONS
from xsrm_ref.conformance.operations.shared.base import POINTS, Case, Operation
from xsrm_ref.conformance.operations.shared.shapes import as_double
from xsrm_ref.conformance.operations.shared.terms import Terms, as_single
from xsrm_ref.conformance.transport.data import Args, Json, Unsupported, brief
from xsrm_ref.formats.trace import renormalised, with_integers

_WHOLE = ("m", "k", "total", "floor", "initial", "step", "losses")

# What single precision can be asked: numbers whose cubes it holds, points that have room for a
# cut between them, and totals at which the gain of one example still has some digits.
_SINGLE_RANGE, _SINGLE_GAP, _SINGLE_TOTAL = 2.0**40, 2.0**-20, 2**14


def written(args: Args, exact: bool) -> Args:
    """The arguments with every prior, loss and constant as a fraction string or a double."""

    def write(value: Json) -> Json:
        return str(value) if exact else float(Fraction(value))

    sent = dict(args, priors=list(map(write, args["priors"])))
    if "const" in args:
        sent["const"] = write(args["const"])
    if "losses" in args:
        sent["losses"] = [[k, write(loss)] for k, loss in args["losses"]]
    return sent


def make_case(op: Operation, args: Args, terms: Terms) -> Case | None:
    """The case for built arguments, unless the terms rule it out."""
    return fitted(Case(op, written(args, terms.exact), terms))


def fitted(case: Case) -> Case | None:
    """The case as it is. For single precision, one whose points that holds exactly, if any."""
    if not case.terms.single:
        return case
    args = case.args
    in_range = all(not x or 1 / _SINGLE_RANGE <= abs(x) <= _SINGLE_RANGE for x in _numbers(args))
    if not in_range or args.get("total", 0) > _SINGLE_TOTAL:
        return None
    if case.op.is_custom(case.terms):
        return case
    groups = [group for key in POINTS for group in args.get(key, ())]
    places = sorted(set(args.get("classifier", {}).get("cuts", ())).union(*groups))
    if any(b - a < _SINGLE_GAP * max(-a, b) for a, b in pairwise(places)):
        return None
    return case.moved(as_single)


def read_request(request: Json, terms: Terms) -> Case:
    """The case of `{"op": NAME, "args": {...}}`. An unknown operation is `Unsupported`."""
    match request:
        case {"op": str(name), "args": dict(args)}:
            if name not in OPERATIONS:
                raise Unsupported(f"{brief(name)} is not one of {', '.join(OPERATIONS)}")
            op = OPERATIONS[name]
            if set(args) != set(op.arguments):
                wanted = ", ".join(op.arguments)
                raise ValueError(
                    f"{name} takes the arguments {wanted}, but got {brief(list(args))}"
                )
            case = Case(op, {key: _read(key, value) for key, value in args.items()}, terms)
            return case if op.is_custom(terms) else case.moved(as_double)
    raise ValueError(f'a request is {{"op": NAME, "args": {{...}}}}, not {brief(request)}')


def packed(args: Args) -> Args:
    """The arguments with each long, regular list of points as `{"spans": [...]}`."""
    return {key: list(map(_pack, value)) if key in POINTS else value for key, value in args.items()}


def _read(key: str, value: Json) -> Json:
    if key in ("m", "k", "priors", "losses", *POINTS) and not isinstance(value, list):
        raise ValueError(f"{key} must be an array, not {brief(value, 60)}")
    if key in POINTS:
        return list(map(_unpack, value))
    if key == "classifier":
        match value:
            case {"cuts": list() | None as cuts, "labels": labels}:
                return {"cuts": cuts or [], "labels": with_integers(labels)}
        form = '{"cuts": [...], "labels": [...]}'
        raise ValueError(f"classifier must be {form}, not {brief(value)}")
    return with_integers(value) if key in _WHOLE else renormalised(value)


def _pack(points: list[float]) -> Json:
    spans: list[list[Json]] = []  # Each is [first, count, stride].
    for x in points:
        if spans and spans[-1][1] == 1 and abs(x - spans[-1][0]) < 2**53:
            spans[-1][2] = x - spans[-1][0]
        if spans and spans[-1][0] + spans[-1][1] * spans[-1][2] == x:
            spans[-1][1] += 1
        else:
            spans.append([x, 1, 0.0])
    return {"spans": spans} if 4 * len(spans) < len(points) else points


def _unpack(group: Json) -> Json:
    if isinstance(group, list):
        return group
    if not isinstance(group, dict) or "spans" not in group:
        raise ValueError(f"the points of a class must be an array, not {brief(group, 60)}")
    budget = limits.Budget("POINTS", "the spans hold more points", "send fewer")
    points: list[float] = []
    for first, count, stride in group["spans"]:
        budget.spend(count := inputs.whole(with_integers(count), "the count of a span"))
        points += [float(first) + j * float(stride) for j in range(count)]
    return points


def _numbers(value: Json) -> Iterator[float]:
    if isinstance(value, int | float):
        yield value
    elif not isinstance(value, str | None):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _numbers(part)
