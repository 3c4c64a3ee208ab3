"""`parametrize_with_checks`: one pytest test for each check."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import pytest

from xsrm_ref.conformance.catalogue import Check, Options, choose_checks
from xsrm_ref.conformance.commands import as_subject
from xsrm_ref.conformance.results import BAD, NOTHING_CHECKED, printed_note
from xsrm_ref.conformance.session import Session


def parametrize_with_checks(implementation: object, **options: Any) -> pytest.MarkDecorator:
    """A decorator that gives a test the argument `check`, to be called with no arguments.

    It takes what `verify` takes, apart from `case`. Collection starts no process.
    """
    settings = Options(**options)
    checks = choose_checks(settings)
    runner = _Runner(Session(as_subject(implementation), settings), {})
    tests = [pytest.param(partial(runner.require_an_operation, checks), id="offers-an-operation")]
    tests += [pytest.param(partial(runner.run, check), id=check.name) for check in checks]
    return pytest.mark.parametrize("check", tests)


@dataclass(frozen=True, repr=False)
class _Runner:
    """Raises, and never asserts: `python -O` removes assertions."""

    session: Session
    reported: dict[str, str]  # The cause of each crash so far, and the test that failed with it.

    def require_an_operation(self, checks: list[Check]) -> None:
        __tracebackhide__ = True
        offered = (check for check in checks if self.session.offers(check.op))
        if all(self.session.run(check).status == "unsupported" for check in offered):
            raise AssertionError(NOTHING_CHECKED)
        if self.session.subject.printed:
            print(printed_note(self.session.subject.printed))

    def run(self, check: Check) -> None:
        __tracebackhide__ = True
        result = self.session.run(check)
        if result.status == "unsupported":
            pytest.skip(f"{check.op} is unsupported")
        if result.status == "known":
            pytest.xfail(result.known)
        if result.status == "crashed" and result.failure:
            first = self.reported.setdefault(result.failure.reason, check.name)
            if first != check.name:
                pytest.skip(f"the same crash as in {first}")
        if result.status in BAD:
            raise AssertionError(str(result))
