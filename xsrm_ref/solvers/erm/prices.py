"""Two ways to good prices. Any prices give a true bound, so this file affects only time.

No price is below 1, which outweighs no error but makes a pass avoid needless pieces.
"""

from collections.abc import Iterator
from typing import Any

from xsrm_ref.solvers.erm.budgets import GRAIN, Budgeted, Fit
from xsrm_ref.solvers.erm.mixture import Mixture

Shares = list[tuple[float, Fit]]
"""A mixture of classifiers that keeps within the budgets, or nearly."""

FIRST_PASSES = 25
_ROUGH = 32  # If the second descent gains this many points, a third comes before any sweep.
_ROUNDS = 40  # For each budget. The mixture nearly always settles much sooner.


def descents(problem: Budgeted[Any]) -> Iterator[Shares]:
    """Before each turn of the sweeps, a descent twice as long as the last, while that helps."""
    _descend(problem, passes := FIRST_PASSES)
    fall = problem.one
    while not problem.solved:
        if 2 * fall > min(problem.point, problem.dual - problem.incumbent.gain):
            before, passes = problem.dual, 2 * passes
            shares = _descend(problem, passes)
            fall = before - problem.dual
        if fall < _ROUGH * problem.point or passes > 2 * FIRST_PASSES:
            yield shares


def _descend(problem: Budgeted[Any], passes: int) -> Shares:
    """Subgradient steps from the best prices so far, at a cost that is linear in M.

    Prices differ by orders of magnitude, so each moves by a share of itself, which shrinks from
    pass to pass. Its direction is the recent mean of its budget's excess over that excess's size.
    """
    weights, budgets = problem.weights, problem.budgets
    points = [price / weight for price, weight in zip(problem.prices, weights)]
    means, squares = [0.0] * len(points), [0.0] * len(points)
    fits: list[Fit] = []
    grains = [weight // GRAIN for weight in weights]
    while len(fits) < passes and not problem.solved:
        fit = problem.try_prices([1 + int(x * GRAIN) * w for x, w in zip(points, grains)])
        problem.spend(20 * len(points))
        # From 0.6 down to 0.01 over 25 passes, and from 0.16 to 0.0002 over 200.
        step = 5 * passes ** (-0.65 - 1.3 * len(fits) / passes)
        for i, (use, budget, x) in enumerate(zip(fit.use, budgets, points)):
            means[i] = (means[i] + use - budget) / 2
            squares[i] = 0.8 * squares[i] + 0.2 * (use - budget) ** 2
            points[i] = max(0, x + step * (x + 0.3) * means[i] / (squares[i] ** 0.5 + 0.1))
        fits.append(fit)
    late = fits[len(fits) // 2 :]
    return [(1 / len(late), fit) for fit in late]


def mix(problem: Budgeted[Any], known: list[Fit]) -> Shares:
    """The best mixture, whose duals are the best prices exactly. The cost is cubic in M."""
    start = problem.incumbent
    mixture = Mixture(problem.budgets, start, start.use, start.gain, problem.spend)
    improved = mixture.add([(fit, fit.use, fit.gain) for fit in known])
    for _ in range(_ROUNDS * len(problem.budgets)):
        prices = [max(1, price) for price in mixture.prices()]
        if cautious := improved:  # The mixture's own prices swing widely: go a third of the way.
            prices = [(new + 2 * old) // 3 for new, old in zip(prices, problem.prices)]
        fit = problem.try_prices(prices)
        if problem.solved:
            break
        improved = mixture.add([(fit, fit.use, fit.gain)])
        if not (improved or cautious):
            break
    return [(float(share), fit) for share, fit in mixture.shares()]
