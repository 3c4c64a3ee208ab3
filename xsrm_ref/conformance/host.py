"""Serves a Python implementation over the line protocol: `host MODULE [SEARCH_PATH ...]`."""

import os
import sys
from collections.abc import Iterable
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import TextIO

from xsrm_ref.conformance.protocol import Args, Crash, Json
from xsrm_ref.conformance.server import serve
from xsrm_ref.conformance.subjects import InProcess, describe_error


def load(name: str) -> ModuleType:
    """The module of this name, or the one in this `.py` file, which may import its neighbours."""
    if not name.endswith(".py"):
        return import_module(name)
    path = Path(name).resolve()
    sys.path.insert(0, str(path.parent))
    # A file such as select.py must not take the place of a module that is in use.
    alias = f"{path.stem}_subject" if path.stem in sys.modules else path.stem
    spec = spec_from_file_location(alias, path)
    assert spec and spec.loader  # A .py path always has both.
    module = sys.modules[alias] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def host(name: str, requests: Iterable[bytes], replies: TextIO) -> None:
    """Answers with the module's functions, or with the reason why it cannot be imported."""
    try:
        subject = InProcess(load(name))
    except (Exception, SystemExit) as error:
        subject, failure = None, describe_error(error)

    def answer(op: str, args: Args) -> dict[str, Json]:
        if subject is None:
            raise Crash(failure)
        return {"result": subject.call(op, args), "printed": subject.printed}

    serve(answer, requests, replies)


if __name__ == "__main__":
    # The protocol keeps the pipes to itself, whatever the implementation reads or prints.
    with open(os.dup(0), "rb") as requests, open(os.dup(1), "w") as replies:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        name, sys.path[1:], sys.argv[1:] = sys.argv[1], sys.argv[2:], []
        host(name, requests, replies)
