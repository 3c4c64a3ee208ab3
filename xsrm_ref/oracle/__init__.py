"""The public functions and results. Each reads its input, then calls a definition or a solver."""
