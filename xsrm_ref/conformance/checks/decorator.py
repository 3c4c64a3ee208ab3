"""`parametrize_with_checks`: one pytest test for each check."""

import warnings
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import pytest

from xsrm_ref.conformance.checks.catalogue import Check, choose_checks
from xsrm_ref.conformance.checks.options import Options
from xsrm_ref.conformance.checks.results import BAD, NOTHING_CHECKED, Result, printed_note, summary
from xsrm_ref.conformance.checks.session import Session
from xsrm_ref.conformance.transport.commands import as_subject


def parametrize_with_checks(implementation: object, **options: Any) -> pytest.MarkDecorator:
    """A decorator that gives a test the argument `check`, to be called with no arguments.

    It takes what `verify` takes, apart from `case`. Collection starts no process.
    """
    settings = Options(**options)
    checks = choose_checks(settings)
    runner = _Runner(Session(as_subject(implementation), settings))
    tests = [pytest.param(partial(runner.require_an_operation, checks), id="offers-an-operation")]
    tests += [pytest.param(partial(runner.run, check), id=check.name) for check in checks]
    if climbs := [check for check in checks if check.climbs]:
        tests.append(pytest.param(partial(runner.state_sizes, climbs), id="sizes-reached"))
    return pytest.mark.parametrize("check", tests)


@dataclass(frozen=True, repr=False)
class _Runner:
    """Raises, and never asserts: `python -O` removes assertions."""

    session: Session
    reported: dict[str, str] = field(default_factory=dict)
    """The cause of each crash so far, and the test that failed with it."""
    results: dict[str, Result] = field(default_factory=dict)

    def require_an_operation(self, checks: list[Check]) -> None:
        __tracebackhide__ = True
        offered = (check for check in checks if self.session.offers(check.op))
        if all(self._result(check).status == "unsupported" for check in offered):
            raise AssertionError(NOTHING_CHECKED)
        if self.session.subject.printed:
            print(printed_note(self.session.subject.printed))

    def run(self, check: Check) -> None:
        __tracebackhide__ = True
        result = self.results[check.name] = self.session.run(check)
        if result.status == "unsupported":
            pytest.skip(f"{check.op.name} is unsupported")
        if result.status == "known":
            pytest.xfail(result.known)
        if result.status == "crashed" and result.failure:
            first = self.reported.setdefault(result.failure.reason, check.name)
            if first != check.name:
                pytest.skip(f"the same crash as in {first}")
        if result.status in BAD:
            raise AssertionError(str(result))

    def state_sizes(self, climbs: list[Check]) -> None:
        """A warning is the one thing that pytest shows of a passing test, with no plugin."""
        results = [
            result for result in map(self._result, climbs) if result.reach and result.reach.size
        ]
        if not results:
            pytest.skip("no climb is supported")
        with warnings.catch_warnings():
            warnings.simplefilter("always")  # It is no fault, even where warnings are errors.
            warnings.warn_explicit(f"sizes reached\n{summary(results)}", UserWarning, "xsrm-ref", 0)

    def _result(self, check: Check) -> Result:
        """Another worker may have run the check."""
        return self.results.get(check.name) or self.session.run(check)
