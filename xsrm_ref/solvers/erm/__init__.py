"""ERM at one k, for any structure that the search over k can use."""
