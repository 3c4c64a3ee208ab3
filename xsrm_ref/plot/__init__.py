"""Pictures. Each function draws on a matplotlib `Axes`, a new one by default, and returns it."""

try:
    from matplotlib.figure import Figure as Figure
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "pictures need the plot extra: run `pip install matplotlib`, "
        "or `pip install '.[plot]'` in the xsrm-ref folder",
        name=error.name,
    ) from error

from xsrm_ref.plot.points import sample
from xsrm_ref.plot.policies import comparison
from xsrm_ref.plot.steps import complexities, distance, shares

__all__ = ["comparison", "complexities", "distance", "sample", "shares"]
