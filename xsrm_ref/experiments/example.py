"""The built-in problem."""

from xsrm_ref.experiments.densities import PiecewiseUniform
from xsrm_ref.experiments.problem import Problem


def example_problem() -> Problem:
    """Three classes on the line. The likeliest is the simplest, and the supports do not overlap.

    >>> from xsrm_ref import Thresholds
    >>> example_problem().k_star(Thresholds())
    (2, 5, 4)
    """
    densities = {
        "A": PiecewiseUniform([(5, 10)]),
        "B": PiecewiseUniform([(0, 3), (10, 14), (15, 16)]),
        "C": PiecewiseUniform([(3, 5), (14, 15)]),
    }
    return Problem(densities, {"A": "1/2", "B": "3/10", "C": "1/5"})
