"""Definition 3, and many steps of a query rule at once.

enclosed, change  two number types
curves            one class's term pᵢ ε(m,kᵢ), from the penalty's values alone
ladders           its steps, at priorities that never rise
divisor, guess    the t steps of highest priority, and a guess at them
states, shares    m(t) under each rule
matching          the t at which it reaches a given ε
optima, menus     Definition 3
sieve             the sizes that it need consider under a penalty of unknown shape
orbits            its argmin set
"""
