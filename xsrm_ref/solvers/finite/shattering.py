"""The size of a largest shattered set."""

from collections.abc import Collection

from xsrm_ref import limits


def largest_shattered(masks: Collection[int], size: int) -> int:
    """The VC dimension of distinct hypotheses, given as bit masks over `size` points.

    A shattered set parts the hypotheses into 2^d groups by their pattern on it. A further point
    keeps it shattered exactly when it splits every group. Groups are bit masks over hypotheses.
    """
    budget = limits.Budget("STEPS", "shattering needs more steps", "use a smaller domain")
    rows = [format(mask, f"0{size}b") for mask in masks]
    columns = list({int("".join(column), 2) for column in zip(*rows)})
    best = 0

    def extend(groups: list[int], points: list[int], depth: int) -> None:
        nonlocal best
        best = max(best, depth)
        if min(map(int.bit_count, groups)) >> (best + 1 - depth) == 0:
            return  # Some group is too small to be halved often enough.
        budget.spend(len(points) * (len(groups) + len(masks) // 1000))
        for group in groups:
            points = [point for point in points if 0 != point & group != group]
        for place, point in enumerate(points):
            if depth + len(points) - place <= best:
                return
            halves = [half for group in groups for half in (group & point, group & ~point)]
            extend(sorted(halves, key=int.bit_count), points[place + 1 :], depth + 1)

    extend([(1 << len(masks)) - 1], columns, 0)
    return best
