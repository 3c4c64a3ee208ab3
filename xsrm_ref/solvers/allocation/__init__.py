"""Definition 3, and many steps of a query rule at once."""
