"""Where one class's runs may start and end in a minimiser, by the classwise bound (Lemma 11)."""

from typing import NamedTuple

from xsrm_ref.solvers.line.classwise import Own


class End(NamedTuple):
    """An entry. The class's *path* is its gain less the multipliers so far, and a run's surplus
    is the rise of that path from the `bottom` of its first entry to the `top` of its last."""

    cell: int
    gained: int  # Before it.
    gain: int
    bottom: int
    top: int
    may_start: bool
    may_end: bool


def ends(own: Own, totals: list[int], price: int, rebate: int, needed: int) -> list[End]:
    """The first and last entries of any runs whose surplus, less their price, is as needed.

    A run that goes on to the end of the line has the rebate. No multiplier may be negative.
    """
    # `idle` is the best value outside a run, and `running` that within one, apart from its far end.
    rows, gained, idle, running = [], 0, 0, -price
    for cell, gain in own:
        bottom, top = gained - totals[cell], gained + gain - totals[cell + 1]
        if (started := idle - price - bottom) > running:
            running = started
        if (ended := running + top) > idle:
            idle = ended
        rows.append((cell, gained, gain, bottom, top, started, ended))
        gained += gain
    found, idle, running = [], 0, gained - totals[-1] + rebate
    for cell, gained, gain, bottom, top, started, ended in reversed(rows):
        if top + idle > running:
            running = top + idle
        may_start, may_end = started + running >= needed, ended + idle >= needed
        if may_start or may_end:
            found.append(End(cell, gained, gain, bottom, top, may_start, may_end))
        if running - bottom - price > idle:
            idle = running - bottom - price
    return found[::-1]
