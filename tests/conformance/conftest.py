import sys
from textwrap import dedent

import pytest

from xsrm_ref.cli import main


@pytest.fixture
def cli(capsys):
    """Runs the command in this process, and gives its status, output and errors."""

    def run(*words):
        status = main([str(word) for word in words])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def source(tmp_path):
    """Writes a Python file, and gives its path."""

    def write(text, name="subject.py"):
        (tmp_path / name).write_text(dedent(text), encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def program(source):
    """Writes a Python program, and gives the words that run it."""
    return lambda text: [sys.executable, "-S", str(source(text))]
