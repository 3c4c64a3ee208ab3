"""Checking other implementations of XSRM, and recorded runs, against the oracle.

Most names load on first use, so that nothing loads pytest or Hypothesis until it needs them.
"""

from typing import TYPE_CHECKING

from xsrm_ref import lazy

# Not on first use: importing the module `audit` would then hide the function.
from xsrm_ref.conformance.audit import Audit as Audit
from xsrm_ref.conformance.audit import audit as audit
from xsrm_ref.conformance.operations.shared.terms import TOLERANCE as TOLERANCE
from xsrm_ref.formats.trace_writer import TraceWriter as TraceWriter

if TYPE_CHECKING:
    from xsrm_ref.conformance import strategies as strategies
    from xsrm_ref.conformance.checks.decorator import (
        parametrize_with_checks as parametrize_with_checks,
    )
    from xsrm_ref.conformance.checks.results import Report as Report
    from xsrm_ref.conformance.checks.suite import verify as verify
    from xsrm_ref.conformance.export import vectors as vectors
    from xsrm_ref.conformance.oracle import Oracle as Oracle
    from xsrm_ref.conformance.transport.commands import Command as Command

_HOMES = {
    "Command": "transport.commands",
    "Oracle": "oracle",
    "Report": "checks.results",
    "parametrize_with_checks": "checks.decorator",
    "strategies": "strategies",
    "vectors": "export",
    "verify": "checks.suite",
}
__all__ = ["TOLERANCE", "Audit", "TraceWriter", "audit", *_HOMES]
__getattr__, __dir__ = lazy.on_demand(__name__, _HOMES)
