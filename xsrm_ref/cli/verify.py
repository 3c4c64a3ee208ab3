"""`xsrm-ref verify`: check another implementation against the oracle."""

import argparse
import json
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from xsrm_ref.cli import serve
from xsrm_ref.conformance.checks.options import Options
from xsrm_ref.conformance.checks.suite import read_calls, verify
from xsrm_ref.conformance.transport.commands import Command
from xsrm_ref.conformance.transport.data import Json, brief
from xsrm_ref.formats import files
from xsrm_ref.formats.documents import at, parse, read_document


def configure(parser: argparse.ArgumentParser) -> None:
    subject = parser.add_mutually_exclusive_group(required=True)
    subject.add_argument("module", nargs="?", help="an importable name, or the path of a .py file")
    subject.add_argument("--command", help="a program that speaks the line protocol")
    add = parser.add_argument
    add("--only", action="append", default=[], metavar="NAME", help="an operation or a check")
    add("--exact", action="store_true", help="send fractions and forgive no rounding")
    add("--tolerance", help="the rounding that is forgiven (1e-12); 1e-5 suits single precision")
    serve.configure(parser)
    add("--structure", metavar="MODULE:NAME", help="the subject's own classes, a FiniteStructure")
    add(
        "--sizes",
        metavar="N|REPORT",
        help="end every climb at size N, or where it ended in this JSON report, whatever the time",
    )
    add("--thorough", action="store_true", help="larger inputs, and ten times as many")
    add("--seed", type=int, default=Options.seed, help="of the generated inputs (%(default)s)")
    add(
        "--timeout",
        type=float,
        default=Options.timeout,
        metavar="SECONDS",
        help="for one answer (%(default)s)",
    )
    add(
        "--known",
        action="append",
        default=[],
        metavar="NAME=REASON",
        help="a check or operation that is known to fail; an error once it passes",
    )
    add("--case", metavar="REQUEST", help="judge only these calls: JSON, a file, or - for stdin")
    add(
        "--json",
        nargs="?",
        const="-",
        metavar="FILE",
        help="write the report as JSON: to FILE, or else in place of the text",
    )


def execute(options: argparse.Namespace) -> int:
    names = ("only", "exact", "tolerance", "rule", "penalty", "structure", "thorough", "seed")
    to_file = options.json not in (None, "-")
    if to_file:
        files.check_replaceable(options.json, "report")
    with _ending_the_subject():
        report = verify(
            options.module if options.command is None else Command(options.command),
            case=None if options.case is None else _calls(options.case),
            sizes=None if options.sizes is None else _sizes(options.sizes),
            known=dict(entry.partition("=")[::2] for entry in options.known),
            timeout=options.timeout,
            **{name: getattr(options, name) for name in names},
        )
    as_json = json.dumps(report.as_json(), indent=2, allow_nan=False)
    print(as_json if options.json == "-" else report)
    if to_file:
        files.write(options.json, f"{as_json}\n".encode(), "report")
    return 0 if report else 1


def _calls(text: str) -> Json:
    if text != "-" and os.path.exists(text):
        return Path(text)
    cause = "" if text == "-" else f", and there is no such file as {brief(text, 60)}"
    with at(f"--case must be JSON, a file or -{cause}"):
        return read_calls(sys.stdin.buffer.read() if text == "-" else os.fsencode(text))


def _sizes(text: str) -> Json:
    if text.isdecimal() or text.startswith("{"):
        return parse(text)
    with at(f"--sizes {text}"):
        sizes = read_document(text, "xsrm-report", 1).get("sizes")
        if sizes is None:
            raise ValueError("this report states no sizes; write it anew with --json")
    return sizes


@contextmanager
def _ending_the_subject() -> Iterator[None]:
    """No subject runs on when this process is told to end."""
    endings = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    before = [signal.signal(ending, lambda number, _: sys.exit(128 + number)) for ending in endings]
    try:
        yield
    finally:
        for ending, handler in zip(endings, before, strict=True):
            signal.signal(ending, handler)
