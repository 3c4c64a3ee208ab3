"""`verify`: every chosen check on one implementation."""

from contextlib import closing
from typing import Any

from xsrm_ref.conformance.catalogue import Options, choose_checks, given_check
from xsrm_ref.conformance.commands import as_subject
from xsrm_ref.conformance.oracle import Oracle
from xsrm_ref.conformance.protocol import OPERATIONS, Case, Json, brief, read_request
from xsrm_ref.conformance.results import Report
from xsrm_ref.conformance.session import Session


def verify(implementation: object, *, case: Json = None, **options: Any) -> Report:
    """The report on a module, an object, a module's name or path, or a `Command`.

    The options are the fields of `Options`. With `case`, a request of the line protocol, only that
    call is judged.

    >>> from types import SimpleNamespace
    >>> verify(SimpleNamespace(nm=lambda m, k, priors: 0), only="nm/k-ignored")
    does not conform (0 passed, 1 failed, 0 crashed, 0 unsupported)
    """
    settings = Options(**options)
    checks = choose_checks(settings)
    if case is not None:
        checks = [given_check(_read_case(case, settings))]
    with closing(as_subject(implementation)) as subject:
        session = Session(subject, settings)
        results = tuple(session.run(check, smoke=case is None) for check in checks)
    shown = {name: getattr(settings, name) for name in ("exact", "rule", "thorough", "seed")}
    return Report(results, {"subject": list(subject.words), **shown}, subject.printed)


def _read_case(request: Json, options: Options) -> Case:
    op, args = read_request(request)
    if op not in OPERATIONS:
        raise ValueError(f"case: {brief(op)} is not one of {', '.join(OPERATIONS)}")
    Oracle(options.rule).answer(op, args)  # A bad input is the user's fault, not the subject's.
    return Case(op, args, options.rule, options.exact or request.get("exact") is True)
