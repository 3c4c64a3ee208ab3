"""What is built on the paper's modules: budgets, experiments and files."""
