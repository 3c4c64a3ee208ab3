"""Known densities, recorded pools, budgets and comparisons."""
