import json
from dataclasses import dataclass

import pytest

from xsrm_ref.cli import main


@dataclass
class Output:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    @property
    def refusal(self):
        assert (self.status, self.out) == (2, "")
        return self.err


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Runs `xsrm-ref` in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(line, *words):
        try:
            status = main([*line.split(), *map(str, words)])
        except SystemExit as stop:
            status = stop.code
        return Output(status, *capsys.readouterr())

    return run


@pytest.fixture
def problem_file(tmp_path):
    def write(*classes, **extra):
        document = {"format": "xsrm-problem", "version": 1, "classes": classes} | extra
        path = tmp_path / "problem.json"
        path.write_text(json.dumps(document))
        return path

    return write
