"""The fast exact searches. The paper modules say what each answer means; these only find it."""

Vector = tuple[int, ...]
"""The paper's m or k."""
