"""Keeping one customer's details from the next. docs/privacy.md gives the rules."""
