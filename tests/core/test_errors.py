"""Bad input and input past a limit: the whole message that the user reads."""

import math
from decimal import Decimal
from fractions import Fraction as F
from itertools import count

import numpy as np
import pandas as pd
import pytest

import xsrm_ref as xr
from tests.benchmarks import problems
from tests.core.test_structures import Spy, cells
from xsrm_ref import nm

H = (0.5, 0.5)
T, ONES = xr.Thresholds(), (1, 1)
S = [[1, 2, 3], [4, 5, 6]]
U = xr.PiecewiseUniform
LINE = xr.Problem([U([(0, 1)]), U([(1, 2)])], H)
CUT = xr.LineClassifier([1.5], [0, 2])
PAIR = xr.FiniteStructure([0, 1], per_class=[[[[], [0]]]] * 2)


class Own(xr.Structure):
    def __init__(self, levels, answer=None):
        self._levels, self._answer = levels, answer

    def levels(self, i):
        return self._levels

    def erm(self, sample, priors, k):
        return self._answer

    def __repr__(self):
        return "Own()"


class Table(list):
    columns = ("x", "y")


def first(source, structure=T, priors=H, **options):
    return next(xr.xsrm(source, structure, priors, **options))


def past(cause, name, way_out, limit=None):
    limit = getattr(xr.limits, name) if limit is None else limit
    return f"{cause}, which is past the limit of {limit:,} (xsrm_ref.limits.{name}); {way_out}"


NOT_BUILT_IN = "structure must be Thresholds(), Intervals() or a FiniteStructure, not Own()"
BAD_RULE = "rule must be 'paper' or 'exact', not 'best'"
NO_SLOPE = "m must have 2 entries, each above 1: ε has no slope at 1"
SHORT = "sample: class 1 has only 1 point, and each class needs at least 2"
WHICH_ORDER = "priors could follow the order in which the labels were written, or the sorted order ('a', 'b'): give the priors by label too"
NO_CONST = "const must be positive, or F-hat is infinite; it is 0"

# fmt: off
WRONG_TYPES = [
    (lambda: xr.class_epsilon(2.0, 1), "m_i must be an integer, not 2.0"),
    (lambda: xr.class_epsilon(2, True), "k_i must be an integer, not True"),
    (lambda: xr.class_epsilon(2, 1, const=None), "const must be a number, not None"),
    (lambda: xr.class_epsilon(2, 1, const=True), "const must be a number, not True"),
    (lambda: xr.class_epsilon(2, 1, delta=[]), "delta must be a number, not []"),
    (lambda: xr.epsilon(3, ONES, H), "m must be a sequence, not 3"),
    (lambda: xr.epsilon(ONES, "11", H), "k must be a sequence, not '11'"),
    (lambda: xr.epsilon(ONES, np.array(1), H), "k must be a sequence, not array(1)"),
    (lambda: xr.epsilon(ONES, ONES, {1}), "priors must be a sequence, not {1}"),
    (lambda: xr.epsilon(ONES, (1, "1"), H), "k[1] must be an integer, not '1'"),
    (lambda: xr.Sample(5), "sample must be a sequence, not 5"),
    (lambda: xr.Sample([1, 2]), "sample[0] must be a sequence, not 1"),
    (lambda: xr.Sample(["ab"]), "sample[0] must be a sequence, not 'ab'"),
    (lambda: xr.Sample([np.array(1)]), "sample[0] must be a sequence, not array(1)"),
    (lambda: xr.Sample([[1]], 1), "classes must be a sequence, not 1"),
    (lambda: xr.Sample(pd.DataFrame(S)), "sample is a table: use Sample.from_labelled(points, labels)"),
    (lambda: xr.Sample(S).extended(0, 7), "points must be a sequence, not 7"),
    (lambda: xr.Sample.from_labelled([1], [[1]]), "labels must be hashable, such as numbers, strings or tuples"),
    (lambda: xr.Sample.from_labelled([1, 2], [1, "1"]), "labels mix types that cannot be sorted, [1, '1']: correct them, or give their order as classes=[...]"),
    (lambda: xr.select("thresholds", S, H), "structure must be an instance of xsrm_ref.Structure, such as Thresholds(), not 'thresholds'"),
    (lambda: xr.select(Own([1], 3), S, H), "structure.erm must return a callable or None, not 3"),
    (lambda: xr.select(T, S, H).predict(1), "points must be a sequence, not 1"),
    (lambda: xr.select(T, S, H).predict([1, "2"]), "points[1]: the point must be a real number, not str '2'"),
    (lambda: xr.Sample([Table()]), "sample[0] is a table of a kind that is not read: pass a list of its rows"),
    (lambda: xr.select_two_category(Own([1]), S), NOT_BUILT_IN),
    (lambda: xr.select_by_enumeration(Own([1]), S, H), NOT_BUILT_IN),
    (lambda: LINE.f_star(Own([1])), NOT_BUILT_IN),
    (lambda: xr.select_from_losses(1, ONES, H), "losses must be a sequence, not 1"),
    (lambda: xr.select_from_losses([1], ONES, H), "each row of losses must be a sequence, not 1"),
    (lambda: xr.select_from_losses({ONES: []}, ONES, H), "losses[(1, 1)] must be a number, not []"),
    (lambda: CUT("1"), "the point must be a real number, not str '1'"),
    (lambda: xr.LineClassifier(["1"], [0, 1]), "cuts[0] must be a real number, not str '1'"),
    (lambda: xr.LineClassifier([], [0.0]), "labels[0] must be an integer, not 0.0"),
    (lambda: xr.LineClassifier([], 0), "labels must be a sequence, not 0"),
    (lambda: xr.Thresholds(["1"]), "grid[0] must be a real number, not str '1'"),
    (lambda: xr.FiniteStructure([0]), "give exactly one of classes and per_class"),
    (lambda: xr.FiniteStructure([0], [], per_class=[]), "give exactly one of classes and per_class"),
    (lambda: xr.FiniteStructure([0], 1), "classes must be a sequence, not 1"),
    (lambda: xr.FiniteStructure([0], per_class=1), "per_class must be a sequence, not 1"),
    (lambda: xr.FiniteStructure([0], [[0]]), "classes[0][0] must be a set of points or a function, not 0"),
    (lambda: xr.xsrm(S, T, H), "source must be callable as source(i, count), not [[1, 2, 3], [4, 5, 6]]"),
    (lambda: xr.xsrm(max, T, 2), "priors must be a sequence, not 2"),
    (lambda: first(lambda i, n: None), "source(0, 3) must be a sequence, not None"),
    (lambda: first(lambda i, n: ["a"] * n), "source(0, 3)[0] must be a real number, not str 'a'"),
    (lambda: xr.Problem([U([(0, 1)]), xr.Discrete([0])], H), "densities must be all PiecewiseUniform or all Discrete"),
    (lambda: xr.Problem(1, H), "densities must be a sequence, not 1"),
    (lambda: LINE.true_loss(1), "classifier must be a LineClassifier here, not 1"),
    (lambda: LINE.f_star(cells(2)), "densities on the line need Thresholds or Intervals, not FiniteStructure(2 points, levels (1, 2))"),
    (lambda: xr.Discrete({0: 1}, [1]), "give the masses either in the mapping or as masses, not both"),
    (lambda: xr.Discrete(1), "points must be a sequence, not 1"),
    (lambda: xr.Discrete([1], 1), "masses must be a sequence, not 1"),
    (lambda: U((0, 1)), "pieces[0] must be a sequence, not 0"),
    (lambda: U(1), "pieces must be a sequence, not 1"),
    (lambda: xr.tightest_witness(1), "prefix must be a sequence, not 1"),
    (lambda: xr.gradient(1, ONES, H), "m must be a sequence, not 1"),
    (lambda: xr.gradient([2, None], ONES, H), "m[1] must be a number, not None"),
    (lambda: 1 in xr.optimal_allocations(9, ONES, H), "m must be a sequence, not 1"),
]

WRONG_VALUES = [
    (lambda: xr.class_epsilon(0, 1), "m_i must be at least 1, not 0"),
    (lambda: xr.class_epsilon(2, 1, const=-1), "const must be zero or more; it is -1"),
    (lambda: xr.class_epsilon(2, 1, const="1/0"), "const must be a finite number, not '1/0'"),
    (lambda: xr.class_epsilon(2, 1, const="1/2/3"), "const must be a finite number, not '1/2/3'"),
    (lambda: xr.class_epsilon(2, 1, const="nan"), "const must be a finite number, not 'nan'"),
    (lambda: xr.class_epsilon(2, 1, const=math.inf), "const must be a finite number, not inf"),
    (lambda: xr.class_epsilon(2, 1, const=math.nan), "const must be a finite number, not nan"),
    (lambda: xr.class_epsilon(2, 1, delta=0), "delta must lie strictly between 0 and 1, not 0"),
    (lambda: xr.class_epsilon(2, 1, delta=1), "delta must lie strictly between 0 and 1, not 1"),
    (lambda: xr.class_epsilon(2, 1).digits(0), "count must be at least 1, not 0"),
    (lambda: xr.epsilon((1,), ONES, H), "m has 1 entries, but there are 2 classes"),
    (lambda: xr.epsilon(ONES, (1,), H), "k has 1 entries, but there are 2 classes"),
    (lambda: xr.epsilon((), (), ()), "priors is empty: there must be at least one class"),
    (lambda: xr.epsilon(ONES, ONES, (1, 0)), "priors[1] must be positive, not 0"),
    (lambda: xr.epsilon(ONES, ONES, (1, "half")), "priors[1] must be a finite number, not 'half'"),
    (lambda: xr.epsilon(ONES, ONES, (0.5, "0.5000000011")), "priors must sum to 1 (within 1e-9), not to 1.0000000011"),
    (lambda: xr.epsilon(ONES, ONES, {"a": 0.5, "b": 0.5}), "priors must have one entry for each of the classes [0, 1], but its keys are ['a', 'b']"),
    (lambda: xr.select(T, {1: [1, 2], 2: [3, 4]}, {0: 0.5, 1: 0.5}), "priors must have one entry for each of the classes [1, 2], but its keys are [0, 1]"),
    (lambda: xr.select(T, S, pd.Series([0.25, 0.25, 0.5], [0, 0, 1])), "priors must have one entry for each of the classes [0, 1], but its keys are [0, 0, 1]"),
    (lambda: xr.select(T, S, ["1/3"] * 3), "priors has 3 entries, but there are 2 classes"),
    (lambda: xr.select(T, [*S, []], ["1/3"] * 3), "sample: class 2 has no points: it is empty, and each class needs at least 2"),
    (lambda: xr.erm(T, {"a": [1], "b": []}, H, ONES), "sample: class 1 ('b') has no points: it is empty, and each class needs at least 1"),
    (lambda: xr.empirical_loss(CUT, [[]], [1]), "sample: class 0 has no points: it is empty, and each class needs at least 1"),
    (lambda: xr.select(T, [[1, 2], [3]], H), SHORT),
    (lambda: xr.select_by_enumeration(T, [[1, 2], [3]], H), SHORT),
    (lambda: xr.select(T, S, H, const=0), NO_CONST),
    (lambda: xr.xsrm(max, T, H, const=0), NO_CONST),
    (lambda: xr.select(Own([1]), S, H), "there is no k to choose: every G_k is empty"),
    (lambda: xr.select(Own([2, 2]), S, H), "the next of structure.levels(0) must be at least 3, not 2"),
    (lambda: xr.select(Own([0]), S, H), "the next of structure.levels(0) must be at least 1, not 0"),
    (lambda: xr.erm(Own([1, 3]), S, H, (1, 2)), "k[1] is 2, which is not a level of Own()"),
    (lambda: xr.erm(xr.Intervals(), S, H, (2, 3)), "k[1] is 3, which is not a level of Intervals(grid=None)"),
    (lambda: xr.erm(T, S, H, (1,)), "k has 1 entries, but there are 2 classes"),
    (lambda: xr.erm_by_enumeration(T, S, H, (1,)), "k has 1 entries, but there are 2 classes"),
    (lambda: xr.erm_by_enumeration(T, S, H, ONES), "Thresholds(grid=None) is infinite: give it a grid to enumerate it"),
    (lambda: xr.Intervals([1]).hypotheses(0, 1), "k_i is 1, which is not a level of Intervals(grid=(1,))"),
    (lambda: xr.Thresholds([1]).hypotheses(0, 0), "k_i is 0, which is not a level of Thresholds(grid=(1,))"),
    (lambda: PAIR.hypotheses(0, 2), "k_i is 2, which is not a level of FiniteStructure(2 points, levels (1,), (1,))"),
    (lambda: xr.select_two_category(T, [*S, [7]]), "sample must have two classes for equation (1), not 3"),
    (lambda: xr.select_from_losses({(1,): 0}, ONES, H), "losses: k has 1 entries, but there are 2 classes"),
    (lambda: xr.select_from_losses({ONES: 0}, (1,), H), "m has 1 entries, but there are 2 classes"),
    (lambda: xr.select_from_losses({ONES: 1.5}, ONES, H), "losses[(1, 1)] must lie between 0 and 1, not 1.5"),
    (lambda: xr.select_from_losses({ONES: -0.5}, ONES, H), "losses[(1, 1)] must lie between 0 and 1, not -0.5"),
    (lambda: xr.select_from_losses([(ONES, 0)] * 2, ONES, H), "losses has k = (1, 1) twice"),
    (lambda: xr.select_from_losses([(1, 1, 0)], ONES, H), "each row of losses must be a pair (k, loss), not (1, 1, 0)"),
    (lambda: xr.empirical_loss(CUT, S, H), "classifier gave 2 for the point 2, not a class index from 0 to 1"),
    (lambda: xr.empirical_loss(lambda x: -1, S, H), "classifier gave -1 for the point 1, not a class index from 0 to 1"),
    (lambda: xr.empirical_loss(str, S, H), "classifier gave '1' for the point 1, not a class index from 0 to 1"),
    (lambda: xr.Sample(S, ["a"]), "classes has 1 labels for 2 classes"),
    (lambda: xr.Sample(S, ["a", "a"]), "classes has a label twice: ('a', 'a')"),
    (lambda: xr.Sample(S, ["a", None]), "classes[1] is missing or not finite: None"),
    (lambda: xr.Sample({None: [1]}), "the sample's labels[0] is missing or not finite: None"),
    (lambda: xr.Sample(S).extended(2, []), "label 2 is not one of the classes (0, 1)"),
    (lambda: xr.Sample.from_labelled([1, 2], [0]), "there are 2 points but 1 labels"),
    (lambda: xr.Sample.from_labelled([1, 2], ["a", "b"], ["a"]), "labels[1] is 'b', not in classes"),
    (lambda: xr.Sample.from_labelled(pd.Series([1, 2]), pd.Series([0, 1], [1, 0])), "points and labels have the same index in different orders: align them, or pass arrays to pair them by position"),
    (lambda: xr.select(cells(2), [[0, 0], [1, 1]], H).predict([5]), "points[0]: classifier: the point 5 is not in the domain"),
    (lambda: first(xr.Pools({"a": [], "b": []})), "source ran out of class 0 ('a') before the initial sample had 3 points"),
    (lambda: xr.select(T, {"b": [1, 2], "a": [3, 4]}, H), WHICH_ORDER),
    (lambda: xr.xsrm(xr.Pools({"b": [], "a": []}), T, H), WHICH_ORDER),
    (lambda: xr.xsrm(max, T, H, resume=xr.Sample({"b": [], "a": []})), WHICH_ORDER),
    (lambda: xr.Problem({"b": U([(0, 1)]), "a": U([(1, 2)])}, H), WHICH_ORDER),
    (lambda: cells(2).erm(xr.Sample([[5]]), (F(1),), (2,)), "sample: the point 5 is not in the domain"),
    (lambda: xr.xsrm(xr.Pools(S), T, ["1/3"] * 3), "priors has 3 entries, but there are 2 classes"),
    (lambda: xr.class_losses(lambda x: [], {"a": [1]}), "classifier gave [] for the point 1, not a class index from 0 to 0"),
    (lambda: CUT(math.nan), "the point is missing or not finite: nan"),
    (lambda: xr.LineClassifier([1, 1], [0, 1, 0]), "cuts must increase, but 1 follows 1"),
    (lambda: xr.LineClassifier([1], [0]), "1 cuts need 2 labels, not 1"),
    (lambda: xr.LineClassifier([1], [0, -1]), "labels[1] must be at least 0, not -1"),
    (lambda: xr.LineClassifier([math.inf], [0, 1]), "cuts[0] is missing or not finite: inf"),
    (lambda: xr.Thresholds([math.inf]), "grid[0] is missing or not finite: inf"),
    (lambda: xr.Thresholds([1, 2, 1]), "grid has the point 1 twice"),
    (lambda: T.complexity(CUT, 2), "classifier has the label 2, but 2 classes"),
    (lambda: T.complexity(CUT, 0), "classes must be at least 1, not 0"),
    (lambda: xr.components(CUT, 0), "classes must be at least 1, not 0"),
    (lambda: xr.Thresholds([1]).complexity(CUT, 3), "classifier has the cut 1.5, which is not on the grid"),
    (lambda: xr.vc_dimension([], []), "domain is empty"),
    (lambda: xr.vc_dimension([], [None]), "domain[0] is missing or not finite: None"),
    (lambda: xr.vc_dimension([], [1]), "hypotheses is empty"),
    (lambda: xr.vc_dimension([], [1, 1]), "domain has the point 1 twice"),
    (lambda: xr.is_well_defined([[2]], [1]), "parts[0]: the point 2 is not in the domain"),
    (lambda: xr.FiniteStructure([0], []), "classes is empty"),
    (lambda: xr.FiniteStructure([0, 1], per_class=[[[[], [0]], [[], [1]]]]), "per_class[0] is not nested: per_class[0][1] lacks the hypothesis {0} of per_class[0][0]"),
    (lambda: xr.FiniteStructure([0], [[[0]]]), "classes[0] has VC dimension 0, but the dimension is its index k and must be above 0: keep only the largest class of each dimension"),
    (lambda: xr.select(PAIR, [[0, 0]], [1]), "structure has chains for 2 classes, not 1"),
    (lambda: next(PAIR.classifiers([1])), "structure has chains for 2 classes, not 1"),
    (lambda: xr.select(PAIR, [[0, 0], [1, 2]], H), "sample[1][1]: the point 2 is not in the domain"),
    (lambda: PAIR.classifier([0, 1])(5), "classifier: the point 5 is not in the domain"),
    (lambda: xr.nm_choices(ONES, ONES, H, rule="best"), BAD_RULE),
    (lambda: xr.xsrm(max, T, H, rule="best"), BAD_RULE),
    (lambda: xr.xsrm(max, T, H, initial=1), "initial must be at least 2, not 1"),
    (lambda: xr.xsrm(max, T, H, step=0), "step must be at least 1, not 0"),
    (lambda: first(xr.Pools([[1, 2, 3], [4]])), "source ran out of class 1 before the initial sample had 3 points"),
    (lambda: first(lambda i, n: count()), "source(0, 3) returned more than 3 points"),
    (lambda: first(lambda i, n: [1, None, 2]), "source(0, 3)[1] is missing or not finite: None"),
    (lambda: first(xr.Pools({"a": [], "b": []}), resume={"a": [], "c": []}), "resume has the classes ('a', 'c'), but source has ('a', 'b')"),
    (lambda: xr.Pools(S)(2, 1), "the class index is 2, but there are 2 classes"),
    (lambda: xr.Pools(S)(-1, 1), "the class index must be at least 0, not -1"),
    (lambda: xr.Pools(S)(0, -1), "count must be at least 0, not -1"),
    (lambda: xr.Pools(S, used=[0]), "used has 1 entries, but there are 2 classes"),
    (lambda: xr.Pools(S, used=[0, -1]), "used[1] must be at least 0, not -1"),
    (lambda: LINE.source(used=[0]), "used has 1 entries, but there are 2 classes"),
    (lambda: LINE.source(-1), "seed must be at least 0, not -1"),
    (lambda: LINE.source()(0, -1), "count must be at least 0, not -1"),
    (lambda: LINE.sample([1]), "m has 1 entries, but there are 2 classes"),
    (lambda: LINE.true_loss(CUT), "classifier has the label 2, which is no class"),
    (lambda: LINE.k_star(xr.Thresholds([])), "k* does not exist, because Assumption 1 fails: no G_k has loss 0"),
    (lambda: (1,) in LINE.f_star(T), "k has 1 entries, but there are 2 classes"),
    (lambda: xr.Problem([U([(0, 1)])] * 2, H).k_star(T), "k* does not exist, because Assumption 1 fails: the Bayes loss is 1/2"),
    (lambda: U([(1, 1)]), "pieces[0] must be a pair (low, high) with low < high, not (1, 1)"),
    (lambda: U([(1, 2, 3)]), "pieces[0] must be a pair (low, high) with low < high, not (1, 2, 3)"),
    (lambda: U([(0, math.inf)]), "pieces[0] is missing or not finite: inf"),
    (lambda: U([(0, "x")]), "pieces[0] must be a finite number, not 'x'"),
    (lambda: U([]), "there are 0 pieces and 0 masses: give one or more"),
    (lambda: xr.Discrete([1], H), "there are 1 points and 2 masses: give one or more"),
    (lambda: xr.Discrete([1], [0]), "masses[0] must be positive, not 0"),
    (lambda: xr.Problem([U([(0, 10**400)])], [1]).sample([1]), "cannot draw from a piece that reaches past the largest double"),
    (lambda: xr.Problem([U([(2**60 + 1, 2**60 + 2)])], [1]).sample([1]), "cannot draw from the piece at 1.1529215046068472e+18: it holds no double"),
    (lambda: xr.nm_state(ONES, ONES, H, -1), "t must be at least 0, not -1"),
    (lambda: xr.optimal_allocations(5, ONES, H), "total is 5, less than the 6 that the floor requires"),
    (lambda: xr.optimal_allocations(0, ONES, H), "total must be at least 1, not 0"),
    (lambda: xr.optimal_allocations(9, ONES, H, floor=0), "floor must be at least 1, not 0"),
    (lambda: xr.optimal_allocations(9, ONES, H, floor=[3]), "floor has 1 entries, but there are 2 classes"),
    (lambda: xr.optimal_allocations(9, ONES, H, floor=(2, 3)), "floor is (2, 3), but floors that differ must each be at least 3"),
    (lambda: xr.optimal_allocations(9, ONES, H).distance([1]), "m has 1 entries, but there are 2 classes"),
    (lambda: xr.balanced_allocation(0, ONES, H), "total must be at least 1, not 0"),
    (lambda: xr.balanced_allocation(5, ONES, H, start=(3, 3)), "total is 5, less than the sum of start"),
    (lambda: xr.balanced_allocation(5, ONES, H, start=(1, 3)), "start[0] must be at least 2, not 1"),
    (lambda: xr.balanced_allocation(5, ONES, H, start=[3]), "start has 1 entries, but there are 2 classes"),
    (lambda: xr.balanced_allocation(9, (1, 10**4), H), "total is 9, too small for the scores to be equal as they fall"),
    (lambda: xr.lyapunov((1, 2), ONES, H), NO_SLOPE),
    (lambda: xr.lyapunov((2,), ONES, H), NO_SLOPE),
    (lambda: xr.tightest_witness([]), "prefix is empty"),
    (lambda: xr.tightest_witness([(1, 1), (1,)]), "prefix[1] has 1 entries, but there are 2 classes"),
    (lambda: xr.tightest_witness([(1,), (1,)]), "prefix has no witness: at step 1, no class grows"),
    (lambda: xr.tightest_witness([(1,), (2,), (3,)]).T(2), "N is 2, but the prefix decides T(1) to T(1)"),
    (lambda: xr.tightest_witness([(1,), (2,), (3,)]).T(0), "N is 0, but the prefix decides T(1) to T(1)"),
]

TOO_LARGE = [
    (lambda: xr.class_epsilon(10**50, 1), past("m_i has too many digits", "COUNT_DIGITS", "use a smaller number")),
    (lambda: xr.class_epsilon(2, 1, const="1e-999999999"), past("const has too many digits", "DIGITS", "round it")),
    (lambda: xr.class_epsilon(2, 1, const="1e99999/1"), past("const has too many digits", "DIGITS", "round it")),
    (lambda: xr.class_epsilon(2, 1, const="1/1e99999"), past("const has too many digits", "DIGITS", "round it")),
    (lambda: xr.class_epsilon(2, 1, const=F(1, 2**40_000)), past("const has too many digits", "DIGITS", "round it")),
    (lambda: xr.class_epsilon(2, 1).digits(10_001), past("count is 10,001", "DIGITS", "ask for fewer digits")),
    (lambda: xr.epsilon(ONES, ONES, (1, Decimal("9e-101"))), "priors[1] is below the limit of 1e-100; leave it out"),
    (lambda: xr.epsilon(ONES, ONES, [F(1, 1001)] * 1001), past("priors has 1,001 classes", "CLASSES", "merge some")),
    (lambda: xr.select_by_enumeration(xr.Thresholds(range(30)), S, H), past("B_k has more members", "ENUMERATION", "use a smaller k or grid")),
    (lambda: LINE.sample([10**9, 1]), past("count is 1,000,000,000", "POINTS", "draw fewer points")),
    (lambda: xr.Thresholds(range(99)).hypotheses(0, 9), past("B_k has more members", "ENUMERATION", "use a smaller k or grid")),
]

NOISY = problems.labelled(400, noise=0.2)
FEWER = "use fewer classes or points, or a grid, or raise the limit"
LOWERED = [
    ("POINTS", 2, lambda: xr.Sample([count()]), "sample[0] has too many points", "use a subsample"),
    ("STEPS", 200, lambda: xr.select(T, S, H), "the exact search needs more steps", FEWER),
    ("STATES", 100, lambda: xr.select(xr.Intervals(), *NOISY, const=99), "2 classes may own no run, and the search needs more states", f"lower const, or {FEWER}"),
    ("STATES", 2, lambda: xr.erm(T, S, H, ONES), "ERM at this k needs more states", f"lower k, or {FEWER}"),
    ("STEPS", 2, lambda: xr.select(PAIR, [[0, 0], [1, 1]], H), "the search of G_k needs more steps", "use smaller classes"),
    ("STEPS", 2, lambda: cells(4), "shattering needs more steps", "use a smaller domain"),
    ("ERM_CALLS", 9, lambda: xr.select(Spy(T), *NOISY), "the search over k needs more vectors", "raise const, or use fewer levels"),
    ("ERM_CALLS", 8, lambda: cells(3).perfect(xr.Sample([[0], [1]])), "F* needs more vectors k", "use fewer levels"),
    ("ENUMERATION", 3, lambda: cells(2), "classes[1] has more hypotheses", "use a smaller class"),
    ("ENUMERATION", 8, lambda: list(cells(3).classifiers((3, 3, 3))), "G_k has more candidates", "use a smaller k or domain"),
]
# fmt: on

CASES = [(TypeError, *case) for case in WRONG_TYPES] + [
    (ValueError, *case) for case in WRONG_VALUES
]
CASES += [(xr.LimitError, *case) for case in TOO_LARGE]


def message(kind, call):
    with pytest.raises(kind) as error:
        call()
    return str(error.value)


@pytest.mark.parametrize(("kind", "call", "text"), CASES, ids=range(len(CASES)))
def test_the_error_names_the_argument_and_the_cause(kind, call, text):
    assert message(kind, call) == text


@pytest.mark.parametrize(
    ("name", "limit", "call", "cause", "way_out"), LOWERED, ids=range(len(LOWERED))
)
def test_a_search_past_a_limit_is_refused(name, limit, call, cause, way_out, monkeypatch):
    monkeypatch.setattr(xr.limits, name, limit)
    assert message(xr.LimitError, call) == past(cause, name, way_out)


def test_input_at_a_limit_is_accepted(monkeypatch):
    assert xr.class_epsilon(10**50 - 1, 1, const="1e10000") > 1
    assert xr.class_epsilon(2, 1, const=2**39_999) > 1
    assert xr.nm_choices(ONES, ONES, (1, "1e-100")) == (0, 1)
    assert xr.epsilon([1] * 1000, [1] * 1000, [F(1, 1000)] * 1000) == 0
    for name, limit in [("POINTS", 3), ("ENUMERATION", 8), ("ERM_CALLS", 9), ("DIGITS", 5)]:
        monkeypatch.setattr(xr.limits, name, limit)
    assert LINE.sample([3, 3]).m == (3, 3) and cells(3).perfect(xr.Sample([[0], [0]])) == ()
    assert xr.class_epsilon(2, 1).digits(5) == Decimal("0.58871")


@pytest.mark.parametrize(
    ("function", "first_name", "extra"),
    [(nm.scores, "m", ()), (xr.nm_trajectory, "start", ()), (xr.nm_state, "start", (1,))],
)
def test_each_function_of_m_and_k_names_the_argument(function, first_name, extra):
    def fault(m=ONES, k=ONES, **options):
        return message(ValueError, lambda: function(m, k, H, *extra, **options))

    assert fault(m=[1]) == f"{first_name} has 1 entries, but there are 2 classes"
    assert fault(k=[1]) == "k has 1 entries, but there are 2 classes"
    assert (fault(step=0), fault(rule="best")) == ("step must be at least 1, not 0", BAD_RULE)


@pytest.mark.parametrize(
    ("function", "size"),
    [(xr.optimal_allocations, 9), (xr.balanced_allocation, 9), (xr.lyapunov, (2, 2))],
)
def test_each_function_of_k_checks_its_length(function, size):
    assert (
        message(ValueError, lambda: function(size, [1], H))
        == "k has 1 entries, but there are 2 classes"
    )
