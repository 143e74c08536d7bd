"""All that the terminal app does, apart from drawing it."""
