"""What a search for F̂ tells the user when it has met a limit."""

from xsrm_ref.limits import LimitError
from xsrm_ref.paper.loss import Vector


def unfinished(error: LimitError, k: Vector, gap: float) -> LimitError:
    """The refusal with the best k so far. No criterion is below 1 - `gap` times that of k."""
    return LimitError(
        f"{error}. The best so far is k = {k}, and the least criterion is within a gap of "
        f"{round(100 * max(0, gap), 2):g}% of its own"
    )
