"""The number type that makes every argmin exact: ties are proved and orders are certified."""

from xsrm_ref.exact.number import Exact, argmax, argmin

__all__ = ["Exact", "argmax", "argmin"]
