"""The one boundary. Each argument from a user is read here, once, into a clean value."""

from xsrm_ref.inputs.classifiers import checked_classifier, classify
from xsrm_ref.inputs.columns import Real, column, hashable, items, on_the_line, plain, real, unpack
from xsrm_ref.inputs.labels import Labels, class_name, ordered
from xsrm_ref.inputs.numbers import (
    Number,
    class_index,
    confidence,
    constant,
    probabilities,
    rational,
    whole,
    written,
)
from xsrm_ref.inputs.options import PenaltyLike, named, penalty, rule_name
from xsrm_ref.inputs.per_class import Counts, PerClass, Priors, priors, vector
from xsrm_ref.inputs.sample import Sample, SampleLike, as_sample

__all__ = [
    "Counts",
    "Labels",
    "Number",
    "PenaltyLike",
    "PerClass",
    "Priors",
    "Real",
    "Sample",
    "SampleLike",
    "as_sample",
    "checked_classifier",
    "class_index",
    "class_name",
    "classify",
    "column",
    "confidence",
    "constant",
    "hashable",
    "items",
    "named",
    "on_the_line",
    "ordered",
    "penalty",
    "plain",
    "priors",
    "probabilities",
    "rational",
    "real",
    "rule_name",
    "unpack",
    "vector",
    "whole",
    "written",
]
