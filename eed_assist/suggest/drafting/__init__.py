"""Putting a reply together: the greeting, an answer to each question, and the closing."""
