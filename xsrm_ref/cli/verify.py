"""`xsrm-ref verify`: check another implementation against the oracle."""

import argparse
import json
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis.configuration import set_hypothesis_home_dir

from xsrm_ref.cli.outputs import check_replaceable
from xsrm_ref.conformance.catalogue import Options
from xsrm_ref.conformance.commands import Command
from xsrm_ref.conformance.protocol import Json, brief
from xsrm_ref.conformance.suite import verify


def configure(parser: argparse.ArgumentParser) -> None:
    subject = parser.add_mutually_exclusive_group(required=True)
    subject.add_argument("module", nargs="?", help="an importable name, or the path of a .py file")
    subject.add_argument("--command", help="a program that speaks the line protocol")
    add = parser.add_argument
    add("--only", action="append", default=[], metavar="NAME", help="an operation or a check")
    add("--exact", action="store_true", help="send fractions and forgive no rounding")
    add("--rule", choices=("paper", "exact"), default="paper", help="the subject's query rule")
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
    add("--case", metavar="REQUEST", help="judge only this request of the line protocol")
    add(
        "--json",
        nargs="?",
        const="-",
        metavar="FILE",
        help="write the report as JSON: to FILE, or else in place of the text",
    )


def execute(options: argparse.Namespace) -> int:
    names = ("only", "exact", "rule", "thorough", "seed", "timeout")
    if options.json not in (None, "-"):
        check_replaceable("json", Path(options.json), "report")
    with _leaving_nothing_behind():
        report = verify(
            options.module if options.command is None else Command(options.command),
            case=None if options.case is None else _request(options.case),
            known=dict(entry.partition("=")[::2] for entry in options.known),
            **{name: getattr(options, name) for name in names},
        )
    as_json = json.dumps(report.as_json(), indent=2)
    print(as_json if options.json == "-" else report)
    if options.json not in (None, "-"):
        Path(options.json).write_text(f"{as_json}\n", encoding="utf-8")
    return 0 if report else 1


def _request(text: str) -> Json:
    try:
        return json.loads(text) or {}
    except json.JSONDecodeError as error:
        raise ValueError(f"--case must be JSON, not {brief(text)}: {error.msg}") from None


@contextmanager
def _leaving_nothing_behind() -> Iterator[None]:
    """No cache in the user's folder, and no subject running on when this process is told to end."""
    endings = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    before = [signal.signal(ending, lambda number, _: sys.exit(128 + number)) for ending in endings]
    with TemporaryDirectory() as folder:
        set_hypothesis_home_dir(folder)
        try:
            yield
        finally:
            set_hypothesis_home_dir(None)
            for ending, handler in zip(endings, before, strict=True):
                signal.signal(ending, handler)
