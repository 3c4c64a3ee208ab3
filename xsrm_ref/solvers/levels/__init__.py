"""Step (3) for a structure that is known only by its fits."""
