"""The answering side of the line protocol."""

import json
from collections.abc import Callable, Iterable
from typing import TextIO

from xsrm_ref.conformance.transport.data import Crash, Json, Unsupported
from xsrm_ref.formats.documents import at, decode, parse


def serve(answer: Callable[[Json], Json], requests: Iterable[bytes], replies: TextIO) -> None:
    """Writes one reply for each line that is not blank. A bad request gets an error, no more."""
    for line in requests:
        if not line.strip():
            continue
        try:
            with at("the request is not JSON"):
                request = parse(decode(line))
            reply = answer(request)
        except Unsupported:
            reply = {"unsupported": True}
        except (Crash, ValueError, TypeError, ArithmeticError, RecursionError) as error:
            reply = {"error": str(error)}
        print(json.dumps(reply, allow_nan=False), file=replies, flush=True)
