"""Giving each candidate a probability, and choosing the few that are shown."""
