"""Implementations that run in a process of their own and speak the line protocol."""

import json
import os
import shlex
import sys
import weakref
from collections.abc import Sequence
from contextlib import suppress

from xsrm_ref.conformance.process import Process
from xsrm_ref.conformance.protocol import Args, Crash, Hang, Json, Lost, Unsupported, brief
from xsrm_ref.conformance.subjects import InProcess, Subject


class Command(Subject):
    """A program in any language, as a list of words or a string split by shell rules.

    No shell runs it. It starts at the first call, and again after a call that lost it.
    """

    def __init__(self, command: str | Sequence[str]) -> None:
        try:
            self.command = shlex.split(command) if isinstance(command, str) else list(command)
        except ValueError as error:
            raise ValueError(f"cannot split the command {brief(command)}: {error}") from None
        if not self.command:
            raise ValueError("the command is empty")
        self.command = [os.fspath(word) for word in self.command]
        self.words = ("--command", shlex.join(self.command))
        self._process: Process | None = None

    def call(self, op: str, args: Args, timeout: float | None = None) -> Json:
        process = self._process or self._start(timeout)
        try:
            reply = _exchange(process, op, args, timeout)
        except BaseException:
            process.end(grace=0)
            self.close()
            raise
        self.printed = self.printed or str(reply.get("printed", ""))
        if reply.get("unsupported") is True:
            raise Unsupported
        if reply.get("error") is not None:
            raise Crash(self._describe(reply["error"]))
        return reply["result"]

    def close(self) -> None:
        if self._process:
            self._process = None
            self._end()

    def _start(self, timeout: float | None) -> Process:
        try:
            self._process = Process(self.command)
        except OSError as error:
            raise ValueError(f"cannot start {brief(self.command[0])}: {error.strerror}") from None
        self._end = weakref.finalize(self, self._process.end)  # At the latest, when Python exits.
        return self._process

    def _describe(self, error: Json) -> str:
        return f"answered with the error {brief(error)}"


class Module(Command):
    """A Python module, by name or by the path of a file, hosted in another interpreter.

    There a fault in compiled code, or a loop that no signal breaks, cannot take the suite along.
    """

    def __init__(self, name: str) -> None:
        super().__init__([sys.executable, "-m", "xsrm_ref.conformance.host", name, *sys.path])
        self.words = (name,)

    def _start(self, timeout: float | None) -> Process:
        process = super()._start(timeout)
        try:
            with suppress(Unsupported):  # The host's reply once the import has succeeded.
                self.call("import", {}, timeout)
        except Crash as crash:
            self.close()
            raise ValueError(f"cannot import {brief(self.words[0])}: it {crash}") from None
        return process

    def _describe(self, error: Json) -> str:
        return str(error)  # The host wrote it, and has quoted the implementation's part.


def as_subject(implementation: object) -> Subject:
    """A `Command` as it is, a module's name or path in another process, anything else in this."""
    if isinstance(implementation, Subject):
        return implementation
    if isinstance(implementation, str | os.PathLike):
        return Module(os.fspath(implementation))
    return InProcess(implementation)


def _exchange(process: Process, op: str, args: Args, timeout: float | None) -> dict[str, Json]:
    """The reply to one request. After `Lost`, replies could no longer be matched to requests."""
    line = process.receive(0)
    if line:
        raise Lost(_noise(line))
    if line is None:
        process.send(json.dumps({"op": op, "args": args}))
        line = process.receive(timeout)
    if line is None:
        raise Hang(timeout or 0)
    if not line:
        status = process.end()
        how = "closed its output" if status is None else f"exited with status {status}"
        log = f"; its standard error ends with {brief(process.log[-600:], 800)}"
        raise Lost(f"{how} before it answered{log if process.log else ''}")
    with suppress(ValueError, RecursionError):
        match reply := json.loads(line):
            case {"result": _} | {"unsupported": True}:
                return dict(reply)
            case {"error": error} if error is not None:
                return dict(reply)
    raise Lost(_noise(line))


def _noise(line: str) -> str:
    return (
        f"printed {brief(line.rstrip(), 120)} on standard output, where each request gets one line "
        'of JSON with "result", "error" or "unsupported"; send logs to standard error'
    )
