"""A sample on disk, so that a run can go on days later."""

import json

from xsrm_ref.formats.documents import PathLike, array, at, check_keys, read_document
from xsrm_ref.formats.files import write
from xsrm_ref.formats.values import convert_each, decode, encode
from xsrm_ref.inputs import Sample, SampleLike
from xsrm_ref.inputs.labels import Reordered

FORMAT = "xsrm-sample"
VERSION = 2
"""Version 2 adds "reordered" and incomplete rows. A sample without them is written as version 1."""


def save_sample(sample: SampleLike, path: PathLike) -> None:
    """Writes the sample as JSON, exactly. If that fails, the file keeps what it held."""
    sample = Sample(sample)
    labels = convert_each(encode, sample.classes, "classes")
    classes = ",\n".join(
        json.dumps({"label": label, "points": convert_each(encode, sample[i], f"sample[{i}]")})
        for i, label in enumerate(labels)
    )
    mark = '"reordered": true, ' * isinstance(sample.classes, Reordered)
    version = VERSION if mark or '{"incomplete": ' in classes else 1  # A string escapes its quotes.
    text = f'{{"format": "{FORMAT}", "version": {version}, {mark}"classes": [\n{classes}\n]}}\n'
    write(path, text.encode(), "sample", VERSION)


def load_sample(path: PathLike) -> Sample:
    """The sample that `save_sample` wrote, with its points and classes in the same order."""
    with at(path):
        document = read_document(path, FORMAT, VERSION)
        check_keys(document, ["classes"], ["reordered"])
        if type(reordered := document.get("reordered", False)) is not bool:
            raise ValueError('"reordered" must be true or false')
        labels, points = [], []
        for i, entry in enumerate(array(document["classes"], "classes")):
            with at(f"classes[{i}]"):
                check_keys(entry, ["label", "points"])
                labels.append(decode(entry["label"]))
                points.append(convert_each(decode, array(entry["points"], "points"), "points"))
        sample = Sample(points, labels)
        return Sample.unchecked(sample, Reordered(sample.classes)) if reordered else sample
