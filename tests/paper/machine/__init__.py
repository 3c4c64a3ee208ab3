"""Proofs that z3, SymPy and interval arithmetic check, for all sizes at once.

A reader supplies three rules that join the checked steps: induction, the mean value theorem, and
adding one inequality for each class.
"""
