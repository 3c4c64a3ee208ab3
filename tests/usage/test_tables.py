"""A table's column names and missing values follow its rows wherever they go."""

import json
from functools import partial

import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from sklearn.tree import DecisionTreeClassifier

import xsrm_ref as xr
from xsrm_ref import plot

H = (0.5, 0.5)
TABLE = pd.DataFrame({"u": [0, 0, 0, 1, 1, 1], "v": [0.5, 1, 0, 0, 1, 0]})
SWAPPED, Y = TABLE[["v", "u"]], [0, 0, 0, 1, 1, 1]
SAMPLE, WRONG = (xr.Sample.from_labelled(each, Y) for each in (TABLE, SWAPPED))
HOLED = xr.Sample.from_labelled(TABLE.replace(0.5, None), Y, missing=True)


class ByU(xr.Structure):
    def levels(self, i):
        return [1]

    def erm(self, sample, priors, k):
        return lambda x: x[0]

    def erm_component(self, sample, k):
        return lambda x: x[0]


def model(sample, priors, k):
    return DecisionTreeClassifier().fit([*sample[0], *sample[1]], Y)


FAMILIES = [xr.Family(model, [1]), xr.Family(lambda *_: lambda x: x[0], [1])]


def refused(call, *arguments):
    with pytest.raises(
        ValueError, match=r"column 0 is 'v', not 'u': pass the columns \['u', 'v'\]"
    ):
        call(*arguments)


def axes():
    return Figure().add_subplot()


@pytest.mark.parametrize("structure", [ByU(), *FAMILIES])
def test_every_result_refuses_other_columns(structure):
    for fit in (
        xr.erm(structure, SAMPLE, H, (1, 1)),
        xr.select(structure, SAMPLE, H),
        xr.select_two_category(structure, SAMPLE),
        next(xr.xsrm(xr.Pools(SAMPLE), structure, H)),
    ):
        assert fit.predict(TABLE) == fit.predict(TABLE.to_numpy(int)) == Y
        refused(fit.predict, SWAPPED)
    refused(xr.select, structure, [SAMPLE[0], WRONG[1]], H)


def test_a_run_refuses_a_source_that_changes_its_columns():
    run = xr.xsrm(lambda i, count: (SAMPLE if count > 1 else WRONG)[i][:count], ByU(), H)
    next(run)
    refused(next, run)


@pytest.mark.parametrize("structure", [*FAMILIES, xr.Prunings.dyadic([(0, 1)] * 2)])
def test_so_does_the_classifier_itself(structure):
    classifier = xr.select(structure, SAMPLE, H).classifier
    assert classifier(SAMPLE[1][0]) == 1
    refused(classifier, WRONG[1][0])
    refused(xr.holdout_bound, classifier, WRONG, H)
    refused(partial(plot.sample, ax=axes()), WRONG, classifier)


@pytest.mark.parametrize("sample", [SAMPLE, HOLED])
def test_a_sample_file_keeps_the_names(sample, tmp_path):
    xr.save_sample(sample, path := tmp_path / "sample.json")
    document, loaded = json.loads(path.read_text()), xr.load_sample(path)
    assert (document["version"], document["columns"]) == (2, ["u", "v"])
    assert (loaded.heading, repr(loaded.points)) == (("u", "v"), repr(sample.points))
    path.write_text(json.dumps(document | {"columns": [0, 1]}))
    with pytest.raises(ValueError, match='"columns" must be a list of strings'):
        xr.load_sample(path)


def test_a_sample_with_missing_values_takes_more():
    row = [(0, None)]
    assert HOLED.extended(1, iter(row)).m == SAMPLE.extended(1, row, missing=True).m == (3, 4)
    with pytest.raises(ValueError, match="missing"):
        SAMPLE.extended(1, row)


def test_a_picture_names_its_axes_and_counts_the_rows_left_out():
    ax = plot.sample(HOLED, ax=axes())
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("u", "v")
    assert ax.get_title() == "The sample (rows with a missing value left out: 1)"
    assert [len(line.get_xdata()) for line in ax.lines] == [2, 3]


def test_each_of_many_classes_has_its_own_colour():
    ax = plot.sample([[(i, i)] for i in range(40)], ax=axes())
    assert len({to_rgb(line.get_color()) for line in ax.lines}) == 40


def test_k_star_says_why_a_float_misses_a_dyadic_cut():
    def k_star(cut, end):
        densities = [xr.UniformBoxes([[side]]) for side in ((0, cut), (cut, end))]
        return xr.Problem(densities, H).k_star(xr.Prunings.dyadic([(0, end)]))

    assert k_star("0.3", "0.4") == (4, 2)
    with pytest.raises(ValueError, match=r'write an end such as 0\.3 as "0\.3"'):
        k_star(0.3, 0.4)
