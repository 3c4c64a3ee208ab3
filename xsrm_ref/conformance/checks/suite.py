"""`verify`: every chosen check on one implementation."""

import os
from contextlib import closing
from fractions import Fraction
from pathlib import Path
from typing import Any

from xsrm_ref import inputs
from xsrm_ref.conformance.checks.catalogue import choose_checks, given_check
from xsrm_ref.conformance.checks.options import Options
from xsrm_ref.conformance.checks.results import Report
from xsrm_ref.conformance.checks.session import Session
from xsrm_ref.conformance.operations.shared.base import Case
from xsrm_ref.conformance.operations.shared.terms import TOLERANCE
from xsrm_ref.conformance.requests import read_request, written
from xsrm_ref.conformance.transport.commands import as_subject
from xsrm_ref.conformance.transport.data import Json, Unsupported
from xsrm_ref.formats.documents import at, decode, parse


def verify(implementation: object, *, case: Json = None, **options: Any) -> Report:
    """The report on a module, an object, a module's name or path, or a `Command`.

    The options are the fields of `Options`. With `case`, only those calls are judged: a request of
    the line protocol, a list of requests, or the path of a file that holds either.

    >>> from types import SimpleNamespace
    >>> verify(SimpleNamespace(nm=lambda m, k, priors: 0), only="nm/k-ignored")
    does not conform (0 passed, 1 failed, 0 crashed, 0 unsupported)
    """
    settings = Options(**options)
    checks, source = choose_checks(settings), ""
    if isinstance(case, str | os.PathLike):
        source = os.fspath(case)
        with at(source):
            case = read_calls(Path(source).read_bytes())
    if case is not None:
        calls = case if isinstance(case, list) and case else [case]
        checks = [given_check([_read_case(call, settings) for call in calls])]
    subject = as_subject(implementation)
    with closing(Session(subject, settings, source)) as session:
        results = tuple(session.run(check, smoke=case is None) for check in checks)
    shown = {
        name: getattr(settings, name) for name in ("exact", "rule", "penalty", "thorough", "seed")
    }
    shown |= {"tolerance": float(settings.terms.tolerance), "custom": bool(settings.terms.custom)}
    return Report(results, {"subject": list(subject.words), **shown}, subject.printed)


def read_calls(data: bytes) -> Json:
    """One JSON value, or one on each line as a subject gets them."""
    text = decode(data).strip()
    lines = [line for line in map(str.strip, text.split("\n")) if line]
    if lines[1:] and all(line.startswith("{") and line.endswith("}") for line in lines):
        return list(map(parse, lines))
    return parse(text) or {}


def _read_case(request: Json, options: Options) -> Case:
    try:
        case = read_request(request, options.terms)
    except Unsupported as unknown:
        raise ValueError(f"case: {unknown}") from None
    case.solve()  # A bad input is the user's fault, not the subject's.
    given = case.args["priors"]
    total = sum((inputs.rational(p, "priors") for p in given), Fraction(0))
    if abs(total - 1) > TOLERANCE / 100:
        # The oracle normalises them, and an implementation need not.
        as_text = any(isinstance(p, str) for p in given)
        case = case.changed(**written({"priors": inputs.priors(given)}, as_text))
    return case.on_terms(tolerance=0) if request.get("exact") is True else case
