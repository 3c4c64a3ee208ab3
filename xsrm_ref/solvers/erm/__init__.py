"""ERM at one k, for any structure whose classifiers are the paths of a graph of pieces."""
