"""Versioned JSON documents, and writing a file so that a failure loses nothing."""

import json
import os
import stat
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from reprlib import repr as brief
from typing import Any

PathLike = str | os.PathLike[str]


def read_document(path: PathLike, kind: str, version: int) -> dict[str, Any]:
    """The object in a JSON file, less its "format" and "version", which must be these."""
    try:
        document = json.loads(Path(path).read_bytes(), object_pairs_hook=without_repeats)
    except UnicodeDecodeError as error:
        raise ValueError(f"save the file as UTF-8: {error}") from None
    except json.JSONDecodeError as error:
        text = repr(error.doc[error.pos :][:20]) if error.doc[error.pos :] else "the end"
        raise ValueError(f"not valid JSON: {error}, at {text}") from None
    found = document.pop("format", None) if isinstance(document, dict) else None
    if found != kind:
        instead = "" if found is None else f", not {brief(found)}"
        raise ValueError(f'the file must hold one object with "format": "{kind}"{instead}')
    if "version" not in document:
        raise ValueError(f'the key "version" is missing: add "version": {version}')
    if (found := document.pop("version")) != version or found is True:
        raise ValueError(f'this release reads "version": {version}, not {brief(found)}')
    return dict(document)


def check_keys(value: Any, required: Sequence[str], optional: Sequence[str] = ()) -> None:
    """Refuses anything but an object with these keys. Any object may also have "notes"."""
    if not isinstance(value, dict):
        raise ValueError(f"expected an object, not {brief(value)}")
    known = (*required, *optional, "notes")
    for key in value:
        if key not in known:
            raise ValueError(f"unknown key {brief(key)}; the keys here are {', '.join(known)}")
    for key in required:
        if key not in value:
            raise ValueError(f'the key "{key}" is missing')


def array(value: Any, name: str) -> list[Any]:
    """A JSON array."""
    if not isinstance(value, list):
        raise ValueError(f"{name} must be an array, not {brief(value)}")
    return value


@contextmanager
def at(place: object) -> Iterator[None]:
    """Names the file, or the place in it, in any complaint about its content."""
    try:
        yield
    except (ValueError, TypeError, RecursionError) as error:
        raise ValueError(f"{place}: {error}") from None


def write_whole(path: PathLike, content: bytes) -> None:
    """Replaces the file in one step: it holds either what it held before or all of `content`."""
    target = Path(os.path.realpath(path))
    if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
        raise OSError(f"{path} is not a file that can be written")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"the folder of {path} does not exist")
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


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A hook for `json.loads`, which would otherwise keep the last of two values in silence."""
    if len(value := dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"an object has the key {brief(key)} twice")
    return value
