"""The fast exact searches. `paper` says what each answer means; these only find it."""
