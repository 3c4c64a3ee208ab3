"""An output replaces an earlier one of its kind, and no other file."""

import pytest

from xsrm_ref.cli import main

SUBJECT = "def nm(m, k, priors):\n    return 0\n"
CASE = '{"op": "nm", "args": {"m": [3, 3], "k": [2, 1], "priors": [0.5, 0.5]}}'


@pytest.mark.parametrize(
    "command",
    [
        ["verify", "subject.py", "--case", CASE, "--json"],
        ["vectors", "--only", "nm", "--output"],
        ["vectors", "--schema", "--output"],
        ["run", "--steps", "1", "--trace"],
    ],
    ids=["report", "vectors", "schema", "trace"],
)
def test_only_an_earlier_output_is_replaced(command, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "subject.py").write_text(SUBJECT)
    assert main([*command, "subject.py"]) == 2
    assert "subject.py would overwrite a file that is not a" in capsys.readouterr().err
    assert (tmp_path / "subject.py").read_text() == SUBJECT
    assert main([*command, "out"]) == main([*command, "out"]) == 0
