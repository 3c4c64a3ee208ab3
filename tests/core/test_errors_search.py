"""Bad input on the line: the whole message that the user reads."""

import math

import pytest

import xsrm_ref as xr
from tests.core.refusals import (
    CUT,
    FEWER,
    NOISY,
    ONES,
    H,
    S,
    T,
    each_case,
    message,
    past,
)

# fmt: off
WRONG_TYPES = [
    (lambda: CUT("1"), "the point must be a real number, not str '1'; convert text to numbers, or for other points use Prunings, Family or a Structure of your own"),
    (lambda: xr.LineClassifier(["1"], [0, 1]), "cuts[0] must be a real number, not str '1'; convert text to numbers, or for other points use Prunings, Family or a Structure of your own"),
    (lambda: xr.LineClassifier([], [0.0]), "labels[0] must be an integer, not 0.0"),
    (lambda: xr.LineClassifier([], 0), "labels must be a sequence, not 0"),
    (lambda: xr.Thresholds(["1"]), "grid[0] must be a real number, not str '1'; convert text to numbers, or for other points use Prunings, Family or a Structure of your own"),
]

WRONG_VALUES = [
    (lambda: T.classifiers(ONES), "Thresholds(grid=None) is infinite: give it a grid to enumerate it"),
    (lambda: xr.Intervals([1]).hypotheses(0, 1), "k_i is 1, which is not a level of Intervals(grid=(1,))"),
    (lambda: xr.Thresholds([1]).hypotheses(0, 0), "k_i is 0, which is not a level of Thresholds(grid=(1,))"),
    (lambda: CUT(math.nan), "the point is missing or not finite: nan"),
    (lambda: xr.LineClassifier([1, 1], [0, 1, 0]), "cuts must increase, but 1 follows 1"),
    (lambda: xr.LineClassifier([1], [0]), "1 cuts need 2 labels, not 1"),
    (lambda: xr.LineClassifier([1], [0, -1]), "labels[1] must be at least 0, not -1"),
    (lambda: xr.LineClassifier([math.inf], [0, 1]), "cuts[0] is missing or not finite: inf"),
    (lambda: xr.Thresholds([math.inf]), "grid[0] is missing or not finite: inf"),
    (lambda: xr.Thresholds([1, 2, 1]), "grid has the point 1 twice"),
    (lambda: T.complexity(CUT, 2), "classifier has the label 2, but 2 classes"),
    (lambda: T.complexity(CUT, 0), "classes must be at least 1, not 0"),
    (lambda: xr.Thresholds([1]).complexity(CUT, 3), "classifier has the cut 1.5, which is not on the grid"),
]

TOO_LARGE = [
    (lambda: xr.Thresholds(range(99)).hypotheses(0, 9), past("B_k has more members", "ENUMERATION", "use a smaller k or grid")),
]

LOWERED = [
    ("STEPS", 200, lambda: xr.select(T, S, H), "the exact search needs more steps", FEWER),
    ("STATES", 100, lambda: xr.select(xr.Intervals(), *NOISY, const=99), "2 classes may own no run, and the search needs more states", f"lower const, or {FEWER}"),
    ("STATES", 2, lambda: xr.erm(T, S, H, ONES), "ERM at this k needs more states", f"lower k, or {FEWER}"),
]
# fmt: on


@each_case(WRONG_TYPES, WRONG_VALUES, TOO_LARGE)
def test_the_error_names_the_argument_and_the_cause(kind, call, text):
    assert message(kind, call) == text


@pytest.mark.parametrize(
    ("name", "limit", "call", "cause", "way_out"), LOWERED, ids=range(len(LOWERED))
)
def test_a_search_past_a_limit_is_refused(name, limit, call, cause, way_out, monkeypatch):
    monkeypatch.setattr(xr.limits, name, limit)
    assert message(xr.LimitError, call) == past(cause, name, way_out)
