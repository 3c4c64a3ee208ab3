"""§1: the empirical loss of a user's classifier."""

from fractions import Fraction

from xsrm_ref import inputs
from xsrm_ref.inputs import Priors, SampleLike
from xsrm_ref.paper import loss
from xsrm_ref.paper.loss import Classifier


def class_losses(classifier: Classifier, sample: SampleLike) -> tuple[Fraction, ...]:
    """The class-wise empirical losses L_{i,mᵢ}(c) of §1: the share of each class that c misses."""
    sample = inputs.as_sample(sample)
    c = inputs.checked_classifier(classifier, sample.classes)
    return tuple(loss.class_loss(c, i, points) for i, points in enumerate(sample))


def empirical_loss(classifier: Classifier, sample: SampleLike, priors: Priors) -> Fraction:
    """The empirical loss L_m(c) = Σ pᵢ L_{i,mᵢ}(c) of §1.

    >>> empirical_loss(lambda x: int(x > 2), [[1, 2, 3], [4]], (0.6, 0.4))
    Fraction(1, 5)
    """
    sample = inputs.as_sample(sample)
    p = inputs.priors(priors, sample.classes)
    c = inputs.checked_classifier(classifier, sample.classes)
    return loss.empirical_loss(c, sample.points, p)
