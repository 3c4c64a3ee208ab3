"""§2-3: nested classes B_k, their VC dimension, and the well-defined classifiers G_k."""

from xsrm_ref.structures.base import Enumerable, Structure
from xsrm_ref.structures.components import components, is_well_defined, vc_dimension
from xsrm_ref.structures.finite import FiniteClassifier, FiniteStructure
from xsrm_ref.structures.line import Intervals, LineStructure, Thresholds
from xsrm_ref.structures.line_classifier import LineClassifier

__all__ = [
    "Enumerable",
    "FiniteClassifier",
    "FiniteStructure",
    "Intervals",
    "LineClassifier",
    "LineStructure",
    "Structure",
    "Thresholds",
    "components",
    "is_well_defined",
    "vc_dimension",
]
