"""Putting the current chat's values into a reply's slots."""
