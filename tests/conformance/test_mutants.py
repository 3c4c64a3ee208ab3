"""Every mistake is caught, by checks that depend on no seed, and is named where it is known."""

import json
import re
import shlex
from collections import Counter
from fractions import Fraction
from types import SimpleNamespace

import pytest

import xsrm_ref.conformance
from tests.conformance.mutants import EDITS, LOG2, SOURCE, correct, edited, mutant
from tests.conformance.sweep import PAGE, catching, cell
from xsrm_ref.conformance import Command, frozen, search, verify
from xsrm_ref.conformance.protocol import OPERATIONS, in_doubles


def test_the_mutants_cover_every_operation():
    counts = Counter(name.split("/")[0] for name in EDITS)
    assert len(EDITS) >= 40
    assert min(counts[op] for op in OPERATIONS) >= 5


@pytest.mark.parametrize("name", EDITS)
def test_a_mutant_fails_the_vector_that_is_named_for_it(name):
    (result,) = verify(mutant(name), only=name).results
    assert result.status == "failed"


def test_the_manual_lists_the_frozen_checks_that_catch_each_mutant():
    rows = re.findall(r"^\| `(\w+/[\w-]+)` \| (.*) \| .* \|$", PAGE.read_text("utf-8"), re.M)
    assert dict(rows) == {name: cell(name, seeded=False) for name in EDITS}


def test_a_mutant_fails_a_default_run_in_its_own_operation_alone():
    report = verify(mutant("nm/loose-tie"), seed=3)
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


@pytest.mark.parametrize("name", ["select/sup-norm-ignored", "xsrm/shared-m", "nm/least-score"])
def test_a_chance_match_is_not_named(name):
    assert verify(mutant(name), only=name).results[0].diagnosis == ""


def test_doubles_fail_each_vector_that_is_kept_for_exact():
    def in_floats(function):
        return lambda **args: function(**in_doubles(args))

    subject = SimpleNamespace(**{op: in_floats(function) for op, function in edited().items()})
    names = [
        {hunt.name for op in OPERATIONS for hunt in frozen.named(op, "paper", exact)}
        for exact in (True, False)
    ]
    only = names[0] - names[1] - {"select_from_losses/least-sum"}
    with pytest.warns(RuntimeWarning, match="overflow"):
        report = verify(subject, exact=True, only=sorted(only))
    assert [result.status for result in report.results] == ["failed"] * 6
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
    assert (result.status, result.cases) == ("failed", unshrunk.cases + 2)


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
    assert verify(subject, only="nm/random").counts["failed"] == 1


def test_the_first_catch_of_a_default_run_is_a_frozen_vector():
    assert next(catching("xsrm/stale-k", seed=7)) == cell("xsrm/stale-k", False).split(", ")[0]


def test_a_failure_tells_all_and_its_line_reproduces_it(cli, source, tmp_path):
    path = source(SOURCE.replace(*LOG2), "it's mine.py")
    status, out, _ = cli("verify", path, "--only", "epsilon", "--json", tmp_path / "report.json")
    rows = dict(re.findall(r"^  (\w+): +(.*)$", out, re.M))
    assert (status, out.count("FAILED")) == (1, 1)
    assert rows["paper"].startswith("§3")
    assert json.loads(rows["input"])["m"] == [3, 3]
    assert rows["answer"].startswith("0.72685")  # √(log₂ 3 / 3)
    assert rows["allowed"].startswith("0.60514")  # √(ln 3 / 3)
    assert rows["mistake"].startswith("log₂")
    report = json.loads((tmp_path / "report.json").read_text())
    assert (report["version"], report["conforms"]) == (1, False)
    assert report["checks"][0]["failure"]["reproduce"] == rows["reproduce"]

    words = shlex.split(rows["reproduce"])[1:]
    status, out, _ = cli(*words)
    assert (status, rows["answer"] in out) == (1, True)
    source(SOURCE, path.name)
    assert cli(*words)[0] == 0


@pytest.mark.parametrize(
    ("name", "rule"), [("select_from_losses/sup-norm-ignored", "paper"), ("nm/k-ignored", "exact")]
)
def test_an_object_gets_a_line_of_python(name, rule, capsys):
    (result,) = verify(mutant(name), only=name, rule=rule).results
    exec(result.reproduce, {"xsrm_ref": xsrm_ref, "implementation": mutant(name)})
    assert result.failure.reason in capsys.readouterr().out


def test_the_line_for_a_command_keeps_its_words_and_rule(program):
    words = [*program("while input(): print('{\"result\": 7}', flush=True)"), "a b; c"]
    (result,) = verify(Command(words), only="nm/smoke", rule="exact").results
    _, _, _, command, *rule, _, _ = shlex.split(result.reproduce)
    assert (shlex.split(command), rule) == (words, ["--rule", "exact"])
