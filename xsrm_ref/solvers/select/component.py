"""Two categories (§2) as a search over the k of class 1 alone."""

from collections.abc import Sequence
from copy import copy

from xsrm_ref.solvers.select.frontier import Frontier
from xsrm_ref.solvers.select.model import Model, Priced, States


class Component:
    """A model of two classes, in which the pieces of class 0 are free and are not counted."""

    stakes = None

    def __init__(self, model: Model) -> None:
        self._model, self.most, self.allowance = model, model.most[1:], model.allowance

    def best(self, prices: Sequence[int], rebates: Sequence[int]) -> Priced:
        best = self._model.best([0, *prices], [0, *rebates])
        return best._replace(counts=best.counts[1:], last=0 if best.last else None)

    def sweep(self, frontier: Frontier) -> States:
        padded = copy(frontier)
        padded.prices, padded.rebates = [0, *frontier.prices], [0, *frontier.rebates]
        padded.units, padded.last_units = [0, *frontier.units], [0, *frontier.last_units]
        return self._model.sweep(padded)
