"""The one way to write a file.

A failure leaves the earlier file whole. An output replaces only an earlier one of its `kind`:
"sample", "trace", "vectors", "report", "schema", "png", "svg" or "pdf". A stream, such as a pipe
or /dev/stdout, is written to and never replaced.
"""

import json
import os
import re
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from io import FileIO
from pathlib import Path
from typing import Self

from xsrm_ref.formats.documents import PathLike, decode

_SIGNATURES = {
    "png": r"\ufffdPNG",
    "pdf": r"%PDF",
    "svg": r"(?s)\s*(<[?!].*)?<svg",
    "schema": r'\s*\{[^{]*"title":\s*"XSRM ',
}
_HEAD = 4096  # Bytes, enough for any signature.
_LINKS = 40  # As many as Linux follows.


def write(path: PathLike, content: bytes, kind: str, version: int | None = None) -> None:
    """Afterwards the file holds all of `content`, or after an error what it held before."""
    if is_stream(path):
        with Appender(path, kind) as stream:
            stream.add(content)
    else:
        check_replaceable(path, kind, version)
        with _naming(path):
            _replace(Path(os.path.realpath(path)), content)


class Appender:
    """A file that begins as `write` makes it, and then grows by whole pieces."""

    def __init__(self, path: PathLike, kind: str, start: bytes = b"") -> None:
        self._path, self._is_stream = path, is_stream(path)
        if not self._is_stream:
            write(path, start, kind)
        descriptor = _descriptor(path)
        with _naming(path):
            # A copy of the descriptor shares its position with whatever else writes there.
            self._file = (
                FileIO(path, "a") if descriptor is None else FileIO(os.dup(descriptor), "w")
            )
        if self._is_stream:
            self.add(start)

    def add(self, piece: bytes) -> None:
        """Writes the piece at once. If that fails or is interrupted, a file keeps none of it."""
        if self._is_stream:
            for earlier in filter(None, (sys.stdout, sys.stderr)):
                earlier.flush()
        size, rest = os.fstat(self._file.fileno()).st_size, memoryview(piece)
        with _naming(self._path):
            try:
                while rest:
                    rest = rest[self._file.write(rest) :]
            except BaseException:
                if not self._is_stream:
                    self._file.truncate(size)
                raise

    def close(self) -> None:
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def check_replaceable(path: PathLike, kind: str, version: int | None = None) -> None:
    """Refuses a path at which `write` would refuse, so that a caller can ask before its work.

    `version` is the latest that this release reads. A later file may hold what this one cannot.
    """
    if is_stream(path):
        return
    target = Path(os.path.realpath(path))
    if names_a_folder(path):
        raise IsADirectoryError(f"{path} names a folder, not a file")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"the folder of {path} does not exist")
    if not target.exists():
        return
    if not (target.is_file() and os.access(target, os.W_OK)):
        raise OSError(f"{path} is not a file that can be written")
    if not target.stat().st_size:
        return
    way_out = "remove it, or choose another name"
    if (found := _version_if_of_kind(target, kind)) is None:
        raise ValueError(f"{path} would overwrite a file that is not a {kind} file: {way_out}")
    if version and found > version:
        raise ValueError(
            f"{path} would overwrite a {kind} file of the later version {found}: {way_out}"
        )


def names_a_folder(path: PathLike) -> bool:
    """Whether it ends as "results/" does. `Path` would drop that ending."""
    return os.path.basename(path) in ("", ".", "..")


def is_stream(path: PathLike) -> bool:
    """Whether the path names a pipe, a terminal, or a descriptor as /dev/stdout and "-" do."""
    return _descriptor(path) is not None or Path(path).is_fifo() or Path(path).is_char_device()


def _descriptor(path: PathLike) -> int | None:
    """The descriptor of this process that the path names. It may be open on an ordinary file."""
    if os.fspath(path) == "-":
        return 1
    link, descriptors = Path(path), os.path.realpath("/dev/fd")
    for _ in range(_LINKS):
        if link.name.isdecimal() and os.path.realpath(link.parent) == descriptors:
            return int(link.name)
        if not link.is_symlink():
            return None
        link = link.parent / link.readlink()
    raise OSError(f"{path} is a loop of links")


def _version_if_of_kind(target: Path, kind: str) -> int | None:
    """None for a file of another kind, and 0 for one that states no version."""
    with target.open("rb") as file:
        head = decode(file.read(_HEAD), "replace")
    if kind in _SIGNATURES:
        return 0 if re.match(_SIGNATURES[kind], head) else None
    if named := re.match(r'\s*\{\s*"format":\s*"([^"]*)",\s*"version":\s*(\d+)', head):
        return int(named[2]) if named[1] == f"xsrm-{kind}" else None
    if not head.lstrip().startswith("{"):
        return None
    try:  # Another program wrote it, with its keys in another order.
        first = json.JSONDecoder().raw_decode(decode(target.read_bytes()).lstrip())[0]
        return int(first.get("version", 0)) if first.get("format") == f"xsrm-{kind}" else None
    except (ValueError, TypeError, OverflowError, RecursionError):
        return None


def _replace(target: Path, content: bytes) -> None:
    draft = target.with_name(f".xsrm-{os.urandom(8).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            if target.exists():
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _naming(path: PathLike) -> Iterator[None]:
    """A system error names the user's file, and not a draft or nothing."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), os.fspath(path)) from None
