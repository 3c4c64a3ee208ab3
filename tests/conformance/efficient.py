"""XSRM in plain doubles and polynomial time, written from docs/protocol.md.

It shares no code with the package. `mutants.py` plants the mistakes of large inputs in it.
"""

import math
from bisect import bisect_right
from collections import Counter


def term(m, k):
    return math.sqrt(k * math.log(m) / m)


def epsilon(m, k, priors, const):
    return const * sum(p * term(m_i, k_i) for p, m_i, k_i in zip(priors, m, k))


def empirical_loss(classifier, sample, priors):
    cuts, labels, loss = classifier["cuts"], classifier["labels"], 0
    for i, points in enumerate(sample):
        errors = sum(labels[bisect_right(cuts, x)] != i for x in points)
        loss += priors[i] * errors / len(points)
    return loss


def blocks(sample, priors):
    """The start of each stretch that can share a label, and what each class gains by owning it."""
    gains = {}
    for i, points in enumerate(sample):
        for x, count in Counter(points).items():
            gains.setdefault(x, {})[i] = priors[i] * count / len(points)
    found = []
    for x in sorted(gains):
        if found and len(gains[x]) == 1 and gains[x].keys() == found[-1][1].keys():
            for i, gain in gains[x].items():
                found[-1][1][i] += gain
        else:
            found.append((x, gains[x]))
    return found


def least_k(structure, runs, last):
    if structure == "intervals":
        return [2 * max(1, r) for r in runs]
    return [max(1, 2 * r - (i == last)) for i, r in enumerate(runs)]


def fits(structure, sample, priors, most=None):
    """The least k, the loss and the pieces of the best classifier for each count of runs."""
    classes = len(sample)
    states = {((0,) * classes, None): (0.0, None)}
    for x, gains in blocks(sample, priors):
        grown = {key: (gain + gains.get(key[1], 0), path) for key, (gain, path) in states.items()}
        for j in gains:  # A run that gains nothing at its start could start later.
            for (runs, last), (gain, path) in states.items():
                if j != last and not (most and 2 * runs[j] + 1 > most[j]):
                    key = (*runs[:j], runs[j] + 1, *runs[j + 1 :]), j
                    if key not in grown or grown[key][0] < gain + gains.get(j, 0):
                        grown[key] = gain + gains.get(j, 0), (x, j, path)
        states = grown
    del states[(0,) * classes, None]
    for (runs, last), (gain, path) in states.items():
        yield least_k(structure, runs, last), 1 - gain, path


def as_classifier(path):
    cuts, labels = [], []
    while path:
        x, label, path = path
        cuts.append(x)
        labels.append(label)
    return {"cuts": cuts[-2::-1], "labels": labels[::-1]}


def erm(structure, sample, priors, k):
    inside = [f for f in fits(structure, sample, priors, k) if all(map(int.__le__, f[0], k))]
    return as_classifier(min(inside, key=lambda fit: fit[1])[2])


def best_row(rows, m, priors, const):
    values = [row[1] + epsilon(m, row[0], priors, const) for row in rows]
    least = min(values)
    tied = [row for row, value in zip(rows, values) if value <= least + 1e-15]
    return min(tied, key=lambda row: max(row[0]))


def select_from_losses(losses, m, priors, const):
    return best_row(losses, m, priors, const)[0]


def select(structure, sample, priors, const):
    sizes = [len(points) for points in sample]
    k, _, path = best_row(list(fits(structure, sample, priors)), sizes, priors, const)
    return {"k": k, "classifier": as_classifier(path)}


def nm(m, k, priors):
    scores = [p * term(m_i, k_i) / m_i for p, m_i, k_i in zip(priors, m, k)]
    return scores.index(max(scores))


def optimal_allocation(total, k, priors, floor):
    """Below 4, ε is not convex, so any number of the lightest classes may stay there.

    At m = 1 it is 0, and so there the heaviest stay.
    """
    weights = [p * math.sqrt(k_i) for p, k_i in zip(priors, k)]
    order = sorted(range(len(k)), key=weights.__getitem__)
    if floor == 1:
        return [1 + (total - len(k)) * (i == order[0]) for i in range(len(k))]
    options, start = [], max(floor, 4)
    for low in range(len(k) + 1 if floor < 4 else 1):
        for middle in range(floor, start) if low else [floor]:
            held = [middle] * bool(low) + [floor] * (low - 1)
            rest = spread([weights[i] for i in order[low:]], total - sum(held), start)
            if rest is not None:
                options.append([size for _, size in sorted(zip(order, held + rest))])
    return min(options, key=lambda m: epsilon(m, k, priors, 1))


def spread(weights, total, start):
    """The optimum where ε is convex: moves of halving size, for as long as they pay."""
    spare = total - start * len(weights)
    if spare < 0 or not weights:
        return None if spare else []
    m = [start + (spare + j) // len(weights) for j in range(len(weights))]
    move = 1 << spare.bit_length()
    while move:
        falls = [w * (term(n, 1) - term(n + move, 1)) for w, n in zip(weights, m)]
        rises = [
            w * (term(n - move, 1) - term(n, 1)) if n - move >= start else math.inf
            for w, n in zip(weights, m)
        ]
        to, away = falls.index(max(falls)), rises.index(min(rises))
        if falls[to] > rises[away] and to != away:
            m[to] += move
            m[away] -= move
        else:
            move //= 2
    return m


def xsrm(structure, pools, priors, const, initial, step):
    m, steps = [initial] * len(pools), []
    while True:
        sample = [pool[:size] for pool, size in zip(pools, m)]
        chosen = select(structure, sample, priors, const)
        steps.append({"m": list(m), **chosen})
        j = nm(m, chosen["k"], priors)
        if m[j] + step > len(pools[j]):
            return steps
        m[j] += step
