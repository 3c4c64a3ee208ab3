"""The implementation under test, and the kind that is called inside this process."""

import copy
import io
import pickle
import signal
import threading
import traceback
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from time import perf_counter

from xsrm_ref.conformance.transport.data import (
    Args,
    Crash,
    Hang,
    Json,
    Unsupported,
    brief,
    means_no_room,
    plain,
)


class Subject(ABC):
    """Something that answers requests."""

    words: tuple[str, ...] = ()
    """What names it after `xsrm-ref verify`; empty if no command line can."""

    printed = ""
    """The first thing that a Python implementation printed. It does no harm, and is noted once."""

    seconds = 0.0
    """The time that it took over its last answer."""

    @abstractmethod
    def call(self, op: str, args: Args, timeout: float | None = None) -> Json:
        """The answer as JSON data. Raises `Unsupported` or `Crash` if there is none."""

    @abstractmethod
    def fresh(self) -> "Subject":
        """The same implementation as it was before any call, as far as that can be had."""

    def close(self) -> None:  # noqa: B027
        """Ends whatever the calls started. A later call starts afresh."""


class InProcess(Subject):
    """A module or object whose functions are called directly."""

    def __init__(self, implementation: object) -> None:
        self.implementation = implementation

    def call(self, op: str, args: Args, timeout: float | None = None) -> Json:
        function = getattr(self.implementation, op, None)
        if not callable(function):
            raise Unsupported
        sent, output = pickle.loads(pickle.dumps(args)), io.StringIO()
        start = perf_counter()
        try:
            with redirect_stdout(output), _alarm(timeout):
                answer = plain(function(**sent))
        except _Alarm as alarm:
            raise Hang(*alarm.args) from None
        except NotImplementedError:
            raise Unsupported from None
        except Crash:
            raise
        except (Exception, SystemExit) as error:
            exhausted = means_no_room(f"{type(error).__name__}: {error}")
            raise Crash(describe_error(error), exhausted=exhausted) from None
        finally:
            self.seconds = perf_counter() - start
            self.printed = self.printed or output.getvalue()[:200]
        for name in args:
            if not _unchanged(sent[name], args[name]):
                raise Crash(f"changed its argument {name}; work on a copy")
        return answer

    def fresh(self) -> Subject:
        return self


class Instance(InProcess):
    """An object, of which a copy is kept as it was given."""

    def __init__(self, implementation: object) -> None:
        super().__init__(implementation)
        self._untouched = _copied(implementation)

    def fresh(self) -> Subject:
        return InProcess(_copied(self._untouched))


def describe_error(error: BaseException) -> str:
    """An exception on one line, with the place where it was raised."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    ours = frame.filename == __file__ or frame.filename.startswith("<frozen")
    place = "" if ours else f" at {brief(frame.filename)}, line {frame.lineno}"
    return f"raised {type(error).__name__}: {brief(str(error))}{place}"


def _copied(implementation: object) -> object:
    if not hasattr(type(implementation), "__del__"):  # A copy would release the same resource.
        with suppress(Exception):
            return copy.deepcopy(implementation)
    return implementation


def _unchanged(sent: Json, original: Json) -> bool:
    with suppress(ValueError):  # An array that has replaced a list has no truth value.
        return bool(sent == original)
    return False


class _Alarm(BaseException):
    """Not an `Exception`, so that the implementation's own handlers let it through."""


@contextmanager
def _alarm(seconds: float | None) -> Iterator[None]:
    """Raises `_Alarm` in the block after `seconds`. Only a POSIX main thread can do that."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    if seconds is None or not on_main_thread or not hasattr(signal, "setitimer"):
        yield
        return

    def ring(*_: object) -> None:
        raise _Alarm(seconds)

    handler = signal.signal(signal.SIGALRM, ring)
    timer = signal.setitimer(signal.ITIMER_REAL, seconds, seconds)
    try:
        yield
    finally:  # A test runner may have had its own alarm set.
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)
