"""The one boundary. Each argument from a user is read here, once, into a clean value."""

from xsrm_ref.display import written
from xsrm_ref.inputs.classifiers import checked_classifier, classify, mistakes, predictions
from xsrm_ref.inputs.columns import Real, column, hashable, on_the_line, plain, real
from xsrm_ref.inputs.containers import items, keyed, unpack
from xsrm_ref.inputs.distributions import probabilities
from xsrm_ref.inputs.labels import (
    Labels,
    check_class_count,
    class_name,
    in_class_order,
    ordered,
    settled,
)
from xsrm_ref.inputs.numbers import (
    Number,
    class_index,
    confidence,
    constant,
    rational,
    whole,
)
from xsrm_ref.inputs.options import PenaltyLike, named, penalty, rule_name
from xsrm_ref.inputs.per_class import Counts, PerClass, Priors, priors, vector
from xsrm_ref.inputs.rows import Incomplete, Row, heading
from xsrm_ref.inputs.sample import Sample, SampleLike, as_sample
from xsrm_ref.inputs.text import brief

__all__ = [
    "Counts",
    "Incomplete",
    "Labels",
    "Number",
    "PenaltyLike",
    "PerClass",
    "Priors",
    "Real",
    "Row",
    "Sample",
    "SampleLike",
    "as_sample",
    "brief",
    "check_class_count",
    "checked_classifier",
    "class_index",
    "class_name",
    "classify",
    "column",
    "confidence",
    "constant",
    "hashable",
    "heading",
    "in_class_order",
    "items",
    "keyed",
    "mistakes",
    "named",
    "on_the_line",
    "ordered",
    "penalty",
    "plain",
    "predictions",
    "priors",
    "probabilities",
    "rational",
    "real",
    "rule_name",
    "settled",
    "unpack",
    "vector",
    "whole",
    "written",
]
