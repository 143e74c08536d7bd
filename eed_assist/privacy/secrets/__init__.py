"""Finding card numbers, security codes and passwords."""
