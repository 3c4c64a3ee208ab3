"""`python -m xsrm_ref` is the `xsrm-ref` command."""

from xsrm_ref.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
