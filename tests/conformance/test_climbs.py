"""Climbs: what they catch, where they end, and how the verdict says so."""

import json
import re
from pathlib import Path
from types import SimpleNamespace

import pytest

import xsrm_ref as xr
from tests.conformance import efficient, large_mutants
from tests.conformance.mutants import first_failure
from xsrm_ref.conformance import Command, verify
from xsrm_ref.conformance.checks.climbing import is_too_slow
from xsrm_ref.conformance.operations import OPERATIONS
from xsrm_ref.conformance.operations.shared.terms import Terms
from xsrm_ref.conformance.transport.data import Hang
from xsrm_ref.conformance.transport.subjects import InProcess

CLASSES = "nm/climb-classes"


def test_every_climb_has_a_mutant():
    climbs = {f"{name}/{c.check}" for name, op in OPERATIONS.items() for c in op.climbs_on(Terms())}
    assert climbs == {name.split(":")[0] for name in large_mutants.EDITS}


@pytest.mark.parametrize("name", large_mutants.EDITS)
def test_a_mutant_gives_a_wrong_answer_on_its_climb(name):
    assert first_failure(large_mutants.mutant(name), name.split(":")[0]).allowed


def giving_up(error, after=9):
    def nm(m, k, priors):
        if len(m) > after:
            raise error
        return efficient.nm(m, k, priors)

    return SimpleNamespace(nm=nm)


@pytest.mark.parametrize(
    ("error", "ended"),
    [
        (NotImplementedError(), "declined"),
        (MemoryError(), "out of room"),
        (RecursionError(), "out of room"),
        (ValueError("array is too big"), "out of room"),
        (Hang(10), "slow"),
    ],
)
def test_a_subject_that_gives_out_conforms_as_far_as_it_got(error, ended):
    report = verify(giving_up(error), only=[CLASSES, "nm/climb-gap"])
    assert (bool(report), report.sizes[CLASSES]) == (True, 9)
    assert f"up to 9 classes ({ended}); gaps of 2^-38:" in str(report)
    assert report.as_json()["checks"][0]["reached"] == {
        "size": 9,
        "text": "9 classes",
        "ended": ended,
    }
    assert str(report.results[0]) == f"PASSED {CLASSES}: up to 9 classes ({ended})"


@pytest.mark.parametrize(
    "error", [IndexError("index 9"), OverflowError("int too large to convert")]
)
def test_any_other_error_is_a_crash_at_that_size(error):
    report = verify(giving_up(error), only=CLASSES)
    assert (report.counts["crashed"], "size:      10 classes" in str(report)) == (1, True)


@pytest.mark.parametrize(
    ("ending", "status"),
    [
        ("os.kill(os.getpid(), 9)", "passed"),
        ("sys.exit('FATAL ERROR: JavaScript heap out of memory')", "passed"),
        (
            """print('{"error": "RangeError: Maximum call stack size exceeded"}', flush=True)""",
            "passed",
        ),
        ("os.kill(os.getpid(), 11)", "crashed"),
    ],
)
def test_a_program_may_run_out_of_room(program, ending, status):
    text = Path(efficient.__file__).read_text(encoding="utf-8")
    text += f"""
import json, os, sys
for line in sys.stdin:
    args = json.loads(line)["args"]
    if len(args["m"]) > 5:
        {ending}
    else:
        print(json.dumps({{"result": nm(**args)}}), flush=True)
"""
    report = verify(Command(program(text)), only=[CLASSES, "nm/climb-gap"])
    assert [result.status for result in report.results] == [status, "passed"]
    assert report.sizes[CLASSES] == 5 + (status == "crashed")


class Timed(InProcess):
    """A right subject that claims to take the time of this function of the classes."""

    def __init__(self, seconds):
        super().__init__(efficient)
        self.claimed = seconds

    def call(self, op, args, timeout=None):
        answer = super().call(op, args, timeout)
        self.seconds = self.claimed(len(args["m"]))
        return answer


@pytest.mark.parametrize(
    "cost", [lambda n: 1e-7 * 2**n, lambda n: 1e-7 * n**n, lambda n: 1e-7 * n**4]
)
def test_a_climb_ends_before_an_answer_takes_long(cost):
    size = verify(Timed(cost), only=CLASSES).sizes[CLASSES]
    assert 0.002 < cost(size) < 0.25


def test_neither_a_pause_nor_a_steady_overhead_ends_a_climb():
    assert not is_too_slow([[0.001, 0.001], [0.001, 0.3]], 1)
    assert not is_too_slow([[0.3, 0.3]] * 40, 1)
    assert is_too_slow([[0.002, 0.002], [0.04, 0.04]], 1)


def test_fixed_sizes_ignore_the_clock_and_must_be_reached():
    assert verify(Timed(lambda n: 2.0**n), only=CLASSES, sizes=29).sizes == {CLASSES: 28}
    assert verify(giving_up(MemoryError()), only=CLASSES, sizes=9)
    assert not verify(giving_up(MemoryError()), only=CLASSES, sizes=10)
    assert verify(efficient, only="nm", sizes=0).sizes == {}


def test_a_report_fixes_the_sizes_of_a_later_run(cli, tmp_path):
    earlier = verify(giving_up(MemoryError()), only=CLASSES).as_json()
    (tmp_path / "report").write_text(json.dumps(earlier))
    words = "verify", efficient.__file__, "--only", CLASSES, "--sizes", tmp_path / "report"
    assert re.match(r"nm +up to 9 classes: 1 passed", cli(*words)[1])
    del earlier["sizes"]
    (tmp_path / "report").write_text(json.dumps(earlier))
    assert "states no sizes" in cli(*words)[2]
    assert cli(*words[:4], "--sizes", 3, "--json", tmp_path / "report")[0] == 0


def test_one_structure_may_be_declined_from_the_start():
    def erm(structure, **args):
        if structure == "thresholds":
            raise NotImplementedError
        return efficient.erm(structure, **args)

    assert verify(SimpleNamespace(erm=erm), only="erm/climb-runs", sizes=9).sizes == {
        "erm/climb-runs": 9
    }


def test_a_climb_that_is_declined_at_once_is_unsupported():
    def nm(m, k, priors):
        if m != [10, 20]:  # The first call of all.
            raise NotImplementedError
        return 0

    report = verify(SimpleNamespace(nm=nm), only=CLASSES)
    assert (report.counts["unsupported"], report.sizes) == (1, {CLASSES: 0})


def test_the_oracles_own_limit_ends_a_climb(monkeypatch):
    monkeypatch.setattr(xr.limits, "CLASSES", 6)
    assert "6 classes (the oracle's limit)" in str(verify(efficient, only=CLASSES))
