"""ERM and step (3) on the line."""
