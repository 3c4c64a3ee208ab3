"""The paper's claims, one file for each. "Proposition n" refers to docs/errata.md."""
