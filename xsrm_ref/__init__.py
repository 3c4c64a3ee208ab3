"""The exact reference implementation of XSRM.

J. Ratsaby, "A Stochastic Gradient Descent Algorithm for Structural Risk Minimisation", ALT 2003.
"""

from xsrm_ref import limits
from xsrm_ref.algorithm import Run, Step, next_query, xsrm
from xsrm_ref.distributions import Discrete, PiecewiseUniform, Pools, Problem
from xsrm_ref.exact import Exact
from xsrm_ref.limits import LimitError
from xsrm_ref.loss import Sample, class_losses, empirical_loss
from xsrm_ref.nm import nm_choices
from xsrm_ref.penalty import class_epsilon, epsilon
from xsrm_ref.results import Choice, Fit, Selection
from xsrm_ref.sequences import check_generating, check_increasing, tightest_witness
from xsrm_ref.srm import (
    erm,
    erm_by_enumeration,
    select,
    select_by_enumeration,
    select_from_losses,
    select_two_category,
)
from xsrm_ref.structures import (
    FiniteStructure,
    Intervals,
    LineClassifier,
    Structure,
    Thresholds,
    components,
    is_well_defined,
    vc_dimension,
)
from xsrm_ref.tools.allocation import Advice, Plan, allocate
from xsrm_ref.tools.comparison import Comparison, compare
from xsrm_ref.tools.example import example_problem
from xsrm_ref.tools.problem_files import RecordedProblem, load_problem
from xsrm_ref.tools.sample_files import load_sample, save_sample
from xsrm_ref.trajectory import (
    Allocations,
    approximate_gradient,
    balanced_allocation,
    gradient,
    lyapunov,
    nm_state,
    nm_trajectory,
    optimal_allocations,
)

__all__ = [
    "Advice",
    "Allocations",
    "Choice",
    "Comparison",
    "Discrete",
    "Exact",
    "FiniteStructure",
    "Fit",
    "Intervals",
    "LimitError",
    "LineClassifier",
    "PiecewiseUniform",
    "Plan",
    "Pools",
    "Problem",
    "RecordedProblem",
    "Run",
    "Sample",
    "Selection",
    "Step",
    "Structure",
    "Thresholds",
    "allocate",
    "approximate_gradient",
    "balanced_allocation",
    "check_generating",
    "check_increasing",
    "class_epsilon",
    "class_losses",
    "compare",
    "components",
    "empirical_loss",
    "epsilon",
    "erm",
    "erm_by_enumeration",
    "example_problem",
    "gradient",
    "is_well_defined",
    "limits",
    "load_problem",
    "load_sample",
    "lyapunov",
    "next_query",
    "nm_choices",
    "nm_state",
    "nm_trajectory",
    "optimal_allocations",
    "save_sample",
    "select",
    "select_by_enumeration",
    "select_from_losses",
    "select_two_category",
    "tightest_witness",
    "vc_dimension",
    "xsrm",
]
