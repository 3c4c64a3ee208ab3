"""A second bound for the search over k, in which each class keeps its own penalty."""
