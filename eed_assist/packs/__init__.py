"""A lead's model, masked history and rules in one file, for agents to install."""
