"""Every mistake is caught, by checks that depend on no seed, and is named where it is known."""

from collections import Counter
from fractions import Fraction
from types import SimpleNamespace

import pytest

from tests.conformance.mutants import (
    EDITS,
    correct,
    edited,
    first_failure,
    mutant,
    named,
)
from xsrm_ref.conformance import verify
from xsrm_ref.conformance.checks import search
from xsrm_ref.conformance.operations import OPERATIONS
from xsrm_ref.conformance.requests import written


def test_the_mutants_cover_every_operation():
    counts = Counter(name.split("/")[0] for name in EDITS)
    assert len(EDITS) >= 40
    assert min(counts[op] for op in OPERATIONS) >= 5


@pytest.mark.parametrize("name", EDITS)
def test_a_mutant_fails_the_vector_that_is_named_for_it(name):
    assert first_failure(mutant(name), name).allowed


# These edits touch the formula of one structure, or need a tie that doubles keep.
ONE_STRUCTURE = ("-costs-", "k-of-zero", "intervals-counted", "structure-ignored", "sup-norm")


@pytest.mark.parametrize("structure", ["thresholds", "intervals"])
def test_a_mutant_fails_its_vector_in_either_structure_alone(structure):
    on_the_line = [name for name in EDITS if name.split("/")[0] in ("erm", "select", "xsrm")]
    both = [name for name in on_the_line if not any(word in name for word in ONE_STRUCTURE)]
    assert [name for name in both if not first_failure(mutant(name), name, structure)] == []


def test_a_mutant_fails_a_default_run_in_its_own_operation_alone():
    report = verify(mutant("nm/loose-tie"), seed=3, only=["nm", "epsilon"], sizes=9)
    assert not report
    assert {result.operation for result in report.results if result.status != "passed"} == {"nm"}


@pytest.mark.parametrize(
    ("name", "words"),
    [
        *((name, "log₂") for name in EDITS if name.endswith("/log2")),
        *((name, "a pooled loss") for name in EDITS if name.endswith("/pooled-loss")),
        *((name, "const is ignored") for name in EDITS if name.endswith("/const-ignored")),
        ("optimal_allocation/lemma-4", "trust in Lemma 4"),
        ("optimal_allocation/floor-ignored", "the floor"),
        ("epsilon/log10", "log₁₀"),
        ("epsilon/priors-ignored", "the penalties of the classes are added without"),
        ("empirical_loss/accuracy", "the accuracy"),
        ("empirical_loss/point-on-a-cut", "a point on a cut"),
        ("erm/repeats-dropped", "a repeated point"),
        ("erm/counts-not-shares", "perhaps a pooled loss"),
        ("nm/counted-from-1", "classes are numbered from 1"),
        ("nm/priors-ignored", "the priors are taken to be equal"),
        ("nm/k-ignored", "k is ignored"),
        ("xsrm/step-ignored", "the step"),
    ],
)
def test_a_known_mistake_is_named(name, words):
    assert verify(mutant(name), only=name).results[0].diagnosis.startswith(words)


@pytest.mark.parametrize("op", ["epsilon", "select_from_losses", "select", "xsrm"])
def test_a_constant_factor_is_measured(op):
    subject = SimpleNamespace(**{op: edited("return const *", "return 1.7 * const *")[op]})
    name = "epsilon/smoke" if op == "epsilon" else f"{op}/climb-gap"
    diagnosis = verify(subject, only=name).results[0].diagnosis
    assert diagnosis.startswith("the penalty is off by the constant factor 1.7,")


@pytest.mark.parametrize(("digits", "tolerance"), [(11, "1e-9"), (6, "1e-5"), (4, "1e-3")])
def test_a_number_printed_short_is_told_from_a_mistake(digits, tolerance):
    right = correct().epsilon
    subject = SimpleNamespace(epsilon=lambda **args: f"{right(**args):.{digits}g}")
    assert verify(subject, only="epsilon/smoke").results[0].diagnosis.endswith(tolerance)
    assert verify(subject, only="epsilon/assorted", tolerance=tolerance)


def test_a_wide_tolerance_hides_no_plain_mistake():
    for name in "epsilon/log-of-m-plus-1", "select_from_losses/sup-norm-ignored", "nm/next-size":
        assert first_failure(mutant(name), name, tolerance=1e-5)


@pytest.mark.parametrize("op", ["erm", "select"])
def test_k_as_a_count_of_intervals_is_named(op):
    subject = SimpleNamespace(**{op: edited(*EDITS["select/intervals-counted"])[op]})
    assert verify(subject, only=f"{op}/assorted").results[0].diagnosis.startswith("k counts")


@pytest.mark.parametrize("name", ["select/sup-norm-ignored", "xsrm/shared-m", "nm/least-score"])
def test_a_chance_match_is_not_named(name):
    assert verify(mutant(name), only=name).results[0].diagnosis == ""


def test_doubles_fail_each_vector_that_is_kept_for_exact():
    def in_floats(function):
        return lambda **args: function(**written(args, exact=False))

    subject = SimpleNamespace(**{op: in_floats(function) for op, function in edited().items()})
    only = {*named(exact=True)} - {*named(), "select_from_losses/least-sum", "select/split-tie"}
    report = verify(subject, exact=True, only=sorted(only))
    assert [result.status for result in report.results] == ["failed"] * 5
    assert not any(result.diagnosis for result in report.results)


def test_exact_tells_the_sup_norm_from_the_sum():
    # √1 + 2√16 = √9 + 2√9, and both rows have the loss 0.
    def choosing(norm):
        return SimpleNamespace(
            select_from_losses=lambda losses, **_: min(dict(map(row, losses)), key=norm)
        )

    def row(pair):
        return tuple(pair[0]), Fraction(pair[1])

    assert verify(choosing(max), exact=True, only="select_from_losses/least-sum")
    assert not verify(choosing(sum), exact=True, only="select_from_losses/least-sum")


def unsorted_points_lost(classifier, sample, priors):
    sample = [points if points == sorted(points) else points[:1] for points in sample]
    return correct().empirical_loss(classifier, sample, priors)


def last_class_free(classifier, sample, priors):
    return correct().empirical_loss(classifier, sample, [*priors[:-1], 0])


def far_points_clipped(classifier, sample, priors):
    sample = [[max(-50, min(50, x)) for x in points] for points in sample]
    return correct().empirical_loss(classifier, sample, priors)


@pytest.mark.parametrize(
    ("relation", "function"),
    [
        ("reordered", unsorted_points_lost),
        ("renamed", last_class_free),
        ("stretched", far_points_clipped),
    ],
)
def test_each_relation_catches_its_mistake(relation, function):
    subject = SimpleNamespace(empirical_loss=function)
    report = verify(subject, only=f"empirical_loss/{relation}", shrink=False, thorough=True)
    assert report.counts["failed"] == 1


def test_a_generated_failure_shrinks_to_the_boundary():
    def epsilon(m, k, priors, const):
        return subject.epsilon(m, k, priors, const) + (m[0] >= 37)

    subject = correct()
    (result,) = verify(SimpleNamespace(epsilon=epsilon), only="epsilon/random").results
    assert result.failure.case.args == {"m": [37, 1], "k": [1, 1], "priors": [0.5] * 2, "const": 1}


def test_shrinking_has_a_limit(monkeypatch):
    monkeypatch.setattr(search, "SHRINK_CALLS", 2)
    subject = SimpleNamespace(nm=lambda m, k, priors: correct().nm(m, k, priors) - 9 * (m[0] > 37))
    (result,) = verify(subject, only="nm/random").results
    unshrunk = verify(subject, only="nm/random", shrink=False).results[0]
    assert result.status == "failed"
    assert unshrunk.cases < result.cases <= unshrunk.cases + 2


def test_a_sample_too_large_to_enumerate_gets_no_diagnosis():
    sample = [[*range(30)], [*range(30, 33)]]  # The pooled loss gives up on class 1.
    args = {"structure": "thresholds", "sample": sample, "priors": [0.5, 0.5], "const": 2}
    pooled = mutant("select/pooled-loss").select
    constant = {"k": [1, 1], "classifier": {"cuts": [], "labels": [0]}}
    subject = SimpleNamespace(select=lambda **a: constant if a == args else pooled(**a))
    (result,) = verify(subject, case={"op": "select", "args": args}).results
    assert (result.status, result.diagnosis) == ("failed", "")


def test_a_subject_that_does_not_repeat_itself_still_fails():
    calls = iter(range(10**6))
    subject = SimpleNamespace(nm=lambda **args: -1 if next(calls) == 9 else correct().nm(**args))
    (result,) = verify(subject, only="nm/random").results
    assert (result.status, result.diagnosis[:25]) == ("failed", "it does not repeat itself")
