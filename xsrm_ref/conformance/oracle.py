"""The reference implementation behind the eight operations of the protocol."""

from dataclasses import dataclass
from fractions import Fraction

import xsrm_ref as xr
from xsrm_ref.conformance.protocol import OPERATIONS, Args, Json, Unsupported, brief, plain
from xsrm_ref.structures import STRUCTURES, LineStructure


@dataclass(frozen=True)
class Oracle:
    """An implementation that conforms under `--exact`, and gives the first of tied answers."""

    rule: str = "paper"

    def answer(self, op: str, args: Args) -> Json:
        """The answer to a request, as JSON data."""
        if op not in OPERATIONS:
            raise Unsupported
        return plain(getattr(self, op)(**args))

    def epsilon(self, m: Json, k: Json, priors: Json, const: Json) -> float:
        return float(xr.epsilon(m, k, priors, const=const))

    def empirical_loss(self, classifier: Json, sample: Json, priors: Json) -> Fraction | float:
        loss = xr.empirical_loss(as_classifier(classifier), sample, priors)
        return loss if any(isinstance(p, str) for p in priors) else float(loss)

    def erm(self, structure: Json, sample: Json, priors: Json, k: Json) -> Json:
        return as_data(least_loss(structure, sample, priors, k).classifier)

    def select_from_losses(self, losses: Json, m: Json, priors: Json, const: Json) -> Json:
        return xr.select_from_losses(losses, m, priors, const=const).k

    def select(self, structure: Json, sample: Json, priors: Json, const: Json) -> Json:
        chosen = xr.select(as_structure(structure), sample, priors, const=const)
        return {"k": chosen.k, "classifier": as_data(chosen.classifier)}

    def nm(self, m: Json, k: Json, priors: Json) -> int:
        return xr.nm_choices(m, k, priors, rule=self.rule)[0]

    def optimal_allocation(self, total: Json, k: Json, priors: Json, floor: Json) -> Json:
        return xr.optimal_allocations(total, k, priors, floor=floor).first

    def xsrm(self, structure: Json, pools: Json, priors: Json, **settings: Json) -> Json:
        run = xr.xsrm(xr.Pools(pools), as_structure(structure), priors, rule=self.rule, **settings)
        return [{"m": s.m, "k": s.k, "classifier": as_data(s.classifier)} for s in run]


def least_loss(structure: Json, sample: Json, priors: Json, k: Json) -> xr.Fit:
    """`xr.erm` on the line, where G_k always holds the constant classifiers."""
    fit = xr.erm(as_structure(structure), sample, priors, k)
    assert fit is not None
    return fit


def as_structure(name: Json) -> LineStructure:
    if not isinstance(name, str) or name not in STRUCTURES:
        raise ValueError(f'structure must be "thresholds" or "intervals", not {brief(name)}')
    return STRUCTURES[name]


def as_classifier(data: Json) -> xr.LineClassifier:
    match data:
        case {"cuts": cuts, "labels": labels}:
            return xr.LineClassifier(cuts, labels)
    raise ValueError(f'classifier must be {{"cuts": [...], "labels": [...]}}, not {brief(data)}')


def as_data(classifier: Json) -> Json:
    """A `LineClassifier` as the protocol writes it. A cut is a double wherever one equals it."""
    cuts = [float(cut) if float(cut) == cut else cut for cut in classifier.cuts]
    return {"cuts": cuts, "labels": list(classifier.labels)}
