"""The settings of `verify` and `parametrize_with_checks`."""

import sys
from collections.abc import Iterable, Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from functools import cached_property

from xsrm_ref import inputs
from xsrm_ref.conformance.operations.shared.spaces import Custom
from xsrm_ref.conformance.operations.shared.terms import Terms, read_tolerance
from xsrm_ref.conformance.transport import host
from xsrm_ref.conformance.transport.data import brief
from xsrm_ref.conformance.transport.subjects import describe_error
from xsrm_ref.inputs import Number


@dataclass(frozen=True)
class Options:
    """`sizes` fixes how far the climbs go: one size for all, or one for each check's name."""

    only: str | Iterable[str] = ()
    exact: bool = False
    tolerance: Number | None = None
    rule: str = "paper"
    penalty: str = "paper"
    structure: object = None
    sizes: int | Mapping[str, int] | None = None
    thorough: bool = False
    seed: int = 0
    timeout: float = 10
    known: Mapping[str, str] = field(default_factory=dict)
    shrink: bool = True

    def __post_init__(self) -> None:
        inputs.whole(self.seed, "seed", 0)
        if not (isinstance(self.timeout, int | float) and 0 < self.timeout <= 86_400):
            raise ValueError(f"timeout must be above 0 and at most 86400 s, not {self.timeout!r}")
        if not isinstance(self.known, Mapping):
            raise TypeError(f"known must map names to reasons, not be {brief(self.known)}")
        for name, reason in self.known.items():
            if not (isinstance(reason, str) and reason.strip()):
                raise ValueError(f"the known failure {brief(name)} needs a reason")
        if self.sizes is not None:
            for size in self.sizes.values() if isinstance(self.sizes, Mapping) else [self.sizes]:
                inputs.whole(size, "sizes", 0)

    @cached_property
    def terms(self) -> Terms:
        structure = _load(self.structure) if isinstance(self.structure, str) else self.structure
        custom = None if self.structure is None else Custom(structure)
        return Terms(self.rule, self.penalty, read_tolerance(self.tolerance, self.exact), custom)

    def size(self, check: str) -> int | None:
        """The size at which a climb ends, if that is not left to the clock."""
        return self.sizes.get(check) if isinstance(self.sizes, Mapping) else self.sizes


def _load(reference: str) -> object:
    module, _, name = reference.rpartition(":")
    if not (module and name):
        raise ValueError(f"structure must be MODULE:NAME, not {brief(reference)}")
    before, sys.path[:] = list(sys.path), host.search_path(module)
    try:
        with redirect_stdout(sys.stderr):  # The report may be JSON on standard output.
            return getattr(host.load(module), name)
    except Exception as error:
        raise ValueError(f"cannot load {brief(reference)}: it {describe_error(error)}") from None
    finally:
        sys.path[:] = before
