"""A record's fields: its values, its state, and the slots that stand for them in replies."""
