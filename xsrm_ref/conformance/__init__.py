"""Checking other implementations of XSRM, and recorded runs, against the oracle.

Names load on first use, so that reading a trace or serving loads neither pytest nor Hypothesis.
"""
