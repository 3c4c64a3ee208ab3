"""Ways to good prices. Any prices give a true bound, so this file affects only time.

No price is below 1, which outweighs no error but makes a pass avoid needless pieces.
"""

from collections import defaultdict
from typing import Any

from xsrm_ref.solvers.erm.budgets import GRAIN, Arc, Budgeted, Fit
from xsrm_ref.solvers.erm.flow import Flow, settle
from xsrm_ref.solvers.erm.mixture import Mixture

FEW = 5  # With no more budgets than this, the exact mixture is the quickest way.
LONG = 100_000  # Points. In a longer sample, the first passes are at high prices.
DESCENT = 14  # Passes.
CHEAP = 150_000  # Steps. If a descent takes fewer, a longer one is quicker than settling a flow.
_GENERATED = 20  # Passes, at most.
_ROUNDS = 40  # For each budget. The mixture nearly always settles much sooner.


def first_flow(problem: Budgeted[Any]) -> Flow:
    """Finds good prices. Unless they solve the problem, returns a mixture that goes with them."""
    known = _even_prices(problem)
    if problem.solved:
        return {}
    if len(problem.budgets) <= FEW:
        return exact_flow(problem, known)
    fits = descend(problem, DESCENT)
    return (
        _generate(problem, fits)
        if problem.work.steps > CHEAP
        else descent_flow(problem, 4 * DESCENT)
    )


def descent_flow(problem: Budgeted[Any], passes: int) -> Flow:
    fits = descend(problem, passes)[-DESCENT:]
    return _flow(problem, [(1 / len(fits), fit) for fit in fits])


def _flow(problem: Budgeted[Any], shares: list[tuple[float, Fit]]) -> Flow:
    flow: defaultdict[Arc, float] = defaultdict(float)
    for share, fit in () if problem.solved else shares:
        for arc in problem.path(fit.pieces):
            flow[arc] += share
    return flow


def _even_prices(problem: Budgeted[Any]) -> list[Fit]:
    """Passes that give an incumbent, and the order of magnitude of good prices."""
    budgets, fits = problem.budgets, []

    def at(points: int) -> Fit:
        # A point that a piece inside another gains is worth half a point to each of two budgets.
        pairs = zip(problem.weights, budgets)
        return problem.try_prices([points * w // 2 if b else problem.one for w, b in pairs])

    # Low prices would take a pass to the bottom of a large tree, so these come down from above.
    points = problem.points // sum(budgets, 1) // 8 if problem.points > LONG else 0
    while points and not problem.solved:
        fits.append(at(points))
        if sum(fits[-1].use) > sum(budgets):
            return [*fits, problem.try_prices([problem.one + 1] * len(budgets))]
        points //= 4 if points > 32 else 2
    # Prices too low to outweigh any error find the simplest of those that err least.
    fits.append(problem.try_prices([1] * len(budgets)))
    if not problem.solved:
        problem.try_prices([problem.one + 1] * len(budgets))  # One piece is within any budgets.
        fits.append(at(points := 1))
        while sum(fits[-1].use) > 3 * sum(budgets):
            fits.append(at(points := 3 * points))
    return fits


def descend(problem: Budgeted[Any], passes: int) -> list[Fit]:
    """Subgradient steps from the best prices so far. Returns the fits of the later ones.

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
        step = 5 * passes ** (-0.65 - 1.3 * len(fits) / passes)  # From 0.9 down to 0.04.
        for i, (use, budget, x) in enumerate(zip(fit.use, budgets, points)):
            excess = min(use - budget, budget + 3)  # A price that is too low can make it vast.
            means[i], squares[i] = (means[i] + excess) / 2, 0.8 * squares[i] + 0.2 * excess**2
            move = step * (x + 0.3) * means[i] / (squares[i] ** 0.5 + 0.1)
            points[i] = max(0, x * 0.7 - 0.3, x + move)
        fits.append(fit)
    return fits[len(fits) // 2 :]


def _generate(problem: Budgeted[Any], fits: list[Fit]) -> Flow:
    """Settles a flow on the pieces that passes have found, until a pass finds little more."""
    flow, pieces, prices = Flow(), dict[Arc, None](), problem.prices
    enough = problem.point // 2 + len(prices) * problem.point // 200
    for _ in range(_GENERATED):
        if problem.solved:
            break
        for fit in fits:
            problem.spend(30 * len(fit.pieces))
            pieces |= dict.fromkeys(problem.path(fit.pieces))
        flow, (*_, (dual, prices)) = settle(problem, list(pieces), problem.budgets, prices, flow, 4)
        prices = [
            max(new, 2 * old // 3 - problem.point // 2) for new, old in zip(prices, problem.prices)
        ]
        before, fits = problem.dual, [problem.try_prices(prices)]
        bound = problem.bound_at(prices, fits[0])
        if max(bound - dual, abs(before - bound)) < enough:
            break
    return flow


def exact_flow(problem: Budgeted[Any], known: list[Fit]) -> Flow:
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
    return _flow(problem, [(float(share), fit) for share, fit in mixture.shares()])
