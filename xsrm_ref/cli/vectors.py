"""`xsrm-ref vectors`: write test vectors as JSON."""

import argparse
import json
from pathlib import Path

from xsrm_ref.cli.outputs import check_replaceable
from xsrm_ref.conformance.export import schema, vectors
from xsrm_ref.conformance.protocol import OPERATIONS


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", type=Path, metavar="FILE", help="instead of standard output")
    add("--only", action="append", default=[], choices=OPERATIONS, help="one operation")
    add("--exact", action="store_true", help="send fractions and forgive no rounding")
    add("--rule", choices=("paper", "exact"), default="paper", help="the query rule")
    add("--schema", action="store_true", help="write the JSON Schema alone")


def execute(options: argparse.Namespace) -> int:
    if options.output:
        check_replaceable("output", options.output, "vectors")
    if options.schema:
        text = json.dumps(schema(), indent=2)
    else:  # One vector a line, so that a change shows in a diff.
        document = vectors(only=options.only, exact=options.exact, rule=options.rule)
        lines = ",\n".join(map(json.dumps, document.pop("vectors")))
        text = f'{json.dumps(document)[:-1]}, "vectors": [\n{lines}\n]}}'
    if options.output:
        options.output.write_text(f"{text}\n", encoding="utf-8")
    else:
        print(text)
    return 0
