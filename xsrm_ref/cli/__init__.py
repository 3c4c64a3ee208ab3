"""The `xsrm-ref` command. Each subcommand is a module with `configure` and `execute`."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from xsrm_ref.cli.outputs import file_name

COMMANDS = {
    "run": "learn a problem with Algorithm XSRM",
    "allocate": "split a budget of examples between classes",
    "compare": "compare XSRM with uniform and proportional querying",
    "verify": "check another implementation against the oracle",
    "audit": "check a recorded run of any learner",
    "vectors": "write test vectors as JSON",
    "serve": "answer the line protocol with the oracle",
}
BAD_INPUT = 2
INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    """The exit status: 0 success, 1 does not conform, 2 bad usage or input."""
    words = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):  # A label may not fit the terminal's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = argparse.ArgumentParser(
        prog="xsrm-ref", description="The exact reference implementation of XSRM."
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    chosen = next((word for word in words if word in COMMANDS), None)
    commands = parser.add_subparsers(dest="subcommand", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name == chosen:  # Import no other: `verify` alone needs Hypothesis.
            module = import_module(f"xsrm_ref.cli.{name}")
            command.register("type", Path, file_name)
            module.configure(command)
    options = parser.parse_args(words)
    try:
        status: int = module.execute(options)
        sys.stdout.flush()
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (ValueError, TypeError, OSError, ModuleNotFoundError) as error:
        print(f"xsrm-ref {options.subcommand}: error: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print(f"xsrm-ref {options.subcommand}: interrupted", file=sys.stderr)
        return INTERRUPTED
    return status


class _Version(argparse.Action):
    """Reads the package's metadata only when asked, because that is slow."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"xsrm-ref {version('xsrm-ref')}")
        parser.exit()
