"""§3 in R^d: the structure of the prunings of one tree."""

from xsrm_ref.structures.prunings.classifier import TreeClassifier
from xsrm_ref.structures.prunings.structure import Prunings

__all__ = ["Prunings", "TreeClassifier"]
