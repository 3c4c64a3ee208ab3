"""A sample on disk, so that a run can go on days later."""

import json

from xsrm_ref.formats.documents import PathLike, array, at, check_keys, read_document
from xsrm_ref.formats.files import write
from xsrm_ref.formats.values import convert_each, decode, encode
from xsrm_ref.inputs import Sample, SampleLike

FORMAT = "xsrm-sample"
VERSION = 1


def save_sample(sample: SampleLike, path: PathLike) -> None:
    """Writes the sample as JSON, exactly. If that fails, the file keeps what it held."""
    sample = Sample(sample)
    labels = convert_each(encode, sample.classes, "classes")
    classes = ",\n".join(
        json.dumps({"label": label, "points": convert_each(encode, sample[i], f"sample[{i}]")})
        for i, label in enumerate(labels)
    )
    text = f'{{"format": "{FORMAT}", "version": {VERSION}, "classes": [\n{classes}\n]}}\n'
    write(path, text.encode(), "sample")


def load_sample(path: PathLike) -> Sample:
    """The sample that `save_sample` wrote, with its points and classes in the same order."""
    with at(path):
        document = read_document(path, FORMAT, VERSION)
        check_keys(document, ["classes"])
        labels, points = [], []
        for i, entry in enumerate(array(document["classes"], "classes")):
            with at(f"classes[{i}]"):
                check_keys(entry, ["label", "points"])
                labels.append(decode(entry["label"]))
                points.append(convert_each(decode, array(entry["points"], "points"), "points"))
        return Sample(points, labels)
