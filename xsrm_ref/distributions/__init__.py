"""§1: known class densities, problems made of them, and pools of recorded points."""

from xsrm_ref.distributions.densities import Density, Discrete, PiecewiseUniform
from xsrm_ref.distributions.pools import Pools
from xsrm_ref.distributions.problem import BayesComplexities, Problem

__all__ = ["BayesComplexities", "Density", "Discrete", "PiecewiseUniform", "Pools", "Problem"]
