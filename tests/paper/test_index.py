"""docs/paper.md covers every numbered statement, and names only things that exist."""

import re
from importlib import import_module
from operator import attrgetter
from pathlib import Path

import pytest

import xsrm_ref as xr

HERE = Path(__file__).parent
DOCS = HERE.parents[1] / "docs"
INDEX, ERRATA = ((DOCS / name).read_text(encoding="utf-8") for name in ("paper.md", "errata.md"))

NUMBERED = {"Definition": 3, "Assumption": 1, "Principle": 1, "Lemma": 5, "Theorem": 1, "Remark": 1}
STATEMENTS = [
    *[f"{kind} {n}" for kind, count in NUMBERED.items() for n in range(1, count + 1)],
    *[f"Equation ({n})" for n in range(1, 5)],
    "Algorithm XSRM",
]


def named_tests():
    return re.findall(r"`(test_\w+)\.py::(\w+)`", INDEX)


@pytest.mark.parametrize("statement", STATEMENTS)
def test_every_numbered_statement_has_its_code_a_test_and_a_verdict(statement):
    rows = [line.split(" | ") for line in INDEX.splitlines() if line.startswith(f"| {statement}")]
    assert rows
    for _, code, test, verdict in rows:
        assert code.startswith("`xr.")
        assert test.startswith("`test_")
        assert verdict.startswith(("**Holds**", "**Holds if**", "**False as printed**"))


def test_every_function_named_exists():
    names = re.findall(r"`xr\.([^`]+)`", INDEX)
    assert names
    for name in names:
        assert callable(attrgetter(name)(xr))


def test_every_test_named_exists():
    assert len(named_tests()) == INDEX.count("`test_")
    for module, name in named_tests():
        assert callable(getattr(import_module(f"{__package__}.{module}"), name))


def test_every_file_of_claims_is_named():
    files = {path.stem for path in HERE.glob("test_*.py")} - {Path(__file__).stem}
    assert files == {module for module, _ in named_tests()}


def test_every_proposition_and_section_cited_is_in_the_errata():
    headings = re.findall(r"^#+ (.+)", ERRATA, re.MULTILINE)
    anchors = {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}
    links = re.findall(r"\]\((?:errata\.md)?#([^)]+)\)", INDEX + ERRATA)
    assert links
    assert set(links) <= anchors
    stated = re.findall(r"\*\*Proposition (\d+)\.\*\*", ERRATA)
    assert set(re.findall(r"Propositions? (\d+)", INDEX + ERRATA)) == set(stated)
