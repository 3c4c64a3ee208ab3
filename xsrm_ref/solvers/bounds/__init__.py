"""Upper bounds on the true loss. docs/exactness.md proves them."""
