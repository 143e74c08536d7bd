"""Finding and comparing texts by their words and their spelling."""
