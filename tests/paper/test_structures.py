"""Section 3: each B_k is nested in the next and has VC dimension k, and G_k is well defined."""

from fractions import Fraction
from itertools import combinations, pairwise, product

import pytest

import xsrm_ref as xr
from tests.paper.problems import odds, unions_of_cells
from xsrm_ref.paper import structures

CHAINS = pytest.mark.parametrize(
    ("structure", "levels"),
    [
        (xr.Thresholds(range(7)), range(1, 8)),
        (xr.Intervals(range(7)), (2, 4, 6)),
        (unions_of_cells(6), range(1, 6)),
    ],
    ids=["thresholds", "intervals", "cells"],
)


def shatters_some(hypotheses, domain, size):
    return any(
        len({b.intersection(points) for b in hypotheses}) == 2**size
        for points in combinations(domain, size)
    )


@CHAINS
def test_each_class_lies_strictly_inside_the_next(structure, levels):
    for small, large in pairwise(levels):
        assert set(structure.hypotheses(0, small)) < set(structure.hypotheses(0, large))


@CHAINS
def test_b_k_shatters_some_k_points_and_no_more(structure, levels):
    domain = structure.domain
    for k in levels:
        hypotheses = structure.hypotheses(0, k)
        assert len(domain) > k
        assert shatters_some(hypotheses, domain, k)
        assert not shatters_some(hypotheses, domain, k + 1)
        assert xr.vc_dimension(hypotheses, domain) == k
        assert structures.vc_dimension(hypotheses, frozenset(domain)) == k


@pytest.mark.parametrize(
    ("structure", "k"), [*product([xr.Thresholds()], (1, 2, 3, 4)), (xr.Intervals(), 2)]
)
def test_without_a_grid_b_k_still_fits_every_labelling_of_k_points_and_no_more(structure, k):
    def fits_all(size):
        # Class 1 is under test. Class 0 has levels to spare, and constants fit at every level.
        for ones in product((False, True), repeat=size):
            sample = [[x for x in range(size) if ones[x] == owner] for owner in (False, True)]
            if all(sample) and xr.erm(structure, sample, odds(1, 1), (2 * size, k)).loss:
                return False
        return True

    assert fits_all(k)
    assert not fits_all(k + 1)


def test_b_1_is_the_textbook_threshold_class_and_b_2_adds_the_intervals():
    structure = xr.Thresholds([1, 2, 3])
    intervals = {frozenset(range(a, b)) for a in range(5) for b in range(5)}
    assert set(structure.hypotheses(0, 1)) == {frozenset(range(a, 4)) for a in range(5)}
    assert set(structure.hypotheses(0, 2)) == intervals
    assert set(xr.Intervals([1, 2, 3]).hypotheses(0, 2)) == intervals


@pytest.mark.parametrize(
    ("structure", "levels"),
    [
        (xr.Thresholds([1, 2, 3]), (1, 2, 3)),
        (xr.Intervals([1, 2, 3]), (2, 4)),
        (unions_of_cells(4), (1, 2)),
    ],
    ids=["thresholds", "intervals", "cells"],
)
@pytest.mark.parametrize("classes", [2, 3])
def test_g_k_is_exactly_the_well_defined_part_of_c_k(structure, levels, classes):
    domain = structure.domain
    for k in product(levels, repeat=classes):
        well_defined = set()
        B = [structure.hypotheses(i, k_i) for i, k_i in enumerate(k)]
        for parts in product(*B):
            owners = [[i for i, b in enumerate(parts) if x in b] for x in domain]
            if all(len(found) == 1 for found in owners):
                well_defined.add(tuple(found[0] for found in owners))
        for G_k in (structure.classifiers(k), structures.G(B, frozenset(domain))):
            assert sorted(tuple(map(c, domain)) for c in G_k) == sorted(well_defined)


def test_components_are_well_defined_only_without_gap_or_overlap():
    assert xr.is_well_defined([{0}, {1, 2}, set()], range(3))
    assert not xr.is_well_defined([{0}, {1}], range(3))
    assert not xr.is_well_defined([{0, 1}, {1, 2}], range(3))


def test_the_least_level_of_a_labelling_follows_from_its_runs():
    grid = [1, 2, 3, 4]
    for structure in (xr.Thresholds(grid), xr.Intervals(grid)):
        chain = {
            k: set(structure.hypotheses(0, k))
            for k in range(structure.stride, 5 + structure.stride, structure.stride)
        }
        for labels in product(range(3), repeat=5):
            parts = [{x for x in range(5) if labels[x] == i} for i in range(3)]
            least = tuple(min(k for k in chain if part in chain[k]) for part in parts)
            assert structure.complexity(xr.LineClassifier(grid, labels), 3) == least


def test_the_loss_of_a_classifier_is_the_average_loss_of_its_components():
    priors, sample = odds(1, 2, 4), [[0, 1, 1], [1, 2], [0, 2, 3, 3, 3]]
    for c in xr.Thresholds([1, 2, 3]).classifiers((3, 2, 2)):
        components = xr.components(c, 3)
        assert xr.is_well_defined(components, range(4))
        assert xr.empirical_loss(c, sample, priors) == sum(
            p * sum(not b(x) for x in own) / len(own)
            for p, b, own in zip(priors, components, sample, strict=True)
        )


def test_erm_does_not_split_by_class():
    """Alone, each component would answer 1 everywhere and have no loss."""
    structure, sample = xr.Thresholds([1, 2]), [[0, 2], [1]]
    assert frozenset(structure.domain) in structure.hypotheses(0, 1)
    assert xr.erm(structure, sample, odds(1, 1), (2, 2)).loss == Fraction(1, 4)
