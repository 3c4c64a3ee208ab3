"""The search over k that the structures share."""
