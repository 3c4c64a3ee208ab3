"""Traces and their audit.

In the stored trace the scores √(k ln m / m)/m are: 0.147 at (m, k) = (4, 1), 0.091 at (6, 1), and
0.182, 0.127, 0.096, 0.076 at m = 6, 8, 10, 12 for k = 4. At m₀ = 4, k₀ = 4 costs 0.294 more than 1.
"""

import io
import json
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from xsrm_ref.conformance import audit

STORED = Path(__file__).parent / "fixtures" / "trace-1.jsonl"
LINES = STORED.read_text().splitlines()


def edited(line, **changes):
    """The stored trace with other values on one line. `...` removes a key."""
    fields = {**json.loads(LINES[line - 1]), **changes}
    text = json.dumps({key: value for key, value in fields.items() if value is not ...})
    return [*LINES[: line - 1], text, *LINES[line:]]


def test_the_stored_trace_of_version_1_conforms(cli):
    result = audit(STORED, exact=True)
    assert (bool(result), result.steps, result.tables) == (True, 6, 2)
    assert result.tightest.bounds == (5, 5, 5, 5)
    status, out, _ = cli("audit", STORED)
    assert (status, out.splitlines()[-1]) == (0, "conforms")


@pytest.mark.parametrize(
    ("lines", "step", "check"),
    [
        (edited(5, m=[7, 6]), 3, "equation (4)"),
        (edited(5, m=[8, 8]), 3, "equation (4)"),
        (edited(6, m=[8, 8]), 4, "equation (4)"),
        (edited(1, step=1), 1, "equation (4)"),
        (edited(5, m=[6, 8]), 2, "Procedure NM"),  # Step 2 records no query: m(3) shows it.
        (edited(7, query=0), 5, "Procedure NM"),
        (edited(6, k=[1, 1]), 4, "Procedure NM"),
        (edited(2, k=[4, 1]), 0, "step (3)"),
        (edited(3, k=[1, 4]), 1, "step (3)"),
        (edited(1, const=2), 1, "step (3)"),
        (edited(6, m=[8, 6]), 4, "Definition 1(a)"),
        (edited(6, m=[12, 4]), 4, "Definition 1(a)"),
    ],
)
def test_the_first_bad_step_is_named(lines, step, check):
    result = audit(lines)
    assert (bool(result), *result.fault[:3]) == (False, step, step + 2, check)
    assert str(result).startswith(f"step {step} (line {step + 2}) breaks {check}: ")


def test_the_rule_of_the_trace_is_the_one_that_is_judged():
    # f(3) − f(4) = 0.016 is less than f(4) − f(5) = 0.021, though the paper's score is greater.
    step = json.dumps({"n": 0, "m": [4, 3], "k": [1, 1], "query": 0})
    assert audit([edited(1, rule="exact", step=1)[0], step])
    assert not audit([edited(1, step=1)[0], step])


def test_exact_forgives_no_split_tie(cli, tmp_path):
    step = {"n": 0, "m": [9, 9], "k": [1, 9], "losses": [[[1, 9], 0], [[4, 4], 0]]}
    (tmp_path / "t").write_text(f"{LINES[0]}\n{json.dumps(step)}\n")
    assert cli("audit", tmp_path / "t")[0] == 0
    status, out, _ = cli("audit", tmp_path / "t", "--exact")
    assert (status, "least-‖k‖∞ rule; allowed: [4, 4]" in out) == (1, True)


@pytest.mark.parametrize(
    ("words", "status", "text"),
    [
        ("1 1", 0, "satisfies Definition 1(b)"),
        ("1 2", 1, "step 5 (line 7) breaks Definition 1(b)"),  # T(4) = 6, and m₁(5) = 6.
        ("1/2 0 --witness-const 2", 0, "satisfies Definitions 1(b) and 2"),
        ("1/2 0 --witness-const 1", 1, "step 4 (line 6) breaks Definition 2"),  # T(3) = T(1) + 1.
        ("1/4 -1/2", 0, "satisfies Definition 1(b)"),
        ("0 0", 2, "SLOPE must be positive"),
    ],
)
def test_the_definitions_are_checked_against_a_witness(cli, words, status, text):
    found, out, error = cli("audit", STORED, "--witness", *words.split())
    assert (found, text in out + error) == (status, True)


def test_a_constant_alone_is_no_witness():
    with pytest.raises(ValueError, match="needs a witness"):
        audit(STORED, witness_const=2)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([], "the trace is empty"),
        (LINES[:1], "no steps"),
        (LINES[1:], "line 1: a trace starts with its settings"),
        (edited(1, version=3), "line 1: this release reads versions 1 and 2, not 3"),
        (edited(1, version=2), 'line 1: the key "penalty" is missing'),
        (edited(1, penalty="huge"), "line 1: penalty must be one of"),
        (edited(1, const=...), 'line 1: the key "const" is missing'),
        (edited(1, rule="greedy"), "line 1: rule must be"),
        (edited(1, priors=[0.5, 0.6]), "line 1: priors must sum to 1"),
        (edited(3, loses=[]), "line 3: unknown key .loses"),
        (edited(3, m=[4, 6, 1]), "line 3: m has 3 entries"),
        (edited(3, k=[1.5, 1]), r"line 3: k\[0\] must be an integer"),
        (edited(3, query=2), "line 3: query must be a class from 0 to 1"),
        (edited(3, losses=[[[1, 1], 7]]), "line 3: losses.* between 0 and 1"),
        (edited(3, losses={}), "line 3: losses must be a sequence"),
        ([*LINES[:3], *LINES[4:]], "line 4: n must be 2, not 3"),
        ([*LINES, '{"n": 6, "m": [1'], "line 8: each line must be one JSON object"),
        ([*LINES, "", "[6]"], "line 9: each line must be one JSON object"),
    ],
)
def test_a_malformed_trace_names_its_line(lines, message):
    with pytest.raises(ValueError, match=message):
        audit(lines)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_trace_from_windows_reads_the_same(cli, tmp_path, monkeypatch, encoding):
    data = "\r\n\r\n".join(edited(4, n=2.0, m=[6.0, 6.0])).encode(encoding)
    (tmp_path / "t").write_bytes(data)
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=io.BytesIO(data)))
    assert cli("audit", tmp_path / "t") == cli("audit", "-") == cli("audit", STORED)
    assert audit(["\ufeff" + LINES[0], *LINES[1:]])


def test_a_key_twice_in_one_line_is_refused():
    with pytest.raises(ValueError, match=r"^line 2: an object has the key 'n' twice$"):
        audit([LINES[0], LINES[1].replace("{", '{"n": 5, ', 1)])


@pytest.mark.parametrize("written", [float, lambda p: float(str(p))])
def test_priors_in_single_precision_are_read_however_they_were_printed(written):
    priors = np.float32([17027, 12775, 10271]) / np.float32(40073)
    header = edited(1, priors=[written(p) for p in priors])[0]
    assert audit([header, json.dumps({"n": 0, "m": [3, 3, 3], "k": [1, 1, 1], "query": 0})])


def test_a_wider_tolerance_forgives_a_near_tie(cli, tmp_path):
    step = json.dumps({"n": 0, "m": [9, 9], "k": [1, 1], "query": 0})
    (tmp_path / "t").write_text("\n".join([edited(1, priors=[0.4999999, 0.5000001])[0], step]))
    assert cli("audit", tmp_path / "t")[0] == 1
    assert cli("audit", tmp_path / "t", "--tolerance", "1e-5")[0] == 0


def test_the_penalty_of_the_trace_is_the_one_that_is_judged():
    # At m = 100, k = 4 costs 0.215 more than 1 by the paper, and 0.057 more by footnote 3.
    step = {"n": 0, "m": [100, 100], "k": [4, 4], "losses": [[[1, 1], 0.1], [[4, 4], 0]]}
    assert audit([edited(1, version=2, penalty="talagrand")[0], json.dumps(step)])
    assert audit([LINES[0], json.dumps(step)]).fault.check == "step (3)"


def test_half_a_last_line_voids_no_whole_step():
    whole = STORED.read_bytes()
    result = audit(whole + b'{"n": 6, "m": [1')
    assert (bool(result), result.steps, "cut off" in str(result)) == (True, 6, True)
    assert not audit(whole.rstrip()).torn
    for damaged in whole + b'{"n": 6, "m": [1\n', whole + b"done", whole[:30]:
        with pytest.raises(ValueError, match="each line must be one JSON object"):
            audit(damaged)
