"""Which inputs an implementation gets, and what is made of its answers."""
