"""Checking other implementations of XSRM, and recorded runs, against the oracle.

Names load on first use, so that reading a trace or serving loads neither pytest nor Hypothesis.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from xsrm_ref.conformance import strategies as strategies
    from xsrm_ref.conformance.auditor import Audit as Audit
    from xsrm_ref.conformance.auditor import audit as audit
    from xsrm_ref.conformance.commands import Command as Command
    from xsrm_ref.conformance.decorator import parametrize_with_checks as parametrize_with_checks
    from xsrm_ref.conformance.export import vectors as vectors
    from xsrm_ref.conformance.oracle import Oracle as Oracle
    from xsrm_ref.conformance.results import Report as Report
    from xsrm_ref.conformance.suite import verify as verify
    from xsrm_ref.conformance.tolerance import TOLERANCE as TOLERANCE
    from xsrm_ref.conformance.trace import TraceWriter as TraceWriter

_HOMES = {
    "TOLERANCE": "tolerance",
    "Audit": "auditor",
    "Command": "commands",
    "Oracle": "oracle",
    "Report": "results",
    "TraceWriter": "trace",
    "audit": "auditor",
    "parametrize_with_checks": "decorator",
    "strategies": "strategies",
    "vectors": "export",
    "verify": "suite",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = import_module(f"{__name__}.{_HOMES[name]}")
    return module if name == _HOMES[name] else getattr(module, name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
