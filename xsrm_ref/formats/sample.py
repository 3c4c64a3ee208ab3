"""A sample on disk, so that a run can go on days later."""

import json
from typing import Any

from xsrm_ref.formats.documents import PathLike, array, at, check_keys, read_document
from xsrm_ref.formats.files import write
from xsrm_ref.formats.values import convert_each, decode, encode
from xsrm_ref.inputs import Incomplete, Sample, SampleLike
from xsrm_ref.inputs.labels import Reordered
from xsrm_ref.inputs.rows import row_type

FORMAT = "xsrm-sample"
VERSION = 2
"""Version 2 adds "reordered", "columns" and incomplete rows. Other samples are version 1."""


def save_sample(sample: SampleLike, path: PathLike) -> None:
    """Writes the sample as JSON, exactly. If that fails, the file keeps what it held."""
    sample = Sample(sample)
    labels = convert_each(encode, sample.classes, "classes")
    classes = ",\n".join(
        json.dumps({"label": label, "points": convert_each(encode, sample[i], f"sample[{i}]")})
        for i, label in enumerate(labels)
    )
    mark = '"reordered": true, ' * isinstance(sample.classes, Reordered)
    if names := sample.heading:
        mark += f'"columns": {json.dumps(names)}, '
    version = VERSION if mark or '{"incomplete": ' in classes else 1  # A string escapes its quotes.
    text = f'{{"format": "{FORMAT}", "version": {version}, {mark}"classes": [\n{classes}\n]}}\n'
    write(path, text.encode(), "sample", VERSION)


def load_sample(path: PathLike) -> Sample:
    """The sample that `save_sample` wrote, with its points and classes in the same order."""
    with at(path):
        document = read_document(path, FORMAT, VERSION)
        check_keys(document, ["classes"], ["reordered", "columns"])
        if type(reordered := document.get("reordered", False)) is not bool:
            raise ValueError('"reordered" must be true or false')
        names = tuple(array(document.get("columns", []), "columns"))
        if not all(isinstance(name, str) for name in names):
            raise ValueError('"columns" must be a list of strings')
        labels, points = [], []
        for i, entry in enumerate(array(document["classes"], "classes")):
            with at(f"classes[{i}]"):
                check_keys(entry, ["label", "points"])
                labels.append(decode(entry["label"]))
                own = convert_each(decode, array(entry["points"], "points"), "points")
                points.append([_headed(x, names) for x in own] if names else own)
        sample = Sample(points, labels)
        return Sample.unchecked(sample, Reordered(sample.classes)) if reordered else sample


def _headed(x: Any, names: tuple[str, ...]) -> Any:
    """A point as a row of the table, if it can be one."""
    fits = isinstance(x, tuple) and len(x) == len(names)
    return row_type(names, isinstance(x, Incomplete))(x) if fits else x
