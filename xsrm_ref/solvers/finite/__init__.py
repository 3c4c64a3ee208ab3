"""ERM, step (3) and the VC dimension for listed hypotheses."""
