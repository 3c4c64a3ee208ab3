"""The line that shows a failure again: for a shell if one can name the subject, else for Python."""

import json
from collections.abc import Sequence
from typing import Any

from xsrm_ref.conformance.checks.options import Options
from xsrm_ref.conformance.checks.results import requests
from xsrm_ref.conformance.operations.shared.base import Case
from xsrm_ref.conformance.transport.commands import join
from xsrm_ref.conformance.transport.data import Json

LONGEST = 6000
"""Characters of the calls in one line. The shell of Windows takes 8,191."""

_JUDGING = ("exact", "tolerance", "rule", "penalty", "structure", "timeout")


def as_case(calls: Sequence[Case], options: Options) -> Json:
    """The calls as the option `case` takes them."""
    listed = requests(calls)
    for request, call in zip(listed, calls):
        if call.terms.exact and not options.exact:
            request["exact"] = True
    return listed if listed[1:] else listed[0]


def line(subject: Sequence[str], options: Options, **chosen: Any) -> str:
    """`verify` with the options that bear on the verdict, and with those `chosen`."""
    given = {name: getattr(options, name) for name in _JUDGING}
    given = {name: value for name, value in given.items() if value != getattr(Options, name)}
    given |= {name: value for name, value in chosen.items() if value}
    if chosen.get("sizes") == 0:
        given["sizes"] = 0
    if "tolerance" in given:
        given["tolerance"] = float(options.terms.tolerance)
    unnamed = not isinstance(given.get("structure", ""), str)
    if unnamed or not subject:
        keywords = [
            f"{name}={'structure' if name == 'structure' and unnamed else repr(value)}"
            for name, value in given.items()
        ]
        return f"print(xsrm_ref.conformance.verify(implementation, {', '.join(keywords)}))"
    words = ["xsrm-ref", "verify", *subject]
    for name, value in given.items():
        if value is True:
            words.append(f"--{name}")
        elif name == "only":
            words += [word for each in value for word in ("--only", each)]
        else:
            words += [f"--{name}", value if isinstance(value, str) else json.dumps(value)]
    return join(words)
