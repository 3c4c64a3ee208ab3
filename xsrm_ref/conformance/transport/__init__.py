"""How a request reaches an implementation, and how its answer comes back."""
