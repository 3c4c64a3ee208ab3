"""Prices that bend: a class pays more for as many runs as a given labelling has, and then less.

One price for all runs lies far below the concave penalty in the middle of a box, and with many
classes those gaps add up. A toll on the labelling's own runs closes them.
"""

from collections.abc import Mapping

from xsrm_ref.solvers.line.runs import Entry
from xsrm_ref.solvers.line.viterbi import Labelling, Line

_SPOTS = 8  # A refund is spread over its gap, or a short run could collect it all.


def with_tolls(line: Line, labelling: Labelling, tolls: Mapping[int, int]) -> Line:
    """The line on which class i pays at most tolls[i] · min(spentᵢ, 2rᵢ) out of its gain.

    Here rᵢ counts its runs in `labelling`. Each of those stretches has two tolls spread over its
    gain, and two are paid back in each gap between them. So no run pays more than two, however
    many stretches it spans. The last run of the line gets its discount back as well.
    """
    entries = line.entries
    gains = [gain for *_, gain in entries]
    refunds: dict[int, list[tuple[int, int]]] = {}
    ends: dict[int, int] = {}
    for start, stop in zip(labelling.starts, [*labelling.starts[1:], len(entries)]):
        if (i := entries[start][2]) in tolls:
            own = [entry for entry, _, j, _ in entries[start:stop] if j == i]
            total = sum([gains[entry] for entry in own])
            for entry in own:
                gains[entry] -= gains[entry] * min(total, 2 * tolls[i]) // total
            if i in ends:
                gap = range(ends[i], start)
                spots = gap[:: 1 + len(gap) // _SPOTS]
                for entry in spots:
                    refunds.setdefault(entry, []).append((i, 2 * tolls[i] // len(spots) + 1))
            ends[i] = stop
    last = refunds.setdefault(len(entries) - 1, [])
    last += [(i, toll * line.discounts[i]) for i, toll in tolls.items()]
    result: list[Entry] = []
    for entry, opens, i, _ in entries:
        result.append((len(result), opens, i, gains[entry]))
        for j, refund in refunds.get(entry, ()):
            result.append((len(result), False, j, refund))
    tolled = Line(result, line.cost, line.discounts, sum([gain for *_, gain in result]))
    tolled.budget = line.budget
    return tolled
