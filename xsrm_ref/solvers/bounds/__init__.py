"""Upper bounds on the true loss. docs/bounds.md proves them."""
