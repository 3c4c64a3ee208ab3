"""Problem, sample and trace files, and the one way to write a file."""
