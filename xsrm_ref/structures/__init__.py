"""The structures: on the line, on a finite domain, on a tree, and users' own."""

from xsrm_ref.structures.base import Structure
from xsrm_ref.structures.finite import FiniteStructure
from xsrm_ref.structures.line import Intervals, LineStructure, Thresholds
from xsrm_ref.structures.line_classifier import LineClassifier

STRUCTURES: dict[str, LineStructure] = {"thresholds": Thresholds(), "intervals": Intervals()}
"""The structures that the command line and the formats know by name."""

__all__ = [
    "STRUCTURES",
    "FiniteStructure",
    "Intervals",
    "LineClassifier",
    "LineStructure",
    "Structure",
    "Thresholds",
]
