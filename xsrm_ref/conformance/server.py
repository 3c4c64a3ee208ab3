"""The answering side of the line protocol."""

import json
from collections.abc import Callable, Iterable
from typing import TextIO

from xsrm_ref.conformance.protocol import Args, Crash, Json, Unsupported, read_request


def serve(
    answer: Callable[[str, Args], dict[str, Json]], requests: Iterable[bytes], replies: TextIO
) -> None:
    """Writes one reply for each line that is not blank. A bad request gets an error, no more."""
    for line in requests:
        if not line.strip():
            continue
        try:
            reply = answer(*read_request(json.loads(line)))
        except Unsupported:
            reply = {"unsupported": True}
        except json.JSONDecodeError as error:
            reply = {"error": f"the request is not JSON: {error.msg} at column {error.colno}"}
        except (Crash, ValueError, TypeError, ArithmeticError, RecursionError) as error:
            reply = {"error": str(error)}
        print(json.dumps(reply), file=replies, flush=True)
