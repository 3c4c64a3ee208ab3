"""`xsrm-ref serve`: answer the line protocol with the oracle."""

import argparse
import sys

from xsrm_ref.conformance.oracle import Oracle
from xsrm_ref.conformance.server import serve


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--rule", choices=("paper", "exact"), default="paper", help="the query rule"
    )


def execute(options: argparse.Namespace) -> int:
    oracle = Oracle(options.rule)
    serve(lambda op, args: {"result": oracle.answer(op, args)}, sys.stdin.buffer, sys.stdout)
    return 0
