"""The trace format: JSON Lines, with a run's settings on the first line and then its steps."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Protocol, Self

from xsrm_ref import inputs
from xsrm_ref.conformance.protocol import Json, brief, plain
from xsrm_ref.formats.files import at, check_keys, without_repeats
from xsrm_ref.inputs import Number, Priors, rule_name
from xsrm_ref.oracle.srm import select_from_losses
from xsrm_ref.paper.loss import Vector

FORMAT = "xsrm-trace"
VERSION = 1


@dataclass(frozen=True)
class Settings:
    """What stays fixed during a run."""

    priors: tuple[Fraction, ...]
    step: int
    const: Fraction
    rule: str


@dataclass(frozen=True)
class Record:
    """One step of a trace, and the line of the file that holds it."""

    line: int
    n: int
    m: Vector
    k: Vector
    query: int | None
    losses: dict[Vector, Fraction] | None


class Step(Protocol):
    """What the writer needs of a step."""

    @property
    def n(self) -> int: ...
    @property
    def m(self) -> Iterable[int]: ...
    @property
    def k(self) -> Iterable[int]: ...
    @property
    def query(self) -> int | None: ...


class TraceWriter:
    """Writes a trace, a whole line at a time, so that an interrupted run leaves a valid one.

    `priors` are in the order of the class indices. `notes` is any JSON data; no audit reads it.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        priors: Priors,
        step: int = 1,
        const: Number = 1,
        rule: str = "paper",
        notes: Json = None,
    ) -> None:
        self._settings = settings = _settings(priors, step, const, rule)
        header = _line(
            format=FORMAT,
            version=VERSION,
            priors=[str(p) for p in settings.priors],
            step=settings.step,
            const=str(settings.const),
            rule=rule,
            notes=notes,
        )
        self._file = open(path, "wb")  # noqa: SIM115
        self._put(header)

    def write(
        self, step: Step, *, losses: Mapping[Any, Number | None] | None = None, notes: Json = None
    ) -> None:
        """Adds a step. `losses` maps each k that the learner tried to its least empirical loss."""
        rows = None if losses is None else list(losses.items())
        record = _record(0, self._settings, step.n, step.m, step.k, step.query, rows)
        table = record.losses and [[plain(k), str(loss)] for k, loss in record.losses.items()]
        self._put(
            _line(n=record.n, m=record.m, k=record.k, query=record.query, losses=table, notes=notes)
        )

    def close(self) -> None:
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _put(self, line: bytes) -> None:
        self._file.write(line)
        self._file.flush()


def read_trace(lines: Iterable[str]) -> tuple[Settings, Iterator[Record]]:
    """The settings, and the steps as they are read. A `ValueError` names the first bad line."""
    numbered = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    number, line = next(numbered, (0, ""))
    if not line:
        raise ValueError("the trace is empty")
    with at(f"line {number}"):
        header = _object(line)
        if header.pop("format", None) != FORMAT:
            raise ValueError(f'a trace starts with its settings, among them "format": "{FORMAT}"')
        if (version := header.pop("version", None)) != VERSION or version is True:
            raise ValueError(f"this release reads version {VERSION}, not {brief(version)}")
        settings = _settings(*_fields(header, ("priors", "step", "const", "rule")))
    return settings, _records(numbered, settings)


def _records(numbered: Iterator[tuple[int, str]], settings: Settings) -> Iterator[Record]:
    for n, (number, line) in enumerate(numbered):
        with at(f"line {number}"):
            fields = _fields(_object(line), ("n", "m", "k"), ("query", "losses"))
            record = _record(number, settings, *fields)
            if record.n != n:
                raise ValueError(f"n must be {n}, not {record.n}: steps count up from 0")
        yield record


def _settings(priors: Any, step: Any, const: Any, rule: Any) -> Settings:
    return Settings(
        inputs.priors(priors), inputs.whole(step, "step"), inputs.constant(const), rule_name(rule)
    )


def _record(line: int, settings: Settings, *fields: Any) -> Record:
    n, m, k, query, losses = fields
    classes = len(settings.priors)
    if query is not None and (query := inputs.whole(query, "query", 0)) >= classes:
        raise ValueError(f"query must be a class from 0 to {classes - 1}, not {query}")
    m, k = inputs.vector(m, "m", classes), inputs.vector(k, "k", classes)
    if losses is not None:
        select_from_losses(inputs.items(losses, "losses"), m, settings.priors)  # Refuses bad rows.
        losses = as_table(losses)
    return Record(line, inputs.whole(n, "n", 0), m, k, query, losses)


def as_table(rows: Json) -> dict[Vector, Fraction]:
    """The table in valid rows `[k, loss]`, without those whose loss is None for an empty G_k."""
    return {tuple(k): inputs.rational(loss, "loss") for k, loss in rows if loss is not None}


def _line(**fields: Json) -> bytes:
    given = {name: value for name, value in fields.items() if value is not None}
    return f"{json.dumps(given, allow_nan=False)}\n".encode()


def _object(line: str) -> dict[str, Json]:
    try:
        value = json.loads(
            line.rstrip(), parse_float=_float_or_int, object_pairs_hook=without_repeats
        )
    except json.JSONDecodeError as error:
        cause = f"{error.msg} at column {error.colno}"
        raise ValueError(f"each line must be one JSON object ({cause})") from None
    if not isinstance(value, dict):
        raise ValueError(f"each line must be one JSON object, not {brief(value, 60)}")
    return value


def _float_or_int(text: str) -> float:
    """Many languages write every number as a float, so 3.0 counts as whole."""
    number = float(text)
    return int(number) if number.is_integer() else number


def _fields(
    value: dict[str, Json], required: tuple[str, ...], optional: tuple[str, ...] = ()
) -> list[Json]:
    """A misspelt key is refused, because passing over it would skip a check in silence."""
    check_keys(value, required, optional)
    return [value.get(name) for name in (*required, *optional)]
