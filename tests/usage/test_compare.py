"""`compare`, against single runs, SciPy's intervals and a derived mean loss."""

import sys
from itertools import islice

import pytest
from scipy import stats

import xsrm_ref as xr
from xsrm_ref.experiments.estimates import critical_value

PROBLEM = xr.example_problem()


@pytest.fixture(scope="module")
def result():
    options = {"seeds": range(5, 9), "initial": 4, "step": 2, "const": 0.5}
    return xr.compare(PROBLEM, xr.Intervals(), [24, 0, 24], **options)


@pytest.mark.parametrize("freedom", [1, 2, 3, 4, 9, 30, 199, 5000])
def test_students_quantile(freedom):
    assert critical_value(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=1e-9)


def test_each_trial_is_the_policy_run_alone(result):
    p, structure = PROBLEM.priors, xr.Intervals()
    for j, seed in enumerate(range(5, 9)):
        alone = {
            policy: xr.select(structure, PROBLEM.sample(m, seed), p, const=0.5)
            for policy, m in [("uniform", (20, 20, 20)), ("proportional", (30, 18, 12))]
        }
        for policy, rule in [("xsrm", "paper"), ("xsrm-exact", "exact")]:
            source = PROBLEM.source(seed)
            run = xr.xsrm(source, structure, p, initial=4, step=2, const=0.5, rule=rule)
            alone[policy] = next(islice(run, 24, None))
        for policy, chosen in alone.items():
            trial = result[policy].trials[j]
            assert (trial.m, trial.k, trial.bound) == (chosen.m, chosen.k, chosen.penalised_loss)
            assert trial.loss == PROBLEM.true_loss(chosen.classifier)


def test_draws_are_shared(result):
    assert result.steps == (0, 24)
    first = [outcomes[0].trials for outcomes in result.outcomes.values()]
    assert first == [first[0]] * 4
    assert len(set(first[0])) == 4


@pytest.mark.parametrize("measure", ["loss", "bound"])
def test_intervals_are_scipys(result, measure):
    uniform, xsrm = result["uniform"], result["xsrm"]
    a, b = ([float(getattr(t, measure)) for t in each.trials] for each in (uniform, xsrm))
    for ours, test in [
        (getattr(uniform, measure), stats.ttest_1samp(a, 0)),
        (uniform.minus(xsrm, measure), stats.ttest_rel(a, b)),
    ]:
        assert (ours.low, ours.high) == pytest.approx(tuple(test.confidence_interval()))


def test_the_mean_loss_is_the_derived_one():
    # The gaps G and H on the two sides of the boundary are each the least of 10 uniform points.
    # The loss is ½·|G - H|/2, and E|G - H| = E(G + H) - 2 E min(G, H) = 2/11 - 2/21.
    halves = xr.Problem([xr.PiecewiseUniform([(i, i + 1)]) for i in (0, 1)], (0.5, 0.5))
    loss = xr.compare(halves, xr.Thresholds(), 0, seeds=150, initial=10)["uniform"].loss
    assert loss.low < (2 / 11 - 2 / 21) / 4 < loss.high < 1.5 * loss.low


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"seeds": 1}, "seeds must be at least 2"),
        ({"seeds": range(1)}, "needs at least 2"),
        ({"seeds": 10**30}, "limits.STEPS"),
        ({"steps": 10**9}, "limits.POINTS"),
        ({"steps": []}, "steps is empty"),
        ({"const": 10**400}, "const must lie between"),
        ({"const": 0}, "const must be positive"),
    ],
)
def test_refusals(changes, cause):
    with pytest.raises(ValueError, match=cause):
        xr.compare(PROBLEM, xr.Thresholds(), **{"steps": 5} | changes)


def test_the_command_reports_the_functions_result(command, result):
    line = "compare --structure intervals --steps 24 --initial 4 --step 2 --const 0.5 --seeds 4"
    line += " --first-seed 5"
    report = command(line, "--json").json
    assert report["k_star"] == [2, 6, 4]
    uniform, paired = report["outcomes"][2], result["uniform"].minus(result["xsrm"])
    assert (uniform["policy"], uniform["total"], uniform["m"]) == ("uniform", 60, [20, 20, 20])
    assert uniform["loss_minus_xsrm"] == {"mean": paired.mean, "margin": paired.margin}
    assert uniform["found_k_star"] == [t.k for t in result["uniform"].trials].count((2, 6, 4))
    text = command(line)
    assert text.out.splitlines()[-2].endswith(f"{paired.mean:+.4f} +- {paired.margin:.4f}")
    assert text.err == ""


def test_progress_shows_on_a_terminal(command, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    shown = command("compare --steps 1 --seeds 2").err.split("\r")
    assert [line.strip() for line in shown] == ["", "0 of 2 seeds", "1 of 2 seeds", "", ""]


def test_overlapping_classes_have_no_k_star(command, problem_file):
    path = problem_file(*[{"prior": 0.5, "discrete": [1, 2]}] * 2)
    out = command("compare --steps 4 --seeds 2", path).out
    assert "k*" not in out
    assert out.count("0.5000 +- 0.0000") == 4  # The classes are alike, so any classifier errs half.


def test_pools_have_no_true_loss(command, problem_file):
    path = problem_file({"prior": 1, "pool": [1, 2, 3]})
    assert "needs known densities" in command("compare", path).refusal
