"""Recent questions, grouped by meaning, and whether trusted text answers them."""
