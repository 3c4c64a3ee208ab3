"""The reference implementation behind the eight operations of the protocol."""

from collections.abc import Callable

from xsrm_ref.conformance.operations import OPERATIONS
from xsrm_ref.conformance.operations.shared.spaces import Custom
from xsrm_ref.conformance.operations.shared.terms import Terms
from xsrm_ref.conformance.requests import read_request
from xsrm_ref.conformance.transport.data import Args, Json, plain


class Oracle:
    """An implementation that conforms under `--exact`, and gives the first of tied answers.

    It has a method for each operation.

    >>> Oracle(rule="uniform").nm(m=[5, 4], k=[9, 1], priors=[0.5, 0.5])
    1
    """

    def __init__(
        self, rule: str = "paper", penalty: str = "paper", structure: object = None
    ) -> None:
        self._terms = Terms(rule, penalty, custom=None if structure is None else Custom(structure))

    def reply(self, request: Json) -> Json:
        """The reply to a request of the line protocol."""
        return {"result": plain(read_request(request, self._terms).solve())}

    def answer(self, op: str, args: Args) -> Json:
        return self.reply({"op": op, "args": args})["result"]

    def __getattr__(self, op: str) -> Callable[..., Json]:
        if op not in OPERATIONS:
            raise AttributeError(op)
        return lambda **args: OPERATIONS[op].solve(self._terms, **args)
