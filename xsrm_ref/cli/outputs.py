"""Output files. Naming an input in place of an output is an easy slip, and must lose nothing."""

from argparse import ArgumentTypeError
from pathlib import Path

from xsrm_ref.formats import files


def file_name(text: str) -> Path:
    """The value of an option whose type is `Path`."""
    if files.names_a_folder(text):
        raise ArgumentTypeError(f"{text} names a folder, not a file")
    return Path(text)


def check_outputs(problem_file: str | None, **outputs: Path | None) -> None:
    """Refuses, before any work, an output that cannot be written or would replace another file."""
    taken = {} if problem_file is None else {"the problem file": Path(problem_file)}
    for name, path in outputs.items():
        if path is None or files.is_stream(path):
            continue
        if path.is_dir() or not path.parent.is_dir():
            raise ValueError(f"--{name} {path} must name a file in a folder that exists")
        for role, other in taken.items():
            both_exist = path.exists() and other.exists()
            if path.samefile(other) if both_exist else path.resolve() == other.resolve():
                raise ValueError(f"--{name} {path} would overwrite {role}")
        taken[f"the {name}"] = path
