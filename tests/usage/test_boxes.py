"""The worked structure in R² is what its page says: nested, of VC dimension k, with a true ERM."""

import runpy
from itertools import product
from math import inf
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import xsrm_ref as xr

EXAMPLE = runpy.run_path(Path(__file__).parents[2] / "docs" / "examples" / "boxes.py")
GRID = list(product(range(3), repeat=2))


@pytest.fixture(scope="module")
def listed():
    edges = [[*range(3), inf], range(3), range(3), range(3)]
    boxes = [[EXAMPLE["Box"](*sides) for sides in product(*edges[:k])] for k in (1, 2, 3, 4)]
    inside = [[{x for x in GRID if box(x)} for box in level] for level in boxes]
    outside = [[set(GRID) - box for box in level] for level in inside]
    return xr.FiniteStructure(GRID, per_class=[outside, inside])


def test_the_levels_are_the_vc_dimensions(listed):
    assert listed.levels(0) == listed.levels(1) == (1, 2, 3, 4)


@given(st.tuples(*[st.lists(st.sampled_from(GRID), min_size=2, max_size=6)] * 2))
def test_erm_finds_the_least_loss(listed, sample):
    for k in [(1, 1), (2, 2), (3, 3), (4, 4)]:
        ours, best = (xr.erm(each, sample, (0.4, 0.6), k) for each in (EXAMPLE["Boxes"](), listed))
        assert ours.loss == best.loss
