"""The prunings of a tree, as the search over k needs them."""
