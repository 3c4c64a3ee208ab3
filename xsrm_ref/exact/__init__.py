"""The number type that makes every argmin exact: ties are proved and orders are certified."""

from xsrm_ref.exact.extremes import argmax, argmin
from xsrm_ref.exact.number import Exact

log = Exact.log
sqrt = Exact.sqrt

__all__ = ["Exact", "argmax", "argmin", "log", "sqrt"]
