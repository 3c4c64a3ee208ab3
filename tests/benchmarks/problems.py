"""Seeded samples on the line: unit pieces, with a share of the labels replaced at random."""

from fractions import Fraction
from random import Random


def pieces(classes, random, count=None):
    """Labels of 8 to 10 pieces. Neighbours differ, and no class repeats until all have one."""
    count = count or random.randint(8, 10)
    labels = random.sample(range(classes), min(classes, count))
    while len(labels) < count:
        labels.append(random.choice([i for i in range(classes) if i != labels[-1]]))
    return labels


def shares(labels, classes, noise):
    """The probability of each label."""
    clean = [Fraction(labels.count(i), len(labels)) for i in range(classes)]
    noise = Fraction(noise).limit_denominator(1000)
    return [(1 - noise) * p + noise * (1 - p) / (classes - 1) for p in clean]


def labelled(n, *, noise=0.0, classes=3, seed=0, count=None, values=None):
    """An unsorted sample and its priors. With `values`, points are rounded to that many."""
    random = Random(seed)
    labels = pieces(classes, random, count)
    sample = [[] for _ in range(classes)]
    for _ in range(n):
        u = random.random()
        label = labels[int(u * len(labels))]
        if random.random() < noise:
            label = random.choice([i for i in range(classes) if i != label])
        sample[label].append(u if values is None else int(u * values) / values)
    return sample, shares(labels, classes, noise)


def stream(*, noise=0.0, classes=3, seed=0):
    """A source and its priors. A noisy point comes from a piece of another class."""
    random = Random(seed)
    labels = pieces(classes, random)
    own = [[j for j, label in enumerate(labels) if label == i] for i in range(classes)]
    other = [[j for j, label in enumerate(labels) if label != i] for i in range(classes)]

    def source(i, count):
        return [
            random.choice((other if random.random() < noise else own)[i]) + random.random()
            for _ in range(count)
        ]

    return source, shares(labels, classes, 0)


def weights(classes, seed=0):
    """Complexities and priors for an allocation."""
    random = Random(seed)
    parts = [random.randint(1, 100) for _ in range(classes)]
    return [random.randint(1, 20) for _ in parts], [part / sum(parts) for part in parts]
